package filter

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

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
		value, err := text.Choose(f.Name, word, f.choices())
		if err != nil {
			return term{}, err
		}
		t.values = append(t.values, value)
	}
	return t, nil
}
