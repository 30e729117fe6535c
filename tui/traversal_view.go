package tui

import (
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
)

func (p *traversalPane) view(m *model, width, height int) []string {
	side := min(max((width-30)*2/5, 24), 50)
	if width < 76 {
		side = 20
	}
	return beside(p.documents(m, width-side, height), p.steps(side, height))
}

func (p *traversalPane) documents(m *model, width, height int) []string {
	cell := min(max(width/7, 10), 16)
	idWidth := min(width-4-2-2*cell-10, 60)
	counts := map[string]int{}
	for _, label := range m.now.labels {
		counts[label.Queue] = label.Total()
	}
	heading := func(label string) string { return fit(label+" "+text.Number(counts[label]), cell) }
	lines := []string{dim.Render("  " + fit("repository", idWidth) + heading("A") + heading("B") + "searchable")}
	for i, d := range p.table.rows {
		id, flag := text.Safe(d.ID), " "
		switch {
		case !d.inRepository:
			id = dim.Render(fitMiddle("("+id+")", idWidth-1))
		case d.locked:
			id = fitMiddle(id, idWidth-3) + red.Render(" !")
		default:
			id = fitMiddle(id, idWidth-1)
		}
		if d.LastCall() > m.calm {
			flag = yellow.Render("●")
		}
		line := flag + id + " " + fit(p.under(d, "A", m.now.time), cell) + fit(p.under(d, "B", m.now.time), cell) + searchable(d, m.now.time)
		lines = append(lines, row(i == p.table.cursor, line, width-4))
	}
	frame := box{title: "Sample repository", foot: dim.Render("(deleted)  ! unreadable  * reserved")}
	if folder := m.world.Folder; folder != nil {
		frame.title = text.Safe(folder.Path)
	}
	if old := traverse.Other(p.state.Label); counts[old] > 0 && p.state.Leaves(engine.Item{Status: engine.Accepted, Queue: old}) {
		frame.foot = red.Render(fmt.Sprintf("✗ %s left under %s for the sweep", text.Number(counts[old]), old))
	}
	if len(p.table.rows) == 0 {
		lines = append(lines, "", " Press n to list the repository.")
	}
	return frame.draw(lines, width, height)
}

func (p *traversalPane) under(d document, label string, now engine.Time) string {
	switch {
	case !d.Exists() || d.Queue != label:
		return dim.Render("·")
	case p.state.Leaves(d.Item) && d.inRepository:
		return red.Bold(true).Render("✗ missed")
	case p.state.Leaves(d.Item):
		return red.Bold(true).Render("✗ left")
	case d.HoldAt(now) == engine.Reserved:
		return statusText(d.Status) + accent.Render("*")
	}
	return statusText(d.Status)
}

func searchable(d document, now engine.Time) string {
	switch {
	case !d.Exists() && d.inRepository && d.RetainedAt(now) != "":
		return red.Bold(true).Render("LOST")
	case d.Version == "":
		return dim.Render("no")
	case !d.inRepository:
		return yellow.Render("yes (gone)")
	case d.outdated:
		return yellow.Render("old text")
	}
	return green.Render("yes")
}

func (p *traversalPane) steps(width, height int) []string {
	outline, current := p.state.Outline()
	var lines []string
	for i, step := range outline {
		line := fmt.Sprintf("  %d %s", i+1, step)
		if i == current {
			line = accent.Bold(true).Render("▸" + line[1:])
		} else if i < current {
			line = dim.Render(line)
		}
		lines = append(lines, line)
	}
	frame := box{title: "Steps", foot: fmt.Sprintf("paused, %d/s", traversalSpeeds[p.speed])}
	if p.playing {
		frame.foot = green.Render(fmt.Sprintf("playing, %d/s", traversalSpeeds[p.speed]))
	}
	if p.state.Phase == traverse.Push && !p.state.Single {
		frame.corner = text.Number(p.state.Pushed) + "/" + text.Number(len(p.state.Listing))
	}
	return frame.draw(append(lines, wrap([]string{"", p.state.Narration()}, width-4)...), width, height)
}
