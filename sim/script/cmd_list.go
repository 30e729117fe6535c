package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

var listVerb = &verb{
	name:     "list",
	operands: "[FILTER]",
	help:     "Show the items of the data source, sorted by id.",
	traits:   printsItems | printsList,
	filters:  filter.Items,
	parse: func(a *args) action {
		f := a.filter(filter.Items)
		return func(x *execution) error {
			x.result.Items = []Item{}
			err := x.eachMatch(f, engine.IDOrder, func(it engine.Item, now engine.Time) {
				x.result.Items = append(x.result.Items, itemOf(it, now))
			})
			x.say(text.Count(len(x.result.Items), "item") + ".")
			return err
		}
	},
}
