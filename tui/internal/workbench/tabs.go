package workbench

import (
	"strconv"
	"strings"

	"github.com/indexq/indexq/tui/internal/panes"
	"github.com/indexq/indexq/tui/internal/ui"
)

func digit(t panes.Tab) string { return strconv.Itoa(int(t) + 1) }

// tabs returns each tab with the space or bracket before it. They move closer, and then the titles of those that are
// not in front lose letters, until all fit.
func (m *model) tabs() []string {
	const longestTitle = 12
	tabs := m.writeTabs(longestTitle, " ")
	for letters := longestTitle; letters >= 0 && ui.Width(strings.Join(tabs, "")) > m.Width; letters-- {
		tabs = m.writeTabs(letters, "")
	}
	return tabs
}

func (m *model) writeTabs(letters int, padding string) (tabs []string) {
	w := m.Current
	for t := range panes.Tab(w.TabsShown()) {
		title, before, after, style := t.String(), " ", padding, ui.Plain
		if t == w.Front+1 {
			before = padding
		}
		if t == w.Front {
			before, after = "[", "]"
		} else {
			title = title[:min(len(title), letters)]
		}
		if w.Badge(t) != "" {
			style = ui.Bad
		}
		title = strings.TrimSpace(digit(t)+" "+title) + w.Badge(t)
		tabs = append(tabs, style.Reverse(t == w.Front).Render(before+title+after))
	}
	return tabs
}

func (m *model) tabBar() string {
	const name = "indexq "
	line := strings.Join(m.tabs(), "")
	if ui.Width(line)+len(name) >= m.Width {
		return ui.Fit(line, m.Width)
	}
	return ui.Fit(line, m.Width-len(name)) + ui.Accent.Bold(true).Render(name)
}

func (m *model) clickTab(x int) {
	for i, tab := range m.tabs() {
		if x -= ui.Width(tab); x < 0 {
			m.Current.Show(panes.Tab(i))
			return
		}
	}
}
