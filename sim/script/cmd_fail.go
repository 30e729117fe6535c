package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var failVerb = &verb{
	name:     "fail",
	operands: "ID",
	options:  []option{errorOption},
	help:     "Make the processing of an indexed item fail, as Google's may do after the index call has succeeded.",
	traits:   takesID,
	parse: func(a *args) action {
		return callingOnItem(a, engine.Call{Op: engine.OpFail, ID: a.required("an id"), Error: parseError(a)})
	},
	op:     engine.OpFail,
	format: func(c engine.Call) []string { return append([]string{text.Word(c.ID)}, formatError(c.Error)...) },
}
