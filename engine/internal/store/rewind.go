package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// past is what a rewound view lays over the present: the former state of all
// that has changed since. Its cost is that of those changes, not of the store.
type past struct {
	items   map[queue.ItemKey]queue.Item
	named   map[queue.NamedKey]string
	catalog catalog // good for counting only
}

func (p *past) item(id queue.ItemKey) (it queue.Item, changed bool) {
	if p != nil {
		it, changed = p.items[id]
	}
	return it, changed
}

// chosen returns the former items that a scan visits, in its order.
func (p *past) chosen(s Scan) (items []queue.Item) {
	if p == nil {
		return nil
	}
	for _, it := range p.items {
		if it.Exists() && it.Source == s.Source && s.chooses(it) && (s.From == nil || s.compare(*s.From, it) <= 0) {
			items = append(items, it)
		}
	}
	slices.SortFunc(items, s.compare)
	return items
}

// Rewind returns the store as it was after call seq, which may be as early as
// FirstSeq-1. v must be a view of the present, and stay open.
func (v *View) Rewind(ctx context.Context, seq uint64) (*View, error) {
	if refusal := v.retains(seq); refusal != nil {
		return nil, refusal
	}
	then := *v
	then.Seq = seq
	then.past = &past{map[queue.ItemKey]queue.Item{}, map[queue.NamedKey]string{}, v.store.cloneCatalog(v.catalog)}
	err := eachEntry(v.snapshot, max(seq, v.FirstSeq), v.Seq, true, func(e queue.Entry) error {
		if e.Seq == seq {
			then.Now, then.Settings, then.LastReset = e.At.Add(e.Shift), e.Settings, e.Stored.LastReset
			return nil
		}
		then.Now, then.Settings, then.LastReset = e.At, *cmp.Or(e.SettingsBefore, &e.Settings), e.Stored.ResetBefore
		for _, c := range e.Named {
			then.past.named[c.Key] = c.Before
		}
		return eachChange(v.snapshot, e, true, func(c queue.Change) error {
			then.past.items[c.Before.Key()] = c.Before
			return cmp.Or(then.past.catalog.replace(&c.After, &c.Before, false, 0), ctx.Err())
		})
	})
	return &then, err
}

func (v *View) retains(seq uint64) *queue.Refusal {
	if seq+1 < v.FirstSeq || seq > v.Seq {
		return queue.Refusef(queue.NotFound, "call %d is not in the journal, which reaches from after call %d to call %d",
			seq, v.FirstSeq-1, v.Seq)
	}
	return nil
}

// Compare returns, by source and id, the items that differ between the moments
// after two calls. An item whose document was replaced is among them.
func (v *View) Compare(ctx context.Context, from, to uint64) ([]queue.Change, error) {
	if refusal := cmp.Or(v.retains(from), v.retains(to)); refusal != nil {
		return nil, refusal
	}
	net := map[queue.ItemKey]queue.Change{}
	err := eachChangeBetween(v.snapshot, min(from, to)+1, max(from, to), func(c queue.Change) error {
		if earlier, ok := net[c.After.Key()]; ok {
			c.Before = earlier.Before
		}
		net[c.After.Key()] = c
		return ctx.Err()
	})
	var changes []queue.Change
	for _, id := range slices.SortedFunc(maps.Keys(net), queue.CompareItemKeys) {
		c := net[id]
		if from > to {
			c.Before, c.After = c.After, c.Before
		}
		if (c.Before.Exists() || c.After.Exists()) && !c.Before.Same(c.After) {
			changes = append(changes, c)
		}
	}
	return changes, err
}

// EachDeleted visits the deleted ids that retain a version.
func (v *View) EachDeleted(visit func(queue.Item)) error {
	retaining := func(it queue.Item) {
		if !it.Exists() && it.RetainedAt(v.Now) != "" {
			visit(it)
		}
	}
	if v.past != nil {
		for _, id := range slices.SortedFunc(maps.Keys(v.past.items), queue.CompareItemKeys) {
			retaining(v.past.items[id])
		}
	}
	return eachItem(v.snapshot, spaceDeleted, func(it queue.Item) error {
		if _, changed := v.past.item(it.Key()); !changed {
			retaining(it)
		}
		return nil
	})
}
