package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

func expectItem(id string, present bool, f filter.Filter) expectation {
	return func(x *execution) (instead string, err error) {
		err = x.lookAtItem(id, func(v *engine.View, it engine.Item) (err error) {
			name := explain.ID(it.ID)
			if present && !it.Exists() {
				instead = name + " is absent"
			} else if !present && it.Exists() {
				instead = fmt.Sprintf("%s is %s under %s", name, it.Status, text.Brief(it.Queue))
			} else if misses := f.Misses(it, v.Now); len(misses) > 0 {
				instead = name + " has " + strings.Join(misses, " ")
			} else if it.LastCall() == 0 {
				instead, err = describeUnknownSource(x, v)
			}
			return err
		})
		return instead, err
	}
}

func expectCount(want int, f filter.Filter) expectation {
	return func(x *execution) (instead string, err error) {
		count := 0
		err = x.eachMatch(f, engine.PollOrder, func(engine.Item, engine.Time) { count++ })
		if err != nil || count != want {
			return fmt.Sprintf("the count is %d", count), err
		}
		if f.String() == "" {
			return "", nil // count=0 is the way to say that a data source is empty or unused
		}
		err = x.look(func(v *engine.View) (err error) {
			instead, err = describeUnknownSource(x, v)
			return err
		})
		return instead, err
	}
}

// describeUnknownSource is "" if the data source has an item, or has ever had a call. Otherwise its name, or that of
// the store, is probably mistyped.
func describeUnknownSource(x *execution, v *engine.View) (instead string, err error) {
	known := v.Total(x.source) > 0
	if !known {
		err = v.Entries(v.Seq, 0, func(e engine.Entry) bool {
			known = e.Call.Source == x.source || changesSource(e, x.source)
			return !known
		})
	}
	if known || err != nil {
		return "", err
	}
	return nothingToCheck(v, x.source, "has no items, and the journal has no call to it"), nil
}

// needingItems fails a check that holds only because the data source has had no item since the last reset.
func needingItems(check expectation) expectation {
	return func(x *execution) (instead string, err error) {
		err = x.look(func(v *engine.View) (err error) {
			hadItems := v.Total(x.source) > 0
			if !hadItems {
				err = eachCallSinceReset(x.ctx, v, func(e engine.Entry) bool {
					hadItems = changesSource(e, x.source)
					return !hadItems
				})
			}
			if !hadItems {
				instead = nothingToCheck(v, x.source, "has no items")
			}
			return err
		})
		if instead != "" || err != nil {
			return instead, err
		}
		return check(x)
	}
}

func changesSource(e engine.Entry, source string) bool {
	return slices.ContainsFunc(e.Changes, func(c engine.Change) bool { return c.After.Source == source })
}

func nothingToCheck(v *engine.View, source, reason string) string {
	sentence := fmt.Sprintf("there is nothing to check: the data source %s %s", text.Brief(source), reason)
	if others := v.Sources(); len(others) > 0 {
		sentence += "; the items are in " + text.List(others, len(others))
	}
	return sentence
}
