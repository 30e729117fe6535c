package script

import (
	"cmp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/search"
)

var whyVerb = &verb{
	name:     "why",
	operands: "ID",
	help: "Say whether a poll would return an item now. If not, say why not, and when it will. " +
		"Also say if something hides it from every search.",
	traits: takesID,
	parse: func(a *args) action {
		id := a.required("an id")
		return func(x *execution) error {
			return x.lookAtItem(id, func(v *engine.View, it engine.Item) error {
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

func showWhyHidden(x *execution, v *engine.View, it engine.Item) error {
	sentence, rules, err := search.WhyHidden(v, it)
	if sentence != "" {
		x.result.FiredDocument |= rules
		x.say(sentence)
	}
	return err
}
