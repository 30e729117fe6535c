package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// This file has the commands with which a saved script shows what a connector met and what it printed, and the part of
// the recorder that writes them. They take no step of their own when the script is played.

var outputVerb = &verb{
	name:     "output",
	operands: "TEXT",
	help:     "Show a line among the calls, as one that the connector printed.",
	traits:   silent | notInDemos,
	parse: func(a *args) action {
		line := text.Safe(a.prose())
		return func(x *execution) error {
			x.app.Output.Add(x.app.Engine.Seq(), 0, line)
			return nil
		}
	},
}

// nextCall is what the command next-call has said of the call that follows it.
type nextCall struct {
	fault      string
	refusal    *queue.Refusal
	status     int
	dropped    bool
	unfinished time.Duration
	document   *cloudsearch.Document
}

const droppedKeyword = "dropped"

var nextCallVerb = &verb{
	name:     "next-call",
	operands: "[dropped]",
	options: []option{
		{name: "fault", value: "NAME"},
		{name: "refused", value: "CODE"},
		{name: "message", value: "TEXT"},
		{name: "status", value: "N"},
		{name: "unfinished", value: "DURATION"},
		{name: "document", value: "JSON"},
	},
	help: "Say what befell the next call: a fault struck it, it was refused and not run, its answer was dropped, or " +
		"its operation stayed unfinished. For an index, document= holds all fields but its title= and text=.",
	traits:   silent | notInDemos,
	keywords: []string{droppedKeyword},
	parse:    parseNextCall,
}

func parseNextCall(a *args) action {
	next := nextCall{
		fault:      a.option("fault"),
		status:     a.natural("status", a.option("status")),
		unfinished: a.duration(cmp.Or(a.option("unfinished"), "0")),
	}
	if code := a.option("refused"); code != "" {
		next.refusal = &queue.Refusal{Code: choose(a, "code", code, refusalCodes())}
		next.refusal.Message = cmp.Or(a.option("message"), "injected by indexq")
	}
	if written, given := a.lookUp("document"); given {
		next.document = parseWholeDocument(a, written)
	}
	next.dropped = a.keyword(droppedKeyword)
	return func(x *execution) error {
		x.next = next
		return nil
	}
}

var requestVerb = &verb{
	name:     "request",
	operands: "ROUTE [ID]",
	help: "Note a request that changes no item, such as list or upload. " +
		"A saved script uses this for one that a fault struck.",
	traits: notInDemos,
	parse: func(a *args) action {
		route := a.required("a route")
		id, _ := a.optional()
		return func(x *execution) error {
			return x.call(queue.Call{Op: queue.OpRequest, Source: x.source, ID: id, Wire: &queue.Wire{Route: route}})
		}
	},
}

// replayedMethod stands in a replay for the method and the URL, which a script does not keep.
const replayedMethod = "HTTP"

// arrive gives a call what the commands connector and next-call have said of it.
func (x *execution) arrive(c *queue.Call) {
	if !c.Op.HasSource() && c.Op != queue.OpRequest {
		return
	}
	next, wire := x.next, c.Facts()
	x.next = nextCall{}
	if x.overHTTP {
		wire.Method = replayedMethod
	}
	if next.fault != "" {
		wire.Fault, wire.Note = next.fault, "fault "+next.fault
	}
	if next.refusal != nil {
		c.Refuse, wire.Injected = next.refusal, true
	}
	if next.unfinished > 0 {
		wire.UnfinishedUntil = x.app.Engine.Now().Add(next.unfinished)
	}
	wire.Status, wire.Dropped = next.status, next.dropped
	if wire != (queue.Wire{}) {
		c.Wire = &wire
	}
}

// withTitleAndText returns a copy of a document, with the title and the text of another.
func withTitleAndText(document cloudsearch.Document, other *cloudsearch.Document) *cloudsearch.Document {
	if title := cloudsearch.OrZero(other.Metadata).Title; title != "" || document.Metadata != nil {
		document.Metadata = new(cloudsearch.OrZero(document.Metadata))
		document.Metadata.Title = title
	}
	if content := cloudsearch.OrZero(other.Content).InlineContent; len(content) > 0 || document.Content != nil {
		document.Content = new(cloudsearch.OrZero(document.Content))
		document.Content.InlineContent = content
	}
	return &document
}

// writeNextCall writes nothing for a call that met no fault, unless it is given a document.
func (r *recorder) writeNextCall(e queue.Entry, document []byte) {
	wire := e.Call.Facts()
	words := []string{formatOption("fault", wire.Fault)}
	if wire.Injected && e.Refusal != nil {
		words = append(words, "refused="+e.Refusal.Code.String(), formatOption("message", e.Refusal.Message))
	}
	words = append(words, formatNumber("status", wire.Status))
	if wire.UnfinishedUntil > e.At {
		words = append(words, "unfinished="+text.Duration(wire.UnfinishedUntil.Sub(e.At)))
	}
	words = append(words, formatOption("document", string(document)))
	if wire.Dropped {
		words = append(words, droppedKeyword)
	}
	if line := joinWords(words...); line != "" {
		r.line("next-call " + line)
	}
}

// joinWords leaves out the empty ones.
func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// struckByFault reports whether next-call can say why a call was refused.
func struckByFault(e queue.Entry) bool {
	c := e.Call
	hasCommand := c.Op.HasSource() && verbFor(c.Op) != nil || c.Op == queue.OpRequest && c.Facts().Route != ""
	return c.Facts().Injected && hasCommand && validSource(c.Source)
}

func formatRequest(c queue.Call) string {
	if c.ID == "" {
		return "request " + text.Word(c.Name())
	}
	return "request " + text.Word(c.Name()) + " " + text.Word(c.ID)
}

// writeIndexAsText writes the title and the text where a reader sees them. It reports false, and writes nothing, if
// the replay would not store the same document.
func (r *recorder) writeIndexAsText(e queue.Entry, stored []byte) bool {
	whole := cloudsearch.ReadDocument(stored)
	title, content := cloudsearch.OrZero(whole.Metadata).Title, cloudsearch.OrZero(whole.Content).InlineContent
	if whole.ACL == nil || e.Call.Digest == (queue.Digest{}) || len(content) == 0 || !utf8.Valid(content) {
		return false
	}
	rest := cloudsearch.Marshal(withTitleAndText(*whole, &cloudsearch.Document{}))
	decoded, err := cloudsearch.Decode[cloudsearch.Document](rest)
	replayed := e.Call
	replayed.SetDocument(withTitleAndText(decoded, whole))
	line := joinWords(Format(e.Call), formatOption("title", title), formatOption("text", string(content)))
	fits := max(len(line), len(strconv.Quote(string(rest)))) < maxLine-1000
	if err != nil || replayed.Refuse != nil || string(replayed.Document) != string(stored) || !fits {
		return false
	}
	r.writeNextCall(e, rest)
	r.callLine(line)
	return true
}

// writeOutput writes the last of the lines that follow a call.
func (r *recorder) writeOutput(after uint64) {
	const most = 40
	if r.focus.Output == nil {
		return
	}
	lines := r.focus.Output.After(after)
	if len(lines) > most {
		leftOut := lines[len(lines)-most].Number - lines[0].Number
		r.line("output " + text.Word(fmt.Sprintf("(%s left out)", text.Count(int(leftOut), "line"))))
		lines = lines[len(lines)-most:]
	}
	for _, line := range lines {
		if r.size < maxBytes/2 { // output must not cost the calls their room
			r.line("output " + text.Word(line.Text))
		}
	}
}
