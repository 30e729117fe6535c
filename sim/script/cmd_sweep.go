package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var sweepVerb = &verb{
	name:     "sweep",
	operands: "QUEUE",
	help:     "Remove every item that has a label, and all that those contain. Google calls this deleteQueueItems.",
	traits:   takesLabel,
	parse: func(a *args) action {
		label, named := a.lookUp("queue")
		if !named {
			label = a.required("a label")
		}
		c := engine.Call{Op: engine.OpSweep, Queue: label}
		a.command.Removes = &c
		return calling(c)
	},
	op:     engine.OpSweep,
	format: func(c engine.Call) []string { return []string{text.Word(c.Label())} },
}
