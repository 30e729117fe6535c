// Package figure draws the two figures of Google's guide: a repository, a connector and the labels, with one row for
// each document. Calls cross the connector from left to right, and items slide from one label to the other.
package figure

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/ui"
)

// MostItems is the number of items past which the figure leads with their counts.
const MostItems = 48

// Scene is what the figure shows of the store.
type Scene struct {
	Motion Motion
	// Progress is that of the store. While the drawing is behind it, the call on show has its own.
	Progress traverse.Progress
	// Builtin is the built-in traversal, which knows more than its calls tell. It is zero for any other.
	Builtin traverse.State
	// Labels holds one label or two.
	Labels []engine.Counts
	Rows   []Row
	// Counted puts the counts of the statuses above the rows, since there are too many to draw them all.
	Counted bool
	// Total is the number of documents, on screen or not.
	Total int
}

// Figure is all that one frame shows.
type Figure struct {
	Scene
	Width, Height int
	Now           queue.Time
	Cursor        int // -1 for none

	// Repository is its box's title, and Below stands under it. Empty stands in the place of rows.
	Repository, Below, Empty string
	// Status stands at the top right, and a Footnote takes a line of its own.
	Status, Footnote string
}

// Row is a document as the repository and the queue know it.
type Row struct {
	// Name is the id without its escapes.
	Name     string
	Item     queue.Item
	Presence Presence
}

// Presence is how a document of the repository stands to the index.
type Presence uint8

// The presences.
const (
	Unknown Presence = iota // indexq cannot see the repository
	Present
	Added
	Changed
	Unreadable
	Removed
)

// headingFromHeight is the height from which the three places are named above their boxes.
const headingFromHeight = 14

// countLines holds a line for each status, and a rule.
const countLines = 5

// FirstRow is the line on which the rows begin.
func (f Figure) FirstRow() int {
	first := 1
	if f.Height >= headingFromHeight {
		first++
	}
	if f.showsCounts() {
		first += countLines
	}
	return first
}

func (f Figure) showsCounts() bool { return f.Counted && f.Height >= countLines+5 }

// RoomForRows is how many rows fit.
func (f Figure) RoomForRows() int {
	below := 2 // the border and the steps
	if f.Footnote != "" {
		below++
	}
	return max(1, f.Height-f.FirstRow()-below)
}

// drawing is a Figure with its layout.
type drawing struct {
	Figure
	progress traverse.Progress
	moving   bool
	now      queue.Time
	// The widths of the repository's box, of the connector's lane, and of each label's box.
	repository, lane, label int
	// nameWidth and statusWidth are those of an item under a label.
	nameWidth, statusWidth int
}

func (f Figure) layOut() drawing {
	d := drawing{Figure: f, progress: f.Progress, moving: f.Motion.Moving(), now: f.Motion.time(f.Now)}
	if newest, found := f.Motion.newest(); found && d.moving {
		d.progress = newest.progress
	} else if f.Builtin.Phase == traverse.Push && !f.Builtin.Single {
		d.progress.Phase = traverse.Push // also after somebody else's poll
	}
	d.repository = min(f.Width*11/40, 44)
	d.lane = max(12, min(f.Width*7/40, 28))
	d.label = (f.Width - d.repository - d.lane) / len(f.Labels)
	d.repository = f.Width - d.lane - d.label*len(f.Labels)
	d.statusWidth = len("ACCEPTED")
	if d.label < 21 {
		d.statusWidth = len("ACC")
	}
	d.nameWidth = d.label - ui.BoxColumns - d.statusWidth - len(" *")
	return d
}

// Draw returns exactly Height lines of exactly Width cells.
func (f Figure) Draw() []string {
	d := f.layOut()
	var lines []string
	if f.Height >= headingFromHeight {
		lines = append(lines, d.heading())
	}
	lines = append(lines, d.boxes(f.FirstRow()-len(lines)+f.RoomForRows()+1)...)
	if f.showsCounts() {
		d.drawCounts(lines[f.FirstRow()-countLines:])
	}
	d.drawRows(lines[f.FirstRow():][:f.RoomForRows()])
	if f.Footnote != "" {
		lines = append(lines, ui.Fit(" "+f.Footnote, f.Width))
	}
	return append(lines, d.steps())[:f.Height]
}

func centred(s string, width int) string {
	return ui.Fit(strings.Repeat(" ", max(0, width-ui.Width(s))/2)+s, width)
}

