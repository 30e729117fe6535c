package figure

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// overlay writes over a line from a column on, and keeps its width.
func overlay(line string, x int, over string) string {
	if over == "" {
		return line
	}
	before, after := ansi.Truncate(line, x, ""), ansi.TruncateLeft(line, x+ui.Width(over), "")
	return ui.Fit(ui.Fit(before, x)+over+after, ui.Width(line))
}

// between eases from one column to another, and arrives in the last of some ticks.
func between(from, to, tick, ticks int) int {
	t := min(tick+1, ticks)
	return from + (to-from)*t*t*(3*ticks-2*t)/(ticks*ticks*ticks)
}

// row is a Row at this frame.
type row struct {
	Row
	shown
	short string // its name under a label
}

func (d drawing) drawRows(lines []string) {
	if len(d.Rows) == 0 {
		x, _ := d.labelX("")
		notice := ui.Dim.Wrap(d.label-ui.BoxColumns, d.Empty)
		for i := range min(len(notice), len(lines)) {
			lines[i] = overlay(lines[i], x, notice[i])
		}
	}
	rows := d.Rows[:min(len(d.Rows), len(lines))]
	names := ui.Map(rows, func(r Row) string { return text.Safe(r.Name) })
	short, listed := shortNames(names, d.nameWidth), d.listedNames(rows, names)
	d.nameWidth = min(d.nameWidth, max(ui.Widest(short), 8))
	for i, one := range rows {
		r := row{Row: one, shown: d.Motion.show(one.Name, stateOf(one.Item)), short: short[i]}
		line := overlay(lines[i], 2, d.document(r, listed[i], i == d.Cursor))
		line = overlay(line, d.repository, ui.Fit(d.connector(r), d.lane))
		lines[i] = d.drawFlight(d.drawItem(line, r), r)
	}
}

// listedNames are those in the repository. A long one gives up its folders first, if that leaves it unique.
func (d drawing) listedNames(rows []Row, names []string) []string {
	width, bases := d.repository-ui.BoxColumns-1, map[string]int{}
	for _, name := range names {
		bases[path.Base(name)]++
	}
	listed := make([]string, len(names))
	for i, name := range names {
		format := "%s"
		if rows[i].Presence == Removed {
			format = "(%s)"
		}
		listed[i] = fmt.Sprintf(format, name)
		if base := path.Base(name); ui.Width(listed[i]) > width && base != name && bases[base] == 1 {
			listed[i] = fmt.Sprintf(format, "…/"+base)
		}
	}
	return ui.Shorten(listed, width)
}

var presences = [...]struct {
	mark, word string
	style      *ui.Style
}{
	Unknown:    {style: &ui.Plain},
	Present:    {style: &ui.Plain},
	Added:      {"+", "added", &ui.New},
	Changed:    {"~", "changed", &ui.Warning},
	Unreadable: {"!", "unreadable", &ui.Bad},
	Removed:    {"✗", "removed", &ui.Dim},
}

// document is a row's cell in the repository.
func (d drawing) document(r row, name string, selected bool) string {
	width, presence := d.repository-ui.BoxColumns, presences[r.Presence]
	if r.lost() {
		presence = presences[Present]
	}
	if presence.mark != "" && ui.Width(name)+3 <= width {
		name += " " + presence.mark
	}
	return ui.Row(selected, presence.style.Render(name), width)
}

// lost reports whether the index has dropped a document that the repository still has.
func (r row) lost() bool {
	wasRemoved := r.last != nil && r.last.removes() || r.Item.Retained != ""
	return !r.exists() && !r.Item.Exists() && wasRemoved && r.Presence != Unknown && r.Presence != Removed
}

// unnoticed reports whether the repository has changed in a way that the queue has not heard of.
func (r row) unnoticed() bool {
	switch r.Presence {
	case Added:
		return !r.exists() && !r.lost()
	case Changed:
		return r.status == queue.Accepted
	case Unreadable:
		return r.status != queue.Error
	case Removed:
		return r.exists()
	}
	return false
}

// connector is a row's cell in the lane: its call, or else what the connector holds or has yet to notice.
func (d drawing) connector(r row) string {
	left := r.until.Sub(d.now)
	switch {
	case r.refused != nil:
		return d.refusedArrow(r)
	case r.moving && !r.last.removes():
		return ui.Accent.Render(d.arrow(*r.last))
	case r.hold == queue.Reserved && left > 0:
		return ui.Accent.Render(d.longestFitting("◂ reserved "+brief(left), "◂ reserved"))
	case r.hold == queue.Reserved:
		return ui.Warning.Render(" timed out")
	case r.hold == queue.Backoff && left > 0:
		return ui.Bad.Render(d.longestFitting(" backoff "+brief(left), " backoff"))
	case r.unnoticed():
		return presences[r.Presence].style.Render(" " + presences[r.Presence].word)
	case r.last != nil:
		return ui.Dim.Render(d.arrow(*r.last))
	}
	return ""
}

// brief rounds a wait up to one unit.
func brief(left time.Duration) string {
	unit := time.Second
	for _, larger := range []time.Duration{time.Minute, time.Hour} {
		if left >= larger {
			unit = larger
		}
	}
	return text.Rough((left + unit - 1).Truncate(unit))
}

