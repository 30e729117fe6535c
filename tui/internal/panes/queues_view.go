package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

func (p *queues) View(c pane.Context) []string {
	side := previewWidth(c)
	width, labelsHeight := c.Width-side, labelsBoxHeight(len(c.Now.Labels), c.Height)
	tables := append(p.labelsBox(c, width, labelsHeight), p.itemsBox(c, width, c.Height-labelsHeight)...)
	if side == 0 {
		return tables
	}
	it, _ := p.items.Selected()
	return ui.Beside(tables, preview(cmp.Or(describe.ID(it.ID), "Item"), p.preview, side, c.Height))
}

func (p *queues) visibleLabels(labels []engine.Counts, boxHeight int) (first, end int) {
	chosen := slices.IndexFunc(labels, func(l engine.Counts) bool { return l.Queue == p.label })
	return ui.Around(chosen, len(labels), tableRows(boxHeight))
}

func (p *queues) labelsBox(c pane.Context, width, height int) []string {
	box := ui.Box{Title: "Labels of " + text.Safe(c.Source), TopRight: ui.Dim.Render("← → choose")}
	if len(c.Now.Sources) > 1 {
		box.TopRight = ui.Dim.Render(fmt.Sprintf("S: %d sources · ← → choose", len(c.Now.Sources)))
	}
	if len(c.Now.Labels) > 0 {
		box.BottomLeft = strings.Join(mapped(queue.Statuses(), func(status queue.Status) string {
			return ui.StatusStyle(status).Render(ui.StatusGlyph(status)) + " " + ui.Dim.Render(status.String())
		}), "  ")
	}
	first, end := p.visibleLabels(c.Now.Labels, height)
	if hidden := len(c.Now.Labels) - (end - first); hidden > 0 {
		box.BottomRight = ui.Dim.Render("+" + text.Count(hidden, "label"))
	}
	return box.Draw(p.labelRows(c.Now.Labels[first:end], width-ui.BoxColumns), width, height)
}

func (p *queues) labelRows(labels []engine.Counts, width int) []string {
	const countWidth, counts = 9, 5
	names := mapped(labels, func(l engine.Counts) string { return text.Safe(l.Queue) })
	nameWidth := min(max(ui.Widest(names), len("label")), width-1-counts*countWidth)
	names = ui.Shorten(names, nameWidth)
	largest := 1
	for _, label := range labels {
		largest = max(largest, label.Total())
	}
	barWidth := max(0, min(width-nameWidth-counts*countWidth-6, 3*largest))
	count := func(n int) string {
		if n == 0 {
			return ui.FitRight("·", countWidth)
		}
		return ui.FitRight(shortNumber(n), countWidth)
	}
	heading := " " + ui.Fit("label", nameWidth)
	for _, status := range queue.Statuses() {
		heading += ui.FitRight(status.String(), countWidth)
	}
	lines := []string{ui.Dim.Render(heading + ui.FitRight("reserved", countWidth))}
	for i, label := range labels {
		line := ui.Fit(names[i], nameWidth)
		for _, status := range queue.Statuses() {
			line += ui.StatusStyle(status).Render(count(label.ByStatus[status]))
		}
		line += count(label.Reserved) + statusBar(label, barWidth, largest)
		lines = append(lines, ui.Row(label.Queue == p.label, line, width))
	}
	return lines
}

// shortNumber leaves out the commas where they would not fit a column of counts.
func shortNumber(n int) string {
	if n >= 1_000_000 {
		return fmt.Sprint(n)
	}
	return text.Number(n)
}

// statusBar is width cells long for a label with the largest count.
func statusBar(label engine.Counts, width, largest int) string {
	if width == 0 {
		return ""
	}
	bar := "  "
	for _, status := range queue.Statuses() {
		n := label.ByStatus[status]
		bar += ui.StatusStyle(status).Render(strings.Repeat(ui.StatusGlyph(status), max(min(n, 1), n*width/largest)))
	}
	return bar
}

func (p *queues) itemsBox(c pane.Context, width, height int) []string {
	total := 0
	for _, label := range c.Now.Labels {
		if cmp.Or(p.label, label.Queue) == label.Queue {
			total += label.Total()
		}
	}
	label := ui.ShortenOne(cmp.Or(text.Safe(p.label), "all labels"), width/3)
	box := ui.Box{Title: fmt.Sprintf("Items of %s, in %s", label, p.order), TopRight: text.Number(total)}
	if !p.filter.Empty() {
		// Counting the matches would take a scan, unless all are in view.
		matches := " among "
		if len(p.items.Rows) < tableRows(height) {
			matches = fmt.Sprintf(": %d of ", len(p.items.Rows))
		}
		box.TopRight = ui.Warning.Render("/"+p.filter.String()) + matches + box.TopRight
	}
	if len(p.marks) > 0 {
		box.BottomRight = fmt.Sprint(len(p.marks), " marked")
	}
	switch {
	case len(p.items.Rows) > 0:
		box.BottomLeft = ui.Dim.Render("# place in its label's next poll  * reserved  ● just changed")
		return box.Draw(p.itemRows(c, width-ui.BoxColumns), width, height)
	case !p.filter.Empty():
		return box.DrawText(width, height, "", " No item matches. Press esc to clear the filter.")
	}
	return box.DrawText(width, height, "", " No items. Press p to push one, or 2 to traverse the repository.")
}

func (p *queues) itemRows(c pane.Context, width int) []string {
	labels := mapped(p.items.Rows, func(it queue.Item) string { return text.Safe(it.Queue) })
	labelWidth := max(min(ui.Widest(labels), width/6), len("label"))
	labels = ui.Shorten(labels, labelWidth)
	table, ids := ui.NewTable(width, mapped(p.VisibleIDs(), describe.ID),
		ui.Column{Title: "#", Width: 4, Right: true},
		ui.Column{Title: "id"},
		ui.Column{Title: "label", Width: labelWidth, DropOrder: 3},
		ui.Column{Title: "status", Width: 8},
		ui.Column{Title: "age", Width: 7, DropOrder: 1},
		ui.Column{Title: "poll", Width: 21, DropOrder: 2},
	)
	lines := []string{table.Heading()}
	for i, it := range p.items.Rows {
		id, changed, mark := ids[i], " ", " "
		if it.LastCall() > c.HighlightAfter {
			id, changed = ui.Warning.Bold(true).Render(id), ui.Warning.Render("●")
		}
		if p.marks[it.ID] {
			mark = ui.Warning.Render("✓")
		}
		rank, hold := p.pollCells(it, c.Now.Time)
		age := text.Rough(c.Now.Time.Sub(it.Since))
		flags := mark + changed + ui.FitRight(rank, 2)
		lines = append(lines, table.Row(i == p.items.Cursor, flags, id, labels[i], ui.Status(it.Status), age, hold))
	}
	return lines
}

// pollCells says whether and when a poll returns an item. The rank's * still shows a reservation on a narrow screen.
func (p *queues) pollCells(it queue.Item, now queue.Time) (rank, hold string) {
	hold = explain.Hold(it, now)
	switch n := p.pollRanks[it.ID]; {
	case n == 1:
		return "1", "next"
	case n > 1:
		return fmt.Sprint(n), hold
	case it.HoldAt(now) == queue.Reserved:
		return ui.Accent.Render("*"), ui.Accent.Render(hold)
	case it.HoldAt(now) != queue.Free:
		return "", ui.Accent.Render(hold)
	}
	return "", hold
}
