package script

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
)

const defaultSearchLimit = 20

var searchVerb = &verb{
	name:     "search",
	operands: "PERSON WORD...",
	options:  []option{{name: "limit", value: "N"}},
	help: "Search the data source as a person, for items that hold all of the words. A word may be OPERATOR:VALUE, " +
		"and * finds everything. The ranking and the analysis of language are not Google's.",
	traits: printsList,
	parse: func(a *args) action {
		limit := cmp.Or(a.natural("limit", a.option("limit")), defaultSearchLimit)
		person := a.person()
		var words []string
		for _, w := range a.takeRest() {
			words = append(words, w.whole())
		}
		if len(words) == 0 {
			a.fail(fmt.Errorf("search needs a word to look for; usage: %s", a.verb.usage()))
		}
		return func(x *execution) error {
			return showResults(x, search.Query{Person: person, Text: strings.Join(words, " "), Limit: limit})
		}
	},
}

// search runs a query in the session's data source.
func (x *execution) search(q search.Query) (results search.Results, now engine.Time, err error) {
	q.Scopes = []search.Scope{{Source: x.source}}
	err = x.look(func(v *engine.View) (err error) {
		now = v.Now
		results, err = search.Run(x.ctx, v, q)
		return err
	})
	return results, now, err
}

func showResults(x *execution, q search.Query) error {
	results, now, err := x.search(q)
	if err != nil {
		return err
	}
	x.result.Count = &results.Total
	x.result.Items = []Item{}
	x.result.FiredDocument |= engine.Q2
	x.sayf("%s finds %s.", text.Safe(q.Person), text.Count(results.Total, "item"))
	x.sayUnknown(results.Unknown)
	for _, hit := range results.Hits {
		x.result.Items = append(x.result.Items, itemOf(hit.Item, now))
		heading := strings.Join([]string{explain.ID(hit.Item.ID), hit.Title, hit.URL}, "  ")
		x.say("  " + text.Safe(strings.TrimSpace(heading)))
		if snippet := hit.Snippet.Snippet; snippet != hit.Title && hit.Item.Digest.Document != 0 {
			x.say("    " + text.Safe(snippet))
		}
	}
	if more := results.Total - len(results.Hits); more > 0 {
		x.sayf("  and %s more; limit= shows them", text.Number(more))
	}
	return nil
}
