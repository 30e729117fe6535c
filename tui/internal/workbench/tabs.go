package workbench

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
	"github.com/indexq/indexq/tui/internal/ui"
)

// tabDigits are the keys of the tabs, of which there can be ten.
const tabDigits = "1234567890"

// tabBar is the screen's first line.
type tabBar struct {
	tabs   []panes.Tab
	badges []string
	digits []string // a pane keeps its digit while others are hidden
	front  int
	texts  []string // each with the space or bracket before it
}

func (w *workspace) tabBar(c pane.Context) tabBar {
	bar := tabBar{tabs: w.availableTabs(c)}
	bar.front = slices.Index(bar.tabs, w.tab())
	for _, t := range bar.tabs {
		badge := ""
		if badged, ok := t.Pane.(pane.Badged); ok {
			badge = badged.Badge(c)
		}
		bar.badges = append(bar.badges, badge)
		bar.digits = append(bar.digits, string(tabDigits[slices.Index(w.tabs, t)]))
	}
	// The tabs move closer, and then the other tabs' titles lose letters, until all fit.
	const longestTitle = 12
	bar.texts = bar.written(longestTitle, " ")
	for letters := longestTitle; letters >= 0 && ui.Width(strings.Join(bar.texts, "")) > c.Width; letters-- {
		bar.texts = bar.written(letters, "")
	}
	return bar
}

func (b tabBar) written(letters int, padding string) []string {
	texts := make([]string, len(b.tabs))
	for i, t := range b.tabs {
		title := t.Title
		if i != b.front {
			title = title[:min(len(title), letters)]
		}
		title = strings.TrimSpace(b.digits[i]+" "+title) + b.badges[i]
		switch i {
		case b.front:
			texts[i] = "[" + title + "]"
		case b.front + 1:
			texts[i] = padding + title + padding
		default:
			texts[i] = " " + title + padding
		}
	}
	return texts
}

func (b tabBar) view(width int) string {
	const name = "indexq "
	var line string
	for i, text := range b.texts {
		style := ui.Plain
		if b.badges[i] != "" {
			style = ui.Bad
		}
		line += style.Reverse(i == b.front).Render(text)
	}
	if ui.Width(line)+len(name) >= width {
		return ui.Fit(line, width)
	}
	return ui.Fit(line, width-len(name)) + ui.Accent.Bold(true).Render(name)
}

func (b tabBar) click(x int) pane.Msg {
	for i, text := range b.texts {
		x -= ui.Width(text)
		if x < 0 {
			return pane.Show(b.tabs[i].Title)
		}
	}
	return nil
}

// neighbour shows the tab so many places from the one in front.
func (b tabBar) neighbour(by int) pane.Msg {
	return pane.Show(b.tabs[pane.Cycle(b.front+by, len(b.tabs))].Title)
}
