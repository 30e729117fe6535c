package script

import (
	"cmp"
	"context"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

var heldVerb = &verb{
	name:    "held",
	options: []option{{name: "wait", value: "DURATION"}},
	help:    "Show the held requests, and what each would do. With wait=, first wait up to that long for one.",
	traits:  notInDemos,
	parse: func(a *args) action {
		wait := a.duration(cmp.Or(a.option("wait"), "0"))
		return func(x *execution) error {
			ctx, cancel := context.WithTimeout(x.ctx, wait)
			defer cancel()
			_ = x.app.Debugger.AwaitHeld(ctx) // if none comes, the count is 0
			return x.look(func(v *engine.View) error { return showHeld(x, v) })
		}
	},
}

func showHeld(x *execution, v *engine.View) error {
	requests := x.app.Debugger.State().Held
	x.result.Count = new(len(requests))
	x.say(text.Count(len(requests), "held request") + ".")
	for _, held := range requests {
		forecast, err := explain.Forecast(v, held.Call)
		if err != nil {
			return err
		}
		x.sayf("%d: %s", held.Number, Format(held.Call))
		x.say("  " + forecast)
	}
	return nil
}

// parseHeldNumber returns 0, which stands for the oldest request, if no number is given.
func parseHeldNumber(a *args) int {
	written, _ := a.optional()
	return a.natural("N", written)
}
