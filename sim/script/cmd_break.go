package script

import (
	"cmp"

	"github.com/indexq/indexq/engine/filter"
)

var breakVerb = &verb{
	name:     "break",
	operands: "[FILTER] | clear",
	help:     "Hold the HTTP requests that match. With clear, remove all breakpoints and let the held requests run.",
	traits:   allowedInPast | notInDemos,
	keywords: []string{"clear"},
	filters:  filter.Requests,
	parse: func(a *args) action {
		if a.keyword("clear") {
			return clearBreakpoints
		}
		f := a.filter(filter.Requests)
		return func(x *execution) error {
			x.app.Debugger.AddBreakpoint(f)
			x.sayf("HTTP requests will be held: %s.", cmp.Or(f.String(), "all of them"))
			return nil
		}
	},
}

func clearBreakpoints(x *execution) error {
	x.app.Debugger.ClearBreakpoints()
	x.say("There are no breakpoints now, and nothing is held.")
	return nil
}
