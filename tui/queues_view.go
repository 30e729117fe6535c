package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

func (p *queuesPane) view(m *model, width, height int) []string {
	if width < detailFromWidth {
		return p.tables(m, width, height)
	}
	side := min(width*3/8, 70)
	it, _ := p.table.selected()
	detail := p.detail[:min(len(p.detail), height)]
	return beside(p.tables(m, width-side, height), box{title: cmp.Or(text.Safe(it.ID), "Item")}.draw(wrap(detail, side-4), side, height))
}

func (p *queuesPane) tables(m *model, width, height int) []string {
	labelsHeight, itemRows := p.layout(len(m.now.labels), height)
	total := 0
	for _, label := range m.now.labels {
		if cmp.Or(p.label, label.Queue) == label.Queue {
			total += label.Total()
		}
	}
	items := box{title: fmt.Sprintf("Items of %s, in %s", cmp.Or(text.Safe(p.label), "all labels"), p.order), corner: text.Number(total)}
	if !p.filter.Empty() {
		// Counting the matches would take a scan, unless all are in view.
		matches := " among "
		if len(p.table.rows) < itemRows {
			matches = fmt.Sprintf(": %d of ", len(p.table.rows))
		}
		items.corner = yellow.Render("/"+p.filter.String()) + matches + items.corner
	}
	if len(p.marks) > 0 {
		items.foot = fmt.Sprint(len(p.marks), " marked")
	}
	labels := box{title: "Labels of " + text.Safe(m.source), corner: dim.Render("← → choose")}
	if len(m.now.sources) > 1 {
		labels.corner = dim.Render(fmt.Sprintf("S: %d sources · ← → choose", len(m.now.sources)))
	}
	return append(labels.draw(p.labelRows(m, width-4, labelsHeight-3), width, labelsHeight),
		items.draw(p.itemRows(m, width-4), width, height-labelsHeight)...)
}

func labelWidth(labels []engine.Counts, most int) int {
	width := len("label")
	for _, label := range labels {
		width = max(width, ansi.StringWidth(text.Safe(label.Queue)))
	}
	return min(width, max(most, len("label")))
}

func (p *queuesPane) labelRows(m *model, width, height int) []string {
	const countWidth = 10
	labels, largest := m.now.labels, 1
	nameWidth := labelWidth(labels, width-5*countWidth-8)
	heading := " " + fit("label", nameWidth)
	for _, name := range []string{"ERROR", "MODIFIED", "NEW_ITEM", "ACCEPTED", "reserved"} {
		heading += fitRight(name, countWidth)
	}
	for _, label := range labels {
		largest = max(largest, label.Total())
	}
	lines := []string{dim.Render(heading)}
	first, end := around(slices.IndexFunc(labels, func(c engine.Counts) bool { return c.Queue == p.label }), len(labels), height)
	for _, label := range labels[first:end] {
		line, bar := fitMiddle(text.Safe(label.Queue), nameWidth), "  "
		count := func(n int) string { return fitRight(cmp.Or(strings.TrimPrefix(text.Number(n), "0"), "·"), countWidth) }
		room := min(width-nameWidth-5*countWidth-6, 3*largest)
		for _, status := range engine.Statuses() {
			n := label.ByStatus[status]
			line += byStatus[status].Render(count(n))
			bar += byStatus[status].Render(strings.Repeat(statusGlyphs[status], max(min(n, 1), n*room/largest)))
		}
		lines = append(lines, row(label.Queue == p.label, line+count(label.Reserved)+bar, width))
	}
	if hidden := len(labels) - (end - first); hidden > 0 {
		lines[0] += dim.Render(fmt.Sprintf("  +%d labels", hidden))
	}
	return lines
}

func (p *queuesPane) itemRows(m *model, width int) []string {
	switch {
	case len(p.table.rows) > 0:
	case !p.filter.Empty():
		return []string{"", " No item matches. Press esc to clear the filter."}
	default:
		return []string{"", " No items. Press p to push one, or 2 to traverse the repository."}
	}
	const holdWidth = 21
	nameWidth := labelWidth(m.now.labels, width/6)
	idWidth := width - nameWidth - holdWidth - 26
	cells := func(rank, id, label, status, age, hold string) string {
		return fitRight(rank, 2) + " " + id + " " + label + " " + fit(status, 8) + " " + fitRight(age, 7) + "  " + hold
	}
	lines := []string{dim.Render("   " + cells("#", fit("id", idWidth), fit("label", nameWidth), "status", "in line", "poll"))}
	for i, it := range p.table.rows {
		id, hold, rank, flags := fitMiddle(text.Safe(it.ID), idWidth), explain.Hold(it, m.now.time), "", []rune("  ")
		if n := p.ranks[it.ID]; n > 0 {
			if rank = fmt.Sprint(n); n == 1 {
				hold = "next"
			}
		} else if it.HoldAt(m.now.time) != engine.Free {
			hold = accent.Render(hold)
		}
		if p.marks[it.ID] {
			flags[0] = '✓'
		}
		if it.LastCall() > m.calm {
			flags[1], id = '●', yellow.Bold(true).Render(id)
		}
		line := cells(rank, id, fitMiddle(text.Safe(it.Queue), nameWidth), statusText(it.Status), text.Rough(m.now.time.Sub(it.Since)), hold)
		lines = append(lines, row(i == p.table.cursor, yellow.Render(string(flags))+line, width))
	}
	return lines
}
