package workbench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
	"github.com/indexq/indexq/tui/internal/ui"
)

// From top to bottom the screen has the tabs, any banners, the pane, the panel and the footer.
const tabsAndFooter = 2

// View implements tea.Model.
func (m *model) View() string {
	t := m.terminal
	if t.tooSmall() {
		keys := "Only q works, and quits."
		if m.own().session.HasUnsavedWork() {
			keys = "Only ctrl+c works, and quits without saving."
		}
		notice := fmt.Sprintf("This terminal is too small: indexq needs %d×%d, and it is %d×%d. %s",
			MinWidth, MinHeight, t.width, t.height, keys)
		return strings.Join(ui.Wrap(t.width, notice), "\n")
	}
	if t.width == 0 || m.current.now.Time == 0 {
		return ""
	}
	c := m.paneContext()
	var screen []string
	if m.presenting() {
		screen = m.stage().around(m.paneView(c))
	} else {
		screen = slices.Concat(
			[]string{m.current.tabBar(c).view(t.width)},
			m.banners(),
			m.paneView(c),
			m.panelView(c),
			[]string{m.footer()},
		)
	}
	if m.dialog != nil {
		over := m.dialog.View()
		screen = append(screen[:len(screen)-len(over)], over...)
	}
	for i, line := range screen {
		screen[i] = ui.Pin(line)
	}
	return strings.Join(screen, "\n")
}

// paneView is empty while a lesson's picture takes the pane's room.
func (m *model) paneView(c pane.Context) []string {
	if c.Height == 0 {
		return nil
	}
	return m.current.tab().View(c)
}

// paneContext is what the pane in front may know. Its size is what the rest of the screen leaves.
func (m *model) paneContext() pane.Context {
	w := m.current
	c := pane.Context{
		App:            w.app,
		Source:         w.source,
		Width:          max(m.terminal.width, MinWidth),
		InFront:        true,
		Now:            w.now,
		RewoundTo:      w.rewoundTo,
		HighlightAfter: w.highlightAfter,
		Diagnosis:      w.doctor.last,
		Simulated:      w.simulated,
		Seed:           m.options.Seed,
		Motion:         m.options.Motion,
		Presenting:     m.presenting(),
	}
	if w.parent == nil {
		c.URL = m.endpoint.url
	}
	if w.parent == nil || w.isStory {
		c.Connector, c.Status = m.attached.connector, m.attached.status
		c.InStory = w.isStory && c.Status.Story != nil
	}
	if c.Presenting {
		c.Height = m.stage().paneHeight
		return c
	}
	room := max(m.terminal.height, MinHeight) - tabsAndFooter - len(m.banners())
	c.Height = room - m.panelHeight(c, room)
	return c
}

// panelHeight grows so that a lesson's text or the result of a command is whole, as far as the pane can spare the room.
// It does not grow for a connector's calls, which would make the pane jump.
func (m *model) panelHeight(c pane.Context, room int) int {
	const leastPanel, usualPanel, usualForLesson, leastPane = 3, 6, 8, 8
	_, lines := m.panelContent(c)
	needed := len(lines) + ui.BoxLines
	switch w := m.current; {
	case m.lesson != nil && len(m.lesson.beat.Picture) > 0:
		return room
	case m.lesson != nil:
		needed = max(needed, usualForLesson)
	case len(lines) == 0:
		return 0
	case w.panel.followed || w.panel.shown == nil && !w.panel.welcome:
		needed = usualPanel
	default:
		needed = max(usualPanel, min(needed, room/2))
	}
	return max(leastPanel, min(needed, room-leastPane))
}

func (m *model) panelContent(c pane.Context) (ui.Box, []string) {
	if m.lesson != nil {
		return m.lesson.content(m.current, c.Width-ui.BoxColumns)
	}
	box, lines := explanationContent(m.current.explanation(c), c.Width-ui.BoxColumns)
	box.BottomRight = ui.Dim.Render(whereabouts(c))
	return box, lines
}

func (m *model) panelView(c pane.Context) []string {
	height := m.terminal.height - tabsAndFooter - len(m.banners()) - c.Height
	if height == 0 {
		return nil
	}
	box, lines := m.panelContent(c)
	if len(lines) > height-ui.BoxLines {
		box.TopRight = "v shows all"
	}
	box.BottomLeft = clock(c)
	return box.Draw(lines, c.Width, height)
}

