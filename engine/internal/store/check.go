package store

import (
	"fmt"
	"maps"

	"github.com/RaduBerinde/btreemap"

	"github.com/indexq/indexq/engine/queue"
)

// Census is what Check went through.
type Census struct{ Items, Calls int }

// Check verifies that items, indexes, counts and journal agree, and returns
// the first disagreement. It reads the whole store, in bounded memory.
func (s *Store) Check() (census Census, err error) {
	err = s.Look(func(v *View) error {
		recount := v.checkItems()
		census.Items = recount.items()
		v.checkChains()
		// The counts are both those in memory and those that Open would recover.
		recovered := v.savedCatalog()
		for c := range v.changesSinceCatalog(v.Seq) {
			v.require(recovered.replace(&c.Before, &c.After, false) == nil, "the saved counts do not fit the journal")
		}
		v.checkCounts(recovered, recount)
		v.checkCounts(v.catalog, recount)
		census.Calls = v.checkJournal()
		return nil
	})
	return census, err
}

// require fails the view unless a condition holds.
func (v *View) require(holds bool, format string, args ...any) {
	if !holds {
		v.fail(fmt.Errorf(format, args...))
	}
}

// checkItems checks the items against their indexes, both ways, and counts them anew.
func (v *View) checkItems() catalog {
	recount := newCatalog()
	needed := map[byte]int{} // how many keys the items call for, by key space
	for it := range v.itemsIn(spaceLine) {
		require := func(holds bool, problem string) { v.require(holds, "item %q of %q %s", it.ID, it.Source, problem) }
		require(it.Exists(), "has no status")
		v.fail(recount.replace(&queue.Item{}, &it, false))
		needed[spaceItem]++
		require(v.storedItem(it.Key()).Same(it), "is not found by its id")
		require(!v.has(itemKey(spaceDeleted, it.Key())), "is both present and deleted")
		require(!it.HasDocument() || v.has(documentKey(it.Stored.Document)), "lacks its document")
		for _, link := range linksTo(&it) {
			needed[link[0]]++
			require(v.has(link), "lacks its entry under its container or its ACL parent")
		}
	}
	for deleted := range v.itemsIn(spaceDeleted) {
		v.require(!deleted.Exists(), "the deleted item %q of %q has a status", deleted.ID, deleted.Source)
	}
	for _, space := range []byte{spaceItem, spaceChild, spaceACLChild} {
		found := 0
		for range v.under(newKey(space)) {
			found++
		}
		v.require(found == needed[space], "index %q has %d entries for %d items", space, found, needed[space])
	}
	return recount
}

func (v *View) checkChains() {
	for id, ch := range all(v.catalog.chains) {
		members, deadline := 0, ch.earliest
		for it := range v.itemsBetween(placeKey(id, ch.head), placeKey(id, ch.tail+1), false) {
			fits := chainOf(&it) == id && (it.Hold == queue.Reserved) == ch.reserved
			inOrder := deadline <= it.Until && it.Until <= ch.latest
			v.require(fits && inOrder, "item %q of %q is out of place in line", it.ID, it.Source)
			members++
			deadline = it.Until
		}
		v.require(members == ch.count,
			"label %q of %q counts %d items in a run of %d", id.label, id.source, ch.count, members)
	}
}

func (v *View) checkCounts(kept, recount catalog) {
	for id, want := range all(recount.chains) {
		got, _ := kept.chain(id)
		v.require(got.count == want.count, "the counts of label %q of %q disagree with its items", id.label, id.source)
	}
	v.require(kept.chains.Len() == recount.chains.Len() && sameCounts(kept.totals, recount.totals),
		"the counts know %d items, which are not the %d that there are", kept.items(), recount.items())
	v.require(sameCounts(kept.reservations, recount.reservations),
		"the counts of reservations disagree with the %d items", recount.items())
}

func sameCounts[K comparable](a, b *btreemap.BTreeMap[K, int]) bool {
	return maps.Equal(maps.Collect(all(a)), maps.Collect(all(b)))
}

func (v *View) checkJournal() (calls int) {
	next := v.FirstSeq
	// A trim may be under way, so older entries are no damage.
	for e := range v.entries(v.FirstSeq, v.Seq+1, false) {
		changes := 0
		for range v.changes(&e, false) {
			changes++
		}
		if v.Err() != nil {
			*v.err = fmt.Errorf("call %d: %w", e.Seq, v.Err())
		}
		v.require(e.Seq == next && changes == e.Total, "call %d is missing or incomplete in the journal", next)
		next++
	}
	v.require(next == v.Seq+1, "the journal ends at call %d, not at %d", next-1, v.Seq)
	return int(next - v.FirstSeq)
}
