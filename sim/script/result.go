package script

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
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
	Calls    []Call           `json:"calls,omitzero"`
	Command  string           `json:"command"`
	Line     int              `json:"line,omitempty"`
	// Text and Evidence are for people, and safe to print.
	Text     []string `json:"text,omitempty"`
	Evidence string   `json:"evidence,omitempty"`

	// Touched is the first item that the command's last call met, and Seq that call.
	Touched string `json:"-"`
	Seq     uint64 `json:"-"`
	// Fired is Rules as a set.
	Fired engine.Rules `json:"-"`
	op    engine.Op
}

// Item is an item in a Result.
type Item struct {
	ID              string    `json:"id"`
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

// Call is a journal entry in a Result.
type Call struct {
	Seq       uint64    `json:"seq"`
	At        time.Time `json:"at"`
	Connector string    `json:"connector,omitempty"`
	Source    string    `json:"source,omitempty"`
	Op        string    `json:"op"`
	ID        string    `json:"id,omitempty"`
	Queue     string    `json:"queue,omitempty"`
	Method    string    `json:"method,omitempty"`
	URL       string    `json:"url,omitempty"`
	OK        bool      `json:"ok"`
	Error     string    `json:"error,omitempty"`
	Message   string    `json:"message,omitempty"`
	Rules     []string  `json:"rules"`
	Count     int       `json:"count,omitempty"`
}

func callOf(e engine.Entry) Call {
	c := Call{Seq: e.Seq, At: e.At.UTC(), Connector: e.Call.Connector, Source: e.Call.Source, Op: e.Call.Op.String(),
		ID: e.Call.ID, Queue: e.Call.Queue, OK: e.Refusal == nil, Rules: e.Rules.IDs(), Count: e.Count}
	if e.Call.Wire != nil {
		c.Method, c.URL = e.Call.Wire.Method, e.Call.Wire.URL
	}
	if e.Refusal != nil {
		c.Error, c.Message = e.Refusal.Code.String(), e.Refusal.Message
	}
	return c
}

func itemOf(it engine.Item, now engine.Time) Item {
	out := Item{ID: it.ID, Queue: it.Queue, Status: it.Status.String(), Payload: it.Payload, Version: it.Version,
		Hash: it.Hashes.Content, MetadataHash: it.Hashes.Metadata, DataHash: it.Hashes.Data, Container: it.Container,
		ProcessingError: it.ProcessingError, Since: it.Since.UTC()}
	for _, e := range it.Errors {
		out.Errors = append(out.Errors, e.Message)
	}
	if hold := it.HoldAt(now); hold == engine.Reserved {
		out.Reserved, out.ReservedUntil = true, it.Until.UTC()
	} else if hold != engine.Free {
		out.WaitingUntil = it.Until.UTC()
	}
	return out
}

func (r *Result) setItems(items []engine.Item, now engine.Time) {
	r.Items = make([]Item, len(items))
	for i, it := range items {
		r.Items[i] = itemOf(it, now)
	}
}

func (r *Result) refuse(refusal *engine.Refusal) {
	r.OK, r.Error, r.Message = false, refusal.Code.String(), refusal.Message
	r.Text = append(r.Text, explain.Call(engine.Entry{Refusal: refusal}))
}

// Failed reports whether the command was an expectation that does not hold.
func (r Result) Failed() bool { return r.Error == expectFailed }

// Lines writes the result for a reader, less its command.
func (r Result) Lines() []string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if verb, _, _ := strings.Cut(r.Command, " "); verb == "list" || verb == "poll" || verb == "get" {
		for _, it := range r.Items {
			it.writeRow(table)
		}
	}
	_ = table.Flush() // a strings.Builder cannot fail
	var lines []string
	for _, line := range r.Text {
		lines = append(lines, text.Safe(line)) // it may have come from a server
	}
	for row := range strings.Lines(out.String()) {
		lines = append(lines, "  "+strings.TrimRight(row, " \n"))
	}
	return lines
}

func (it Item) writeRow(w io.Writer) {
	var details []string
	for _, field := range [][2]string{{"version", it.Version}, {"hash", it.Hash}, {"metadata-hash", it.MetadataHash},
		{"data-hash", it.DataHash}, {"payload", it.Payload}, {"container", it.Container}} {
		if field[1] != "" {
			details = append(details, field[0]+"="+text.Brief(field[1]))
		}
	}
	if it.Reserved {
		details = append(details, "reserved until "+it.ReservedUntil.Format(time.DateTime))
	} else if !it.WaitingUntil.IsZero() {
		details = append(details, "waiting until "+it.WaitingUntil.Format(time.DateTime))
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", text.Word(it.ID), text.Word(it.Queue), text.Safe(it.Status), strings.Join(details, " "))
}
