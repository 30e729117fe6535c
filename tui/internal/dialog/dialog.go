// Package dialog holds what lies over the panes and takes all keys: forms, prompts, pagers and menus.
package dialog

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// sized keeps the size that a dialog was given.
type sized struct{ size pane.DialogSize }

// Resize implements pane.Dialog.
func (s *sized) Resize(size pane.DialogSize) { s.size = size }

func (s *sized) contentWidth() int { return s.size.Width - ui.BoxColumns }

// draw makes the box as high as its lines need and its size allows.
func (s *sized) draw(box ui.Box, lines []string, lastLine string) []string {
	height := min(max(len(lines)+ui.BoxLines, s.size.MinHeight), s.size.MaxHeight)
	return append(box.Draw(lines, s.size.Width, height), lastLine)
}

// input is one line to type in.
type input struct{ textinput.Model }

// newInput has a cursor that does not blink, so that frames repeat.
func newInput(value string) input {
	in := textinput.New()
	in.Prompt = ""
	in.CharLimit = 20_000
	in.Cursor.SetMode(cursor.CursorStatic)
	in.SetValue(value)
	in.Focus()
	return input{in}
}

// press returns an error for a paste of several lines, which it leaves out. A line break around one line, as comes
// with a copied row or cell, is dropped.
func (in *input) press(key tea.KeyMsg) error {
	if key.Paste {
		lines := strings.FieldsFunc(string(key.Runes), func(r rune) bool { return r == '\n' || r == '\r' })
		if len(lines) > 1 {
			return fmt.Errorf("nothing was pasted: the text has %d lines, and this field takes one", len(lines))
		}
		key.Runes = []rune(strings.Join(lines, ""))
	}
	in.Model, _ = in.Update(key)
	return nil
}

func (in *input) set(line string) {
	in.SetValue(line)
	in.CursorEnd()
}

// view also escapes what textinput lets through, such as a change of writing direction.
func (in input) view(width int) string {
	if safe := text.Safe(in.Value()); safe != in.Value() {
		in.SetValue(safe)
	}
	in.Width = max(1, width-1)
	in.SetCursor(in.Position()) // scrolls to the cursor
	return ui.Fit(strings.TrimRight(in.View(), " "), width)
}

func problemLines(problem error, width int) []string {
	if problem == nil {
		return nil
	}
	return ui.Paint(ui.Bad.Render, ui.Wrap(width, text.Safe(problem.Error())))
}

// Confirm asks before something is removed. Only y confirms, and y does nothing anywhere else.
type Confirm struct {
	Title      string
	Paragraphs []string
	// YesHint says what y does, and Yes does it.
	YesHint string
	Yes     pane.Msg

	sized
	scroller Scroller
}

// Resize implements pane.Dialog.
func (c *Confirm) Resize(size pane.DialogSize) {
	c.size = size
	c.scroller.Set(c.Paragraphs, size.Width, size.MaxHeight)
}

// Press implements pane.Dialog.
func (c *Confirm) Press(pressed tea.KeyMsg) (msg pane.Msg, done bool) {
	switch pressed.String() {
	case "y":
		return c.Yes, true
	case "esc", "q", "n":
		return nil, true
	}
	scroll(&c.scroller, pressed)
	return nil, false
}

// View implements pane.Dialog.
func (c *Confirm) View() []string {
	box := ui.Box{Title: c.Title, BottomRight: c.scroller.Position()}
	return c.draw(box, c.scroller.Lines(), ui.Hints(c.size.Width, ui.Hint("y", c.YesHint), ui.Hint("esc", "keep")))
}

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
