package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
)

var lookingVerbs = []*Verb{{
	usage:  "get ID",
	Help:   "Show an item, with its document.",
	traits: takesID | printsItems | printsList,
	parse: func(a *args) action {
		get := callingOnItem(a, queue.Call{Op: queue.OpGet, ID: a.required("an id")})
		return func(x *execution) error {
			err := get(x)
			if err == nil {
				x.result.Document = explain.DocumentFields(cloudsearch.ReadDocument(x.result.entry.Document))
			}
			return err
		}
	},
}, {
	usage:   "list [FILTER]",
	Help:    "Show the items of the data source, sorted by id.",
	traits:  printsItems | printsList,
	filters: filter.Items,
	parse: func(a *args) action {
		f := a.filter(filter.Items)
		return looking(func(x *execution, v *engine.View) error {
			x.result.Items = []Item{}
			err := x.eachMatch(v, f, engine.IDOrder, func(it queue.Item) { x.result.addItem(it, v.Now) })
			x.say(text.Count(len(x.result.Items), "item") + ".")
			return err
		})
	},
}, {
	usage: "why ID",
	Help: "Say whether a poll would return an item now. If not, say why not, and when it will. " +
		"Also say if something hides it from every search.",
	traits: takesID,
	parse:  func(a *args) action { return lookingAt(a.required("an id"), showWhy) },
}, {
	usage:  "history ID",
	Help:   "Show the last 100 calls that changed an item, also after it is deleted.",
	traits: takesID | printsList,
	parse:  func(a *args) action { return lookingAt(a.required("an id"), showHistory) },
}, {
	usage:  "rule [ID]",
	Help:   "Show a rule, such as P3, and what it rests on. Without ID, show the rules that applied to the last call.",
	traits: printsList | allowedInPast,
	parse: func(a *args) action {
		if len(a.words) == 0 {
			return func(x *execution) error { return showRules(x, x.lastCall.firedRules()) }
		}
		id := a.required("an id")
		book := append(queue.AllRules.List(), queue.AllDocumentRules.List()...)
		rules := slices.DeleteFunc(book, func(rule queue.Rule) bool { return !strings.EqualFold(rule.ID, id) })
		if len(rules) == 0 {
			a.failf("unknown rule %s; a rule's id is a letter and a number, such as P3", text.Brief(id))
		}
		return func(x *execution) error { return showRules(x, rules) }
	},
}, {
	usage: expectUsage,
	Help: "Check an item, a number of items, the last call, that no call was refused, the doctor's verdict, " +
		"or who can read and find what. reads and finds want exactly those ids, in any order. " +
		"If the check fails, the script goes on, and exits with status 1.",
	traits:  takesID | silent,
	filters: filter.Items,
	parse:   parseExpectation,
}}

func showWhy(x *execution, v *engine.View, it queue.Item) error {
	answer, rules, err := explain.WhyItem(v, it)
	hidden, documentRules, hiddenErr := search.WhyHidden(v, it)
	x.result.Message, x.result.Fired, x.result.Touched = answer, rules, it.ID
	x.say(answer)
	if hidden != "" {
		x.result.FiredDocument = documentRules
		x.say(hidden)
	}
	return cmp.Or(err, hiddenErr)
}

func showHistory(x *execution, v *engine.View, it queue.Item) error {
	const eventsShown = 100
	events, err := v.HistoryOf(it, eventsShown)
	x.result.Calls = []Call{}
	x.result.Touched = it.ID
	for _, event := range slices.Backward(events) {
		x.result.Calls = append(x.result.Calls, callOf(event.Entry))
		x.say(explain.Event(event))
	}
	if len(events) == 0 {
		x.sayf("The journal has no call that changed %s.", explain.ID(it.ID))
	}
	return err
}

func showRules(x *execution, rules []queue.Rule) error {
	if len(rules) == 0 {
		x.say("No rule applied to the last call.")
	}
	for _, rule := range rules {
		x.sayf("%s (%s): %s", rule.ID, rule.Evidence, rule.Text)
	}
	return nil
}
