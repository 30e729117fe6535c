package panes

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// differences lies over the Runs pane, from when a diff command has run until esc.
type differences struct {
	base
	report  *diff.Report // nil unless it is shown
	command string
	asOf    uint64 // the newest call that the command saw
	rows    ui.Rows[difference]
	// renewing says that the command is being run again for a new run, and not by the user.
	renewing bool
}

type difference struct {
	kind diff.Kind
	diff.Item
}

func (p *differences) take(result script.Result, asOf uint64) {
	if !p.renewing {
		p.Show(Runs)
		p.Panel.Clear()
	}
	*p = differences{base: p.base, report: result.Diff, command: result.Command, asOf: asOf}
	for kind, items := range p.report.ByKind() {
		for _, item := range items {
			p.rows.All = append(p.rows.All, difference{diff.Kind(kind), item})
		}
	}
}

func (p *differences) explanation() describe.Explanation {
	if row, ok := p.rows.Selected(); ok {
		return describe.Tell(row.kind.String()+": "+row.ID, row.Why).Pin()
	}
	return noExplanation
}

func (p *differences) Click(_, y int) {
	above := len(p.overviewBox())
	p.rows.Select(y-above-firstRow, tableRows(p.Height-above))
}

func (p *differences) Actions() []keys.Action {
	open := p.Prompter(p.command)
	if row, ok := p.rows.Selected(); ok {
		cause := row.kind.String() + ": " + text.Safe(row.Why)
		open = func() { p.openItem(p.report.Source, cmp.Or(row.StoredID, row.ID), cause) }
	}
	leave := keys.Clear.On("", func() {
		*p = differences{base: p.base}
		p.Panel.Clear()
	})
	if p.Connector != nil {
		leave.Hint = "runs"
	}
	copyID := onSelected(p.Workspace, "difference", p.rows.Selected, func(d difference) { p.copyID(d.ID) })
	return append([]keys.Action{
		leave,
		keys.Ask.On("compare", p.Prompter(p.command)).Described("compare the data source with a listing of the repository"),
		keys.Open.On("history", open).Described("show the item's history, fields and document"),
		keys.Report.On("whole report", func() { p.Page("Diff", ui.Map(p.report.Lines(), text.Safe)) }),
		keys.Copy.On("copy", copyID).Described("copy the item's id"),
	}, p.explainedMoves(max(1, p.Height/2), p.rows.Move)...)
}

func (p *differences) View() []string {
	overview := p.overviewBox()
	if len(p.rows.All) == 0 {
		return overview
	}
	total := p.report.Counts.Total()
	box, height := ui.Box{Title: text.Count(total, "difference")}, p.Height-len(overview)
	if len(p.rows.All) < total {
		box.TopRight = text.Number(len(p.rows.All)) + " listed; indexq diff --json lists all"
	}
	cells := func(d difference) []string {
		return []string{ui.Bad.Render(d.kind.String()), describe.ID(d.ID), text.Safe(d.Why)}
	}
	lines := p.rows.Visible(tableRows(height)).Table(p.Width-ui.BoxColumns, cells,
		ui.Column{Title: "verdict", Width: 7},
		ui.Column{Title: "id"},
		ui.Column{Title: "cause", Width: p.Width * 2 / 5, DropOrder: 1},
	)
	return append(overview, box.Draw(lines, p.Width, height)...)
}

// overviewBox says what was compared, and what could not be. With no differences it takes the whole pane.
func (p *differences) overviewBox() []string {
	width, height, style := p.Width-ui.BoxColumns, p.Height, ui.Bad
	if p.report.OK {
		style = ui.Good
	}
	lines := slices.Concat(
		style.Wrap(width, text.Safe(p.report.Headline())),
		ui.Wrap(width, text.Safe(p.report.Examined())),
		ui.Wrap(width, ui.Map(p.report.Notes, text.Safe)...),
	)
	if len(p.rows.All) > 0 {
		height = max(3, min(len(lines)+ui.BoxLines, p.Height*2/5))
	}
	box := ui.Box{Title: p.command, BottomRight: p.outdatedNote(p.asOf)}
	if len(lines) > height-ui.BoxLines {
		box.TopRight = "# shows all"
	}
	return box.Draw(lines, p.Width, height)
}
