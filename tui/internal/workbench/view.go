package workbench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/panes"
	"github.com/indexq/indexq/tui/internal/ui"
)

// From top to bottom the screen has the tabs, any banners, the pane, the panel and the footer.
const tabsAndFooter = 2

// View implements tea.Model.
func (m *model) View() string {
	if m.tooSmall() {
		works := "Only q works, and quits."
		if m.Own.Session.HasUnsavedWork() {
			works = "Only ctrl+c works, and quits without saving."
		}
		notice := fmt.Sprintf("This terminal is too small: indexq needs %d×%d, and it is %d×%d. %s",
			MinWidth, MinHeight, m.size.Width, m.size.Height, works)
		return strings.Join(ui.Wrap(m.size.Width, notice), "\n")
	}
	if m.size.Width == 0 || m.Current.Now.Time == 0 {
		return ""
	}
	m.layOut()
	var above, pane, below []string
	if m.Current.Presenting {
		above, below = m.lesson.stage()
	} else {
		above, below = append([]string{m.tabBar()}, m.banners()...), append(m.panel(), m.footer())
	}
	if m.Height > 0 { // or else a lesson's picture takes its room
		pane = m.Current.Pane().View()
	}
	screen := slices.Concat(above, pane, below)
	if m.Dialog != nil {
		over := m.Dialog.View(m.dialogSize())
		screen = append(screen[:len(screen)-len(over)], over...)
	}
	return strings.Join(ui.Map(screen, ui.Pin), "\n")
}

func (m *model) screenHeight() int { return max(m.size.Height, MinHeight) }

// room is what the pane and the panel share.
func (m *model) room() int { return m.screenHeight() - tabsAndFooter - len(m.banners()) }

// layOut gives the pane what the rest of the screen leaves.
func (m *model) layOut() {
	m.Width = max(m.size.Width, MinWidth)
	if m.Current.Presenting {
		above, below := m.lesson.stage()
		m.Height = m.screenHeight() - len(above) - len(below)
	} else {
		m.Height = m.room() - m.panelHeight()
	}
}

// panelHeight grows so that a lesson's text or the result of a command is whole, as far as the pane can spare the room.
// It does not grow for a connector's calls, which would make the pane jump.
func (m *model) panelHeight() int {
	const leastPanel, usualPanel, usualForLesson, leastPane = 3, 6, 8, 8
	_, lines := m.panelContent()
	needed, room := len(lines)+ui.BoxLines, m.room()
	switch w := m.Current; {
	case w.InLesson && len(m.lesson.beat.Picture) > 0:
		return room
	case w.InLesson:
		needed = max(needed, usualForLesson)
	case len(lines) == 0:
		return 0
	case w.Panel.Result == nil && !w.Panel.Welcome:
		needed = usualPanel
	default:
		needed = max(usualPanel, min(needed, room/2))
	}
	return max(leastPanel, min(needed, room-leastPane))
}

func (m *model) panelContent() (ui.Box, []string) {
	w, width := m.Current, m.Width-ui.BoxColumns
	if w.InLesson {
		return m.lesson.content(width)
	}
	place := "in memory: nothing is saved"
	if w.App.Engine.Durable() {
		place = "saved on disk"
	}
	if w.URL != "" && m.Width >= 80 {
		place = w.URL + " · " + place
	}
	e := w.Explanation()
	box := ui.Box{Title: e.Title, BottomRight: ui.Dim.Render(place)}
	if len(e.Rules) > 0 {
		box.TopRight = ui.Dim.Render("v shows the rules")
	}
	return box, e.Wrap(width)
}

func (m *model) panel() []string {
	height := m.room() - m.Height
	if height == 0 {
		return nil
	}
	box, lines := m.panelContent()
	if len(lines) > height-ui.BoxLines {
		box.TopRight = "v shows all"
	}
	box.BottomLeft = m.clock()
	return box.Draw(lines, m.Width, height)
}

// showWholePanel adds the rules behind the panel's text.
func (m *model) showWholePanel() {
	if box, lines := m.panelContent(); len(lines) > 0 {
		m.Current.Page(box.Title, slices.Concat(lines, describe.Rules(m.Current.Explanation().Rules)))
	}
}

func (m *model) clock() string {
	w, kind, layout := m.Current, "wall", "15:04:05"
	if w.Simulated {
		kind = "sim"
	} else if w.Now.ManualClock {
		kind = "manual"
	}
	if m.Width >= 100 {
		layout = "Mon 2 Jan 15:04:05"
	}
	return w.Now.Time.UTC().Format(layout) + " " + ui.Dim.Render(kind)
}

func (m *model) dialogSize() dialog.Size {
	const leastDialog = 6
	return dialog.Size{
		Width:     m.Width,
		MinHeight: max(leastDialog, m.room()-m.Height),
		MaxHeight: m.screenHeight() - tabsAndFooter,
	}
}

func (m *model) footer() string {
	if status := m.Work.Status(); status != "" {
		return ui.Fit(" "+status+"  "+ui.Hint("esc", "cancel"), m.Width)
	}
	return keys.Footer(m.actions(), m.Width)
}

// banners are the lines for what must never go unnoticed.
func (m *model) banners() (lines []string) {
	add := func(name, says string) {
		lines = append(lines, ui.Fit(" "+ui.Warning.Reverse(true).Render(name)+" "+says, m.Width))
	}
	w, held := m.Current, m.Current.Now.Held
	panelTellsHarm := w.InStory && w.Front == panes.Runs && m.Status.Story.Harm != "" && len(held) == 1
	if len(held) > 0 && !panelTellsHarm {
		add(fmt.Sprint("HELD ", len(held)), script.Format(held[0].Call)+" · "+w.Now.Forecast)
	}
	if m.Status.Mode == harness.UnderTest && w.Front != panes.Runs && !w.InLesson {
		add("TEST", describe.TestHeadline(m.Status)+" · 7 shows it")
	}
	if work := m.largeCall; m.busy {
		progress := text.Number(work.Done) + " of " + text.Count(work.Total, "item")
		if work.Total == 0 {
			progress = text.Count(work.Done, "item") + " so far"
		}
		add("BUSY", fmt.Sprintf("%s: %s · Z cancels it", work.Op, progress))
	}
	if w.RewoundTo != nil {
		add("REWOUND", fmt.Sprintf("after call %d of %d, read only · [ ] move · esc returns", *w.RewoundTo, w.Now.Newest))
	}
	if active := activeFaults(w); len(active) > 0 {
		add(fmt.Sprint("ACTIVE ", len(active)), strings.Join(active, " · "))
	}
	if w.Now.PollsForEver {
		add("HINT", "A connector polls ACCEPTED items for ever. Try :set accepted-hold 4h")
	}
	if m.exposed {
		add("OPEN", "Other machines can reach this server, and delete everything in it")
	}
	return lines
}

// activeFaults lists the faults and breakpoints that are in force, but for those that a story tells.
func activeFaults(w *panes.Workspace) (all []string) {
	for _, fault := range w.Now.Faults {
		if !w.InStory || fault.Select == nil {
			all = append(all, fmt.Sprintf("fault %s (%s)", fault, text.Count(fault.Hits, "hit")))
		}
	}
	for _, breakpoint := range w.Now.Breakpoints {
		all = append(all, strings.TrimSpace("break "+breakpoint.String()))
	}
	if w.Now.Stepping {
		all = append(all, "break at the next request")
	}
	return all
}
