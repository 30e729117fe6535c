package script

import (
	"cmp"
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
)

var callsVerb = &verb{
	name:     "calls",
	operands: "[FILTER]",
	options:  []option{{name: "last", value: "N"}},
	help:     "Show the last N calls since the last reset, oldest first. N is 1,000 unless given.",
	traits:   printsList,
	filters:  filter.Calls,
	parse: func(a *args) action {
		last := cmp.Or(a.natural("last", a.option("last")), 1000)
		f := a.filter(filter.Calls)
		return func(x *execution) error {
			return x.look(func(v *engine.View) error { return showCalls(x, v, f, last) })
		}
	},
}

func showCalls(x *execution, v *engine.View, f filter.Filter, last int) error {
	x.result.Calls = []Call{}
	err := eachCallSinceReset(x.ctx, v, func(e engine.Entry) bool {
		if f.Call(e) {
			x.result.Calls = append(x.result.Calls, callOf(e))
			x.say(explain.Line(e))
		}
		return len(x.result.Calls) < last
	})
	if len(x.result.Calls) < last && trimmedSinceReset(v) {
		x.sayf("The journal no longer holds the calls before #%d.", v.FirstSeq)
	}
	slices.Reverse(x.result.Calls)
	slices.Reverse(x.result.Text)
	return err
}

// eachCallSinceReset visits the calls after the last reset, newest first, until visit returns false.
func eachCallSinceReset(ctx context.Context, v *engine.View, visit func(engine.Entry) bool) error {
	err := v.Entries(v.Seq, v.LastReset, func(e engine.Entry) bool {
		return e.Seq != v.LastReset && visit(e) && ctx.Err() == nil
	})
	return cmp.Or(err, ctx.Err())
}

func trimmedSinceReset(v *engine.View) bool { return v.FirstSeq > v.LastReset+1 }
