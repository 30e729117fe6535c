package doctor

import (
	"strconv"

	"github.com/indexq/indexq/engine/cloudsearch"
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
	if len(findings) == 0 {
		return []string{"No findings."}
	}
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
		ids := make([]string, len(f.Items))
		for i, id := range f.Items {
			ids[i] = cloudsearch.DisplayID(id)
		}
		lines = append(lines, "  Items: "+text.List(ids, f.ItemCount))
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
