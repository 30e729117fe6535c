package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// queues shows the labels, and the items of one label or of all.
type queues struct {
	itemList
	label string // "" for all
	order engine.Order
	marks []string // ids

	pollRanks map[string]int // each item's place in the next poll of its label, from 1
	preview   []string
}

func (p *queues) explanation() describe.Explanation {
	if len(p.Now.Labels) == 0 {
		return describe.Tell("Queues", "This data source has no items yet. Press p to push one.")
	}
	return describe.Tell("Queues",
		"A connector is a program that feeds documents to Cloud Search through this queue. Press p to push one (add it), "+
			"o to poll (take the next), and i to index it (make it searchable). A label is a named part of the queue.")
}

func (p *queues) labels() ui.Rows[engine.Counts] {
	return ui.Rows[engine.Counts]{All: p.Now.Labels, Cursor: slices.Index(p.Now.LabelNames(), p.label)}
}

func (p *queues) labelsHeight() int {
	return ui.BoxLines + 1 + min(max(len(p.Now.Labels), 1), max(1, p.Height/3-2))
}

func (p *queues) Click(x, y int) {
	switch labels := p.labels(); {
	case x >= p.Width-p.previewWidth():
	case !labels.Select(y-firstRow, tableRows(p.labelsHeight())):
		p.items.Select(y - p.labelsHeight() - firstRow)
	case labels.All[labels.Cursor].Queue == p.label:
		p.showLabel("")
	default:
		p.showLabel(labels.All[labels.Cursor].Queue)
	}
}

func (p *queues) showLabel(label string) {
	p.label = label
	p.items.Move(keys.ToFirst)
}

func (p *queues) keep(read *Workspace) {
	found := read.queues
	found.base, found.revealID = p.base, ""
	*p = found
}

func (p *queues) read(s *snapshot) {
	if p.labels().Cursor < 0 {
		p.label = ""
	}
	anchor := p.anchor(s)
	narrowed := p.filter.Narrow(engine.Scan{Source: p.Source, Queue: p.label, Order: p.order, Skipped: s.skip})
	p.items.slide(s.only(p.matches, s.items(narrowed)), sameID, anchor, tableRows(p.Height-p.labelsHeight()))
	p.readPollRanks(s)
	p.preview = nil
	if it, ok := p.items.Selected(); ok && p.previewWidth() > 0 {
		p.preview = describe.Item(s.View, it)
	}
}

// anchor finds the item to reveal, or else that under the cursor. If that has left the table, the cursor stays where
// it was.
func (p *queues) anchor(s *snapshot) *queue.Item {
	if p.revealID != "" {
		if it, _ := s.Item(p.Source, p.revealID); it.Exists() {
			p.reveal(it)
			return &it
		}
	}
	was := p.items.anchor()
	if was == nil {
		return nil
	}
	if it, _ := s.Item(p.Source, was.ID); it.Exists() && cmp.Or(p.label, it.Queue) == it.Queue && p.matches(it) {
		return &it
	}
	return was
}

// reveal changes the label and drops the filter if they hide an item.
func (p *queues) reveal(it queue.Item) {
	if p.label != "" {
		p.label = it.Queue
	}
	if !p.matches(it) {
		p.filter = filter.Filter{}
	}
	p.items.Select(p.rowOf(it.ID))
}

func (p *queues) readPollRanks(s *snapshot) {
	const pollLimit = 20
	p.pollRanks = map[string]int{}
	labels := ui.Map(p.items.All, func(it queue.Item) string { return it.Queue })
	slices.Sort(labels)
	for _, label := range slices.Compact(labels) {
		ids, _ := s.Peek(p.Source, label, 0, pollLimit)
		for i, id := range ids {
			p.pollRanks[id] = i + 1
		}
	}
}

func (p *queues) View() []string {
	width := p.Width - p.previewWidth()
	tables := append(p.labelsBox(width), p.itemsBox(width, p.Height-p.labelsHeight())...)
	it, _ := p.items.Selected()
	return p.withPreview(tables, cmp.Or(describe.ID(it.ID), "Item"), p.preview)
}

func (p *queues) labelsBox(width int) []string {
	box := ui.Box{Title: "Labels of " + text.Safe(p.Source), TopRight: ui.Dim.Render("← → choose")}
	if len(p.Now.Sources) > 1 {
		box.TopRight = ui.Dim.Render(fmt.Sprintf("S: %d sources · ← → choose", len(p.Now.Sources)))
	}
	if len(p.Now.Labels) > 0 {
		box.BottomLeft = strings.Join(ui.Map(queue.Statuses(), func(status queue.Status) string {
			return statusGlyph(status) + " " + ui.Dim.Render(status.String())
		}), "  ")
	}
	labels := p.labels().Visible(tableRows(p.labelsHeight()))
	if hidden := len(p.Now.Labels) - len(labels.All); hidden > 0 {
		box.BottomRight = ui.Dim.Render("+" + text.Count(hidden, "label"))
	}
	return box.Draw(labelLines(labels, width-ui.BoxColumns), width, p.labelsHeight())
}

