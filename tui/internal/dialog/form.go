package dialog

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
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

// Field is one line of a Form. Like a flag, it is bound to a variable, whose value it offers at first.
type Field interface {
	name() string
	press(tea.KeyMsg) error
	// store writes the value to the variable, or says why it cannot.
	store() error
	view(focused bool, width int) string
}

type textField struct {
	label string
	input input
	// edited is false while the variable has the value that was offered, which may hold what an input cannot, such as
	// a line break.
	edited bool
	parse  func(string) error
}

// Text is a field to type in.
func Text(name string, value *string) Field {
	return &textField{label: name, input: newInput(text.Safe(*value)), parse: func(typed string) error {
		*value = typed
		return nil
	}}
}

// Number is a field that takes a number.
func Number[T int | uint64 | float64](name string, value *T) Field {
	return &textField{label: name, input: newInput(fmt.Sprint(*value)), parse: func(typed string) error {
		if _, err := fmt.Sscanln(typed, value); err != nil {
			return fmt.Errorf("%s takes a number, and %q is not one that it can take", name, typed)
		}
		return nil
	}}
}

func (f *textField) name() string { return f.label }

func (f *textField) press(key tea.KeyMsg) error {
	next := f.input
	if !f.edited && key.Type == tea.KeyRunes {
		next = newInput("") // typing replaces what was offered
	}
	if err := next.press(key); err != nil {
		return err
	}
	f.input, f.edited = next, true
	return nil
}

func (f *textField) store() error {
	if !f.edited {
		return nil
	}
	return f.parse(f.input.Value())
}

func (f *textField) view(focused bool, width int) string {
	value := text.Safe(f.input.Value())
	switch {
	case !focused:
		return value
	case !f.edited && value != "":
		return ui.Inverse.Render(ui.ShortenOne(value, width))
	}
	return f.input.view(width)
}

// Option is one of the values of a Choice.
type Option[T comparable] struct {
	Name  string
	Value T
}

// Options names values by their String.
func Options[T interface {
	comparable
	fmt.Stringer
}](values ...T) []Option[T] {
	options := make([]Option[T], len(values))
	for i, value := range values {
		options[i] = Option[T]{Name: value.String(), Value: value}
	}
	return options
}

// Words offers words of the command language, after a name for giving none.
func Words(none string, words ...string) []Option[string] {
	options := []Option[string]{{Name: none}}
	for _, word := range words {
		options = append(options, Option[string]{Name: word, Value: word})
	}
	return options
}

type choiceField[T comparable] struct {
	label   string
	value   *T
	options []Option[T]
	chosen  int
	typed   string // the letters that led to chosen
}

// Choice is a field with a few values to choose from.
func Choice[T comparable](name string, value *T, options []Option[T]) Field {
	chosen := slices.IndexFunc(options, func(o Option[T]) bool { return o.Value == *value })
	return &choiceField[T]{label: name, value: value, options: options, chosen: max(chosen, 0)}
}

func (f *choiceField[T]) name() string { return f.label }

func (f *choiceField[T]) press(key tea.KeyMsg) error {
	switch key.String() {
	case "left":
		f.chosen = pane.Cycle(f.chosen-1, len(f.options))
	case "right", " ":
		f.chosen = pane.Cycle(f.chosen+1, len(f.options))
	default:
		f.spell(key.String())
	}
	return nil
}

// spell chooses by first letters. A letter that fits nothing so far begins anew.
func (f *choiceField[T]) spell(letter string) {
	for _, start := range []string{f.typed + letter, letter} {
		i := slices.IndexFunc(f.options, func(o Option[T]) bool { return strings.HasPrefix(o.Name, start) })
		if i >= 0 {
			f.chosen, f.typed = i, start
			return
		}
	}
}

func (f *choiceField[T]) store() error {
	*f.value = f.options[f.chosen].Value
	return nil
}

func (f *choiceField[T]) view(focused bool, _ int) string {
	if focused {
		return "← " + ui.Inverse.Render(f.options[f.chosen].Name) + " →"
	}
	return f.options[f.chosen].Name
}
