package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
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
	Fired         engine.Rules         `json:"-"`
	FiredDocument engine.DocumentRules `json:"-"`

	traits         traits
	expectsRefusal bool
	op             engine.Op     // of the command's one call, if that succeeded
	refusedEntry   *engine.Entry // the command's one call, if that was refused
}

func newResult(c Command) Result {
	return Result{OK: true, Command: c.Text, Line: c.Line, traits: c.traits, expectsRefusal: c.expectsRefusal}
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

func (r *Result) noteCall(entry engine.Entry) {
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

func (r *Result) firedRules() []engine.Rule { return append(r.Fired.List(), r.FiredDocument.List()...) }

func (r *Result) listRules() {
	r.Rules = append(r.Fired.IDs(), r.FiredDocument.IDs()...)
	r.Evidence = explain.Grades(r.firedRules())
}

func (r *Result) setItems(items []engine.Item, now engine.Time) {
	r.Items = make([]Item, len(items))
	for i, it := range items {
		r.Items[i] = itemOf(it, now)
	}
}

func (r *Result) refuse(refusal *engine.Refusal) {
	r.OK = false
	r.Error = refusal.Code.String()
	r.Message = refusal.Message
	r.Text = append(r.Text, explain.Call(*cmp.Or(r.refusedEntry, &engine.Entry{Refusal: refusal})))
}
