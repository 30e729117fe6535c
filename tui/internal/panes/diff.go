package panes

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// differences is the part of the Runs pane that shows the report of the last diff command.
type differences struct {
	last pane.DiffReported // without a Report until there is one
	rows pane.Rows[difference]
	// renewing says that the command is being run again for a new run, and not by the user.
	renewing bool
}

func (p *differences) isShown() bool { return p.last.Report != nil }

type difference struct {
	kind diff.Kind
	diff.Item
}

func (p *differences) Explain(pane.Context) pane.Explanation {
	row, ok := p.rows.Selected()
	if !ok {
		return pane.NoExplanation
	}
	explanation := pane.Tell(row.kind.String()+": "+row.ID, row.Why)
	explanation.Pinned = true
	return explanation
}

func (p *differences) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.DiffReported:
		report, renewed := event.Report, p.renewing
		*p = differences{last: event}
		p.add(diff.Missing, report.Missing)
		p.add(diff.Extra, report.Extra)
		p.add(diff.Stale, report.Stale)
		if !renewed {
			return pane.Batch{pane.Show(Runs), pane.ClearExplanation{}}
		}
	case pane.RunEnded:
		if p.renewing = p.isShown() && c.RewoundTo == nil; p.renewing {
			return pane.Run{p.last.Command}
		}
	case pane.Click:
		if len(p.rows.All) > 0 {
			above := len(p.overviewBox(c))
			p.rows.Click(event.Y-above-firstRow, tableRows(c.Height-above))
		}
	}
	return nil
}

func (p *differences) add(kind diff.Kind, items []diff.Item) {
	for _, item := range items {
		p.rows.All = append(p.rows.All, difference{kind: kind, Item: item})
	}
}

func (p *differences) Actions(c pane.Context) []pane.Action {
	ask := func() pane.Msg { return pane.Prompt(p.command(c)) }
	open := ask
	if row, ok := p.rows.Selected(); ok {
		open = func() pane.Msg {
			cause := row.kind.String() + ": " + text.Safe(row.Why)
			return openItem(c, p.last.Report.Source, cmp.Or(row.StoredID, row.ID), cause)
		}
	}
	leave := pane.On(pane.ClearKey, "", func() pane.Msg {
		*p = differences{}
		return pane.ClearExplanation{}
	})
	if c.Connector != nil {
		leave.Hint = "runs"
	}
	return append([]pane.Action{
		leave,
		pane.On(pane.RunKey, "compare", ask).Described("compare the data source with a listing of the repository"),
		pane.On(pane.OpenKey, "history", open).Described("show the item's history, fields and document"),
		pane.On(wholeReportKey, "whole report", func() pane.Msg {
			return dialog.NewPager("Diff", mapped(p.last.Report.Lines(), text.Safe))
		}),
		pane.On(pane.CopyKey, "copy", onSelected("difference", p.rows.Selected, func(d difference) pane.Msg {
			return copyID(d.ID)
		})).Described("copy the item's id"),
	}, pane.Navigation(max(1, c.Height/2), p.rows.Move)...)
}

var wholeReportKey = pane.Key("show the whole report, to scroll, search or copy it", "#")

// command is what the prompt offers.
func (p *differences) command(c pane.Context) string {
	switch {
	case p.last.Report != nil:
		return p.last.Command
	case c.App.Folder != nil:
		return pane.Command("diff", c.App.Folder.Path)
	}
	return "diff "
}

func (p *differences) View(c pane.Context) []string {
	if p.last.Report == nil {
		return ui.Box{Title: "Diff"}.DrawText(c.Width, c.Height, "",
			" Press . to compare the index with a listing of your repository: a folder, or a file with one id a "+
				"line, CSV or JSON Lines. Each item that is missing, extra or stale is listed with its cause.")
	}
	overview := p.overviewBox(c)
	if len(p.rows.All) == 0 {
		return overview
	}
	return append(overview, p.rowsBox(c.Width, c.Height-len(overview))...)
}

// overviewBox says what was compared, and what could not be. With no differences it takes the whole pane.
func (p *differences) overviewBox(c pane.Context) []string {
	report, width, style := p.last.Report, c.Width-ui.BoxColumns, ui.Bad
	if report.OK {
		style = ui.Good
	}
	lines := slices.Concat(
		ui.Paint(style.Render, ui.Wrap(width, text.Safe(report.Headline()))),
		ui.Wrap(width, text.Safe(report.Examined())),
		ui.Wrap(width, mapped(report.Notes, text.Safe)...),
	)
	height := c.Height
	if len(p.rows.All) > 0 {
		height = max(3, min(len(lines)+ui.BoxLines, c.Height*2/5))
	}
	box := ui.Box{Title: p.last.Command, BottomRight: outdatedNote(c, p.last.AsOf)}
	if len(lines) > height-ui.BoxLines {
		box.TopRight = "# shows all"
	}
	return box.Draw(lines, c.Width, height)
}

func (p *differences) rowsBox(width, height int) []string {
	rows, cursor := p.rows.Visible(tableRows(height))
	table, ids := ui.NewTable(width-ui.BoxColumns, mapped(rows, func(d difference) string { return describe.ID(d.ID) }),
		ui.Column{Title: "verdict", Width: 7},
		ui.Column{Title: "id"},
		ui.Column{Title: "cause", Width: width * 2 / 5, DropOrder: 1},
	)
	lines := []string{table.Heading()}
	for i, row := range rows {
		lines = append(lines, table.Row(i == cursor, ui.Bad.Render(row.kind.String()), ids[i], text.Safe(row.Why)))
	}
	counts := p.last.Report.Counts
	box := ui.Box{Title: text.Count(counts.Missing+counts.Extra+counts.Stale, "difference")}
	if len(p.rows.All) < counts.Missing+counts.Extra+counts.Stale {
		box.TopRight = text.Number(len(p.rows.All)) + " listed; indexq diff --json lists all"
	}
	return box.Draw(lines, width, height)
}
