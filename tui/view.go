package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/sim/script"
)

const minWidth, minHeight = 60, 18

func (m *model) View() string {
	switch {
	case m.width == 0 || m.now.time == 0:
		return ""
	case m.width < minWidth || m.height < minHeight:
		return ansi.Wrap(fmt.Sprintf("indexq needs %d×%d; this is %d×%d. q quits.", minWidth, minHeight, m.width, m.height), m.width, "")
	}
	screen := slices.Concat([]string{m.header()}, m.banners(), m.pane().view(m, m.width, m.paneHeight()), m.reportBox(), []string{m.footer()})
	if m.overlay != nil {
		screen = m.overlay.cover(m, screen)
	}
	return strings.Join(screen, "\n")
}

// reportHeight grows for a lesson, so that its text is whole.
func (m *model) reportHeight() int {
	if m.lesson == nil {
		return 6
	}
	_, lines := m.reportContent()
	return max(6, min(max(len(lines)+2, 8), m.height-10-len(m.banners())))
}

func (m *model) paneHeight() int { return m.height - 2 - len(m.banners()) - m.reportHeight() }

func (m *model) header() string {
	var tabs string
	for i, p := range m.panes() {
		tab := fmt.Sprint(i+1, " ", title(p))
		style := plain
		if p == pane(m.doctor) && len(m.findings) > 0 {
			tab, style = fmt.Sprintf("%s(%d)", tab, len(m.findings)), red
		}
		if i == m.front {
			tabs += style.Reverse(true).Render("[" + tab + "]")
		} else {
			tabs += style.Render(" " + tab + " ")
		}
	}
	clock := "wall"
	if m.simulation.run != nil {
		clock = "sim"
	} else if m.now.manual {
		clock = "manual"
	}
	layout := "15:04:05"
	if m.width >= 100 {
		layout = "Mon 2 Jan 15:04:05"
	}
	clock = m.now.time.UTC().Format(layout) + " " + dim.Render(clock) + " "
	return fit(accent.Bold(true).Render(" indexq ")+tabs, m.width-ansi.StringWidth(clock)) + clock
}

// banners are the lines for what must never go unnoticed.
func (m *model) banners() (lines []string) {
	add := func(name, says string) {
		lines = append(lines, fit(" "+yellow.Reverse(true).Render(name)+" "+says, m.width))
	}
	state := m.now.debugger
	if held := state.Held; len(held) > 0 {
		add(fmt.Sprint("HELD ", len(held)), script.Format(held[0].Call)+" · "+m.now.forecast)
	}
	if m.rewound != nil {
		add("REWOUND", fmt.Sprintf("after call %d of %d, read only · [ ] move · = compare · esc returns", *m.rewound, m.now.newest))
	}
	var active []string
	for _, f := range state.Faults {
		active = append(active, "fault "+f.String())
	}
	for _, f := range state.Breakpoints {
		active = append(active, strings.TrimSpace("break "+f.String()))
	}
	if state.Stepping {
		active = append(active, "break at the next request")
	}
	if len(active) > 0 {
		add(fmt.Sprint("ACTIVE ", len(active)), strings.Join(active, " · "))
	}
	if m.now.hint != "" {
		add("HINT", "A connector spins on ACCEPTED items. Type :set accepted-hold 4h (rule L7)")
	} else if m.warning != "" {
		add("OPEN", "Not on loopback, and no credentials are checked: anyone may delete everything")
	}
	return lines
}

func (m *model) reportBox() []string {
	frame, lines := m.reportContent()
	height := m.reportHeight()
	if len(lines) > height-2 {
		frame.corner = "v shows all"
	}
	return frame.draw(lines, m.width, height)
}

func (m *model) reportContent() (box, []string) {
	r := m.shownReport()
	frame, lines := box{title: r.title, foot: m.whereabouts()}, wrap(r.lines, m.width-4)
	if r.bad {
		for i := range lines {
			lines[i] = red.Render(lines[i])
		}
	}
	if m.lesson != nil {
		frame, lines = m.lesson.frame(r, lines, m.width-4)
	}
	if r.rules != 0 {
		frame.corner = cmp.Or(frame.corner, dim.Render("v: the rules"))
		for _, line := range wrap([]string{explain.Evidence(r.rules)}, m.width-4) {
			lines = append(lines, dim.Render(line))
		}
	}
	return frame, lines
}

func (m *model) shownReport() report {
	if entry, ok := m.calls.table.selected(); ok && m.pane() == pane(m.calls) && m.calls.explaining && m.lesson == nil {
		return reportOf(entry)
	}
	return m.report
}

func (m *model) whereabouts() string {
	place := "in memory: nothing is saved"
	if m.world.Engine.Durable() {
		place = "saved on disk"
	}
	if m.url != "" && m.stage == m.home {
		place = m.url + " · " + place
	}
	return dim.Render(place)
}

func (m *model) footer() string {
	if m.slow() {
		return fit(" "+cmp.Or(*m.progress.text.Load(), "working")+"… "+hints(m.width, "esc", "cancel"), m.width)
	}
	var pairs, taken []string
	for _, b := range m.bindings() {
		if b.hint != "" && !slices.Contains(taken, b.keys[0]) {
			pairs = append(pairs, cmp.Or(b.shown, binding{keys: b.keys[:1]}.label()), b.hint)
		}
		taken = append(taken, b.keys...)
	}
	return hints(m.width, pairs...)
}

// hints writes keys with their names. Where room is short it drops those before the last two.
func hints(width int, pairs ...string) string {
	for len(pairs) > 4 && ansi.StringWidth(strings.Join(pairs, " "))+len(pairs)/2 > width {
		pairs = slices.Delete(pairs, len(pairs)-6, len(pairs)-4)
	}
	var line string
	for pair := range slices.Chunk(pairs, 2) {
		line += " " + accent.Bold(true).Render(pair[0]) + " " + pair[1] + " "
	}
	return fit(strings.TrimSuffix(line, " "), width)
}