func (d drawing) longestFitting(long, short string) string {
	if ui.Width(long) <= d.lane {
		return long
	}
	return short
}

func (d drawing) refusedArrow(r row) string {
	call, word := " "+r.refused.op.String(), r.refused.refusal
	if r.moving && r.last == r.refused {
		return ui.Accent.Render(call + " " + strings.Repeat("─", min(r.age+1, max(0, d.lane-len(call)-1))))
	}
	return ui.Bad.Bold(true).Render(d.longestFitting(call+" ✗ "+word, " ✗ "+word))
}

// arrow is a call as it crosses the lane.
func (d drawing) arrow(m move) string {
	words := m.op.String()
	switch m.op {
	case queue.OpSweep:
		return ""
	case queue.OpExpire:
		return " timed out"
	case queue.OpPoll:
		return "◂" + strings.Repeat("─", d.lane-len(words)-3) + " " + words
	case queue.OpPush:
		if detailed := words + ", " + m.pushDetail(); len(detailed)+4 <= d.lane {
			words = detailed
		}
	}
	return " " + words + " " + strings.Repeat("─", max(0, d.lane-len(words)-3)) + "▸"
}

func (m move) pushDetail() string {
	switch {
	case m.pushType != queue.PushUnspecified:
		return strings.ToLower(m.pushType.String())
	case !m.before.exists():
		return "new id"
	case m.before.status != m.after.status:
		return "changed"
	}
	return "unchanged"
}

// drawItem puts the item under its label, or on its way to another, or out of the index.
func (d drawing) drawItem(line string, r row) string {
	x, hasBox := d.labelX(r.label)
	inner := d.label - ui.BoxColumns
	switch {
	case r.moving && r.last.removes():
		return overlay(line, x, d.vanishing(r))
	case r.moving && r.last.changesLabel() && r.age >= flightTicks:
		to, _ := d.labelX(r.last.after.label)
		sliding := ui.StatusStyle(r.last.after.status).Reverse(true).Render(d.plainItem(r, r.last.after))
		return overlay(line, between(x, to, r.age-flightTicks, slideTicks), sliding)
	case r.lost():
		return overlay(line, x, ui.Bad.Bold(true).Reverse(true).Render(ui.Fit(r.short, d.nameWidth)+" LOST"))
	case !r.exists() && r.last != nil && r.last.removes():
		x, _ = d.labelX(r.last.before.label)
		word := "deleted"
		if r.last.op == queue.OpSweep {
			word = "swept"
		}
		return overlay(line, x, ui.Dim.Render(ui.Truncate("✗ "+word, inner)))
	case !r.exists():
		return line
	case !hasBox:
		return overlay(line, x, ui.Dim.Render(ui.Truncate("under "+text.Safe(r.label), inner)))
	}
	return overlay(line, x, d.item(r))
}

func (d drawing) status(s queue.Status) string {
	return ui.Fit(s.String()[:min(len(s.String()), d.statusWidth)], d.statusWidth)
}

func (d drawing) plainItem(r row, s state) string {
	return ui.Fit(r.short, d.nameWidth) + " " + d.status(s.status)
}

func (d drawing) item(r row) string {
	name := ui.Fit(r.short, d.nameWidth) + " "
	switch {
	case d.leftBehind(r.label) && r.Presence != Removed:
		return ui.Bad.Bold(true).Render(name + ui.Truncate("✗ missed", d.statusWidth+1))
	case d.leftBehind(r.label):
		return ui.Bad.Bold(true).Render(name + ui.Truncate("✗ left", d.statusWidth+1))
	case r.hold == queue.Reserved && r.until > d.now:
		return ui.Accent.Render(name) + ui.StatusStyle(r.status).Render(d.status(r.status)) + ui.Accent.Render("*")
	}
	return name + ui.StatusStyle(r.status).Render(d.status(r.status))
}

// vanishing lights an item up, and then wipes it out from left to right.
func (d drawing) vanishing(r row) string {
	const litTicks, edge = 4, "░▒▓"
	whole := d.plainItem(r, r.state)
	wiped := max(0, r.age-litTicks+1) * ui.Width(whole) / (removeTicks - litTicks)
	rest := ui.Bad.Bold(true).Reverse(true).Render(ansi.TruncateLeft(whole, wiped, ""))
	fading := ansi.TruncateLeft(strings.Repeat(" ", wiped)+edge, ui.Width(edge), "")
	return ui.Bad.Render(fading) + rest
}

// drawFlight carries the name from the repository to the item or, for a poll, from the item to the connector.
func (d drawing) drawFlight(line string, r row) string {
	if !r.moving || r.age >= flightTicks || r.last.removes() {
		return line
	}
	from, label := d.repository-2, r.last.after.label
	if r.exists() {
		label = r.label
	}
	to, _ := d.labelX(label)
	to-- // for the bracket
	switch op := r.last.op; {
	case op != queue.OpPush && op != queue.OpIndex && op != queue.OpPoll:
		return line
	case r.last.refusal != "":
		to = d.repository + 1
	case op == queue.OpPoll:
		from, to = to, d.repository+1
	}
	carried := ui.Accent.Bold(true).Reverse(true).Render("[" + r.short + "]") // the brackets show without colour
	return overlay(line, between(from, to, r.age, flightTicks), carried)
}
