package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
)

// expectFailed is the Error of an expectation that does not hold.
const expectFailed = "EXPECT_FAILED"

// Result is what a command reports. Its JSON is a public format.
type Result struct {
	OK       bool             `json:"ok"`
	Error    string           `json:"error,omitempty"`
	Message  string           `json:"message,omitempty"`
	Rules    []string         `json:"rules"`
	Items    []Item           `json:"items,omitzero"`
	Count    *int             `json:"count,omitempty"`
	Findings []doctor.Finding `json:"findings,omitzero"`
	Verdict  *doctor.Verdict  `json:"verdict,omitempty"`
	Diff     *diff.Report     `json:"diff,omitempty"`
	Calls    []Call           `json:"calls,omitzero"`
	// Document is what get found, and HasAccess what access answered.
	Document  []cloudsearch.Field `json:"document,omitempty"`
	HasAccess *bool               `json:"hasAccess,omitempty"`
	// Script is what "save -" wrote.
	Script  string `json:"script,omitempty"`
	Command string `json:"command"`
	Line    int    `json:"line,omitempty"`

	// The texts are for people, and safe to print. Text says what happened, and why.
	Text []string `json:"text,omitempty"`
	// Guesses has a sentence for each guess of indexq's that decided the result.
	Guesses []string `json:"guesses,omitempty"`
	// Warnings point out what the user may not have meant.
	Warnings []string `json:"warnings,omitempty"`
	// Evidence lists the Rules by how sure we are of them.
	Evidence string `json:"evidence,omitempty"`

	// Touched is the first item that the command's last call met, and Seq that call.
	Touched string `json:"-"`
	Seq     uint64 `json:"-"`
	// Fired and FiredDocument are Rules as sets.
	Fired         queue.Rules         `json:"-"`
	FiredDocument queue.DocumentRules `json:"-"`

	traits traits
	entry  *queue.Entry // of a command that makes one call; blank for any other
}

func newResult(c Command) Result {
	return Result{OK: true, Command: c.Text, Line: c.Line, traits: c.traits, entry: &queue.Entry{}}
}

// Failed reports whether the command was an expectation that does not hold.
func (r Result) Failed() bool { return r.Error == expectFailed }

// IsList reports whether the command's Lines are a listing, which may be long, and not an explanation.
func (r Result) IsList() bool { return r.traits.has(printsList) }

