package script

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

func expectItem(id string, present bool, f filter.Filter) expectation {
	return func(x *execution) (instead string, err error) {
		err = x.lookAtItem(id, func(v *engine.View, it engine.Item) error {
			name := explain.ID(it.ID)
			if present && !it.Exists() {
				instead = name + " is absent"
			} else if !present && it.Exists() {
				instead = fmt.Sprintf("%s is %s under %s", name, it.Status, text.Brief(it.Queue))
			} else if misses := f.Misses(it, v.Now); len(misses) > 0 {
				instead = name + " has " + strings.Join(misses, " ")
			}
			return nil
		})
		return instead, err
	}
}

func expectCount(want int, f filter.Filter) expectation {
	return func(x *execution) (string, error) {
		count := 0
		err := x.eachMatch(f, engine.PollOrder, func(engine.Item, engine.Time) { count++ })
		if err != nil || count == want {
			return "", err
		}
		return fmt.Sprintf("the count is %d", count), nil
	}
}