func statusGlyph(status queue.Status) string {
	return ui.StatusStyle(status).Render(ui.StatusGlyph(status))
}

const countWidth = 9

// labelLines ends each line with a bar, which for the largest label takes all the room.
func labelLines(labels ui.Rows[engine.Counts], width int) []string {
	const countsWidth = 5 * countWidth
	names := ui.Map(labels.All, func(l engine.Counts) string { return text.Safe(l.Queue) })
	nameWidth := min(max(ui.Widest(names), len("label")), width-1-countsWidth)
	names = ui.Shorten(names, nameWidth)
	largest := 1
	for _, label := range labels.All {
		largest = max(largest, label.Total())
	}
	barWidth := min(width-nameWidth-countsWidth-6, 3*largest)
	heading := " " + ui.Fit("label", nameWidth)
	for _, status := range queue.Statuses() {
		heading += ui.FitRight(status.String(), countWidth)
	}
	lines := []string{ui.Dim.Render(heading + ui.FitRight("reserved", countWidth))}
	for i, label := range labels.All {
		counts, bar := "", "  "
		for _, status := range queue.Statuses() {
			n, style := label.ByStatus[status], ui.StatusStyle(status)
			counts += style.Render(countCell(n))
			bar += style.Render(strings.Repeat(ui.StatusGlyph(status), max(min(n, 1), n*barWidth/largest)))
		}
		line := ui.Fit(names[i], nameWidth) + counts + countCell(label.Reserved)
		if barWidth > 0 {
			line += bar
		}
		lines = append(lines, ui.Row(i == labels.Cursor, line, width))
	}
	return lines
}

// countCell leaves out the commas where they would not fit.
func countCell(n int) string {
	switch {
	case n == 0:
		return ui.FitRight("·", countWidth)
	case n >= 1_000_000:
		return ui.FitRight(fmt.Sprint(n), countWidth)
	}
	return ui.FitRight(text.Number(n), countWidth)
}

func (p *queues) itemsBox(width, height int) []string {
	total := 0
	for _, label := range p.Now.Labels {
		if cmp.Or(p.label, label.Queue) == label.Queue {
			total += label.Total()
		}
	}
	label := ui.ShortenOne(cmp.Or(text.Safe(p.label), "all labels"), width/3)
	box := ui.Box{Title: fmt.Sprintf("Items of %s, in %s", label, p.order), TopRight: text.Number(total)}
	empty := "No items. Press p to push one, or 2 to traverse the repository."
	if !p.filter.Empty() {
		// Counting the matches would take a scan, unless all are in view.
		matches := " among "
		if len(p.items.All) < tableRows(height) {
			matches = fmt.Sprintf(": %d of ", len(p.items.All))
		}
		box.TopRight, empty = ui.Warning.Render("/"+p.filter.String())+matches+box.TopRight, noMatch("item")
	}
	if len(p.marks) > 0 {
		box.BottomRight = fmt.Sprint(len(p.marks), " marked")
	}
	if len(p.items.All) == 0 {
		return box.Notice(width, height, empty)
	}
	box.BottomLeft = ui.Dim.Render("# place in its label's next poll  * reserved  ● just changed")
	return box.Draw(p.items.Table(width-ui.BoxColumns, p.cells,
		ui.Column{Title: "#", Width: 4, Right: true},
		ui.Column{Title: "id", Style: p.idStyle},
		ui.Column{Title: "label", Width: (width - ui.BoxColumns) / 6, Names: true, DropOrder: 3},
		ui.Column{Title: "status", Width: 8},
		ui.Column{Title: "age", Width: 7, DropOrder: 1},
		ui.Column{Title: "poll", Width: 21, DropOrder: 2},
	), width, height)
}

func (p *queues) idStyle(row int) ui.Style {
	if p.items.All[row].LastCall() > p.highlightAfter {
		return ui.Warning.Bold(true)
	}
	return ui.Plain
}

// cells says whether and when a poll returns an item. The rank's * still shows a reservation on a narrow screen.
func (p *queues) cells(it queue.Item) []string {
	now := p.Now.Time
	mark, changed, rank, hold := " ", " ", "", explain.Hold(it, now)
	if slices.Contains(p.marks, it.ID) {
		mark = ui.Warning.Render("✓")
	}
	if it.LastCall() > p.highlightAfter {
		changed = ui.Warning.Render("●")
	}
	switch n := p.pollRanks[it.ID]; {
	case n == 1:
		rank, hold = "1", "next"
	case n > 1:
		rank = fmt.Sprint(n)
	case it.HoldAt(now) == queue.Reserved:
		rank, hold = ui.Accent.Render("*"), ui.Accent.Render(hold)
	case it.HoldAt(now) != queue.Free:
		hold = ui.Accent.Render(hold)
	}
	flags, age := mark+changed+ui.FitRight(rank, 2), text.Rough(now.Sub(it.Since))
	return []string{flags, describe.ID(it.ID), text.Safe(it.Queue), ui.Status(it.Status), age, hold}
}