// Lines writes the result for a reader, less its command and its Warnings.
func (r Result) Lines() (lines []string) {
	for _, line := range slices.Concat(r.Text, r.Guesses) {
		lines = append(lines, text.Safe(line)) // it may have come from a server
	}
	if r.traits.has(printsItems) {
		lines = append(lines, itemRows(r.Items)...)
	}
	for _, field := range r.Document {
		lines = append(lines, text.Safe("    "+field.Path+": "+strings.Join(field.Values, ", ")))
	}
	for line := range strings.Lines(r.Script) {
		lines = append(lines, text.Safe(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

func (r *Result) noteCall(entry queue.Entry) {
	r.Seq = entry.Seq
	r.Fired |= entry.Rules
	r.FiredDocument |= entry.DocumentRules
	for _, guess := range explain.Guesses(entry) {
		if !slices.Contains(r.Guesses, guess) {
			r.Guesses = append(r.Guesses, guess)
		}
	}
	if len(entry.Changes) > 0 {
		r.Touched = entry.Changes[0].After.ID
	} else if entry.Found != nil {
		r.Touched = entry.Found.ID
	}
}

func (r *Result) firedRules() []queue.Rule { return append(r.Fired.List(), r.FiredDocument.List()...) }

// settle makes an action's refusal or failed check the result, and returns any other error.
func (r *Result) settle(err error) error {
	if instead, failed := errors.AsType[failedCheck](err); failed {
		r.OK, r.Error, r.Message = false, expectFailed, string(instead)
		r.Text = slices.Insert(r.Text, 0, "FAILED: "+r.Message)
		return nil
	}
	if refusal, refused := errors.AsType[*queue.Refusal](err); refused {
		r.OK, r.Error, r.Message = false, refusal.Code.String(), refusal.Message
		r.Text = append(r.Text, explain.Call(queue.Entry{Call: r.entry.Call, Refusal: refusal}))
		return nil
	}
	return err
}

// Item is an item in a Result.
type Item struct {
	// ID is the id as it is stored. DisplayID is set if that has percent-escapes, and has them decoded.
	ID              string    `json:"id"`
	DisplayID       string    `json:"displayId,omitempty"`
	Queue           string    `json:"queue"`
	Status          string    `json:"status"`
	Reserved        bool      `json:"reserved"`
	Payload         string    `json:"payload"`
	Version         string    `json:"version,omitempty"`
	Hash            string    `json:"hash,omitempty"`
	MetadataHash    string    `json:"metadataHash,omitempty"`
	DataHash        string    `json:"dataHash,omitempty"`
	Container       string    `json:"container,omitempty"`
	Errors          []string  `json:"errors,omitempty"`
	ProcessingError string    `json:"processingError,omitempty"`
	Since           time.Time `json:"since"`
	ReservedUntil   time.Time `json:"reservedUntil,omitzero"`
	WaitingUntil    time.Time `json:"waitingUntil,omitzero"`
}

func (r *Result) addItem(it queue.Item, now queue.Time) {
	out := Item{
		ID:              it.ID,
		Queue:           it.Queue,
		Status:          it.Status.String(),
		Payload:         it.Payload,
		Version:         it.Version,
		Hash:            it.Hashes.Content,
		MetadataHash:    it.Hashes.Metadata,
		DataHash:        it.Hashes.Data,
		Container:       it.Container,
		ProcessingError: it.ProcessingError,
		Since:           it.Since.UTC(),
	}
	if decoded := cloudsearch.DisplayID(it.ID); decoded != it.ID {
		out.DisplayID = decoded
	}
	for _, e := range it.Errors {
		out.Errors = append(out.Errors, e.Message)
	}
	switch it.HoldAt(now) {
	case queue.Reserved:
		out.Reserved = true
		out.ReservedUntil = it.Until.UTC()
	case queue.Backoff, queue.AcceptedHold:
		out.WaitingUntil = it.Until.UTC()
	}
	r.Items = append(r.Items, out)
}

// itemRows writes items as an indented table.
func itemRows(items []Item) (rows []string) {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, it := range items {
		id := text.Word(cmp.Or(it.DisplayID, it.ID))
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", id, text.Word(it.Queue), text.Safe(it.Status), it.details())
	}
	_ = table.Flush() // a strings.Builder cannot fail
	for row := range strings.Lines(out.String()) {
		rows = append(rows, "  "+strings.TrimRight(row, " \n"))
	}
	return rows
}

func (it Item) details() string {
	brief := func(name, value string) string { return onlyIf(value != "", name+"="+text.Brief(value)) }
	return joinWords(
		brief("version", it.Version),
		brief("hash", it.Hash),
		brief("metadata-hash", it.MetadataHash),
		brief("data-hash", it.DataHash),
		brief("payload", it.Payload),
		brief("container", cloudsearch.DisplayID(it.Container)),
		onlyIf(it.Reserved, "reserved until "+it.ReservedUntil.Format(time.DateTime)),
		onlyIf(!it.WaitingUntil.IsZero(), "waiting until "+it.WaitingUntil.Format(time.DateTime)),
	)
}

// Call is a journal entry in a Result.
type Call struct {
	Seq       uint64    `json:"seq"`
	At        time.Time `json:"at"`
	Connector string    `json:"connector,omitempty"`
	Source    string    `json:"source,omitempty"`
	Op        string    `json:"op"`
	// Route names the HTTP route, such as list or schema.
	Route   string   `json:"route,omitempty"`
	ID      string   `json:"id,omitempty"`
	Queue   string   `json:"queue,omitempty"`
	Method  string   `json:"method,omitempty"`
	URL     string   `json:"url,omitempty"`
	OK      bool     `json:"ok"`
	Error   string   `json:"error,omitempty"`
	Message string   `json:"message,omitempty"`
	Rules   []string `json:"rules"`
	Count   int      `json:"count,omitempty"`
}

func callOf(e queue.Entry) Call {
	wire := e.Call.Facts()
	c := Call{
		Seq:       e.Seq,
		At:        e.At.UTC(),
		Connector: e.Call.Connector,
		Source:    e.Call.Source,
		Op:        e.Call.Op.String(),
		Route:     wire.Route,
		ID:        e.Call.ID,
		Queue:     e.Call.Queue,
		Method:    wire.Method,
		URL:       wire.URL,
		OK:        e.Refusal == nil,
		Rules:     e.RuleIDs(),
		Count:     e.Count,
	}
	if e.Refusal != nil {
		c.Error = e.Refusal.Code.String()
		c.Message = e.Refusal.Message
	}
	return c
}
