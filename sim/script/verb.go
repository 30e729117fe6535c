package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
)

// Verb documents a command.
type Verb struct {
	Name, Arguments, Help string
	Group                 string
}

// Usage shows how the command is written.
func (v Verb) Usage() string { return strings.TrimSpace(v.Name + " " + v.Arguments) }

// verb defines a command.
type verb struct {
	name string
	// operands shows the words that are no options, as in "ID [FILTER]". It is for display only.
	operands string
	options  []option
	help     string
	// parse takes the command's words from a, and returns what running it does.
	parse func(a *args) action

	// format, if set, writes a call of the kind op as this command's arguments. Saved scripts are made with it.
	op     engine.Op
	format func(c engine.Call) []string

	traits traits
	// keywords and filters say what the prompt offers besides the options.
	keywords []string
	filters  filter.Subject

	group string
}

// traits say how a command is treated by whoever runs, shows or records it.
type traits uint16

const (
	takesID       traits = 1 << iota // the prompt offers ids
	takesLabel                       // the prompt offers labels
	printsItems                      // Result.Lines has a row for each item
	printsList                       // see Result.IsList
	silent                           // see Command.Silent
	allowedInPast                    // see Command.AllowedInPast
	writesFile                       // its refusal fails the script, unless an expect covers it
	readsFile                        // its refusal fails the script too
	notInDemos                       // save-demo leaves it out
)

func (t traits) has(trait traits) bool { return t&trait != 0 }

// option is a word of the form name=value.
type option struct {
	name string
	// value stands for the value in the usage. Without it, the usage shows the choices.
	value   string
	choices []string
}

// queueOption can also be written label=.
var queueOption = option{name: "queue", value: "Q"}

const queueAlias = "label"

func (o option) String() string {
	return fmt.Sprintf("[%s=%s]", o.name, cmp.Or(o.value, strings.Join(o.choices, "|")))
}

func (v *verb) String() string { return v.name }

func (v *verb) describe() Verb {
	arguments := []string{v.operands}
	for _, o := range v.options {
		arguments = append(arguments, o.String())
	}
	return Verb{Name: v.name, Arguments: strings.TrimSpace(strings.Join(arguments, " ")), Help: v.help, Group: v.group}
}

func (v *verb) usage() string { return v.describe().Usage() }

func (v *verb) optionNames() (names []string) {
	for _, o := range v.options {
		names = append(names, o.name)
	}
	return names
}

func (v *verb) hasOption(w word) bool {
	return slices.ContainsFunc(v.options, func(o option) bool { return w.hasKey(o.name) })
}

// lowerNames returns the values of an enum as the command language writes them.
func lowerNames[T fmt.Stringer](values []T) (names []string) {
	for _, value := range values {
		names = append(names, strings.ToLower(value.String()))
	}
	return names
}