func (d drawing) heading() string {
	service := d.label * len(d.Labels)
	line := ui.Fit("  REPOSITORY", d.repository) + centred("CONNECTOR", d.lane) + "  CLOUD SEARCH"
	return ui.Bold.Render(line) + ui.FitRight(d.Status+" ", service-len("  CLOUD SEARCH"))
}

// boxes draws the places, with nothing in them.
func (d drawing) boxes(height int) []string {
	repository := ui.Box{Title: ui.ShortenOne(d.Repository, d.repository-ui.BoxColumns-2), BottomRight: d.Below}
	lines := repository.Draw(nil, d.repository, height)
	lane := slices.Repeat([]string{strings.Repeat(" ", d.lane)}, height)
	if caller := d.progress.Caller; d.Height < headingFromHeight {
		lane[0] = centred(ui.Bold.Render("connector"), d.lane)
	} else if caller != traverse.Connector {
		lane[0] = centred(ui.Dim.Render(ui.Truncate(text.Safe(caller), d.lane-2)), d.lane)
	}
	lines = ui.Beside(lines, lane)
	for _, label := range d.Labels {
		total := d.Motion.counts(label).Total()
		box := ui.Box{Title: "label " + text.Safe(label.Queue), TopRight: text.Number(total)}
		if label.Queue == "" {
			box.Title = "no label yet"
		}
		box.BottomRight = d.role(label.Queue, total)
		lines = ui.Beside(lines, box.Draw(nil, d.label, height))
	}
	return lines
}

// role says what the traversal does with a label.
func (d drawing) role(label string, total int) string {
	p := d.progress
	switch {
	case !d.hasSixSteps():
	case p.Phase == traverse.Sweep && label == p.Old && p.Later:
		return ui.Bad.Bold(true).Render("deleteQueueItems")
	case total > 0 && d.leftBehind(label):
		return ui.Bad.Render("✗ " + text.Number(total) + " left behind")
	case p.Phase == traverse.Swap && label == p.Old:
		return ui.Dim.Render("filled next")
	case p.Phase < traverse.Sweep && label == p.Filling:
		return ui.Dim.Render("being filled")
	}
	return ""
}

// leftBehind reports whether the built-in traversal has done its pushes, and will sweep a label. Other connectors may
// push again after a poll, so nothing is said of them.
func (d drawing) leftBehind(label string) bool {
	if !d.moving {
		return d.Builtin.Leaves(queue.Item{Status: queue.Accepted, Queue: label})
	}
	p := d.progress
	willSweep := p.Caller == traverse.Connector && !d.Builtin.Single && d.Builtin.Blocked == ""
	return willSweep && label == p.Old && p.Phase > traverse.Push && p.Phase <= traverse.Sweep
}

// labelX is the column at which the items of a label begin. Those of a label that has no box lie in the first.
func (d drawing) labelX(label string) (x int, hasBox bool) {
	place := slices.IndexFunc(d.Labels, func(l engine.Counts) bool { return l.Queue == label })
	return d.repository + d.lane + max(place, 0)*d.label + 2, place >= 0
}

// drawCounts shows each status with its count and its bar, and the calls that are on their way to it.
func (d drawing) drawCounts(lines []string) {
	largest := 1
	for _, label := range d.Labels {
		largest = max(largest, label.Total())
	}
	digits, inner := len(text.Number(largest)), d.label-ui.BoxColumns
	for i, status := range queue.Statuses() {
		for _, label := range d.Labels {
			n := max(0, d.Motion.counts(label).ByStatus[status])
			room := max(0, inner-d.statusWidth-digits-2)
			bar := strings.Repeat(ui.StatusGlyph(status), min(room, max(min(n, 1), n*room/largest)))
			cell := d.status(status) + ui.FitRight(text.Number(n), digits+1) + " " + bar
			style := ui.StatusStyle(status)
			if n == 0 {
				style = ui.Dim
			}
			x, _ := d.labelX(label.Queue)
			lines[i] = overlay(lines[i], x, style.Render(ui.Fit(cell, inner)))
		}
		lines[i] = overlay(lines[i], d.repository, d.traffic(status))
	}
	room := d.repository - ui.BoxColumns
	lines[0] = overlay(lines[0], 2, ui.Fit(" "+text.Count(d.Total, "document"), room))
	lines[countLines-1] = overlay(lines[countLines-1], 2, ui.Dim.Render(strings.Repeat("─", room)))
	for _, label := range d.Labels {
		x, _ := d.labelX(label.Queue)
		lines[countLines-1] = overlay(lines[countLines-1], x, ui.Dim.Render(strings.Repeat("─", inner)))
	}
}

