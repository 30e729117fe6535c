package script

import (
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

// exactKeyword ends a command whose id must not be matched in another spelling. Saved scripts use it for a call that
// found no item, so that its replay finds none either.
const exactKeyword = "exact"

// findItem returns the item that a user means by id. The id as it is written wins over its other spellings, and an
// existing item over a deleted one. If the data source knows no spelling, the item is blank and has this id.
func findItem(v *engine.View, source, id string) (engine.Item, error) {
	best, err := v.Item(source, id)
	if err != nil || best.Exists() {
		return best, err
	}
	for _, spelling := range cloudsearch.Spellings(id)[1:] {
		it, err := v.Item(source, spelling)
		if err != nil || it.Exists() {
			return it, err
		}
		if best.LastCall() == 0 && it.LastCall() != 0 {
			best = it
		}
	}
	return best, nil
}

// lookAtItem calls use with the item of the session's data source that id means.
func (x *execution) lookAtItem(id string, use func(*engine.View, engine.Item) error) error {
	return x.look(func(v *engine.View) error {
		it, err := findItem(v, x.source, id)
		if err != nil {
			return err
		}
		return use(v, it)
	})
}

// callingOnItem is calling for a call that needs an existing item, whose id may be given in any spelling.
func callingOnItem(a *args, c engine.Call) action {
	if c.ID == "" || a.lastKeyword(exactKeyword) {
		return calling(c)
	}
	return func(x *execution) error {
		resolved := c
		err := x.lookAtItem(c.ID, func(_ *engine.View, it engine.Item) error {
			if it.Exists() {
				resolved.ID = it.ID
			}
			return nil
		})
		if err != nil {
			return err
		}
		return x.call(resolved)
	}
}

// callCreating makes a call that creates the item if need be. It takes the id as it is written, as the service would,
// and warns if that makes a second item which reads the same as another.
func (x *execution) callCreating(c engine.Call) error {
	if len(cloudsearch.Spellings(c.ID)) == 1 {
		return x.call(c)
	}
	err := x.lookAtItem(c.ID, func(_ *engine.View, it engine.Item) error {
		if it.Exists() && it.ID != c.ID {
			x.warn(fmt.Sprintf("%s is another item than %s, which the data source already has",
				text.Brief(c.ID), text.Brief(it.ID)))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return x.call(c)
}
