package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
)

// pager shows lines over the whole pane. With confirm, it asks a question.
type pager struct {
	title   string
	lines   []string // safe to print
	confirm func()
	top     int

	wrapped []string
	width   int // that wrapped is for
}

func (p *pager) fitted(m *model) (lines []string, height int) {
	if p.width != m.width {
		p.wrapped, p.width = wrap(p.lines, m.width-4), m.width
	}
	return p.wrapped, m.height - 4
}

func (p *pager) press(m *model, key tea.KeyMsg) {
	lines, height := p.fitted(m)
	steps := map[string]int{"down": 1, "j": 1, "up": -1, "k": -1, "pgdown": height, " ": height, "pgup": -height, "g": -len(lines), "G": len(lines)}
	switch name := key.String(); {
	case steps[name] != 0:
		p.top = max(0, min(p.top+steps[name], len(lines)-height))
	case name == "y" && p.confirm != nil:
		m.overlay = nil
		p.confirm()
	case name == "esc" || name == "q" || name == "n" || (name == "enter" || name == "?") && p.confirm == nil:
		m.overlay = nil
	}
}

func (p *pager) cover(m *model, screen []string) []string {
	lines, height := p.fitted(m)
	top := max(0, min(p.top, len(lines)-height))
	frame, keys := box{title: p.title}, []string{"esc", "close"}
	if p.confirm != nil {
		keys = []string{"y", "remove (u undoes it)", "esc", "keep"}
	}
	if len(lines) > height {
		frame.foot, keys = fmt.Sprintf("lines %d-%d of %d", top+1, top+height, len(lines)), append(keys, "↓ ↑ space", "scroll")
	}
	if p.confirm != nil {
		height = min(height, max(len(lines), m.reportHeight()-2))
	}
	return overBottom(screen, frame.draw(lines[top:], m.width, height+2), hints(m.width, keys...))
}

// overBottom puts a box and a footer over the last lines.
func overBottom(screen, box []string, footer string) []string {
	return slices.Concat(screen[:max(0, len(screen)-len(box)-1)], box, []string{footer})
}

// menu offers a few options.
type menu struct {
	title   string
	options []string
	cursor  int
	choose  func(int)
}

func (c *menu) press(m *model, key tea.KeyMsg) {
	switch name := key.String(); {
	case name == "down" || name == "j":
		c.cursor = min(c.cursor+1, len(c.options)-1)
	case name == "up" || name == "k":
		c.cursor = max(c.cursor-1, 0)
	case name == "esc" || name == "q":
		m.overlay = nil
	case len(name) == 1 && name >= "1" && name <= "9" && int(name[0]-'1') < len(c.options):
		c.cursor = int(name[0] - '1')
		fallthrough
	case name == "enter":
		m.overlay = nil
		c.choose(c.cursor)
	}
}

func (c *menu) cover(m *model, screen []string) []string {
	var lines []string
	first, end := around(c.cursor, len(c.options), m.height-4)
	for i := first; i < end; i++ {
		lines = append(lines, row(i == c.cursor, fmt.Sprintf(" %d  %s", i+1, text.Safe(c.options[i])), m.width-4))
	}
	return overBottom(screen, box{title: c.title}.draw(lines, m.width, max(len(lines)+2, m.reportHeight())),
		hints(m.width, "enter", "choose", "↓ ↑", "move", "esc", "close"))
}
