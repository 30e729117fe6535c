package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
)

var getVerb = &verb{
	name:     "get",
	operands: "ID",
	help:     "Show an item, with its document.",
	traits:   takesID | printsItems | printsList,
	parse:    parseGet,
	op:       queue.OpGet,
	format:   func(c queue.Call) []string { return []string{text.Word(c.ID)} },
}

func parseGet(a *args) action {
	get := callingOnItem(a, queue.Call{Op: queue.OpGet, ID: a.required("an id")})
	return func(x *execution) error {
		if err := get(x); err != nil {
			return err
		}
		return x.lookAtItem(x.result.Items[0].ID, func(v *engine.View, it queue.Item) error {
			document, err := v.ReadDocument(it)
			x.result.Document = explain.DocumentFields(document)
			return err
		})
	}
}

var listVerb = &verb{
	name:     "list",
	operands: "[FILTER]",
	help:     "Show the items of the data source, sorted by id.",
	traits:   printsItems | printsList,
	filters:  filter.Items,
	parse: func(a *args) action {
		f := a.filter(filter.Items)
		return func(x *execution) error {
			x.result.Items = []Item{}
			err := x.eachMatch(f, engine.IDOrder, func(it queue.Item, now queue.Time) {
				x.result.Items = append(x.result.Items, itemOf(it, now))
			})
			x.say(text.Count(len(x.result.Items), "item") + ".")
			return err
		}
	},
}

var whyVerb = &verb{
	name:     "why",
	operands: "ID",
	help: "Say whether a poll would return an item now. If not, say why not, and when it will. " +
		"Also say if something hides it from every search.",
	traits: takesID,
	parse: func(a *args) action {
		id := a.required("an id")
		return func(x *execution) error {
			return x.lookAtItem(id, func(v *engine.View, it queue.Item) error {
				answer, rules, err := explain.Why(v, x.source, it.ID)
				x.result.Message = answer
				x.result.Fired = rules
				x.result.Touched = it.ID
				x.say(answer)
				return cmp.Or(err, showWhyHidden(x, v, it))
			})
		}
	},
}

func showWhyHidden(x *execution, v *engine.View, it queue.Item) error {
	sentence, rules, err := search.WhyHidden(v, it)
	if sentence != "" {
		x.result.FiredDocument |= rules
		x.say(sentence)
	}
	return err
}

var historyVerb = &verb{
	name:     "history",
	operands: "ID",
	help:     "Show the last 100 calls that changed an item, also after it is deleted.",
	traits:   takesID | printsList,
	parse: func(a *args) action {
		id := a.required("an id")
		return func(x *execution) error {
			return x.lookAtItem(id, func(v *engine.View, it queue.Item) error { return showHistory(x, v, it.ID) })
		}
	},
}

func showHistory(x *execution, v *engine.View, id string) error {
	const eventsShown = 100
	events, err := v.History(x.source, id, eventsShown)
	x.result.Calls = []Call{}
	x.result.Touched = id
	for _, event := range slices.Backward(events) {
		x.result.Calls = append(x.result.Calls, callOf(event.Entry))
		x.say(explain.Event(event))
	}
	if len(events) == 0 {
		x.sayf("The journal has no call that changed %s.", explain.ID(id))
	}
	return err
}

var ruleVerb = &verb{
	name:     "rule",
	operands: "[ID]",
	help:     "Show a rule, such as P3, and what it rests on. Without ID, show the rules that applied to the last call.",
	traits:   printsList | allowedInPast,
	parse: func(a *args) action {
		id, given := a.optional()
		if !given {
			return showLastRules
		}
		book := append(queue.AllRules.List(), queue.AllDocumentRules.List()...)
		i := slices.IndexFunc(book, func(rule queue.Rule) bool { return strings.EqualFold(rule.ID, id) })
		if i < 0 {
			a.fail(fmt.Errorf("unknown rule %s; a rule's id is a letter and a number, such as P3", text.Brief(id)))
		}
		return func(x *execution) error {
			sayRule(x, book[i])
			return nil
		}
	},
}

func showLastRules(x *execution) error {
	if x.lastCall == nil || len(x.lastCall.Rules) == 0 {
		x.say("No rule applied to the last call.")
		return nil
	}
	for _, rule := range x.lastCall.firedRules() {
		sayRule(x, rule)
	}
	return nil
}

func sayRule(x *execution, rule queue.Rule) {
	x.sayf("%s (%s): %s", rule.ID, rule.Evidence, rule.Text)
}
