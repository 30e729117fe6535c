package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// args hands out the words of a command, and keeps the first mistake. A word that nothing takes is a mistake too.
type args struct {
	verb    *Verb
	command *Command // being parsed
	words   []word   // not yet taken
	err     error
}

// fail notes a mistake. It ignores nil.
func (a *args) fail(err error) { a.err = cmp.Or(a.err, err) }

func (a *args) failf(format string, values ...any) { a.fail(fmt.Errorf(format, values...)) }

func (a *args) take(i int) word {
	w := a.words[i]
	if i == 0 {
		a.words = a.words[1:] // keeps a line of many words linear
	} else {
		a.words = slices.Delete(a.words, i, i+1)
	}
	return w
}

// takeRest takes all the words that are left.
func (a *args) takeRest() []word {
	rest := a.words
	a.words = nil
	return rest
}

// values takes all the words that are left, each as a plain value.
func (a *args) values() (values []string) {
	for _, w := range a.takeRest() {
		values = append(values, w.whole())
	}
	return values
}

// prose takes the rest of the line as one text, so that a sentence needs no quotes.
func (a *args) prose() string {
	if len(a.words) == 1 {
		return a.take(0).whole()
	}
	return joinWritten(a.takeRest())
}

// operand takes the next word that is no option of this command. Only the first word may look like an option.
func (a *args) operand() (value string, given bool) {
	i := slices.IndexFunc(a.words, func(w word) bool { return !a.verb.hasOption(w) })
	if i < 0 || i > 0 && a.words[i].key != "" {
		return "", false
	}
	return a.take(i).whole(), true
}

// optional is operand where an empty value is the same as none.
func (a *args) optional() string {
	value, _ := a.operand()
	return value
}

// required is operand for a word that must be there. What completes "push needs", as in "an id".
func (a *args) required(what string) string {
	value, given := a.operand()
	if !given {
		a.failf("%s needs %s; usage: %s", a.verb.Name, what, a.verb.usage)
	}
	return value
}

// keyword takes the next word if it is this one, unquoted.
func (a *args) keyword(name string) bool {
	found := len(a.words) > 0 && a.words[0].is(name)
	if found {
		a.take(0)
	}
	return found
}

// lastKeyword takes the last word if it is this one, unquoted.
func (a *args) lastKeyword(name string) bool {
	last := len(a.words) - 1
	found := last >= 0 && a.words[last].is(name)
	if found {
		a.take(last)
	}
	return found
}

// lookUp takes the option name=value.
func (a *args) lookUp(name string) (value string, given bool) {
	named := func(w word) bool { return w.name == name }
	i := slices.IndexFunc(a.words, named)
	if i < 0 {
		return "", false
	}
	value = a.take(i).value
	if slices.ContainsFunc(a.words, named) {
		a.failf("%s= is given twice", name)
	}
	return value, true
}

// option is lookUp where an empty value is the same as none.
func (a *args) option(name string) string {
	value, _ := a.lookUp(name)
	return value
}

// number reads "" as 0.
func (a *args) number(what, value string) int {
	n, err := strconv.Atoi(cmp.Or(value, "0"))
	if err != nil {
		a.failf("%s must be a whole number, not %s", what, text.Brief(value))
	}
	return n
}

// natural is number for one that may not be negative.
func (a *args) natural(what, value string) int {
	n := a.number(what, value)
	if n < 0 {
		a.failf("%s may not be negative", what)
	}
	return max(n, 0)
}

func (a *args) naturalOption(name string) int { return a.natural(name, a.option(name)) }

func (a *args) duration(value string) time.Duration {
	d, err := text.ParseDuration(value)
	a.fail(err)
	return d
}

// choose finds the choice that a value names.
func choose[T any](a *args, kind, value string, choices []T) T {
	chosen, err := text.Choose(kind, value, choices)
	a.fail(err)
	return chosen
}

// filter takes all the words that are left.
func (a *args) filter(subject filter.Subject) filter.Filter {
	f, err := filter.Parse(subject, filterWords(a.takeRest()), false)
	a.fail(err)
	return f
}

func (a *args) finish() error {
	if a.err != nil || len(a.words) == 0 {
		return a.err
	}
	extra := a.words[0]
	if options := a.verb.optionNames(); extra.key != "" && len(options) > 0 {
		if _, err := text.Choose("option", extra.key, options); err != nil {
			return err
		}
	}
	return fmt.Errorf("unexpected argument %q; a value with spaces needs double quotes; usage: %s",
		text.Shorten(extra.whole()), a.verb.usage)
}
