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
			items, unknown, err := x.readableBy(person)
			x.result.Items = items
			x.result.Count = new(len(items))
			x.result.FiredDocument |= engine.A3 | engine.A6
			x.sayf("%s can read %s.", text.Safe(person), text.Count(len(items), "item"))
			x.sayUnknown(unknown)
			return err
		}
	},
}

func (x *execution) readableBy(person string) (items []Item, unknown int, err error) {
	items = []Item{}
	err = x.look(func(v *engine.View) (err error) {
		unknown, err = access.Readable(x.ctx, v, person, x.source, func(it engine.Item) {
			items = append(items, itemOf(it, v.Now))
		})
		return err
	})
	return items, unknown, err
}

// sayUnknown follows a list that leaves out so many items because their ACL is not known.
func (x *execution) sayUnknown(items int) {
	if items > 0 {
		x.sayf("But %s.", access.DescribeUnknown(items))
	}
}
