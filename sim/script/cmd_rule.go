package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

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
		book := append(engine.AllRules.List(), engine.AllDocumentRules.List()...)
		i := slices.IndexFunc(book, func(rule engine.Rule) bool { return strings.EqualFold(rule.ID, id) })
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

func sayRule(x *execution, rule engine.Rule) {
	x.sayf("%s (%s): %s", rule.ID, rule.Evidence, rule.Text)
}
