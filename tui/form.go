package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
)

// field is a line to type in, or a choice among a few.
type field struct {
	name    string
	input   textinput.Model
	choices []string
	chosen  int
	typed   string // the letters that led to chosen
	// offered is the value until the user edits it. Typing replaces it, and it
	// may hold what an input cannot, such as a line break.
	offered *string
}

func input(name, value string) field {
	return field{name: name, input: newInput(text.Safe(value)), offered: &value}
}

func choice(name, value string, choices ...string) field {
	return field{name: name, choices: choices, chosen: max(0, slices.Index(choices, value))}
}

func (f field) value() string {
	switch {
	case f.choices != nil:
		return f.choices[f.chosen]
	case f.offered != nil:
		return *f.offered
	}
	return f.input.Value()
}

// form asks for a few values.
type form struct {
	title  string
	fields []field
	focus  int
	// commands, if set, says what the values will run. Otherwise submit takes them.
	commands func(values []string) []string
	submit   func(values []string) error
	problem  error
}

func newForm(title string, commands func(values []string) []string, fields ...field) *form {
	return &form{title: title, fields: fields, commands: commands}
}

func (f *form) values() (values []string) {
	for _, field := range f.fields {
		values = append(values, field.value())
	}
	return values
}

func (f *form) press(m *model, key tea.KeyMsg) {
	focused := &f.fields[f.focus]
	turn := func(n *int, by, length int) { *n = (*n + by + length) % length }
	switch name := key.String(); {
	case name == "esc":
		m.overlay = nil
	case name == "enter" && f.commands != nil:
		m.overlay = nil
		m.run(f.commands(f.values())...)
	case name == "enter":
		if f.problem = f.submit(f.values()); f.problem == nil {
			m.overlay = nil
		}
	case name == "tab" || name == "down":
		turn(&f.focus, 1, len(f.fields))
	case name == "shift+tab" || name == "up":
		turn(&f.focus, -1, len(f.fields))
	case focused.choices == nil:
		if focused.offered != nil && key.Type == tea.KeyRunes {
			focused.input.SetValue("")
		}
		focused.input, _ = focused.input.Update(key)
		focused.offered = nil
	case name == "left":
		turn(&focused.chosen, -1, len(focused.choices))
	case name == "right" || name == " ":
		turn(&focused.chosen, 1, len(focused.choices))
	default:
		focused.spell(name)
	}
}

// spell chooses by first letters. One that fits nothing so far begins anew.
func (f *field) spell(letter string) {
	for _, start := range []string{f.typed + letter, letter} {
		if i := slices.IndexFunc(f.choices, func(c string) bool { return strings.HasPrefix(c, start) }); i >= 0 {
			f.chosen, f.typed = i, start
			return
		}
	}
}

func (f *form) cover(m *model, screen []string) []string {
	const nameWidth = 15
	var lines []string
	for i, field := range f.fields {
		name, value := "  "+field.name, text.Safe(field.value())
		switch {
		case i != f.focus:
		case field.choices != nil:
			value = "← " + inverse.Render(value) + " →"
		case field.offered != nil && value != "":
			value = inverse.Render(value)
		default:
			value = showInput(field.input, m.width-4-nameWidth)
		}
		if i == f.focus {
			name = accent.Render("▸ " + field.name)
		}
		lines = append(lines, fit(name, nameWidth)+value)
	}
	if f.problem != nil {
		lines = append(lines, "", red.Render(text.Safe(f.problem.Error())))
	} else if f.commands != nil {
		commands := f.commands(f.values())
		if len(commands) > 1 {
			commands[0] += fmt.Sprintf(" (and %d more)", len(commands)-1)
		}
		lines = append(lines, "", dim.Render(":"+commands[0]))
	}
	return overBottom(screen, box{title: f.title}.draw(lines, m.width, max(len(lines)+2, m.reportHeight())),
		hints(m.width, "enter", "go", "tab", "next field", "esc", "cancel"))
}
