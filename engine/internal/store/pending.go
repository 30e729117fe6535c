package store

import (
	"cmp"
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
// That saves about a ninth of the processor time of BenchmarkCycleCost in
// batches of 100.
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
	byChain map[chainID][]int     // indexes of changes, in order of place
}

func (p *pendingItems) add(changes []queue.Change) {
	if p.byKey == nil {
		p.byKey, p.byChain = map[queue.ItemKey]int{}, map[chainID][]int{}
	}
	for c := range changes {
		after := &changes[c].After
		i, known := p.byKey[after.Key()]
		if known {
			p.leaveChain(i)
			p.changes[i].After = *after
		} else {
			i = len(p.changes)
			p.byKey[after.Key()] = i
			p.changes = append(p.changes, changes[c])
		}
		p.joinChain(i)
	}
}

// position finds a place among the pending members of a chain.
func (p *pendingItems) position(members []int, place uint64) int {
	position, _ := slices.BinarySearchFunc(members, place, func(member int, place uint64) int {
		return cmp.Compare(p.changes[member].After.Place, place)
	})
	return position
}

func (p *pendingItems) joinChain(i int) {
	if it := &p.changes[i].After; it.Exists() {
		members := p.byChain[chainOf(it)]
		p.byChain[chainOf(it)] = slices.Insert(members, p.position(members, it.Place), i)
	}
}

func (p *pendingItems) leaveChain(i int) {
	if it := &p.changes[i].After; it.Exists() {
		members := p.byChain[chainOf(it)]
		position := p.position(members, it.Place)
		p.byChain[chainOf(it)] = slices.Delete(members, position, position+1)
	}
}

// moveTo adds the items to a batch, and forgets them.
func (p *pendingItems) moveTo(b *batch) {
	for i := range p.changes {
		b.items.replace(&p.changes[i].Before, &p.changes[i].After)
	}
	clear(p.changes)
	p.changes = p.changes[:0]
	p.byKey, p.byChain = nil, nil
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
	if err := b.finish(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hasPending = false
	return nil
}

// pendingItem returns an item if Pebble lacks its present state.
func (s *Store) pendingItem(key queue.ItemKey) (it queue.Item, found bool) {
	s.mu.Lock()
	hasPending := s.hasPending
	s.mu.Unlock()
	if !hasPending { // and so no reason to wait for a large call's batch
		return it, false
	}
	s.pending.mu.Lock()
	defer s.pending.mu.Unlock()
	i, found := s.pending.byKey[key]
	if found {
		it = s.pending.changes[i].After
	}
	return it, found
}

// Due returns the items that a poll gets, in order: the first of those that are pending and of those that are not.
func (t *Txn) Due(source, label string, statuses queue.StatusSet, limit int) ([]queue.Item, error) {
	p, catalog := &t.store.pending, t.store.catalog
	p.mu.Lock()
	defer p.mu.Unlock()
	runs := catalog.runsOfLabel(labelID{source, label}, statuses)
	pending := p.due(runs, t.Entry.At, limit)
	walk := lineWalk{
		reader: t.store.db,
		dueAt:  t.Entry.At,
		isOutdated: func(key queue.ItemKey) bool {
			_, found := p.byKey[key]
			return found
		},
		sawHead: func(run chainRun, first *queue.Item) {
			if len(p.byChain[run.id]) == 0 {
				run.head, run.earliest = first.Place, first.Until
				catalog.chains.ReplaceOrInsert(run.id, run.chain)
			}
		},
	}
	allPending := func(run chainRun) bool { return len(p.byChain[run.id]) == run.count }
	stored, err := walk.first(slices.DeleteFunc(runs, allPending), limit)
	if err != nil || len(pending) == 0 {
		return stored, err
	}
	due := make([]queue.Item, 0, min(limit, len(pending)+len(stored)))
	for len(due) < cap(due) {
		if len(stored) == 0 || len(pending) > 0 && queue.CompareInPollOrder(pending[0], &stored[0]) < 0 {
			due, pending = append(due, *pending[0]), pending[1:]
		} else {
			due, stored = append(due, stored[0]), stored[1:]
		}
	}
	return due, nil
}

// due returns, in poll order, up to limit pending items of each chain that are due at now.
func (p *pendingItems) due(runs []chainRun, now queue.Time, limit int) (due []*queue.Item) {
	for _, run := range runs {
		members := p.byChain[run.id]
		for _, i := range members[:min(limit, len(members))] {
			it := &p.changes[i].After
			if it.Until > now {
				break
			}
			due = append(due, it)
		}
	}
	slices.SortFunc(due, queue.CompareInPollOrder)
	return due
}