// traffic is an arrow for the calls in flight that leave items with a status.
func (d drawing) traffic(status queue.Status) string {
	var op queue.Op
	for _, m := range d.Motion.moves {
		if m.start <= d.Motion.now && m.end() > d.Motion.now && m.after.status == status {
			op = m.op
		}
	}
	if op == 0 {
		return ""
	}
	shaft := []rune(strings.Repeat("•──", d.lane))
	length := max(0, d.lane-len(op.String())-3)
	if op == queue.OpPoll {
		return ui.Accent.Render("◂" + string(shaft[d.Motion.now%3:][:length]) + " poll ")
	}
	return ui.Accent.Render(" " + op.String() + " " + string(shaft[2-d.Motion.now%3:][:length]) + "▸")
}

// shortNames returns the longest form of the names that fits and tells them apart.
func shortNames(names []string, width int) []string {
	stem := func(name string) string {
		return cmp.Or(strings.TrimSuffix(path.Base(name), path.Ext(name)), path.Base(name))
	}
	best := names
	for _, form := range []func(string) string{path.Base, stem} {
		if ui.Widest(best) <= width {
			break
		}
		short := ui.Map(names, form)
		if len(slices.Compact(slices.Sorted(slices.Values(short)))) == len(names) {
			best = short
		}
	}
	return ui.Shorten(best, width)
}

// hasSixSteps chooses the figure of an A/B deletion over that of indexing one item.
func (d drawing) hasSixSteps() bool {
	isDefault := func(l engine.Counts) bool { return l.Queue == queue.DefaultQueue }
	return len(d.Labels) == 2 && !d.Builtin.Single && !slices.ContainsFunc(d.Labels, isDefault)
}

// steps numbers and names the steps as Google's guide does, and marks that of the call on show.
func (d drawing) steps() string {
	names, current := d.fourSteps()
	if d.hasSixSteps() {
		names, current = d.sixSteps("poll, index")
		if ui.Width(strings.Join(names, ""))+len("[1 ]")*len(names) > d.Width {
			names, current = d.sixSteps("index")
		}
	}
	// Where room is short the steps move closer, and then only the current one keeps its name.
	left := d.Width - ui.Width(strings.Join(names, "")) - len(" 1 ")*len(names)
	var line string
	for i, name := range names {
		switch step := fmt.Sprint(i+1, " ", name); {
		case i == current:
			line += ui.Accent.Bold(true).Reverse(true).Render("[" + step + "]")
		case left <= 0:
			line += fmt.Sprint(" ", i+1)
		case left < len(names):
			line += " " + step
		default:
			line += " " + step + " "
		}
	}
	return centred(line, d.Width)
}

func (d drawing) fourSteps() (names []string, current int) {
	current = [...]int{traverse.Idle: -1, traverse.Push: 0, traverse.Poll: 1, traverse.Index: 3,
		traverse.Sweep: -1, traverse.Swap: -1}[d.progress.Phase]
	if d.Builtin.Single && !d.moving { // a fetch makes no call
		current = [...]int{traverse.Idle: current, traverse.Push: -1, traverse.Poll: 0, traverse.Fetch: 1,
			traverse.Index: 2}[d.Builtin.Phase]
	}
	return []string{"items.push", "items.poll", "fetch", "items.index"}, current
}

func (d drawing) sixSteps(work string) (names []string, current int) {
	p := d.progress
	first, second := d.Labels[0].Queue, d.Labels[1].Queue
	if p.Later && p.Filling == first || !p.Later && p.Filling == second {
		first, second = second, first
	}
	current = [...]int{traverse.Idle: -1, traverse.Push: 2, traverse.Poll: 3, traverse.Index: 3,
		traverse.Sweep: 4, traverse.Swap: 5}[p.Phase]
	if !p.Later { // the first traversal's empty sweep and its swap end step 2
		current = min(max(current-2, -1), 1)
	}
	const longestLabel = 8
	short := ui.Shorten([]string{text.Safe(first), text.Safe(second)}, longestLabel)
	if ui.Widest(short) > 2 && d.Width < 100 { // the boxes name them, and say which is being filled
		return []string{"push", work, "push", work, "deleteQueueItems", "swap"}, current
	}
	return []string{"push " + short[0], work, "push " + short[1], work, "deleteQueueItems " + short[0], "swap"}, current
}
