package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var expireVerb = &verb{
	name:     "expire",
	operands: "[ID]",
	help:     "End one reservation, or all in the data source, as if its time had run out. The clock does not move.",
	traits:   takesID,
	parse: func(a *args) action {
		id, _ := a.optional()
		return callingOnItem(a, engine.Call{Op: engine.OpExpire, ID: id})
	},
	op: engine.OpExpire,
	format: func(c engine.Call) []string {
		if c.ID == "" {
			return nil
		}
		return []string{text.Word(c.ID)}
	},
}
