package script

import (
	"cmp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var identityVerb = &verb{
	name:     "identity",
	operands: "identitysources/SOURCE/users/ID ADDRESS|remove",
	help: "Map an external user id to a person. If it was mapped to somebody else, an item follows the change " +
		"only when it is indexed again.",
	keywords: []string{removeKeyword},
	parse: func(a *args) action {
		c := engine.Call{Op: engine.OpIdentity, ID: a.required("an external id")}
		if !a.keyword(removeKeyword) {
			c.Payload = a.required("an address")
		}
		return calling(c)
	},
	op: engine.OpIdentity,
	format: func(c engine.Call) []string {
		return []string{text.Word(c.ID), text.Word(cmp.Or(c.Payload, removeKeyword))}
	},
}
