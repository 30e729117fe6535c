package store

import (
	"slices"
	"sync"

	"github.com/indexq/indexq/engine/queue"
)

// A call's journal entry holds each of its items before and after, so the keys
// of the items need not be written with it. They are kept pending, and written
// for many calls at once: an item that is pushed, polled and indexed meanwhile
// is written once and not three times, and Pebble gets the keys in order, which
// is much cheaper for it. After a crash, Open writes them from the journal.
//
// Without that, BenchmarkCycleCost takes about a tenth more processor time in batches of 100.
//
// Views read only Pebble, so opening one writes what is pending. To spare the
// next view that wait, the calls that follow it write their items at once.

const (
	maxPendingItems = 4000
	// directCallsAfterView lasts a second or more beside the busiest writer.
	directCallsAfterView = 20_000
)

// pendingItems is what committed calls have made of items, and Pebble lacks.
// All of them are in cache.items too, which is where a call finds them by id.
type pendingItems struct {
	// mu is taken after Store.callMu and before Store.mu. A call holds it
	// while it commits, so its holder may have to wait for the disk.
	mu sync.Mutex
	// Each change leads from an item as Pebble has it to the item as it is now.
	changes []queue.Change
	byKey   map[queue.ItemKey]int // indexes of changes
	// positions has one element for each change. It is small enough for every poll to read all of it.
	positions []linePosition
}

// linePosition is when an item's turn comes.
type linePosition struct {
	status queue.Status
	place  uint64
	until  queue.Time
}

// isBehind must agree with queue.CompareInPollOrder, which needs whole items.
func (p linePosition) isBehind(it *queue.Item) bool {
	return p.status > it.Status || p.status == it.Status && p.place > it.Place
}

func (p *pendingItems) add(changes []queue.Change) {
	for c := range changes {
		after := &changes[c].After
		position := linePosition{after.Status, after.Place, after.Until}
		if i, known := p.byKey[after.Key()]; known {
			p.changes[i].After, p.positions[i] = *after, position
		} else {
			p.byKey[after.Key()] = len(p.changes)
			p.changes = append(p.changes, changes[c])
			p.positions = append(p.positions, position)
		}
	}
}

// moveTo adds the items to a batch, and forgets them.
func (p *pendingItems) moveTo(b *batch) {
	b.replaceItems(p.changes)
	clear(p.changes)
	clear(p.byKey)
	p.changes, p.positions = p.changes[:0], p.positions[:0]
}

// writePending brings Pebble's items up to the newest call. It may run beside a call.
func (s *Store) writePending() (err error) {
	s.pending.mu.Lock()
	defer s.pending.mu.Unlock()
	if len(s.pending.changes) == 0 {
		return nil
	}
	defer s.catch(&err)
	b := newBatch(s.db)
	s.pending.moveTo(b)
	err = b.finish()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hasPending = err != nil
	return err
}

// lacksItems reports whether any item is pending. It never waits for the disk.
func (s *Store) lacksItems() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hasPending
}

// hasID reports whether an id is in spaceItem or spaceDeleted, or will be once the pending items are written.
func (s *Store) hasID(r reader, space byte, id queue.ItemKey) bool {
	if s.lacksItems() { // otherwise there is no reason to wait for a large call's batch
		s.pending.mu.Lock()
		defer s.pending.mu.Unlock()
		if i, isPending := s.pending.byKey[id]; isPending {
			return s.pending.changes[i].After.Exists() == (space == spaceItem)
		}
	}
	return r.has(itemKey(space, id))
}

// TakeDue returns the items that a poll gets, in order: the first of those that are pending and of those that are not.
// The call must reserve them all, since their chains now begin after them.
func (t *Txn) TakeDue(source, label string, statuses queue.StatusSet, limit int) []queue.Item {
	var due []*queue.Item
	scan, p := Scan{Source: source, Queue: label, Statuses: statuses, due: true}, &t.store.pending
	p.mu.Lock()
	defer p.mu.Unlock()
	for it := range t.line(t.store.catalog, scan, t.Entry.At) {
		if _, isOutdated := p.byKey[it.Key()]; !isOutdated {
			due = append(due, &it)
		}
		if len(due) == limit {
			break
		}
	}
	for i, position := range p.positions {
		comesTooLate := len(due) == limit && position.isBehind(due[limit-1])
		if comesTooLate || !statuses.Selects(position.status) || position.until > t.Entry.At {
			continue
		}
		if it := &p.changes[i].After; it.Exists() && it.Source == source && it.Queue == label {
			before, _ := slices.BinarySearchFunc(due, it, queue.CompareInPollOrder)
			due = slices.Insert(due, before, it)
			due = due[:min(limit, len(due))]
		}
	}
	taken := make([]queue.Item, 0, len(due))
	for i, it := range due {
		taken = append(taken, *it)
		if i+1 == len(due) || chainOf(it) != chainOf(due[i+1]) {
			t.store.catalog.startAt(it)
		}
	}
	return taken
}
