package dialog

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Form asks for a few values. Each field keeps its variable up to date.
type Form struct {
	sized
	title   string
	fields  []Field
	focus   int
	submit  func() (pane.Msg, error)
	preview func() pane.Run // nil unless the form runs commands
	problem error
}

// NewForm returns a form that stays open for as long as submit returns an error.
func NewForm(title string, submit func() (pane.Msg, error), fields ...Field) *Form {
	return &Form{title: title, fields: fields, submit: submit}
}

// CommandForm returns a form that runs commands, and shows them while it is filled in.
func CommandForm(title string, commands func() pane.Run, fields ...Field) *Form {
	form := NewForm(title, func() (pane.Msg, error) { return commands(), nil }, fields...)
	form.preview = commands
	return form
}

// Press implements pane.Dialog.
func (f *Form) Press(key tea.KeyMsg) (msg pane.Msg, done bool) {
	switch key.Type {
	case tea.KeyEsc:
		return nil, true
	case tea.KeyEnter:
		f.problem = f.store()
		if f.problem == nil {
			msg, f.problem = f.submit()
		}
		return msg, f.problem == nil
	case tea.KeyTab, tea.KeyDown:
		f.focus = pane.Cycle(f.focus+1, len(f.fields))
	case tea.KeyShiftTab, tea.KeyUp:
		f.focus = pane.Cycle(f.focus-1, len(f.fields))
	default:
		f.problem = f.fields[f.focus].press(key)
		_ = f.store() // a half-typed value is no problem until enter
	}
	return nil, false
}

func (f *Form) store() error {
	for _, field := range f.fields {
		if err := field.store(); err != nil {
			return err
		}
	}
	return nil
}

// View implements pane.Dialog.
func (f *Form) View() []string {
	const nameWidth = 17
	var lines []string
	for i, field := range f.fields {
		name := "  " + field.name()
		if i == f.focus {
			name = ui.Accent.Render("▸ " + field.name())
		}
		lines = append(lines, ui.Fit(name, nameWidth)+field.view(i == f.focus, f.contentWidth()-nameWidth))
	}
	if f.problem != nil {
		lines = append(append(lines, ""), problemLines(f.problem, f.contentWidth())...)
	} else if f.preview != nil {
		commands := f.preview()
		line := ":" + commands[0]
		if len(commands) > 1 {
			line += fmt.Sprintf(" (and %d more)", len(commands)-1)
		}
		lines = append(lines, "", ui.Dim.Render(line))
	}
	hints := ui.Hints(f.size.Width, ui.Hint("enter", "run"), ui.Hint("tab", "next field"), ui.Hint("esc", "cancel"))
	return f.draw(ui.Box{Title: f.title}, lines, hints)
}
