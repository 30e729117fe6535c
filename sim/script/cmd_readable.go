package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/text"
)

var readableVerb = &verb{
	name:     "readable",
	operands: "PERSON",
	help:     "Show the items of the data source that a person can read, sorted by id.",
	traits:   printsItems | printsList,
	parse: func(a *args) action {
		person := a.person()
		return func(x *execution) error {
			items, err := x.readableBy(person)
			x.result.Items = items
			x.result.Count = new(len(items))
			x.result.FiredDocument |= engine.A3 | engine.A6
			x.sayf("%s can read %s.", text.Safe(person), text.Count(len(items), "item"))
			return err
		}
	},
}

func (x *execution) readableBy(person string) ([]Item, error) {
	items := []Item{}
	err := x.look(func(v *engine.View) error {
		return access.Readable(x.ctx, v, person, x.source, func(it engine.Item) bool {
			items = append(items, itemOf(it, v.Now))
			return true
		})
	})
	return items, err
}
