package script

import (
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/sim/traverse"
)

var walkVerb = &verb{
	name:     "walk",
	operands: "ID",
	help:     "Begin a walkthrough of one document: push, poll, fetch and index. Use step to go through it.",
	traits:   takesID,
	parse: func(a *args) action {
		id := a.required("an id")
		return traversing(func(x *execution, t traverse.Stepper, s traverse.State) (traverse.State, error) {
			x.result.Touched = id
			next, err := t.Walk(x.ctx, s, id)
			if err == nil {
				x.sayf("The walkthrough of %s begins.", explain.ID(id))
			}
			return next, err
		})
	},
}
