package script

import (
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

func lookVerbs() []*verb {
	return []*verb{
		declare("get ID", "Show an item.", func(a *args) action {
			return calling(engine.Call{Op: engine.OpGet, ID: a.need("an id")})
		}),
		declare("list [FILTER]", "Show items, by id.", list),
		declare("why ID", "Say whether a poll would return an item now; if not, why not, and when.", why),
		declare("history ID", "Show the last 100 calls that changed an item, even a deleted one.", history),
		declare("expect ID FILTER | ID absent | count=N [FILTER] | refused CODE | polled [ID...] | finding NAME | healthy",
			"Check an item, a count, the call before, or the doctor's findings. A failure is reported and the script goes on.", expect),
	}
}

// eachMatch visits the items of the session's source that f selects.
func (r *running) eachMatch(f filter.Filter, order engine.Order, visit func(it engine.Item, now engine.Time)) error {
	scan := f.Narrow(engine.Scan{Source: r.source, Order: order})
	return r.look(func(v *engine.View) error {
		err := v.Each(scan, func(it engine.Item) bool {
			if f.Item(it, v.Now) {
				visit(it, v.Now)
			}
			return r.ctx.Err() == nil
		})
		if err != nil {
			return err
		}
		return r.ctx.Err()
	})
}

func list(a *args) action {
	f := a.filter(filter.Items)
	return func(r *running) error {
		r.result.Items = []Item{}
		err := r.eachMatch(f, engine.IDOrder, func(it engine.Item, now engine.Time) { r.result.Items = append(r.result.Items, itemOf(it, now)) })
		r.say(text.Count(len(r.result.Items), "item") + ".")
		return err
	}
}

func why(a *args) action {
	id := a.need("an id")
	return func(r *running) error {
		return r.look(func(v *engine.View) (err error) {
			r.result.Message, r.result.Fired, err = explain.Why(v, r.source, id)
			r.result.Touched = id
			r.say(r.result.Message)
			return err
		})
	}
}

func history(a *args) action {
	id := a.need("an id")
	return func(r *running) error {
		return r.look(func(v *engine.View) error {
			events, err := v.History(r.source, id, 100)
			r.result.Calls, r.result.Touched = []Call{}, id
			for _, event := range slices.Backward(events) {
				r.result.Calls = append(r.result.Calls, callOf(event.Entry))
				r.say(explain.Event(event))
			}
			if len(events) == 0 {
				r.say(fmt.Sprintf("The journal has no call that changed %s.", text.Brief(id)))
			}
			return err
		})
	}
}
