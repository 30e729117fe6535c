package engine

import (
	"cmp"

	"github.com/indexq/indexq/engine/internal/store"
	"github.com/indexq/indexq/engine/queue"
)

// This file carries out a delete and a sweep, and tells beforehand what one would take.

func (t txn) delete(root, gone queue.Item) error {
	return t.Look(func(v *store.View) error {
		return t.eachRemoved(&View{v}, func(it queue.Item, contained bool) error {
			if contained {
				return t.removeAlong(it, true)
			}
			return t.changeBy(0, root, gone)
		})
	})
}

func (t txn) sweep() error {
	c := &t.Entry.Call
	rules, takesContained, refusal := t.Moment().Sweep(c)
	t.Entry.Rules = rules
	if refusal != nil {
		return refusal
	}
	return t.Look(func(v *store.View) error {
		t.Entry.Among = v.Total(c.Source)
		t.Expect(v.CountsOf(c.Source, c.Label()).Total())
		return t.eachRemoved(&View{v}, func(it queue.Item, contained bool) error {
			if contained && !takesContained {
				return nil
			}
			return t.removeAlong(it, contained)
		})
	})
}

// eachRemoved notes how many items the call hides, and visits those that it takes. v is the store before the call.
func (t txn) eachRemoved(v *View, visit func(it queue.Item, contained bool) error) (err error) {
	t.Entry.Hidden, err = v.wouldHide(t.Entry.Call)
	if err != nil {
		return err
	}
	if t.Entry.Hidden > 0 {
		t.Entry.DocumentRules |= queue.A8
	}
	walkErr := v.EachRemoved(t.Entry.Call, func(it queue.Item, contained bool) bool {
		err = visit(it, contained)
		return err == nil
	})
	return cmp.Or(walkErr, err)
}

func (t txn) removeAlong(it queue.Item, contained bool) error {
	gone, rules := t.Moment().RemoveAlong(it, contained)
	return t.changeBy(rules, it, gone)
}

// wouldHide counts the items that a delete or a sweep leaves stored but hides from everyone.
func (v *View) wouldHide(c queue.Call) (int, error) {
	parents, err := v.RemovedACLParents(c)
	if err != nil || len(parents) == 0 {
		return 0, err
	}
	below, err := queue.HiddenWithout(v, parents)
	if err != nil {
		return 0, err
	}
	hidden := make(map[queue.ItemKey]bool, len(below))
	for _, key := range below {
		hidden[key] = true
	}
	err = v.EachRemoved(c, func(it queue.Item, _ bool) bool {
		delete(hidden, it.Key())
		return true
	})
	return len(hidden), err
}

// Loss is what a sweep or a delete would remove.
type Loss struct {
	Count int
	// Contained of them go only because their container does (rule D5).
	Contained int
	// Hidden items stay, but nobody can read them, since they inherit from one that goes (rule A8).
	Hidden int
	Sample []queue.Item
}

// WouldRemove tells what a sweep or a delete would take from the present store.
func (v *View) WouldRemove(c queue.Call, samples int) (loss Loss, err error) {
	nested, err := v.HasContainers(c.Source)
	if err != nil {
		return loss, err
	}
	loss.Hidden, err = v.wouldHide(c)
	if err != nil {
		return loss, err
	}
	err = v.EachRemoved(c, func(it queue.Item, contained bool) bool {
		loss.Count++
		if contained {
			loss.Contained++
		}
		if len(loss.Sample) < samples {
			loss.Sample = append(loss.Sample, it)
		} else if c.Op == queue.OpSweep && !nested {
			loss.Count = v.CountsOf(c.Source, c.Label()).Total()
			return false
		}
		return true
	})
	return loss, err
}
