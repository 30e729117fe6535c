package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// The tests write calls as a script, because the command language cannot say what befell a call on the wire.
// Statements end at a semicolon or a new line, and are one of:
//
//	push|index|delete|fail|get|import ID [OPTION...]
//	sweep|poll|unreserve [LABEL] [OPTION...]
//	advance DURATION | source NAME | reset
//	schema PROPERTY:TYPE... (the properties of the object o)
//	undo SEQ... (reverts those calls) | done SEQ (the connector learns that the operation of that call is done)
//
// A statement with {1..40} in it runs once for each number, which also replaces #. See options for the options.

// fixture is a store with a doctor.
type fixture struct {
	t      testing.TB
	engine *engine.Engine
	doctor *Doctor

	source   string
	realTime time.Time
}

func newFixture(t testing.TB, o engine.Options) *fixture {
	f := openUnwatched(t, o)
	f.doctor = New(f.engine)
	return f
}

func openUnwatched(t testing.TB, o engine.Options) *fixture {
	t.Helper()
	e, err := engine.Open(o)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return &fixture{t: t, engine: e, source: "docs", realTime: time.Unix(1e9, 0)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// times repeats a script, with the number of the round in place of @.
func times(rounds int, script string) (all string) {
	for round := 1; round <= rounds; round++ {
		all += strings.ReplaceAll(script, "@", strconv.Itoa(round)) + ";"
	}
	return all
}

func statements(script string) []string {
	return strings.FieldsFunc(script, func(r rune) bool { return r == ';' || r == '\n' })
}

var numberRange = regexp.MustCompile(`\{(\d+)\.\.(\d+)}`)

func (f *fixture) run(script string) {
	f.t.Helper()
	for _, statement := range statements(script) {
		bounds := numberRange.FindStringSubmatch(statement)
		if bounds == nil {
			f.runOne(strings.Fields(statement))
			continue
		}
		statement = strings.Replace(statement, bounds[0], "#", 1)
		for n := f.number(bounds[1]); n <= f.number(bounds[2]); n++ {
			f.runOne(strings.Fields(strings.ReplaceAll(statement, "#", strconv.Itoa(n))))
		}
	}
}

func (f *fixture) runOne(words []string) {
	f.t.Helper()
	switch {
	case len(words) == 0:
		return
	case words[0] == "source":
		f.source = words[1]
		return
	}
	c := f.parse(words)
	entry, err := f.engine.Stage(c)
	must(f.t, err)
	if entry.Refusal != nil && !c.Op.HasSource() {
		f.t.Fatalf("%v was refused: %v", words, entry.Refusal)
	}
}

// draft is a call whose options are being read.
type draft struct {
	queue.Call
	fixture  *fixture
	document *cloudsearch.Document
	pause    time.Duration
}

func (f *fixture) parse(words []string) queue.Call {
	f.t.Helper()
	d := &draft{fixture: f, pause: time.Second}
	d.Wire = &queue.Wire{}
	var arguments []string
	for _, word := range words[1:] {
		name, value, isOption := strings.Cut(word, "=")
		if !isOption {
			arguments = append(arguments, word)
			continue
		}
		if options[name] == nil {
			f.t.Fatalf("%v: unknown option %s", words, name)
		}
		options[name](d, value)
	}
	f.realTime = f.realTime.Add(d.pause)
	d.Wire.Arrived = f.realTime
	if d.document != nil {
		d.SetDocument(d.document)
	}
	d.setVerb(words[0], arguments)
	return d.Call
}

func (d *draft) setVerb(verb string, arguments []string) {
	f, first := d.fixture, cmp.Or(arguments...)
	opNames := map[string]string{"undo": "revert", "done": "request"}
	d.Op = named(f.t, queue.Ops(), cmp.Or(opNames[verb], verb))
	if d.Op.HasSource() {
		d.Source = f.source
	}
	switch d.Op {
	case queue.OpSweep, queue.OpPoll, queue.OpUnreserve:
		d.Queue = first
	case queue.OpAdvance:
		d.Duration = f.duration(first)
	case queue.OpRevert, queue.OpRequest:
		for _, seq := range arguments {
			d.Targets = append(d.Targets, uint64(f.number(seq)))
		}
	case queue.OpSchema:
		d.Payload = schemaWith(arguments)
	case queue.OpImport:
		d.Call = d.asImport(first)
	default:
		d.ID = first
		d.AutoVersion = d.Version == "" && (d.Op == queue.OpIndex || d.Op == queue.OpDelete)
	}
}

func (d *draft) asImport(id string) queue.Call {
	record := queue.Record{Document: d.Document, Item: queue.Item{
		Source:    d.fixture.source,
		ID:        id,
		Status:    queue.Accepted,
		Queue:     d.Queue,
		Version:   "1",
		Hashes:    d.Hashes,
		Container: d.Container,
	}}
	return queue.Call{Op: queue.OpImport, Records: func(yield func(queue.Record, error) bool) { yield(record, nil) }}
}

// sent returns the call's document, which everyone may read.
func (d *draft) sent() *cloudsearch.Document {
	if d.document == nil {
		d.document = &cloudsearch.Document{
			ACL:      &cloudsearch.ACL{Readers: []cloudsearch.Principal{cloudsearch.Everyone()}},
			Metadata: &cloudsearch.Metadata{},
		}
	}
	return d.document
}

var options = map[string]func(d *draft, value string){
	"queue":         func(d *draft, v string) { d.Queue = v },
	"hash":          func(d *draft, v string) { d.Hashes.Content = v },
	"metadata-hash": func(d *draft, v string) { d.Hashes.Metadata = v },
	"payload":       func(d *draft, v string) { d.Payload = v },
	"container":     func(d *draft, v string) { d.Container = v },
	"version":       func(d *draft, v string) { d.Version = v },
	"by":            func(d *draft, v string) { d.Connector = v },
	"title":         func(d *draft, v string) { d.sent().Metadata.Title = v },
	"url":           func(d *draft, v string) { d.sent().Metadata.SourceRepositoryURL = v },
	"readers":       func(d *draft, v string) { d.sent().ACL.Readers = principals(d.fixture.t, v) },
	"denied":        func(d *draft, v string) { d.sent().ACL.DeniedReaders = principals(d.fixture.t, v) },
	"acl":           func(d *draft, _ string) { d.sent().ACL = nil }, // acl=none
	"item-type":     func(d *draft, v string) { d.sent().ItemType = cloudsearch.ItemType(v) },
	// inherit is an id or a full name. Both it and both= leave the readers as they are.
	"inherit": func(d *draft, v string) { d.inherit(v, cloudsearch.ChildOverride) },
	"both":    func(d *draft, v string) { d.inherit(v, cloudsearch.BothPermit) },
	// property is OBJECT.NAME, and has a text value.
	"property": func(d *draft, v string) { d.setProperty(v) },
	"text": func(d *draft, v string) {
		d.sent().Content = &cloudsearch.Content{InlineContent: []byte(v), ContentFormat: cloudsearch.FormatText}
	},
	"type": func(d *draft, v string) {
		types := []queue.PushType{
			queue.PushModified, queue.PushNotModified, queue.PushRepositoryError, queue.PushRequeue,
		}
		d.Type = named(d.fixture.t, types, v)
	},
	"status": func(d *draft, v string) {
		for name := range strings.SplitSeq(v, ",") {
			d.Statuses = d.Statuses.With(named(d.fixture.t, queue.Statuses(), name))
		}
	},
	// bad refuses the call for its body, with the value as the message.
	"bad": func(d *draft, v string) { d.Refuse = queue.Refusef(queue.InvalidArgument, "%s", v) },
	// fault is an injected 429, 500 or 503, or drop for a lost answer.
	"fault": func(d *draft, v string) {
		if v == "drop" {
			d.Wire.Dropped = true
			return
		}
		codes := map[string]queue.Code{"429": queue.ResourceExhausted, "500": queue.Internal, "503": queue.Unavailable}
		d.Refuse, d.Wire.Injected = queue.Refusef(codes[v], "injected"), true
	},
	// slow is for how long a sweep stays unfinished.
	"slow": func(d *draft, v string) { d.Wire.UnfinishedUntil = d.fixture.engine.Now().Add(d.fixture.duration(v)) },
	// after is the real time since the call before, which is otherwise a second.
	"after": func(d *draft, v string) { d.pause = d.fixture.duration(v) },
}

func named[T fmt.Stringer](t testing.TB, all []T, name string) (found T) {
	t.Helper()
	for _, value := range all {
		if strings.EqualFold(value.String(), name) {
			return value
		}
	}
	t.Fatalf("%q is none of %v", name, all)
	return found
}

func (f *fixture) number(s string) int {
	n, err := strconv.Atoi(s)
	must(f.t, err)
	return n
}

func (f *fixture) duration(s string) time.Duration {
	d, err := time.ParseDuration(s)
	must(f.t, err)
	return d
}

func (f *fixture) verdict() Verdict {
	f.t.Helper()
	verdict, err := f.doctor.Verdict()
	must(f.t, err)
	return verdict
}
