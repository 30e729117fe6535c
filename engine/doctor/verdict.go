package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/text"
)

// Verdict is the doctor's whole answer: what it found, what it examined, and what it could not see.
// Its slices are never nil, and its sentences are safe to print.
type Verdict struct {
	Findings []Finding `json:"findings"`
	// OK is true if something was examined, and there is no finding, no WrongSource and nothing Missed.
	// Headline says why not.
	OK bool `json:"ok"`
	// WrongSource says that the data source asked about has had no call while others have, and names them.
	WrongSource string   `json:"wrongSource,omitempty"`
	Examined    Examined `json:"examined"`
	// Missed says which calls or items the doctor should have examined and did not. It is normally empty.
	Missed []string `json:"missed"`
	// Open is what is unfinished, and may still become a finding.
	Open []Open `json:"open"`
	// NotJudged says which questions need more calls, or other calls.
	NotJudged []string `json:"notJudged"`
	// CannotSee says what no calls can show, and which commands can.
	CannotSee []string `json:"cannotSee"`
	// Ignored names the mistakes whose findings are left out.
	Ignored []string `json:"ignored"`
}

// Examined counts what a verdict rests on, in all data sources. Calls that were undone or came before a reset
// do not count.
type Examined struct {
	Calls    int `json:"calls"`
	Refusals int `json:"refusals"`
	// Items counts the ids that calls or imports named, also those that are deleted now.
	Items  int `json:"items"`
	Passes int `json:"passes"`
	Sweeps int `json:"sweeps"`
	// From and To are the times of the first and the last call, on the store's clock.
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
	Sources []string  `json:"sources"`
}

// Open is something unfinished in one data source.
type Open struct {
	Source string `json:"source"`
	// Becomes names the finding that it will turn into if nothing changes, if there is one.
	Becomes   string `json:"becomes,omitempty"`
	ItemCount int    `json:"itemCount"`
	Message   string `json:"message"`
}

// Section is a part of a verdict under one heading.
type Section struct {
	Heading   string
	Sentences []string
}

// Headline sums the verdict up in one sentence.
func (v Verdict) Headline() string {
	switch {
	case len(v.Findings) > 0:
		return text.Count(len(v.Findings), "finding") + "."
	case v.WrongSource != "":
		return v.WrongSource
	case len(v.Examined.Sources) == 0:
		return "Nothing was examined: no call has reached a data source, and the store has no items."
	case v.isEmpty():
		return "Nothing was examined: no call has sent an item, and the store has none."
	case len(v.Missed) > 0:
		return "No findings in what was examined, but the doctor did not see everything."
	case v.Examined.Calls == 0:
		return "No findings in the items. There were no calls to examine."
	}
	return "No findings."
}

// Sections returns all that the verdict says besides its findings. It leaves out the sections that are empty.
func (v Verdict) Sections() []Section {
	var open []string
	for _, o := range v.Open {
		open = append(open, o.Message)
	}
	sections := []Section{
		{"Examined", []string{v.Examined.String()}},
		{"Not examined", v.Missed},
		{"Still open", open},
		{"Not judged yet", v.NotJudged},
		{"Calls cannot show", v.CannotSee},
		{"Ignored", v.Ignored},
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Sentences) == 0 })
}

// Lines writes the whole verdict for a reader.
func (v Verdict) Lines() []string {
	var lines []string
	for _, f := range v.Findings {
		lines = append(lines, f.Lines()...)
	}
	if len(v.Findings) == 0 {
		lines = append(lines, v.Headline())
	} else if v.WrongSource != "" {
		lines = append(lines, v.WrongSource)
	}
	for _, section := range v.Sections() {
		if len(section.Sentences) == 1 {
			lines = append(lines, section.Heading+": "+section.Sentences[0])
			continue
		}
		lines = append(lines, section.Heading+":")
		for _, sentence := range section.Sentences {
			lines = append(lines, "  "+sentence)
		}
	}
	return lines
}

// Without returns the verdict less the findings of some mistakes, and less what would become one.
func (v Verdict) Without(mistakes ...Mistake) Verdict {
	v.Ignored = append([]string{}, v.Ignored...)
	for _, m := range mistakes {
		if !slices.Contains(v.Ignored, m.String()) {
			v.Ignored = append(v.Ignored, m.String())
		}
	}
	v.Findings = slices.DeleteFunc(append([]Finding{}, v.Findings...), func(f Finding) bool {
		return slices.Contains(v.Ignored, f.Name)
	})
	v.Open = slices.DeleteFunc(append([]Open{}, v.Open...), func(o Open) bool {
		return slices.Contains(v.Ignored, o.Becomes)
	})
	v.OK = v.isClean()
	return v
}

// For returns the verdict for someone who expects calls in one data source, or in any if source is empty. If that
// one has none while another has some, its name is probably mistyped, and the verdict is not OK.
func (v Verdict) For(source string) Verdict {
	v.WrongSource = ""
	if others := v.Examined.Sources; source != "" && len(others) > 0 && !slices.Contains(others, source) {
		v.WrongSource = formatMessage("The data source %s has had no calls. The calls went to %s.",
			source, phrase(text.List(others, len(others))))
	}
	v.OK = v.isClean()
	return v
}

func (v Verdict) isClean() bool {
	return len(v.Findings) == 0 && v.WrongSource == "" && len(v.Missed) == 0 && !v.isEmpty()
}

// isEmpty reports whether there was no item to examine. The items of missed calls are examined, but not counted.
func (v Verdict) isEmpty() bool {
	return len(v.Examined.Sources) == 0 || v.Examined.Items == 0 && len(v.Missed) == 0
}

// String writes the counts as a sentence.
func (e Examined) String() string {
	if e.Calls == 0 && e.Items == 0 {
		return "no calls and no items."
	}
	passes := text.Number(e.Passes) + " passes"
	if e.Passes == 1 {
		passes = "1 pass"
	}
	sentence := fmt.Sprintf("%s (%s refused), %s, %s and %s", text.Count(e.Calls, "call"), text.Number(e.Refusals),
		text.Count(e.Items, "item"), passes, text.Count(e.Sweeps, "sweep"))
	if len(e.Sources) > 0 {
		sentence += " in " + text.List(e.Sources, len(e.Sources))
	}
	if e.Calls > 0 {
		sentence += fmt.Sprintf(", over %s from %s UTC", text.Rough(e.To.Sub(e.From)), e.From.Format(time.DateTime))
	}
	return sentence + "."
}
