package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var getVerb = &verb{
	name:     "get",
	operands: "ID",
	help:     "Show an item.",
	traits:   takesID | printsItems | printsList,
	parse:    func(a *args) action { return callingOnItem(a, engine.Call{Op: engine.OpGet, ID: a.required("an id")}) },
	op:       engine.OpGet,
	format:   func(c engine.Call) []string { return []string{text.Word(c.ID)} },
}
