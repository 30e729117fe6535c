package dialog

import (
	"fmt"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Entry is one line of a Menu, and what choosing it does.
type Entry struct {
	Text string
	Msg  pane.Msg
}

// Menu offers a few entries.
type Menu struct {
	Title, Note string
	Entries     []Entry
	Cursor      int
	// First is the number of the first entry. A digit chooses the entry with that number.
	First int

	sized
}

// Press implements pane.Dialog.
func (m *Menu) Press(pressed tea.KeyMsg) (msg pane.Msg, done bool) {
	name := pressed.String()
	if number, err := strconv.Atoi(name); err == nil && number >= m.First && number-m.First < len(m.Entries) {
		return m.Entries[number-m.First].Msg, true
	}
	if action, ok := pane.Find(pane.Navigation(m.rows(), m.move), pressed); ok {
		return action.Do(), false
	}
	if name == "enter" {
		return m.Entries[m.Cursor].Msg, true
	}
	return nil, name == "esc" || name == "q"
}

func (m *Menu) rows() int { return m.size.MaxHeight - ui.BoxLines }

func (m *Menu) move(by int) pane.Msg {
	m.Cursor = pane.Clamp(m.Cursor+by, len(m.Entries))
	return nil
}

// View implements pane.Dialog.
func (m *Menu) View() []string {
	var lines []string
	first, end := ui.Around(m.Cursor, len(m.Entries), m.rows())
	for i := first; i < end; i++ {
		line := fmt.Sprintf("%2d  %s", m.First+i, text.Safe(m.Entries[i].Text))
		lines = append(lines, ui.Row(i == m.Cursor, line, m.contentWidth()))
	}
	hints := ui.Hints(m.size.Width, ui.Hint("enter", "choose"), ui.Hint("↓ ↑", "move"), ui.Hint("esc", "close"))
	return m.draw(ui.Box{Title: m.Title, BottomRight: m.Note}, lines, hints)
}
