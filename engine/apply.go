package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// apply carries out the call. A *Refusal is an answer; any other error means
// that the store failed.
func (t *txn) apply() error {
	c := &t.entry.Call
	if refusal := cmp.Or(c.Refuse, checkLimits(*c)); refusal != nil {
		return t.turnAway(refusal)
	}
	switch c.Op {
	case OpPush, OpIndex, OpDelete, OpGet, OpFail:
		return t.applyToItem()
	case OpPoll:
		return t.poll()
	case OpSweep:
		t.entry.Rules = D4
		return t.onSnapshot(func(v *View) error {
			t.entry.Among = v.Total(c.Source)
			return eachSwept(v.snapshot, v.catalog, labelID{c.Source, c.Label()}, t.remove)
		})
	case OpUnreserve:
		t.entry.Rules = L6
		return t.releaseAll(c.Label())
	case OpExpire:
		return t.expire()
	case OpAdvance:
		return t.advance(c.Duration)
	case OpSet:
		settings := t.entry.Settings
		settings[c.Setting] = c.Duration
		t.changeSettings(settings)
		return nil
	case OpCheckpoint, OpSchema, OpTraversal, OpMember, OpIdentity, OpStrict:
		return t.setNamed(c.namedRecord())
	case OpImport:
		return t.importRecords()
	case OpReset:
		return t.reset()
	case OpRevert:
		return t.revert()
	case OpRequest:
		return nil
	}
	return Refusef(InvalidArgument, "the call has no operation")
}

// turnAway refuses a call that no rule has seen. The history of the item that
// it names still shows it.
func (t *txn) turnAway(refusal *Refusal) error {
	if c := &t.entry.Call; c.Op == OpPush || c.Op == OpIndex || c.Op == OpDelete {
		it, err := t.load(c.Source, c.ID)
		if err != nil {
			return err
		}
		if it.Exists() {
			t.entry.Found = &it
		}
	}
	return refusal
}

func (t *txn) applyToItem() error {
	c := &t.entry.Call
	before, err := t.load(c.Source, c.ID)
	if err != nil {
		return err
	}
	if c.Op == OpGet {
		return t.get(before)
	}
	after, rules, refusal := t.moment().decide(before, c)
	t.entry.Rules = rules
	if refusal != nil {
		t.entry.Found = &before
		return refusal
	}
	switch c.Op {
	case OpIndex:
		return t.index(before, after)
	case OpDelete:
		return t.delete(before, after)
	}
	return t.change(before, after)
}

func (t *txn) get(it Item) error {
	if !it.Exists() {
		return notFound(it)
	}
	t.entry.Found = &it
	document, err := readDocument(t.e.db, it)
	t.entry.Document = document
	return err
}

func (t *txn) index(before, after Item) error {
	after.document = t.storeDocument(t.entry.Call.Document)
	if err := t.change(before, after); err != nil || after.Container == "" {
		return err
	}
	container, err := t.load(after.Source, after.Container)
	if err != nil || container.Exists() {
		return err
	}
	t.entry.Rules |= I4
	return t.change(container, t.moment().create(container))
}

func (t *txn) delete(root, gone Item) error {
	snapshot := t.e.db.NewSnapshot()
	return cmp.Or(eachDeleted(snapshot, root, func(it Item, contained bool) error {
		if contained {
			return t.remove(it, true)
		}
		t.entry.Count++
		return t.change(root, gone)
	}), snapshot.Close())
}

func (t *txn) remove(it Item, contained bool) error {
	gone, rules := t.moment().remove(it, it.Version)
	if contained {
		rules |= D5
	}
	t.entry.Rules |= rules
	t.entry.Count++
	return t.change(it, gone)
}

func (t *txn) poll() error {
	c := &t.entry.Call
	limit, rules, refusal := pollLimit(*c)
	if t.entry.Rules = rules; refusal != nil {
		return refusal
	}
	walk := lineWalk{reader: t.e.db, dueAt: t.entry.At, sawHead: func(s strand, place uint64, until Time) {
		s.chain.head, s.chain.earliest = place, until
	}}
	due, err := walk.due(t.e.catalog, labelID{c.Source, c.Label()}, c.Statuses, limit)
	t.entry.Count, t.entry.Changes = len(due), make([]Change, 0, len(due))
	for i := 0; i < len(due) && err == nil; i++ {
		after, rules := t.moment().reserve(due[i])
		t.entry.Rules |= rules
		err = t.change(due[i], after)
	}
	return err
}

