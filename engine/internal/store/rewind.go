package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// Rewind returns the store as it was after call seq, which may be as early as
// FirstSeq-1. v must be a view of the present, and stay open. The cost is that of the changes since, not of the
// store.
func (v *View) Rewind(ctx context.Context, seq uint64) (*View, error) {
	if refusal := v.retains(seq); refusal != nil {
		return nil, refusal
	}
	then := *v
	then.Seq = seq
	then.formerItems, then.formerNamed = map[queue.ItemKey]queue.Item{}, map[queue.NamedKey]string{}
	then.counted = v.store.cloneCatalog(v.catalog)
	for e := range v.entries(max(seq, v.FirstSeq), v.Seq, true) {
		if e.Seq == seq {
			then.Now, then.Settings, then.LastReset = e.At.Add(e.Shift), e.Settings, e.Stored.LastReset
			break
		}
		then.Now, then.Settings, then.LastReset = e.At, *cmp.Or(e.SettingsBefore, &e.Settings), e.Stored.ResetBefore
		for _, c := range e.Named {
			then.formerNamed[c.Key] = c.Before
		}
		for c := range v.changes(&e, true) {
			then.formerItems[c.Before.Key()] = c.Before
			if err := cmp.Or(then.counted.replace(&c.After, &c.Before, false), ctx.Err()); err != nil {
				return nil, err
			}
		}
	}
	return &then, v.Err()
}

// hasChanged reports whether the snapshot holds a later state of an item than the view shows.
func (v *View) hasChanged(id queue.ItemKey) bool {
	_, changed := v.formerItems[id]
	return changed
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
	for e := range v.entries(min(from, to)+1, max(from, to), false) {
		for c := range v.changes(&e, false) {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if earlier, ok := net[c.After.Key()]; ok {
				c.Before = earlier.Before
			}
			net[c.After.Key()] = c
		}
	}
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
	return changes, v.Err()
}

// EachDeleted visits the deleted ids that retain a version.
func (v *View) EachDeleted(visit func(queue.Item)) error {
	retaining := func(it queue.Item) {
		if !it.Exists() && it.RetainedAt(v.Now) != "" {
			visit(it)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(v.formerItems), queue.CompareItemKeys) {
		retaining(v.formerItems[id])
	}
	for it := range v.itemsIn(spaceDeleted) {
		if !v.hasChanged(it.Key()) {
			retaining(it)
		}
	}
	return v.Err()
}
