package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"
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
	snapshot *pebble.Snapshot
	catalog  catalog
	past     *past // nil unless rewound
}

// Look calls use with a view of the present, which is valid until use returns.
// Calls may go on meanwhile.
func (e *Engine) Look(use func(*View) error) error {
	e.mu.Lock()
	if err := e.usable(); err != nil {
		e.mu.Unlock()
		return err
	}
	v := e.view()
	e.users.Add(1)
	e.mu.Unlock()
	defer e.users.Done()
	return cmp.Or(use(v), v.snapshot.Close())
}

func (e *Engine) view() *View {
	return &View{
		Seq: e.seq.Load(), FirstSeq: e.firstSeq, LastReset: e.lastReset,
		Now: e.clock.now(), Manual: e.clock.wall == nil, Settings: e.settings,
		engine: e, snapshot: e.db.NewSnapshot(), catalog: e.catalog.clone(),
	}
}

// counted is the catalog to count from. Lines are always read through v.catalog.
func (v *View) counted() catalog {
	if v.past != nil {
		return v.past.catalog
	}
	return v.catalog
}

// Sources lists the data sources that hold items.
func (v *View) Sources() []string {
	sources := map[string]bool{}
	for id := range v.counted() {
		sources[id.source] = true
	}
	return slices.Sorted(maps.Keys(sources))
}

// Counts describes the labels of a source, in byte order.
func (v *View) Counts(source string) []Counts {
	var all []Counts
	for _, name := range v.counted().labelsOf(source) {
		all = append(all, v.CountsOf(source, name))
	}
	return all
}

// Total returns how many items a source holds.
func (v *View) Total(source string) (total int) {
	for _, counts := range v.Counts(source) {
		total += counts.Total()
	}
	return total
}

// CountsOf describes one label.
func (v *View) CountsOf(source, queue string) Counts {
	counts := cmp.Or(v.counted()[labelID{source, queue}], &label{}).counts(v.Now)
	counts.Queue = queue
	return counts
}

// Item returns what is known of an id, whether or not it holds an item.
func (v *View) Item(source, id string) (Item, error) {
	if it, changed := v.past.item(ItemKey{source, id}); changed {
		return it, nil
	}
	return readItem(v.snapshot, source, id)
}

// Document returns what was indexed with it, or nil.
func (v *View) Document(it Item) ([]byte, error) { return readDocument(v.snapshot, it) }

// Peek returns the ids that a poll would get, and reserves nothing.
func (v *View) Peek(source, queue string, statuses StatusSet, limit int) (ids []string, err error) {
	if v.past == nil {
		walk := v.lineWalk()
		walk.dueAt = v.Now
		due, err := walk.due(v.catalog, labelID{source, queue}, statuses, limit)
		for i := range due {
			ids = append(ids, due[i].ID)
		}
		return ids, err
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
	return lineWalk{reader: v.snapshot, sawHead: func(s strand, place uint64, _ Time) {
		if place > s.chain.head {
			v.engine.advanceHead(s, place, v.Seq)
		}
	}}
}

// Loss is what a sweep or a delete would remove.
type Loss struct {
	Count int
	// Contained of them go only because their container does (rule D5).
	Contained int
	Sample    []Item
}

// WouldRemove tells what a sweep or a delete would take from the present store.
func (v *View) WouldRemove(c Call, samples int) (loss Loss, err error) {
	nested, err := hasPrefix(v.snapshot, newKey(spaceChild).text(c.Source))
	if err != nil {
		return loss, err
	}
	visit := func(it Item, contained bool) error {
		if loss.Count++; contained {
			loss.Contained++
		}
		if len(loss.Sample) < samples {
			loss.Sample = append(loss.Sample, it)
		} else if !nested {
			loss.Count = v.CountsOf(c.Source, c.Label()).Total()
			return errStop
		}
		return nil
	}
	if c.Op == OpSweep {
		err = eachSwept(v.snapshot, v.catalog, labelID{c.Source, c.Label()}, visit)
		return loss, unlessStop(err)
	}
	root, err := readItem(v.snapshot, c.Source, c.ID)
	if err != nil || !root.Exists() {
		return loss, err
	}
	nested = true
	err = eachDeleted(v.snapshot, root, visit)
	return loss, err
}

// Preview returns the entry that a push, index or fail would leave, as far as
// it concerns the item that the call names. Nothing changes.
func (v *View) Preview(c Call) (Entry, error) {
	entry := Entry{At: v.Now, Call: c, Settings: v.Settings, Refusal: checkLimits(c)}
	before, err := v.Item(c.Source, c.ID)
	if err != nil || entry.Refusal != nil {
		return entry, err
	}
	var after Item
	m := moment{v.Now, v.Settings, ^uint64(0)}
	if after, entry.Rules, entry.Refusal = m.decide(before, &entry.Call); entry.Refusal == nil {
		entry.Changes, entry.Total = []Change{{before, after}}, 1
	}
	return entry, nil
}

// EachACLChild visits the items that name parent as their ACL parent, until visit returns false.
func (v *View) EachACLChild(parent ItemKey, visit func(Item) bool) error {
	var children []ItemKey
	err := eachACLChildKey(v.snapshot, parent, func(child ItemKey) {
		if _, changed := v.past.item(child); !changed {
			children = append(children, child)
		}
	})
	if v.past != nil {
		for key, it := range v.past.items {
			if it.ACLParent == parent {
				children = append(children, key)
			}
		}
	}
	if err != nil {
		return err
	}
	slices.SortFunc(children, compareIDs)
	for _, key := range children {
		child, err := v.Item(key.Source, key.ID)
		if err != nil || !visit(child) {
			return err
		}
	}
	return nil
}

func eachACLChildKey(r pebble.Reader, parent ItemKey, visit func(ItemKey)) error {
	prefix := aclChildrenKey(parent)
	return eachKey(r, prefix, func(k, _ []byte) error {
		source, id := splitKey(k[len(prefix)-1:])
		visit(ItemKey{source, id})
		return nil
	})
}
