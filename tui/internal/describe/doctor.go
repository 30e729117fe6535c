package describe

import (
	"cmp"
	"fmt"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Finding gives the evidence, the harm, the fix and the innocent reading.
func Finding(f doctor.Finding) []string {
	lines := []string{cmp.Or(f.Evidence, f.Message), ""}
	add := func(heading, sentence string) {
		if sentence != "" {
			lines = append(lines, ui.Bold.Render(heading+":")+" "+sentence)
		}
	}
	var ids, calls []string
	for _, id := range f.Items {
		ids = append(ids, cloudsearch.DisplayID(id))
	}
	for _, seq := range f.Calls {
		calls = append(calls, fmt.Sprint(seq))
	}
	add("Harm", f.Harm)
	add("Fix", f.Fix)
	add("Innocent reading", f.Innocent)
	add("Items", text.List(ids, f.ItemCount))
	add("Calls", text.List(calls, len(calls)))
	return lines
}

// VerdictInBrief fits the panel at the bottom, and says where the rest is.
func VerdictInBrief(v doctor.Verdict) []string {
	lines := []string{v.Headline()}
	for _, f := range v.Findings {
		lines = append(lines, ui.Bold.Render(f.Name+":")+" "+cmp.Or(f.Evidence, f.Message), "  Fix: "+f.Fix)
	}
	return append(lines, "The Doctor pane also says what could not be judged.")
}

// Verdict says what the doctor examined, and what it could not judge or see.
func Verdict(v doctor.Verdict) []string {
	lines := []string{v.Headline()}
	for _, section := range v.Sections() {
		lines = append(lines, Section(section.Heading, section.Sentences...)...)
	}
	return lines
}
