package dialog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Form asks for a few values. Each field keeps its variable up to date.
type Form struct {
	Title  string
	Fields []Field
	// Submit keeps the form open if it returns an error.
	Submit func() error
	// Commands, if set, are those that Submit would run. They are shown while the form is filled in.
	Commands func() []string

	focus   int
	problem error
}

// Press implements Dialog.
func (f *Form) Press(key tea.KeyMsg, _ Size) (done bool) {
	switch key.Type {
	case tea.KeyEsc:
		return true
	case tea.KeyEnter:
		f.problem = f.submit()
		return f.problem == nil
	case tea.KeyTab, tea.KeyDown:
		f.focus = ui.Cycle(f.focus+1, len(f.Fields))
	case tea.KeyShiftTab, tea.KeyUp:
		f.focus = ui.Cycle(f.focus-1, len(f.Fields))
	default:
		f.problem = f.Fields[f.focus].press(key)
		_ = f.Fields[f.focus].store() // a half-typed value is no problem until enter
	}
	return false
}

func (f *Form) submit() error {
	for _, field := range f.Fields {
		if err := field.store(); err != nil {
			return err
		}
	}
	return f.Submit()
}

// View implements Dialog.
func (f *Form) View(size Size) (lines []string) {
	const nameWidth = 17
	for i, field := range f.Fields {
		name := "  " + field.name
		if i == f.focus {
			name = ui.Accent.Render("▸ " + field.name)
		}
		lines = append(lines, ui.Fit(name, nameWidth)+field.view(i == f.focus, size.columns()-nameWidth))
	}
	if f.problem != nil {
		lines = append(append(lines, ""), problemLines(f.problem, size)...)
	} else if f.Commands != nil {
		commands := f.Commands()
		line := ":" + commands[0]
		if len(commands) > 1 {
			line += fmt.Sprintf(" (and %d more)", len(commands)-1)
		}
		lines = append(lines, "", ui.Dim.Render(line))
	}
	return size.draw(ui.Box{Title: f.Title}, lines,
		ui.Hint("enter", "run"), ui.Hint("tab", "next field"), ui.Hint("esc", "cancel"))
}

// Field is one line of a Form. Like a flag, it is bound to a variable, whose value it offers at first.
type Field struct {
	name string
	editor
	// store writes the value to the variable, or says why it cannot.
	store func() error
}

type editor interface {
	press(tea.KeyMsg) error
	view(focused bool, width int) string
}

// Text is a field to type in.
func Text(name string, value *string) Field {
	e := &textEditor{input: newInput(text.Safe(*value))}
	return Field{name, e, func() error {
		// What was offered may hold what an input cannot, such as a line break.
		if e.edited {
			*value = e.Value()
		}
		return nil
	}}
}

// Number is a field that takes a number.
func Number[T int | uint64 | float64](name string, value *T) Field {
	e := &textEditor{input: newInput(fmt.Sprint(*value))}
	return Field{name, e, func() error {
		if _, err := fmt.Sscanln(e.Value(), value); err != nil {
			return fmt.Errorf("%s takes a number, and %q is not one that it can take", name, e.Value())
		}
		return nil
	}}
}

type textEditor struct {
	input
	edited bool
}

func (e *textEditor) press(key tea.KeyMsg) error {
	next := e.input
	if !e.edited && key.Type == tea.KeyRunes {
		next = newInput("") // typing replaces what was offered
	}
	if err := next.press(key); err != nil {
		return err
	}
	e.input, e.edited = next, true
	return nil
}

func (e *textEditor) view(focused bool, width int) string {
	value := text.Safe(e.Value())
	switch {
	case !focused:
		return value
	case !e.edited && value != "":
		return ui.Inverse.Render(ui.ShortenOne(value, width))
	}
	return e.input.view(width)
}

// Choice is a field with a few values to choose from. One that prints as nothing is called none.
func Choice[T comparable](name string, value *T, none string, options ...T) Field {
	e := &choiceEditor{
		names:  ui.Map(options, func(option T) string { return cmp.Or(fmt.Sprint(option), none) }),
		chosen: max(slices.Index(options, *value), 0),
	}
	return Field{name, e, func() error {
		*value = options[e.chosen]
		return nil
	}}
}

type choiceEditor struct {
	names  []string
	chosen int
	typed  string // the letters that led to chosen
}

func (e *choiceEditor) press(key tea.KeyMsg) error {
	switch key.String() {
	case "left":
		e.chosen = ui.Cycle(e.chosen-1, len(e.names))
	case "right", " ":
		e.chosen = ui.Cycle(e.chosen+1, len(e.names))
	default:
		// First letters choose. A letter that fits nothing so far begins anew.
		for _, start := range []string{e.typed + key.String(), key.String()} {
			if i := slices.IndexFunc(e.names, func(name string) bool { return strings.HasPrefix(name, start) }); i >= 0 {
				e.chosen, e.typed = i, start
				break
			}
		}
	}
	return nil
}

func (e *choiceEditor) view(focused bool, _ int) string {
	if focused {
		return "← " + ui.Inverse.Render(e.names[e.chosen]) + " →"
	}
	return e.names[e.chosen]
}
