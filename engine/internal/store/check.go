package store

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/indexq/indexq/engine/queue"
)

// Census is what Check went through.
type Census struct{ Items, Calls int }

// Check verifies that items, indexes, counts and journal agree, and returns
// the first disagreement. It reads the whole store, in bounded memory.
func (s *Store) Check() (census Census, err error) {
	err = s.Look(func(v *View) error {
		check := storeCheck{View: v, recount: newCatalog(), indexed: map[byte]int{}}
		defer func() { census = check.Census }()
		for _, step := range []func() error{
			check.items, check.deletedIDs, check.indexes, check.chains, check.counts, check.journal,
		} {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	})
	return census, err
}

// storeCheck is the state of one Check.
type storeCheck struct {
	*View
	Census
	recount catalog
	indexed map[byte]int // how many keys the items call for, by key space
}

func (s *storeCheck) items() error {
	return eachItem(s.snapshot, spaceLine, func(it queue.Item) error {
		if !it.Exists() {
			return fmt.Errorf("item %q of %q has no status", it.ID, it.Source)
		}
		s.Items++
		s.indexed[spaceItem]++
		s.recount.add(&it, false, 0)
		if byID, err := readItem(s.snapshot, it.Source, it.ID); err != nil || !byID.Same(it) {
			return fmt.Errorf("item %q of %q is not found by its id: %w", it.ID, it.Source, cmp.Or(err, errDamaged))
		}
		return cmp.Or(
			s.require(&it, it.Container != "", childKey(it.Source, it.Container, it.ID), "entry in its container"),
			s.require(&it, it.ACLParent != queue.ItemKey{}, aclChildKey(&it), "entry under its ACL parent"),
			s.require(&it, it.Stored.Document != 0, documentKey(it.Stored.Document), "document"))
	})
}

// require checks that the store has a key, if the item needs it.
func (s *storeCheck) require(it *queue.Item, needed bool, k key, what string) error {
	if !needed {
		return nil
	}
	s.indexed[k[0]]++
	found, err := hasKey(s.snapshot, k)
	if err == nil && !found {
		return fmt.Errorf("item %q of %q lacks its %s", it.ID, it.Source, what)
	}
	return err
}

func (s *storeCheck) deletedIDs() error {
	return eachItem(s.snapshot, spaceDeleted, func(deleted queue.Item) error {
		it, err := readItem(s.snapshot, deleted.Source, deleted.ID)
		if err == nil && it.Exists() {
			return fmt.Errorf("item %q of %q is both present and deleted", it.ID, it.Source)
		}
		return err
	})
}

// indexes checks that the indexes hold nothing extra.
func (s *storeCheck) indexes() error {
	for _, space := range []byte{spaceItem, spaceChild, spaceACLChild} {
		got := 0
		err := eachKey(s.snapshot, newKey(space), func(_, _ []byte) error {
			got++
			return nil
		})
		if want := s.indexed[space]; err != nil || got != want {
			return cmp.Or(err, fmt.Errorf("index %q has %d entries for %d items", space, got, want))
		}
	}
	return nil
}

func (s *storeCheck) chains() error {
	for id, ch := range s.catalog.allChains() {
		if err := s.chain(chainRun{id, ch}); err != nil {
			return err
		}
	}
	return nil
}

func (s *storeCheck) chain(run chainRun) error {
	members, deadline := 0, run.earliest
	err := lineWalk{reader: s.snapshot}.each([]chainRun{run}, func(it queue.Item) error {
		inOrder := deadline <= it.Until && it.Until <= run.latest
		if chainOf(&it) != run.id || !inOrder || (it.Hold == queue.Reserved) != run.reserved {
			return fmt.Errorf("item %q of %q is out of place in line", it.ID, it.Source)
		}
		members++
		deadline = it.Until
		return nil
	})
	if err == nil && members != run.count {
		return fmt.Errorf("label %q of %q counts %d items in a run of %d", run.id.label, run.id.source, run.count, members)
	}
	return err
}

// counts compares the items with the catalog in memory, and with the one that Open would recover.
func (s *storeCheck) counts() error {
	recovered, err := loadCatalog(s.snapshot)
	if err != nil {
		return err
	}
	savedSeq, _, err := readCatalogSeq(s.snapshot)
	if err != nil {
		return err
	}
	err = eachChangeBetween(s.snapshot, savedSeq+1, s.Seq, func(c queue.Change) error {
		return recovered.replace(&c.Before, &c.After, false, 0)
	})
	if err != nil {
		return fmt.Errorf("the saved counts do not fit the journal: %w", err)
	}
	return cmp.Or(s.agreesWithItems(recovered), s.agreesWithItems(s.catalog))
}

func (s *storeCheck) agreesWithItems(kept catalog) error {
	for id, want := range s.recount.allChains() {
		if got, _ := kept.chain(id); got.count != want.count {
			return fmt.Errorf("the counts of label %q of %q disagree with its items", id.label, id.source)
		}
	}
	for _, source := range kept.sources() {
		if got, want := kept.total(source), countItems(s.recount.chainsOfSource(source)); got != want {
			return fmt.Errorf("the counts know %d items of %q, and there are %d", got, source, want)
		}
	}
	if got, want := countItems(kept.allChains()), s.Items; got != want {
		return fmt.Errorf("the counts know %d items, and there are %d", got, want)
	}
	if !maps.Equal(maps.Collect(kept.allReservations()), maps.Collect(s.recount.allReservations())) {
		return fmt.Errorf("the counts of reservations disagree with the %d items", s.Items)
	}
	return nil
}

func (s *storeCheck) journal() error {
	next := s.FirstSeq
	// A trim may be under way, so older entries are no damage.
	err := eachEntry(s.snapshot, s.FirstSeq, s.Seq+1, false, func(e queue.Entry) error {
		changes := 0
		if err := s.EachChange(e, func(queue.Change) { changes++ }); err != nil {
			return fmt.Errorf("call %d: %w", e.Seq, err)
		}
		if e.Seq != next || changes != e.Total {
			return fmt.Errorf("call %d is missing or incomplete in the journal", next)
		}
		next++
		s.Calls++
		return nil
	})
	if err == nil && next != s.Seq+1 {
		return fmt.Errorf("the journal ends at call %d, not at %d", next-1, s.Seq)
	}
	return err
}
