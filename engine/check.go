package engine

import (
	"cmp"
	"fmt"
	"slices"
)

// Census is what Check went through.
type Census struct{ Items, Calls int }

// Check verifies that items, indexes, counts and journal agree, and returns
// the first disagreement. It reads the whole store, in bounded memory.
func (e *Engine) Check() (census Census, err error) {
	err = e.Look(func(v *View) error {
		c := audit{View: v, recount: catalog{}}
		err := cmp.Or(c.items(), c.lines(), c.counts(), c.journal())
		census = c.Census
		return err
	})
	return census, err
}

type audit struct {
	*View
	Census
	recount   catalog
	contained int
}

func (a *audit) items() error {
	err := eachItem(a.snapshot, spaceLine, func(it Item) error {
		if !it.Exists() {
			return fmt.Errorf("item %q of %q has no status", it.ID, it.Source)
		}
		a.Items++
		a.recount.add(&it, false, 0)
		if byID, err := readItem(a.snapshot, it.Source, it.ID); err != nil || !byID.Same(it) {
			return fmt.Errorf("item %q of %q is not found by its id: %w", it.ID, it.Source, cmp.Or(err, errDamaged))
		}
		wanted := map[string]key{}
		if it.Container != "" {
			a.contained++
			wanted["entry in its container"] = childKey(it.Source, it.Container, it.ID)
		}
		if it.document != 0 {
			wanted["document"] = documentKey(it.document)
		}
		for what, k := range wanted {
			if found, err := readKey(a.snapshot, k, func([]byte) error { return nil }); !found || err != nil {
				return cmp.Or(err, fmt.Errorf("item %q of %q lacks its %s", it.ID, it.Source, what))
			}
		}
		return nil
	})
	return cmp.Or(err, eachItem(a.snapshot, spaceGrave, func(grave Item) error {
		it, err := readItem(a.snapshot, grave.Source, grave.ID)
		if err == nil && it.Exists() {
			err = fmt.Errorf("item %q of %q is both present and deleted", it.ID, it.Source)
		}
		return err
	}))
}

// lines checks that the indexes hold nothing extra, and that chains are chains.
func (a *audit) lines() error {
	for space, want := range map[byte]int{spaceItem: a.Items, spaceChild: a.contained} {
		got := 0
		err := eachKey(a.snapshot, newKey(space), func(_, _ []byte) error {
			got++
			return nil
		})
		if err != nil || got != want {
			return cmp.Or(err, fmt.Errorf("index %q has %d entries for %d items", space, got, want))
		}
	}
	for id := range a.catalog {
		for _, status := range Statuses() {
			for _, s := range a.catalog.strands(id, status) {
				if err := a.chain(s); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (a *audit) chain(s strand) error {
	members, deadline := 0, s.chain.earliest
	err := lineWalk{reader: a.snapshot}.each([]strand{s}, func(it Item) error {
		if it.Queue != s.label || it.Status != s.status || it.Until < deadline || it.Until > s.chain.latest ||
			(it.Hold == Reserved) != s.chain.reserved {
			return fmt.Errorf("item %q of %q is out of place in line", it.ID, it.Source)
		}
		members, deadline = members+1, it.Until
		return nil
	})
	if err == nil && members != s.chain.count {
		err = fmt.Errorf("label %q of %q counts %d items in a run of %d", s.label, s.source, s.chain.count, members)
	}
	return err
}

func (a *audit) counts() error {
	stored, err := loadCatalog(a.snapshot, 0)
	if err != nil {
		return err
	}
	for _, kept := range []catalog{stored, a.catalog} {
		if len(kept) != len(a.recount) {
			return fmt.Errorf("the counts know %d labels, and the items %d", len(kept), len(a.recount))
		}
		for id, want := range a.recount {
			if got := kept[id]; got == nil || got.counts(0) != want.counts(0) || !slices.Equal(got.tallies, want.tallies) {
				return fmt.Errorf("the counts of label %q of %q disagree with its items", id.label, id.source)
			}
		}
	}
	return nil
}

func (a *audit) journal() error {
	next := a.FirstSeq
	err := eachEntry(a.snapshot, 0, a.Seq+1, false, func(e Entry) error {
		changes := 0
		if err := a.EachChange(e, func(Change) { changes++ }); err != nil {
			return fmt.Errorf("call %d: %w", e.Seq, err)
		}
		if e.Seq != next || changes != e.Total {
			return fmt.Errorf("call %d is missing or incomplete in the journal", next)
		}
		next++
		a.Calls++
		return nil
	})
	if err == nil && next != a.Seq+1 {
		err = fmt.Errorf("the journal ends at call %d, not at %d", next-1, a.Seq)
	}
	return err
}
