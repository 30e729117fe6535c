// Package filter is the one syntax that selects items and calls, for tables,
// expectations, breakpoints and faults.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Subject is what a filter selects.
type Subject uint8

// The subjects. Requests are calls that have no answer yet.
const (
	Items Subject = 1 << iota
	Requests
	Calls
)

// Filter selects what all of its words hold for. The zero value selects everything.
type Filter struct {
	terms []term
}

// term is a word of a filter, and what it means.
type term struct {
	Word
	field   *field
	negated bool
	values  []string // any may match
}

func (f Filter) String() string { return strings.Join(names(f.terms), " ") }

// Empty reports whether the filter has no words.
func (f Filter) Empty() bool { return len(f.terms) == 0 }

// accepts leaves negation to its caller.
func (t term) accepts(actual string) bool {
	return slices.ContainsFunc(t.values, func(wanted string) bool {
		return wanted == actual || t.field.matches != nil && t.field.matches(wanted, actual)
	})
}

// Item reports whether the filter selects it at now.
func (f Filter) Item(it queue.Item, now queue.Time) bool {
	for _, t := range f.terms {
		if t.accepts(t.field.ofItem(itemAt{&it, now})) == t.negated {
			return false
		}
	}
	return true
}

// Misses returns what it really has, for each word that does not hold.
func (f Filter) Misses(it queue.Item, now queue.Time) (actual []string) {
	for _, t := range f.terms {
		if value := t.field.ofItem(itemAt{&it, now}); t.accepts(value) == t.negated {
			actual = append(actual, Word{t.field.Name, value}.String())
		}
	}
	return actual
}

// Call reports whether the filter selects a call. An id matches any item that
// the call named or returned.
func (f Filter) Call(e queue.Entry) bool {
	for _, t := range f.terms {
		if slices.ContainsFunc(t.field.ofCall(&e), t.accepts) == t.negated {
			return false
		}
	}
	return true
}

// AsksFor reports whether the filter has a word op= that lists this name.
func (f Filter) AsksFor(name string) bool {
	return slices.ContainsFunc(f.terms, func(t term) bool { return t.field == opField && !t.negated && t.accepts(name) })
}

// Narrow limits a scan to the labels, statuses and holds that the filter can
// select, so that those words cost no reading. Its items still need the test.
func (f Filter) Narrow(s engine.Scan) engine.Scan {
	for _, t := range f.terms {
		if t.negated {
			continue
		}
		switch t.field {
		case queueField, labelField:
			if s.Queue == "" {
				s.Queue = t.Value
			}
		case statusField:
			for _, value := range t.values {
				status, _ := queue.ParseStatus(value)
				s.Statuses = s.Statuses.With(status)
			}
		case reservedField, waitingField:
			s.Held = s.Held || t.values[0] == yes
		}
	}
	return s
}

// Word is one word of a filter: key=value, or a bare value.
type Word struct{ Key, Value string }

func (w Word) String() string {
	if w.Key == "" {
		return text.Word(w.Value)
	}
	return w.Key + "=" + text.Word(w.Value)
}

// The values of a flag.
const (
	yes = "true"
	no  = "false"
)

// Parse reads a filter. With search set, an unknown bare word looks for ids that hold it, in any letter case.
func Parse(subject Subject, words []Word, search bool) (Filter, error) {
	var f Filter
	for _, w := range words {
		var t term
		var err error
		if w.Key == "" {
			t, err = parseBare(subject, w, search)
		} else {
			t, err = parsePair(subject, w)
		}
		if err != nil {
			return Filter{}, err
		}
		f.terms = append(f.terms, t)
	}
	return f, nil
}

// parseBare reads FLAG or !FLAG.
func parseBare(subject Subject, w Word, search bool) (term, error) {
	name, negated := strings.CutPrefix(w.Value, "!")
	f, err := text.Choose("filter word", name, fieldsOf(subject))
	switch {
	case err == nil && f.isFlag():
		return term{Word: w, field: f, negated: negated, values: []string{yes}}, nil
	case search:
		return term{Word: w, field: searchField, negated: negated, values: []string{name}}, nil
	case err != nil:
		return term{}, err
	}
	return term{}, fmt.Errorf("%s needs a value, as in %[1]s=%s", f, f.Value)
}

// parsePair reads KEY=VALUE or KEY!=VALUE.
func parsePair(subject Subject, w Word) (term, error) {
	name, negated := strings.CutSuffix(w.Key, "!")
	f, err := text.Choose("filter word", name, fieldsOf(subject))
	if err != nil {
		return term{}, err
	}
	if f.isFlag() && w.Value != yes && w.Value != no {
		return term{}, fmt.Errorf("write %s or !%[1]s, with no value", f)
	}
	t := term{Word: w, field: f, negated: negated}
	if f.choices == nil {
		t.values = []string{w.Value}
		return t, nil
	}
	for word := range strings.SplitSeq(w.Value, ",") {
		value, err := text.Choose(f.Name, word, f.choices)
		if err != nil {
			return term{}, err
		}
		t.values = append(t.values, value)
	}
	return t, nil
}
