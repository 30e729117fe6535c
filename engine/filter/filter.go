// Package filter is the one syntax that selects items and calls, for tables,
// expectations, breakpoints and faults.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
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

// Word is one word of a filter: key=value, or a bare value.
type Word struct{ Key, Value string }

func (w Word) String() string {
	if w.Key == "" {
		return text.Word(w.Value)
	}
	return w.Key + "=" + text.Word(w.Value)
}

// Filter selects what all of its words hold for. The zero value selects everything.
type Filter struct {
	terms []term
}

type term struct {
	Word
	field   *field
	negated bool
	values  []string // any may match
}

// Parse reads a filter. With search set, an unknown bare word looks for ids that hold it.
func Parse(subject Subject, words []Word, search bool) (Filter, error) {
	var f Filter
	for _, w := range words {
		t := term{Word: w, values: []string{w.Value}}
		name, negated := strings.CutSuffix(w.Key, "!")
		if w.Key == "" {
			name, negated = strings.CutPrefix(w.Value, "!")
		}
		var err error
		t.negated = negated
		t.field, err = text.Choose("filter word", name, fieldsOf(subject))
		switch {
		case w.Key == "" && search && (err != nil || t.field.Value != ""):
			t.field, t.values, err = &fields[0], []string{"*" + name + "*"}, nil
		case err != nil:
		case w.Key == "" && t.field.Value != "":
			err = fmt.Errorf("%s needs a value, as in %[1]s=%s", t.field, t.field.Value)
		case w.Key == "":
			t.values = []string{yes}
		case t.field.Value == "" && (w.Value == yes || w.Value == "false"):
		case t.field.Value == "":
			err = fmt.Errorf("write %s or !%[1]s, with no value", t.field)
		case t.field.choices != nil:
			t.values, err = t.field.choose(w.Value)
		}
		if err != nil {
			return Filter{}, err
		}
		f.terms = append(f.terms, t)
	}
	return f, nil
}

func (f Filter) String() string {
	words := make([]string, len(f.terms))
	for i, t := range f.terms {
		words[i] = t.String()
	}
	return strings.Join(words, " ")
}

// Empty reports whether the filter has no words.
func (f Filter) Empty() bool { return len(f.terms) == 0 }

func (t term) accepts(actual string) bool {
	return slices.ContainsFunc(t.values, func(value string) bool {
		return value == actual || t.field == &fields[0] && (wildcard(value, actual) || wildcard(value, strings.ReplaceAll(actual, "%2F", "/")))
	})
}

// wildcard lets * stand for any text, slashes included.
func wildcard(pattern, s string) bool {
	parts := strings.Split(pattern, "*")
	s, ok := strings.CutPrefix(s, parts[0])
	if !ok || len(parts) == 1 {
		return ok && s == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, s, ok = strings.Cut(s, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(s, parts[len(parts)-1])
}

// Item reports whether the filter selects it at now.
func (f Filter) Item(it engine.Item, now engine.Time) bool {
	return !slices.ContainsFunc(f.terms, func(t term) bool { return t.accepts(t.field.ofItem(&it, now)) == t.negated })
}

// Misses returns what it really has, for each word that does not hold.
func (f Filter) Misses(it engine.Item, now engine.Time) (actual []string) {
	for _, t := range f.terms {
		if value := t.field.ofItem(&it, now); t.accepts(value) == t.negated {
			actual = append(actual, Word{t.field.Name, value}.String())
		}
	}
	return actual
}

// Call reports whether the filter selects a call. An id matches any item that
// the call named or returned.
func (f Filter) Call(e engine.Entry) bool {
	return !slices.ContainsFunc(f.terms, func(t term) bool {
		accepted := t.accepts(t.field.ofCall(&e))
		if t.field == &fields[0] && !accepted {
			accepted = slices.ContainsFunc(e.Changes, func(c engine.Change) bool { return t.accepts(c.After.ID) })
		}
		return accepted == t.negated
	})
}

// Narrow limits a scan to the labels, statuses and holds that the filter can
// select, so that those words cost no reading. Its items still need the test.
func (f Filter) Narrow(s engine.Scan) engine.Scan {
	for _, t := range f.terms {
		switch name := t.field.Name; {
		case t.negated:
		case name == "queue" && s.Queue == "":
			s.Queue = t.Value
		case name == "status":
			for _, value := range t.values {
				status, _ := engine.ParseStatus(value)
				s.Statuses = s.Statuses.With(status)
			}
		case name == "reserved" || name == "waiting":
			s.Held = s.Held || t.values[0] == yes
		}
	}
	return s
}
