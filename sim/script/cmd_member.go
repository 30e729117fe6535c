package script

import (
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

var memberVerb = &verb{
	name:     "member",
	operands: "GROUP MEMBER [remove]",
	help: "Put a person or a group into a group. GROUP is an address or identitysources/SOURCE/groups/ID. " +
		"Groups hold for all data sources.",
	keywords: []string{removeKeyword},
	parse: func(a *args) action {
		remove := a.lastKeyword(removeKeyword)
		group := strings.TrimPrefix(a.required("a group"), cloudsearch.GroupPrefix)
		member := strings.TrimPrefix(a.required("a member"), cloudsearch.GroupPrefix)
		return calling(engine.Call{Op: engine.OpMember, ID: group, Payload: member, Remove: remove})
	},
	op: engine.OpMember,
	format: func(c engine.Call) []string {
		words := []string{text.Word(c.ID), text.Word(c.Payload)}
		if c.Remove {
			words = append(words, removeKeyword)
		}
		return words
	},
}
