package panes

import (
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// stepsWidth is 0 on a narrow screen, where the ids need the room.
func stepsWidth(c pane.Context) int {
	if c.Width < 76 {
		return 0
	}
	return min(max((c.Width-30)*2/5, 24), 50)
}

func (p *traversal) View(c pane.Context) []string {
	if c.Simulated {
		return ui.Box{Title: "Traversal"}.DrawText(c.Width, c.Height, "",
			" The simulated connector makes its own traversals: watch them on the Queues and Calls panes. "+
				"To step through one by hand, end the simulation.")
	}
	side := stepsWidth(c)
	documents := p.documentsBox(c, c.Width-side)
	if side == 0 {
		return documents
	}
	return ui.Beside(documents, p.stepsBox(side, c.Height))
}

func (p *traversal) documentsBox(c pane.Context, width int) []string {
	counts := map[string]int{}
	for _, label := range c.Now.Labels {
		counts[label.Queue] = label.Total()
	}
	legend := "(not in the repository)  ! unreadable  * reserved"
	box := ui.Box{Title: "Sample repository", BottomRight: ui.Dim.Render(legend)}
	if p.changes.known(c) {
		box.BottomRight = "On disk: " + p.changes.Summary()
	}
	if folder := c.App.Folder; folder != nil {
		box.Title = ui.ShortenOne(text.Safe(folder.Path), width/2)
	}
	if outline, current := p.state.Outline(); stepsWidth(c) == 0 && current >= 0 {
		box.TopRight = ui.Accent.Render(fmt.Sprint(current+1, " ", outline[current]))
	}
	if !p.filter.Empty() {
		box.TopRight = ui.Warning.Render("/" + p.filter.String())
	}
	old := traverse.Other(p.state.Label)
	if counts[old] > 0 && p.state.Leaves(engine.Item{Status: engine.Accepted, Queue: old}) {
		box.BottomRight = ui.Bad.Render(fmt.Sprintf("✗ %s left under %s for the sweep", text.Number(counts[old]), old))
	}
	switch {
	case len(p.documents.Rows) > 0:
		return box.Draw(p.documentRows(c, counts, width-ui.BoxColumns), width, c.Height)
	case !p.filter.Empty():
		return box.DrawText(width, c.Height, "", " No document matches. Press esc to clear the filter.")
	}
	return box.DrawText(width, c.Height, "", " Press n to list the repository.")
}

func (p *traversal) documentRows(c pane.Context, counts map[string]int, width int) []string {
	labelColumn := func(label string) ui.Column {
		return ui.Column{Title: label + " " + shortNumber(counts[label]), Width: 9}
	}
	table, ids := ui.NewTable(width, mapped(p.documents.Rows, document.name),
		ui.Column{Width: 1},
		ui.Column{Title: "repository"},
		labelColumn("A"),
		labelColumn("B"),
		ui.Column{Title: "searchable", Width: 10, DropOrder: 1, Hidden: p.changes.known(c) && width < 70},
		ui.Column{Title: "on disk", Width: 7, Hidden: !p.changes.known(c)},
	)
	lines, now := []string{table.Heading()}, c.Now.Time
	for i, d := range p.documents.Rows {
		id, flag := ids[i], ""
		if !d.inRepository {
			id = ui.Dim.Render(id)
		}
		if d.locked {
			flag = ui.Bad.Render("!")
		} else if d.LastCall() > c.HighlightAfter {
			flag = ui.Warning.Render("●")
		}
		change := p.changes.Of(d.ID)
		d.outdated = d.outdated || change == traverse.Changed && p.changes.known(c)
		lines = append(lines, table.Row(i == p.documents.Cursor,
			flag, id, p.under(d, "A", now), p.under(d, "B", now), d.searchable(now), changeCell(change)))
	}
	return lines
}

func (d document) name() string {
	if !d.inRepository {
		return "(" + describe.ID(d.ID) + ")"
	}
	return describe.ID(d.ID)
}

// under is a document's cell in the column of a label.
func (p *traversal) under(d document, label string, now engine.Time) string {
	switch {
	case !d.Exists() || d.Queue != label:
		return ui.Dim.Render("·")
	case p.state.Leaves(d.Item) && d.inRepository:
		return ui.Bad.Bold(true).Render("✗ missed")
	case p.state.Leaves(d.Item):
		return ui.Bad.Bold(true).Render("✗ left")
	case d.HoldAt(now) == engine.Reserved:
		return ui.Status(d.Status) + ui.Accent.Render("*")
	}
	return ui.Status(d.Status)
}

func (d document) searchable(now engine.Time) string {
	switch {
	case !d.Exists() && d.inRepository && d.RetainedAt(now) != "":
		return ui.Bad.Bold(true).Render("LOST")
	case d.Version == "":
		return ui.Dim.Render("no")
	case !d.inRepository:
		return ui.Warning.Render("yes (gone)")
	case d.outdated:
		return ui.Warning.Render("old text")
	}
	return ui.Good.Render("yes")
}

func (p *traversal) stepsBox(width, height int) []string {
	outline, current := p.state.Outline()
	var lines []string
	for i, step := range outline {
		line := fmt.Sprintf(" %d %s", i+1, step)
		switch {
		case i == current:
			lines = append(lines, ui.Accent.Bold(true).Render("▸"+line))
		case i < current:
			lines = append(lines, ui.Dim.Render(" "+line))
		default:
			lines = append(lines, " "+line)
		}
	}
	box := ui.Box{Title: "Steps", BottomRight: fmt.Sprintf("paused, %d/s", traversalSpeeds[p.speed])}
	if p.playing {
		box.BottomRight = ui.Good.Render(fmt.Sprintf("playing, %d/s", traversalSpeeds[p.speed]))
	}
	if p.state.Phase == traverse.Push && !p.state.Single {
		box.TopRight = text.Number(p.state.Pushed) + "/" + text.Number(len(p.state.Listing))
	}
	return box.Draw(append(lines, ui.Wrap(width-ui.BoxColumns, "", p.state.Narration())...), width, height)
}
