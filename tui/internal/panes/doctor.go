package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// findings shows the doctor's verdict: a row for each finding, and a last row for what the verdict rests on.
type findings struct {
	// The cursor follows a finding, since new ones may sort before it.
	selected  findingKey
	onLastRow bool
	visits    int // enter goes through the finding's calls in turn
	detail    dialog.Scroller
}

type findingKey struct{ name, source, reason string }

func keyOf(f doctor.Finding) findingKey { return findingKey{f.Name, f.Source, f.Reason} }

var (
	ignoreKey   = pane.Key("ignore the findings of this name", "-")
	unignoreKey = pane.Key("stop ignoring one name", "_")
)

// Badge implements pane.Badged.
func (p *findings) Badge(c pane.Context) string {
	if n := len(c.Diagnosis.Findings); n > 0 {
		return fmt.Sprintf("(%d)", n)
	}
	return ""
}

func (p *findings) Explain(pane.Context) pane.Explanation { return pane.NoExplanation }

func (p *findings) cursor(c pane.Context) int {
	if p.onLastRow {
		return len(c.Diagnosis.Findings)
	}
	return max(0, slices.IndexFunc(c.Diagnosis.Findings, func(f doctor.Finding) bool { return keyOf(f) == p.selected }))
}

func (p *findings) finding(c pane.Context) (f doctor.Finding, ok bool) {
	if cursor := p.cursor(c); cursor < len(c.Diagnosis.Findings) {
		return c.Diagnosis.Findings[cursor], true
	}
	return f, false
}

func (p *findings) selectRow(c pane.Context, row int) {
	all := c.Diagnosis.Findings
	row = pane.Clamp(row, len(all)+1)
	*p = findings{onLastRow: row == len(all)}
	if !p.onLastRow {
		p.selected = keyOf(all[row])
	}
}

// move leaves the page keys to the text below the list.
func (p *findings) move(c pane.Context, by int) pane.Msg {
	byRow := by == 1 || by == -1 || by == pane.ToFirst || by == pane.ToLast
	if byRow && len(c.Diagnosis.Findings) > 0 {
		p.selectRow(c, p.cursor(c)+by)
		return nil
	}
	p.fillDetail(c, c.Height-len(p.listBox(c)))
	return p.detail.Move(by)
}

func (p *findings) Update(c pane.Context, event pane.Event) pane.Msg {
	if at, ok := event.(pane.Click); ok {
		first, end := p.visibleRows(c)
		if row := first + at.Y - 1; row >= first && row < end {
			p.selectRow(c, row)
		}
	}
	return nil
}

func (p *findings) Actions(c pane.Context) []pane.Action {
	onFinding := func(act func(doctor.Finding) pane.Msg) func() pane.Msg {
		return onSelected("finding", func() (doctor.Finding, bool) { return p.finding(c) }, act)
	}
	return append([]pane.Action{
		pane.On(pane.OpenKey, "go to call", onFinding(func(f doctor.Finding) pane.Msg { return p.open(c, f) })).
			Described("go to a call that shows the finding; each time to the next"),
		pane.On(pane.WhyKey, "why", onFinding(func(f doctor.Finding) pane.Msg {
			if len(f.Items) == 0 {
				return pane.Tell("No item", "This finding is not about an item.")
			}
			return explainWhy(c, f.Source, f.Items[0])
		})).Described("explain whether a poll would return the finding's first item"),
		pane.On(pane.CopyKey, "copy", func() pane.Msg {
			title, paragraphs := p.detailText(c)
			return pane.Copy{What: "the text", Text: ansi.Strip(title + "\n" + strings.Join(paragraphs, "\n"))}
		}).Described("copy the finding"),
		pane.On(ignoreKey, "ignore", onFinding(func(f doctor.Finding) pane.Msg { return pane.Run{"ignore " + f.Name} })),
		pane.On(unignoreKey, "", func() pane.Msg {
			if len(c.Diagnosis.Ignored) == 0 {
				return pane.Tell("Nothing is ignored", "Press - to ignore the finding under the cursor.")
			}
			return pane.Run{"ignore " + c.Diagnosis.Ignored[0] + " off"}
		}),
	}, pane.Navigation(max(c.Height/2, 4), func(by int) pane.Msg { return p.move(c, by) })...)
}

