// Package dialog holds what lies over the panes and takes all keys: forms, prompts, pagers and menus.
package dialog

import (
	"fmt"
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