// onSnapshot lets a large call read the store as it was when the call began.
func (t *txn) onSnapshot(use func(*View) error) error {
	v := t.e.view()
	return cmp.Or(use(v), v.snapshot.Close())
}

func (t *txn) release(it Item) error {
	if it.HoldAt(t.entry.At) != Reserved {
		return nil
	}
	after := it
	release(&after)
	t.entry.Rules |= L5
	t.entry.Count++
	return t.change(it, after)
}

func (t *txn) releaseAll(labels ...string) error {
	live := func(ch *chain) bool { return ch.reserved && ch.latest > t.entry.At }
	return t.onSnapshot(func(v *View) error {
		for _, name := range labels {
			if err := eachLabelled(v.snapshot, v.catalog, labelID{t.entry.Call.Source, name}, live, t.release); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *txn) expire() error {
	c := &t.entry.Call
	if c.ID == "" {
		return t.releaseAll(t.e.catalog.labelsOf(c.Source)...)
	}
	it, err := t.load(c.Source, c.ID)
	switch {
	case err != nil:
		return err
	case !it.Exists():
		return notFound(it)
	}
	return t.release(it)
}

func (c catalog) labelsOf(source string) []string {
	var names []string
	for id := range maps.Keys(c) {
		if id.source == source {
			names = append(names, id.label)
		}
	}
	slices.Sort(names)
	return names
}

func (t *txn) advance(d time.Duration) error {
	now := t.entry.At
	if d > lastReading.Sub(now) {
		return Refusef(InvalidArgument, "the clock stops at the year %d", lastReading.UTC().Year())
	}
	for _, l := range t.e.catalog {
		t.entry.Count += l.reservedAt(now) - l.reservedAt(now.Add(d))
	}
	if t.entry.Count > 0 {
		t.entry.Rules = L5
	}
	t.entry.Shift = d
	return nil
}

func (t *txn) changeSettings(settings Settings) {
	if before := t.entry.Settings; t.entry.SettingsBefore == nil {
		t.entry.SettingsBefore = &before
	}
	t.entry.Settings = settings
}

func (t *txn) importRecords() error {
	if t.entry.Call.Records == nil {
		return nil
	}
	for record, err := range t.entry.Call.Records {
		if err != nil {
			return Refusef(InvalidArgument, "%v", err)
		}
		if refusal := checkRecord(record); refusal != nil {
			refusal.Message = fmt.Sprintf("record %d: %s (the item %.60q)", t.entry.Count+1, refusal.Message, record.Item.ID)
			return refusal
		}
		before, err := t.load(record.Item.Source, record.Item.ID)
		if err != nil {
			return err
		}
		after := t.moment().restore(record)
		if after.Exists() {
			after.document = t.storeDocument(record.Document)
		}
		if err := t.change(before, after); err != nil {
			return err
		}
		t.entry.Count++
		// A part ends here, not in the next change, whose document would land in it.
		if len(t.entry.Changes) == partSize || t.batch.Len() > maxImportBatch {
			if err := t.commitPart(); err != nil {
				return err
			}
		}
	}
	return nil
}

// maxImportBatch ends a part early when its documents are large.
const maxImportBatch = 4 << 20

// restore makes an item of a record, at the back of its line.
func (m moment) restore(r Record) Item {
	it := r.Item
	it.Queue, it.chain, it.document = cmp.Or(it.Queue, DefaultQueue), 0, 0
	if it.RetainedUntil = m.now.Add(r.RetainFor); it.Retained == "" || r.RetainFor <= 0 {
		it.Retained, it.RetainedUntil = "", 0
	}
	if !it.Exists() {
		gone, _ := m.remove(it, "")
		return gone
	}
	it.setProcessingErrors(it.ProcessingErrors, it.ProcessingError)
	release(&it)
	if r.Item.Hold != Free {
		m.hold(&it, r.Item.Hold, r.HoldFor)
	}
	m.toBack(&it)
	return it
}

func (t *txn) reset() error {
	t.entry.lastReset = t.entry.Seq
	forget := func(it Item) error {
		if it.Exists() {
			t.entry.Count++
		} else if it.Retained == "" {
			return nil
		}
		return t.change(it, Item{Source: it.Source, ID: it.ID})
	}
	return t.onSnapshot(func(v *View) error {
		for _, space := range [...]byte{spaceGrave, spaceLine} {
			if err := eachItem(v.snapshot, space, forget); err != nil {
				return err
			}
		}
		return eachKey(v.snapshot, newKey(spaceNamed), func(k, _ []byte) error {
			if key := splitNamedKey(k); key.Kind != NamedStrict {
				return t.setNamed(key, "")
			}
			return nil
		})
	})
}
