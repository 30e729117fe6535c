package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var deleteVerb = &verb{
	name:     "delete",
	operands: "ID",
	options:  []option{versionOption},
	help:     "Remove an item, and the items that it contains.",
	traits:   takesID,
	parse: func(a *args) action {
		c := engine.Call{Op: engine.OpDelete, ID: a.required("an id")}
		parseVersion(a, &c)
		a.command.Removes = &c
		return callingOnItem(a, c)
	},
	op:     engine.OpDelete,
	format: func(c engine.Call) []string { return []string{text.Word(c.ID), formatVersion(c)} },
}

// Removal returns the call that a command with Removes would make in a data source, with its id as it is stored.
func (c Command) Removal(v *engine.View, source string) (engine.Call, error) {
	call := *c.Removes
	call.Source = source
	if call.Op != engine.OpDelete {
		return call, nil
	}
	it, err := findItem(v, source, call.ID)
	call.ID = it.ID
	return call, err
}
