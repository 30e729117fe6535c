package script

import (
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
)

var historyVerb = &verb{
	name:     "history",
	operands: "ID",
	help:     "Show the last 100 calls that changed an item, also after it is deleted.",
	traits:   takesID | printsList,
	parse: func(a *args) action {
		id := a.required("an id")
		return func(x *execution) error {
			return x.lookAtItem(id, func(v *engine.View, it engine.Item) error { return showHistory(x, v, it.ID) })
		}
	},
}

func showHistory(x *execution, v *engine.View, id string) error {
	const eventsShown = 100
	events, err := v.History(x.source, id, eventsShown)
	x.result.Calls = []Call{}
	x.result.Touched = id
	for _, event := range slices.Backward(events) {
		x.result.Calls = append(x.result.Calls, callOf(event.Entry))
		x.say(explain.Event(event))
	}
	if len(events) == 0 {
		x.sayf("The journal has no call that changed %s.", explain.ID(id))
	}
	return err
}
