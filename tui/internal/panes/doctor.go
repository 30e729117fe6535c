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
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// findings shows the doctor's verdict: a row for each finding, and a last row for what the verdict rests on.
type findings struct {
	base
	// chosen is the row under the cursor, or nil at first. The cursor follows it, since new ones may sort before it.
	chosen *doctor.Finding
	visits int // enter goes through the finding's calls in turn
	detail dialog.Scroller
}

// rows ends with a finding that has no name, for the verdict.
func (p *findings) rows() ui.Rows[doctor.Finding] {
	all := append(slices.Clip(p.Diagnosis.Findings), doctor.Finding{})
	cursor := slices.IndexFunc(all, func(f doctor.Finding) bool {
		return p.chosen != nil && f.Name == p.chosen.Name && f.Source == p.chosen.Source && f.Reason == p.chosen.Reason
	})
	return ui.Rows[doctor.Finding]{All: all, Cursor: max(0, cursor)}
}

func (p *findings) finding() (doctor.Finding, bool) {
	rows := p.rows()
	f := rows.All[rows.Cursor]
	return f, f.Name != ""
}

func (p *findings) choose(rows ui.Rows[doctor.Finding]) {
	*p = findings{base: p.base, chosen: &rows.All[rows.Cursor]}
}

// listRows is 0 if there are no findings, since the verdict alone needs no list.
func (p *findings) listRows() int {
	if len(p.Diagnosis.Findings) == 0 {
		return 0
	}
	return max(1, p.Height/4)
}

func (p *findings) Click(_, y int) {
	if rows := p.rows(); rows.Select(y-1, p.listRows()) {
		p.choose(rows)
	}
}

// move leaves the page keys to the text below the list.
func (p *findings) move(by int) {
	byRow := by == 1 || by == -1 || by == keys.ToFirst || by == keys.ToLast
	if rows := p.rows(); byRow && p.listRows() > 0 {
		rows.Move(by)
		p.choose(rows)
		return
	}
	p.fillDetail(p.Height - len(p.listBox()))
	p.detail.Move(by)
}

func (p *findings) Actions() []keys.Action {
	onFinding := func(act func(doctor.Finding)) func() { return onSelected(p.Workspace, "finding", p.finding, act) }
	return append([]keys.Action{
		keys.Open.On("go to call", onFinding(p.open)).Described("go to a call that shows the finding; each time to the next"),
		keys.Why.On("why", onFinding(func(f doctor.Finding) {
			if len(f.Items) > 0 {
				p.explainWhy(f.Source, f.Items[0])
			} else {
				p.Tell("No item", "This finding is not about an item.")
			}
		})).Described("explain whether a poll would return the finding's first item"),
		keys.Copy.On("copy", func() {
			title, paragraphs := p.detailText()
			p.Copy("the text", ansi.Strip(title+"\n"+strings.Join(paragraphs, "\n")))
		}).Described("copy the finding"),
		keys.On("-", "ignore", "ignore the findings of this name", onFinding(func(f doctor.Finding) {
			p.Run("ignore " + f.Name)
		})),
		keys.On("_", "", "stop ignoring one name", func() {
			if ignored := p.Diagnosis.Ignored; len(ignored) > 0 {
				p.Run("ignore " + ignored[0] + " off")
			} else {
				p.Tell("Nothing is ignored", "Press - to ignore the finding under the cursor.")
			}
		}),
	}, keys.Moves(max(p.Height/2, 4), p.move)...)
}

// open shows an item instead for a finding that rests on no call, as in an imported snapshot.
func (p *findings) open(f doctor.Finding) {
	switch {
	case len(f.Calls) > 0:
		p.goToCall(f.Calls[p.visits%len(f.Calls)])
	case len(f.Items) > 0:
		p.openItem(f.Source, f.Items[p.visits%len(f.Items)])
	default:
		p.Tell("No call", "This finding names no call and no item.")
	}
	p.visits++
}

func (p *findings) View() []string {
	if !p.Diagnosis.ready {
		return ui.Box{Title: "Doctor"}.Notice(p.Width, p.Height, "The doctor is still reading the calls.")
	}
	list := p.listBox()
	height := p.Height - len(list)
	box := ui.Box{Title: p.fillDetail(height)}
	if position := p.detail.Position(); position != "" {
		box.BottomRight = position + " · pgdn scrolls"
	}
	if upTo := p.Diagnosis.askedFor.seq; upTo < p.Now.Newest {
		box.TopRight = ui.Warning.Render(fmt.Sprintf("as of call %d of %d", upTo, p.Now.Newest))
	}
	return append(list, box.Draw(p.detail.Lines(), p.Width, height)...)
}

func (p *findings) listBox() []string {
	if p.listRows() == 0 {
		return nil
	}
	box := ui.Box{
		Title:    text.Count(len(p.Diagnosis.Findings), "finding"),
		TopRight: ui.Dim.Render("in " + text.Count(p.Diagnosis.Examined.Calls, "call")),
	}
	if len(p.Diagnosis.Ignored) > 0 {
		box.BottomRight = ui.Dim.Render("ignoring " + strings.Join(p.Diagnosis.Ignored, ", "))
	}
	lines := p.rows().Visible(p.listRows()).Lines(p.Width-ui.BoxColumns, findingRow)
	return box.Draw(lines, p.Width, len(lines)+ui.BoxLines)
}

func findingRow(f doctor.Finding) string {
	if f.Name == "" {
		return " " + ui.Dim.Render("What was examined, and what this verdict cannot tell")
	}
	style := ui.Warning
	if f.Severity == "error" {
		style = ui.Bad
	}
	return " " + style.Render(ui.Fit(f.Severity, 9)) + ui.Fit(f.Name, 22) + ui.Fit(text.Count(f.ItemCount, "item"), 14) +
		text.Safe(f.Source+" "+f.Reason)
}

func (p *findings) fillDetail(height int) (title string) {
	title, paragraphs := p.detailText()
	if _, ok := p.finding(); ok {
		paragraphs = append(paragraphs, describe.Section("Verdict", describe.Verdict(p.Diagnosis.Verdict)...)...)
	}
	p.detail.Set(paragraphs, p.Width, height)
	return title
}

func (p *findings) detailText() (title string, paragraphs []string) {
	if f, ok := p.finding(); ok {
		return f.Name + " in " + cmp.Or(text.Safe(f.Source), "no data source"), describe.Finding(f)
	}
	return "Verdict", describe.Verdict(p.Diagnosis.Verdict)
}
