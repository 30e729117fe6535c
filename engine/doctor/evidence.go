package doctor

import (
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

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

// The arguments of a message are made safe to print by their type. A plain string is a user's word, such as a label.
type (
	itemID string // shown decoded, as the user knows it
	phrase string // shown whole
)

func formatMessage(format string, args []any) string {
	shown := slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			shown[i] = text.Brief(arg)
		case itemID:
			shown[i] = text.Brief(cloudsearch.DisplayID(string(arg)))
		case phrase:
			shown[i] = text.Safe(string(arg))
		case int:
			shown[i] = text.Number(arg)
		}
	}
	return fmt.Sprintf(format, shown...)
}

// countOf returns "1 item" or "2 items" for a message.
func countOf(n int, noun string) phrase { return phrase(text.Count(n, noun)) }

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
		e.Story, e.Certain, e.Innocent = formatMessage(format, args), o.certain, o.innocent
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

func (e *evidence) finding(c *check, source, reason string) Finding {
	f := Finding{
		Name:          c.about.Name,
		Severity:      c.about.Severity(),
		Source:        source,
		Reason:        reason,
		Items:         e.Items,
		ItemCount:     e.ItemCount,
		Calls:         e.Calls,
		Message:       e.Story,
		Evidence:      e.Story,
		Harm:          c.about.Harm,
		Fix:           c.about.Fix,
		FromFault:     !e.Unexplained,
		CrashCanCause: c.crashCanCause,
	}
	innocent := c.about.Innocent
	if e.Innocent != "" {
		f.Severity, innocent = severityWarning, e.Innocent
	}
	if innocent != "" && !e.Certain {
		f.Innocent = "This is harmless if " + innocent + "."
		f.Message += " " + f.Innocent
	}
	return f
}
