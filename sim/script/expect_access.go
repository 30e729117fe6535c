package script

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
)

// parseAccessExpectation returns nil if first is none of its keywords.
func parseAccessExpectation(a *args, first word) expectation {
	switch {
	case first.is("can-read") || first.is("cannot-read"):
		person := a.person()
		return expectAccess(person, a.required("an id"), first.is("can-read"))
	case first.is("reads"):
		person := a.person()
		return needingItems(expectReadable(person, a.takeRest()))
	case first.is("finds"):
		person := a.person()
		query := search.Query{Person: person, Text: a.required("a query"), Limit: math.MaxInt}
		return needingItems(expectFound(query, a.takeRest()))
	}
	return nil
}

func expectAccess(person, id string, want bool) expectation {
	return func(x *execution) (instead string, err error) {
		err = x.lookAtItem(id, func(v *engine.View, it engine.Item) error {
			decision, err := access.Check(v, person, it)
			if !it.Exists() && it.LastCall() == 0 {
				// A mistyped id must not pass as one that is well protected.
				instead = "the data source knows no item " + explain.ID(id)
			} else if decision.Allowed() != want || decision.Unknown() {
				instead = strings.TrimSuffix(decision.Lines()[0], ".")
			}
			return err
		})
		return instead, err
	}
}

func expectReadable(person string, want []word) expectation {
	return func(x *execution) (string, error) {
		items, unknown, err := x.readableBy(person)
		if unknown > 0 {
			return access.DescribeUnknown(unknown), err
		}
		ids := make([]string, len(items))
		for i, it := range items {
			ids[i] = it.ID
		}
		return compareIDs(text.Safe(person)+" can also read", text.Safe(person)+" cannot read", ids, want), err
	}
}

func expectFound(query search.Query, want []word) expectation {
	return func(x *execution) (string, error) {
		results, _, err := x.search(query)
		if results.Unknown > 0 {
			return access.DescribeUnknown(results.Unknown), err
		}
		ids := make([]string, len(results.Hits))
		for i, hit := range results.Hits {
			ids[i] = hit.Item.ID
		}
		person := text.Safe(query.Person)
		return compareIDs(person+" also finds", person+" does not find", ids, want), err
	}
}

// compareIDs returns "" if got has exactly the wanted ids, in any order and spelling.
func compareIDs(sayExtra, sayMissing string, got []string, want []word) string {
	extra := slices.Clone(got)
	var missing []string
	for _, w := range want {
		same := func(id string) bool { return cloudsearch.SameID(id, w.whole()) }
		if !slices.ContainsFunc(got, same) {
			missing = append(missing, w.whole())
		}
		extra = slices.DeleteFunc(extra, same)
	}
	var parts []string
	if len(extra) > 0 {
		parts = append(parts, fmt.Sprint(sayExtra, " ", explain.IDs(extra, len(extra))))
	}
	if len(missing) > 0 {
		parts = append(parts, fmt.Sprint(sayMissing, " ", explain.IDs(missing, len(missing))))
	}
	return strings.Join(parts, "; ")
}
