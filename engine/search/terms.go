package search

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// terms are a parsed query. A document must match all of them.
type terms struct {
	words      []string
	conditions []condition
}

// condition is a term of the form OPERATOR:VALUE.
type condition struct{ operator, value string }

// The operators that need no schema.
const (
	objectTypeOperator = "objecttype"
	mimeTypeOperator   = "mimetype"
)

// termPattern matches text up to a space, where a part in double quotes may hold spaces.
var termPattern = regexp.MustCompile(`(?:"[^"]*"|\S)+`)

// parseTerms takes OPERATOR:VALUE as plain words if no schema has that operator, as in a URL.
func parseTerms(query string, operators map[string]bool) terms {
	var t terms
	for _, term := range termPattern.FindAllString(query, -1) {
		operator, value, _ := strings.Cut(term, ":")
		operator = strings.ToLower(operator)
		if value != "" && operator != "" && operators[operator] {
			t.conditions = append(t.conditions, condition{operator: operator, value: strings.Trim(value, `"`)})
		} else {
			t.words = append(t.words, wordsOf(term)...)
		}
	}
	return t
}

func wordsOf(text string) []string {
	var list []string
	for _, word := range words(text) {
		list = append(list, word)
	}
	return list
}

func (all schemas) operators() map[string]bool {
	operators := map[string]bool{objectTypeOperator: true, mimeTypeOperator: true}
	for _, schema := range all {
		for _, definition := range schema.Definitions() {
			names := definition.Operators()
			operators[names.Name] = true
			operators[names.LessThan] = true
			operators[names.GreaterThan] = true
		}
	}
	return operators
}

func (t terms) match(document searchable) bool {
	for _, c := range t.conditions {
		if !document.meets(c) {
			return false
		}
	}
	return holdAll(document.texts, t.words)
}

// holdAll reports whether each of the wanted words stands in one of the texts, in any letter case.
func holdAll(texts, wanted []string) bool {
	missing := slices.Clone(wanted)
	for _, text := range texts {
		for _, word := range words(text) {
			missing = slices.DeleteFunc(missing, func(other string) bool { return strings.EqualFold(word, other) })
			if len(missing) == 0 {
				return true
			}
		}
	}
	return len(missing) == 0
}

func (t terms) hasWord(word string) bool {
	return slices.ContainsFunc(t.words, func(wanted string) bool { return strings.EqualFold(word, wanted) })
}

// firstWordIn returns the offset of the first word of the query in text, or -1.
func (t terms) firstWordIn(text string) int {
	for offset, word := range words(text) {
		if t.hasWord(word) {
			return offset
		}
	}
	return -1
}

func (s searchable) meets(c condition) bool {
	switch {
	case c.operator == objectTypeOperator && strings.EqualFold(s.ObjectType, c.value):
		return true
	case c.operator == mimeTypeOperator && strings.EqualFold(s.MimeType, c.value):
		return true
	}
	return c.operator != "" && slices.ContainsFunc(s.properties, c.isMetBy)
}

// passes is true for an empty filter.
func (s searchable) passes(filter cloudsearch.Filter) bool {
	if v := filter.Value; v != nil {
		return s.meets(condition{operator: strings.ToLower(v.OperatorName), value: v.Value.String()})
	}
	composite := cloudsearch.OrZero(filter.Composite)
	switch composite.LogicOperator {
	case cloudsearch.LogicOr:
		return slices.ContainsFunc(composite.SubFilters, s.passes)
	case cloudsearch.LogicNot:
		return !slices.ContainsFunc(composite.SubFilters, s.passes)
	}
	return !slices.ContainsFunc(composite.SubFilters, func(sub cloudsearch.Filter) bool { return !s.passes(sub) })
}

func (c condition) isMetBy(p definedProperty) bool {
	names := p.definition.Operators()
	// The position of the operator, less one, is the result that comparing a value with the query's must give.
	position := slices.Index([]string{names.LessThan, names.Name, names.GreaterThan}, c.operator)
	if position < 0 {
		return false
	}
	switch p.definition.Type() {
	case cloudsearch.TextType, cloudsearch.HTMLType:
		if cloudsearch.OrZero(p.definition.Text).Operator.ExactMatch {
			return slices.Contains(p.values, c.value)
		}
		return holdAll(p.values, wordsOf(c.value))
	case cloudsearch.EnumType, cloudsearch.BooleanType:
		return slices.ContainsFunc(p.values, func(value string) bool { return strings.EqualFold(value, c.value) })
	}
	compare := compareNumbers
	if p.definition.Date != nil || p.definition.Timestamp != nil {
		compare = compareTimes
	}
	return slices.ContainsFunc(p.values, func(value string) bool {
		order, ok := compare(value, c.value)
		return ok && order == position-1
	})
}

// compareNumbers is exact for integers of 64 bits, which a float64 would round.
func compareNumbers(value, wanted string) (order int, ok bool) {
	a, okA := new(big.Float).SetString(value)
	b, okB := new(big.Float).SetString(wanted)
	if !okA || !okB {
		return 0, false
	}
	return a.Cmp(b), true
}

// compareTimes compares whole days in UTC if the query gives only a date.
func compareTimes(value, wanted string) (order int, ok bool) {
	if _, err := time.Parse(time.DateOnly, wanted); err == nil {
		day, _, _ := strings.Cut(value, "T")
		return cmp.Compare(day, wanted), true
	}
	a, errA := time.Parse(time.RFC3339, value)
	b, errB := time.Parse(time.RFC3339, wanted)
	return a.Compare(b), errA == nil && errB == nil
}