// open shows an item instead for a finding that rests on no call, as in an imported snapshot.
func (p *findings) open(c pane.Context, f doctor.Finding) pane.Msg {
	visit := p.visits
	p.visits++
	switch {
	case len(f.Calls) > 0:
		return goToCall(c, f.Calls[visit%len(f.Calls)])
	case len(f.Items) > 0:
		return openItem(c, f.Source, f.Items[visit%len(f.Items)])
	}
	return pane.Tell("No call", "This finding names no call and no item.")
}

func (p *findings) View(c pane.Context) []string {
	if !c.Diagnosis.Ready {
		return ui.Box{Title: "Doctor"}.DrawText(c.Width, c.Height, "", " The doctor is still reading the calls.")
	}
	list := p.listBox(c)
	height := c.Height - len(list)
	box := ui.Box{Title: p.fillDetail(c, height)}
	if position := p.detail.Position(); position != "" {
		box.BottomRight = position + " · pgdn scrolls"
	}
	if c.Diagnosis.UpTo < c.Now.Newest {
		box.TopRight = ui.Warning.Render(fmt.Sprintf("as of call %d of %d", c.Diagnosis.UpTo, c.Now.Newest))
	}
	return append(list, box.Draw(p.detail.Lines(), c.Width, height)...)
}

func (p *findings) visibleRows(c pane.Context) (first, end int) {
	if len(c.Diagnosis.Findings) == 0 {
		return 0, 0
	}
	return ui.Around(p.cursor(c), len(c.Diagnosis.Findings)+1, max(1, c.Height/4))
}

// listBox is empty if there are no findings.
func (p *findings) listBox(c pane.Context) []string {
	all, cursor := c.Diagnosis.Findings, p.cursor(c)
	var lines []string
	first, end := p.visibleRows(c)
	for i := first; i < end; i++ {
		line := ui.Dim.Render("What was examined, and what this verdict cannot tell")
		if i < len(all) {
			line = findingRow(all[i])
		}
		lines = append(lines, ui.Row(i == cursor, " "+line, c.Width-ui.BoxColumns))
	}
	if lines == nil {
		return nil
	}
	box := ui.Box{
		Title:    text.Count(len(all), "finding"),
		TopRight: ui.Dim.Render("in " + text.Count(c.Diagnosis.Examined.Calls, "call")),
	}
	if len(c.Diagnosis.Ignored) > 0 {
		box.BottomRight = ui.Dim.Render("ignoring " + strings.Join(c.Diagnosis.Ignored, ", "))
	}
	return box.Draw(lines, c.Width, len(lines)+ui.BoxLines)
}

func findingRow(f doctor.Finding) string {
	style := ui.Warning
	if f.Severity == "error" {
		style = ui.Bad
	}
	return style.Render(ui.Fit(f.Severity, 9)) + ui.Fit(f.Name, 22) + ui.Fit(text.Count(f.ItemCount, "item"), 14) +
		text.Safe(f.Source+" "+f.Reason)
}

func (p *findings) fillDetail(c pane.Context, height int) (title string) {
	title, paragraphs := p.detailText(c)
	if _, ok := p.finding(c); ok {
		paragraphs = append(paragraphs, describe.Section("Verdict", describe.Verdict(c.Diagnosis.Verdict)...)...)
	}
	p.detail.Set(paragraphs, c.Width, height)
	return title
}

func (p *findings) detailText(c pane.Context) (title string, paragraphs []string) {
	if f, ok := p.finding(c); ok {
		return f.Name + " in " + cmp.Or(text.Safe(f.Source), "no data source"), describe.Finding(f)
	}
	return "Verdict", describe.Verdict(c.Diagnosis.Verdict)
}
