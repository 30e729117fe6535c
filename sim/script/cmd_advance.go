package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var advanceVerb = &verb{
	name:     "advance",
	operands: "DURATION",
	help:     "Move the clock forward, for example by 90s, 4h or 7d.",
	parse: func(a *args) action {
		return calling(engine.Call{Op: engine.OpAdvance, Duration: a.duration(a.required("a duration"))})
	},
	op:     engine.OpAdvance,
	format: func(c engine.Call) []string { return []string{text.Duration(c.Duration)} },
}
