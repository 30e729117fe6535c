package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

var getVerb = &verb{
	name:     "get",
	operands: "ID",
	help:     "Show an item, with its document.",
	traits:   takesID | printsItems | printsList,
	parse:    parseGet,
	op:       engine.OpGet,
	format:   func(c engine.Call) []string { return []string{text.Word(c.ID)} },
}

func parseGet(a *args) action {
	get := callingOnItem(a, engine.Call{Op: engine.OpGet, ID: a.required("an id")})
	return func(x *execution) error {
		if err := get(x); err != nil {
			return err
		}
		return x.lookAtItem(x.result.Items[0].ID, func(v *engine.View, it engine.Item) error {
			document, err := v.ReadDocument(it)
			x.result.Document = explain.DocumentFields(document)
			return err
		})
	}
}
