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
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Dialog lies over the bottom of the screen, and takes all keys until it is done.
type Dialog interface {
	Press(tea.KeyMsg, Size) (done bool)
	// View returns a box, and then the screen's last line.
	View(Size) []string
}

// Size is the room for a dialog's box.
type Size struct{ Width, MinHeight, MaxHeight int }

func (s Size) columns() int { return s.Width - ui.BoxColumns }
func (s Size) rows() int    { return s.MaxHeight - ui.BoxLines }

// draw makes the box as high as its lines need and the size allows.
func (s Size) draw(box ui.Box, lines []string, hints ...string) []string {
	height := min(max(len(lines)+ui.BoxLines, s.MinHeight), s.MaxHeight)
	return append(box.Draw(lines, s.Width, height), ui.Hints(s.Width, hints...))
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

// view also escapes what textinput lets through, such as a change of writing direction.
func (in input) view(width int) string {
	if safe := text.Safe(in.Value()); safe != in.Value() {
		in.SetValue(safe)
	}
	in.Width = max(1, width-1)
	in.SetCursor(in.Position()) // scrolls to the cursor
	return ui.Fit(strings.TrimRight(in.View(), " "), width)
}

// lastLine is the input at the bottom of the screen, after a sign.
func (in input) lastLine(sign string, size Size) string {
	return " " + ui.Accent.Render(sign) + in.view(size.Width-2)
}

func problemLines(problem error, size Size) []string {
	if problem == nil {
		return nil
	}
	return ui.Bad.Wrap(size.columns(), text.Safe(problem.Error()))
}

// Confirm asks before something is removed. Only y confirms, and y does nothing anywhere else.
type Confirm struct {
	Title      string
	Paragraphs []string
	// YesHint says what y does, and Yes does it.
	YesHint string
	Yes     func()

	scroller Scroller
}

// Press implements Dialog.
func (c *Confirm) Press(pressed tea.KeyMsg, size Size) (done bool) {
	switch pressed.String() {
	case "y":
		c.Yes()
		return true
	case "esc", "q", "n":
		return true
	}
	c.scroller.Set(c.Paragraphs, size.Width, size.MaxHeight)
	c.scroller.press(pressed)
	return false
}

// View implements Dialog.
func (c *Confirm) View(size Size) []string {
	c.scroller.Set(c.Paragraphs, size.Width, size.MaxHeight)
	box := ui.Box{Title: c.Title, BottomRight: c.scroller.Position()}
	return size.draw(box, c.scroller.Lines(), ui.Hint("y", c.YesHint), ui.Hint("esc", "keep"))
}

// Menu offers a few entries.
type Menu struct {
	Title, Note string
	// First is the number of the first entry. A digit chooses the entry with that number.
	First int
	ui.Rows[entry]
}

type entry struct {
	line   string
	choose func()
}

// Add adds an entry, and what choosing it does.
func (m *Menu) Add(name string, choose func()) {
	m.All = append(m.All, entry{fmt.Sprintf("%2d  %s", m.First+len(m.All), text.Safe(name)), choose})
}

// Press implements Dialog.
func (m *Menu) Press(pressed tea.KeyMsg, size Size) (done bool) {
	name := pressed.String()
	if number, err := strconv.Atoi(name); err == nil && m.Select(number-m.First, len(m.All)) || name == "enter" {
		m.All[m.Cursor].choose()
		return true
	}
	if action, ok := keys.Find(keys.Moves(size.rows(), m.Move), pressed); ok {
		action.Do()
	}
	return name == "esc" || name == "q"
}

// View implements Dialog.
func (m *Menu) View(size Size) []string {
	lines := m.Visible(size.rows()).Lines(size.columns(), func(e entry) string { return e.line })
	return size.draw(ui.Box{Title: m.Title, BottomRight: m.Note}, lines,
		ui.Hint("enter", "choose"), ui.Hint("↓ ↑", "move"), ui.Hint("esc", "close"))
}
