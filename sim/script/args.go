package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// args hands out the words of a command, and keeps the first mistake.
type args struct {
	verb    *verb
	words   []word // not yet taken
	cue     *Cue
	removes *engine.Call
	err     error
}

func (a *args) fail(err error) { a.err = cmp.Or(a.err, err) }

func (a *args) take(i int) word {
	w := a.words[i]
	a.words = slices.Delete(a.words, i, i+1)
	return w
}

func sameKey(key, name string) bool {
	return strings.EqualFold(strings.ReplaceAll(key, "_", "-"), name)
}

// maybe takes the next word that is no option of this command.
func (a *args) maybe() (value string, given bool) {
	i := slices.IndexFunc(a.words, func(w word) bool {
		return !slices.ContainsFunc(a.verb.options, func(name string) bool { return sameKey(w.key, name) })
	})
	if i < 0 || i > 0 && a.words[i].key != "" {
		return "", false
	}
	return a.take(i).whole(), true
}

func (a *args) need(what string) string {
	value, given := a.maybe()
	if !given {
		a.fail(fmt.Errorf("%s needs %s: %s", a.verb.Name, what, a.verb.Usage()))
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

func (a *args) lookUp(name string) (value string, given bool) {
	named := func(w word) bool { return sameKey(w.key, name) }
	i := slices.IndexFunc(a.words, named)
	if i < 0 {
		return "", false
	}
	if value = a.take(i).value; slices.ContainsFunc(a.words, named) {
		a.fail(fmt.Errorf("%s= is given twice", name))
	}
	return value, true
}

func (a *args) option(name string) string {
	value, _ := a.lookUp(name)
	return value
}

// number reads "" as 0.
func (a *args) number(what, value string) int {
	n, err := strconv.Atoi(cmp.Or(value, "0"))
	if err != nil {
		a.fail(fmt.Errorf("%s must be a whole number, not %s", what, text.Brief(value)))
	}
	return n
}

func (a *args) natural(what, value string) int {
	n := a.number(what, value)
	if n < 0 {
		a.fail(fmt.Errorf("%s may not be negative", what))
	}
	return max(n, 0)
}

func (a *args) duration(value string) time.Duration {
	d, err := text.ParseDuration(value)
	a.fail(err)
	return d
}

func choose[T any](a *args, kind, value string, choices []T) T {
	chosen, err := text.Choose(kind, value, choices)
	a.fail(err)
	return chosen
}

// filter takes all the words that are left.
func (a *args) filter(subject filter.Subject) filter.Filter {
	f, err := filter.Parse(subject, filterWords(a.words), false)
	a.fail(err)
	a.words = nil
	return f
}

func filterWords(words []word) (converted []filter.Word) {
	for _, w := range words {
		converted = append(converted, filter.Word{Key: w.key, Value: w.value})
	}
	return converted
}

// ParseSearch reads a table's filter, in which any other word looks for ids that hold it.
func ParseSearch(subject filter.Subject, line string) (filter.Filter, error) {
	words, err := split(line)
	if err != nil {
		return filter.Filter{}, err
	}
	return filter.Parse(subject, filterWords(words), true)
}

func (a *args) finish() error {
	if a.err != nil || len(a.words) == 0 {
		return a.err
	}
	if w := a.words[0]; w.key != "" && len(a.verb.options) > 0 {
		if _, err := text.Choose("option", w.key, a.verb.options); err != nil {
			return err
		}
	}
	return errors.New(text.Brief(a.words[0].whole()) + " is one word too many (quote what holds spaces): " + a.verb.Usage())
}
