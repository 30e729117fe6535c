package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/search"
)

var accessVerb = &verb{
	name:     "access",
	operands: "PERSON ID",
	help:     "Say whether a person can read an item, and why: the verdict of each ACL from the item up to the root.",
	traits:   takesID | printsList,
	parse: func(a *args) action {
		person := a.person()
		id := a.required("an id")
		return func(x *execution) error {
			return x.lookAtItem(id, func(v *engine.View, it engine.Item) error { return showAccess(x, v, person, it) })
		}
	},
}

func showAccess(x *execution, v *engine.View, person string, it engine.Item) error {
	decision, err := access.Check(v, person, it)
	if err != nil {
		return err
	}
	if !decision.Unknown() {
		x.result.HasAccess = new(decision.Allowed())
	}
	x.result.FiredDocument |= decision.Rules()
	x.result.Touched = it.ID
	x.say(decision.Lines()...)
	if reason := search.Skipped(it); reason != "" && decision.Allowed() {
		x.result.FiredDocument |= engine.M1 | engine.M8
		x.sayf("No search finds it, because %s.", reason)
	}
	return nil
}
