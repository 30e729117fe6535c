package doctor

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

// Finding is one mistake in one data source, however often it was made.
type Finding struct {
	Name     string `json:"name"`
	Severity string `json:"severity"`
	// Source is empty for requests that were refused before they named one.
	Source string `json:"source"`
	// Reason tells apart several findings of one name in one data source. Only refused-write has one.
	Reason string `json:"reason,omitempty"`
	// Items and Calls are the first 100 that show it. A finding that rests on items may have no calls.
	Items     []string `json:"items"`
	ItemCount int      `json:"itemCount"`
	Calls     []uint64 `json:"calls"`
	// Message is Evidence followed by Innocent.
	Message string `json:"message"`
	// Evidence tells the first case in full.
	Evidence string `json:"evidence"`
	Harm     string `json:"harm"`
	Fix      string `json:"fix"`
	// Innocent is the harmless reading of the same calls, if they have one.
	Innocent string `json:"innocent,omitempty"`
	// FromFault says that every case began with a call that an injected fault spoiled.
	FromFault bool `json:"fromFault,omitempty"`
	// CrashCanCause says that a correct connector can leave this finding if it is killed, or gives up in an outage.
	// The calls do not show whether that happened.
	CrashCanCause bool `json:"crashCanCause,omitempty"`
}

// Lines writes findings in short, without their harm. Verdict.Lines writes them whole, with what they rest on.
func Lines(findings []Finding) (lines []string) {
	for _, f := range findings {
		f.Harm = ""
		lines = append(lines, f.Lines()...)
	}
	return lines
}

// Lines writes the finding for a reader. Ids show as the user knows them, without the escapes of the wire.
func (f Finding) Lines() []string {
	heading := f.Severity + ": " + f.Name
	if f.Source != "" {
		heading += " in " + text.Brief(f.Source)
	}
	lines := []string{heading, "  " + f.Message}
	if f.Harm != "" {
		lines = append(lines, "  Harm: "+f.Harm)
	}
	if f.ItemCount > 0 {
		lines = append(lines, "  Items: "+explain.IDs(f.Items, f.ItemCount))
	}
	if len(f.Calls) > 0 {
		calls := make([]string, len(f.Calls))
		for i, seq := range f.Calls {
			calls[i] = strconv.FormatUint(seq, 10)
		}
		lines = append(lines, "  Calls: "+text.List(calls, len(calls)))
	}
	return append(lines, "  Fix: "+f.Fix)
}

// listLimit is how many items and calls a finding lists.
const listLimit = 100

// occurrence is one case of a mistake.
type occurrence struct {
	id    string // of the item, if it concerns one
	calls []uint64
	// fromFault says that an injected fault began it.
	fromFault bool
	// certain says that the calls rule out the mistake's innocent reading.
	certain bool
	// innocent is a harmless reading of this case alone, and makes it a warning.
	innocent string
}

func caseOf(id string, calls ...uint64) occurrence { return occurrence{id: id, calls: calls} }

// The arguments of a message are made safe to print by their type. A plain string is a user's word, such as a label.
type (
	itemID string // shown decoded, as the user knows it
	phrase string // shown whole
)

func formatMessage(format string, args ...any) string {
	shown := slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			shown[i] = text.Brief(arg)
		case itemID:
			shown[i] = explain.ID(string(arg))
		case phrase:
			shown[i] = text.Safe(string(arg))
		case int:
			shown[i] = text.Number(arg)
		}
	}
	return fmt.Sprintf(format, shown...)
}

// evidence gathers the cases of one finding.
type evidence struct {
	// Story tells one case, and Certain and Innocent belong to that case.
	Story    string
	Certain  bool
	Innocent string

	Unexplained bool // some case began with no injected fault
	Items       []string
	ItemCount   int
	Calls       []uint64 // sorted
}

func (e *evidence) exists() bool { return e.Story != "" }

func (e *evidence) add(o occurrence, format string, args []any) {
	// A case without an excuse must not hide behind an earlier one that has one.
	if !e.exists() || e.Innocent != "" && o.innocent == "" {
		e.Story, e.Certain, e.Innocent = formatMessage(format, args...), o.certain, o.innocent
	}
	e.Unexplained = e.Unexplained || !o.fromFault
	for _, seq := range o.calls {
		i, listed := slices.BinarySearch(e.Calls, seq)
		if !listed && seq != 0 && len(e.Calls) < listLimit {
			e.Calls = slices.Insert(e.Calls, i, seq)
		}
	}
}

func (e *evidence) addItem(id string) {
	e.ItemCount++
	if len(e.Items) < listLimit {
		e.Items = append(e.Items, id)
	}
}

func (e evidence) clone() *evidence {
	e.Items = append([]string{}, e.Items...)
	e.Calls = append([]uint64{}, e.Calls...)
	return &e
}

func (e *evidence) finding(c *Check, source, reason string) Finding {
	f := Finding{
		Name:          c.mistake.String(),
		Severity:      c.Severity(),
		Source:        source,
		Reason:        reason,
		Items:         e.Items,
		ItemCount:     e.ItemCount,
		Calls:         e.Calls,
		Message:       e.Story,
		Evidence:      e.Story,
		Harm:          c.Harm,
		Fix:           c.Fix,
		FromFault:     !e.Unexplained,
		CrashCanCause: c.crashCanCause,
	}
	innocent := c.Innocent
	if e.Innocent != "" {
		f.Severity, innocent = "warning", e.Innocent
	}
	if innocent != "" && !e.Certain {
		f.Innocent = "This is harmless if " + innocent + "."
		f.Message += " " + f.Innocent
	}
	return f
}