// wholeExplanation is the panel's text with the rules behind it.
func (m *model) wholeExplanation() pane.Msg {
	c := m.paneContext()
	explanation := m.current.explanation(c)
	box, lines := m.panelContent(c)
	if len(lines) == 0 {
		return nil
	}
	return dialog.NewPager(box.Title, slices.Concat(lines, describe.Rules(explanation.Rules)))
}

func clock(c pane.Context) string {
	kind, layout := "wall", "15:04:05"
	if c.Simulated {
		kind = "sim"
	} else if c.Now.ManualClock {
		kind = "manual"
	}
	if c.Width >= 100 {
		layout = "Mon 2 Jan 15:04:05"
	}
	return c.Now.Time.UTC().Format(layout) + " " + ui.Dim.Render(kind)
}

func whereabouts(c pane.Context) string {
	place := "in memory: nothing is saved"
	if c.App.Engine.Durable() {
		place = "saved on disk"
	}
	if c.URL != "" && c.Width >= 80 {
		place = c.URL + " · " + place
	}
	return place
}

func (m *model) dialogSize() pane.DialogSize {
	const leastDialog = 6
	return pane.DialogSize{
		Width:     max(m.terminal.width, MinWidth),
		MinHeight: max(leastDialog, m.terminal.height-tabsAndFooter-len(m.banners())-m.paneContext().Height),
		MaxHeight: max(m.terminal.height, MinHeight) - tabsAndFooter,
	}
}

func (m *model) footer() string {
	if m.work.slowTask() != nil {
		return ui.Fit(" "+m.work.status()+" "+ui.Hints(m.terminal.width, ui.Hint("esc", "cancel")), m.terminal.width)
	}
	return hintsOf(m.actions(), m.terminal.width)
}

func hintsOf(actions []pane.Action, width int) string {
	var hints []key.Binding
	for i, action := range actions {
		name := action.Key.Keys()[0]
		takesKey := func(earlier pane.Action) bool { return slices.Contains(earlier.Key.Keys(), name) }
		if action.Hint != "" && !slices.ContainsFunc(actions[:i], takesKey) {
			hints = append(hints, ui.Hint(cmp.Or(action.HintKey, pane.Label(name)), action.Hint))
		}
	}
	return ui.Hints(width, hints...)
}

// banners are the lines for what must never go unnoticed.
func (m *model) banners() (lines []string) {
	add := func(name, says string) {
		lines = append(lines, ui.Fit(" "+ui.Warning.Reverse(true).Render(name)+" "+says, m.terminal.width))
	}
	w := m.current
	if held := w.debugging.Held; len(held) > 0 && !m.panelTellsHarm() {
		add(fmt.Sprint("HELD ", len(held)), script.Format(held[0].Call)+" · "+w.debugging.forecast)
	}
	if s := m.attached.status; s.Mode == harness.UnderTest && w.tab().Title != panes.Runs && m.lesson == nil {
		add("TEST", describe.TestHeadline(s)+" · 7 shows it")
	}
	if w.busy {
		add("BUSY", progress(w.largeCall)+" · Z cancels it")
	}
	if w.rewoundTo != nil {
		add("REWOUND", fmt.Sprintf("after call %d of %d, read only · [ ] move · esc returns", *w.rewoundTo, w.now.Newest))
	}
	if active := w.debugging.active(w.isStory); len(active) > 0 {
		add(fmt.Sprint("ACTIVE ", len(active)), strings.Join(active, " · "))
	}
	if w.debugging.hint != "" {
		add("HINT", "A connector polls ACCEPTED items for ever. Try :set accepted-hold 4h")
	}
	if m.endpoint.exposed {
		add("OPEN", "Other machines can reach this server, and delete everything in it")
	}
	return lines
}

func progress(work engine.Work) string {
	if work.Total == 0 {
		return fmt.Sprintf("%s: %s so far", work.Op, text.Count(work.Done, "item"))
	}
	return fmt.Sprintf("%s: %s of %s", work.Op, text.Number(work.Done), text.Count(work.Total, "item"))
}

// active lists the faults and breakpoints that are in force, but for those that a story tells.
func (d debugging) active(inStory bool) (all []string) {
	for _, fault := range d.Faults {
		if inStory && fault.Select != nil {
			continue
		}
		all = append(all, fmt.Sprintf("fault %s (%s)", fault, text.Count(fault.Hits, "hit")))
	}
	for _, breakpoint := range d.Breakpoints {
		all = append(all, strings.TrimSpace("break "+breakpoint.String()))
	}
	if d.Stepping {
		all = append(all, "break at the next request")
	}
	return all
}
