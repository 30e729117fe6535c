package engine

import (
	"bytes"
	"cmp"
)

// View is the store as it was after one call. Looking changes nothing.
type View struct {
	Seq uint64
	// FirstSeq is the oldest call still in the journal, and LastReset the
	// newest reset, or 0.
	FirstSeq, LastReset uint64
	Now                 Time
	Manual              bool // the clock moves only when advanced
	Settings            Settings

	engine   *Engine
	snapshot *sharedSnapshot
	catalog  catalog
	past     *past // nil unless rewound
}

// counted is the catalog to count from. Lines are always read through v.catalog.
func (v *View) counted() catalog {
	if v.past != nil {
		return v.past.catalog
	}
	return v.catalog
}

// Sources lists the data sources that hold items.
func (v *View) Sources() []string { return v.counted().sources() }

// Counts describes the labels of a source, in byte order.
func (v *View) Counts(source string) []Counts {
	var all []Counts
	for _, name := range v.counted().labelsOf(source) {
		all = append(all, v.CountsOf(source, name))
	}
	return all
}

// Total returns how many items a source holds.
func (v *View) Total(source string) int { return v.counted().total(source) }

// CountsOf describes one label.
func (v *View) CountsOf(source, queue string) Counts {
	return v.counted().counts(labelID{source, queue}, v.Now)
}

// Item returns what is known of an id, whether or not it holds an item.
func (v *View) Item(source, id string) (Item, error) {
	if it, changed := v.past.item(ItemKey{source, id}); changed {
		return it, nil
	}
	return readItem(v.snapshot, source, id)
}

// Document returns what was indexed with it, or nil. That holds for the present
// state of an item, and for every state that the journal still shows.
func (v *View) Document(it Item) ([]byte, error) { return readDocument(v.snapshot, it) }

// DocumentChanged reports whether the two states of an item have different documents.
func (v *View) DocumentChanged(c Change) (bool, error) {
	if c.Before.document == c.After.document {
		return false, nil
	}
	before, err := v.Document(c.Before)
	if err != nil {
		return false, err
	}
	after, err := v.Document(c.After)
	return !bytes.Equal(before, after), err
}

// Peek returns the ids that a poll would get, and reserves nothing.
func (v *View) Peek(source, queue string, statuses StatusSet, limit int) (ids []string, err error) {
	if limit <= 0 {
		return nil, nil
	}
	if v.past == nil {
		walk := v.lineWalk()
		walk.dueAt = v.Now
		err = walk.eachByStatus(v.catalog.runsOfLabel(labelID{source, queue}, statuses), Statuses(), func(it Item) error {
			ids = append(ids, it.ID)
			return stopUnless(len(ids) < limit)
		})
		return ids, unlessStop(err)
	}
	err = v.Each(Scan{Source: source, Queue: queue, Statuses: statuses}, func(it Item) bool {
		if it.HoldAt(v.Now) == Free {
			ids = append(ids, it.ID)
		}
		return len(ids) < limit
	})
	return ids, err
}

func (v *View) lineWalk() lineWalk {
	return lineWalk{reader: v.snapshot, sawHead: func(run chainRun, first *Item) {
		// A rewound view has an earlier Seq, which only makes the hint less useful.
		if first.Place > run.head {
			v.engine.hintHead(headHint{run.id, first.Place, v.Seq})
		}
	}}
}

// Preview returns the entry that a push, index or fail would leave, as far as
// it concerns the item that the call names. Nothing changes.
func (v *View) Preview(c Call) (Entry, error) {
	entry := Entry{At: v.Now, Call: c, Settings: v.Settings, Refusal: cmp.Or(checkEnums(&c), checkLimits(&c))}
	before, err := v.Item(c.Source, c.ID)
	if err != nil || entry.Refusal != nil {
		return entry, err
	}
	var after Item
	m := moment{now: v.Now, settings: v.Settings, back: ^uint64(0), reversed: v.engine.reversed}
	after, entry.Rules, entry.Refusal = m.decide(before, &entry.Call)
	if entry.Refusal == nil {
		entry.Changes, entry.Total = []Change{{before, after}}, 1
	}
	return entry, nil
}
