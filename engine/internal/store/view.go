package store

import (
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// View is the store as it was after one call. Looking changes nothing.
type View struct {
	Seq uint64
	// FirstSeq is the oldest call still in the journal, and LastReset the
	// newest reset, or 0.
	FirstSeq, LastReset uint64
	Now                 queue.Time
	Manual              bool // the clock moves only when advanced
	Settings            queue.Settings

	store    *Store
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
func (v *View) CountsOf(source, label string) Counts {
	return v.counted().counts(labelID{source, label}, v.Now)
}

// Item returns what is known of an id, whether or not it holds an item.
func (v *View) Item(source, id string) (queue.Item, error) {
	if it, changed := v.past.item(queue.ItemKey{Source: source, ID: id}); changed {
		return it, nil
	}
	return readItem(v.snapshot, source, id)
}

// Document returns what was indexed with it, or nil. That holds for the present
// state of an item, and for every state that the journal still shows.
func (v *View) Document(it queue.Item) ([]byte, error) { return readDocument(v.snapshot, it) }

// Peek returns the ids that a poll would get, and reserves nothing.
func (v *View) Peek(source, label string, statuses queue.StatusSet, limit int) (ids []string, err error) {
	if limit <= 0 {
		return nil, nil
	}
	if v.past == nil {
		walk := v.lineWalk()
		walk.dueAt = v.Now
		runs := v.catalog.runsOfLabel(labelID{source, label}, statuses)
		err = walk.eachByStatus(runs, queue.Statuses(), func(it queue.Item) error {
			ids = append(ids, it.ID)
			return stopUnless(len(ids) < limit)
		})
		return ids, unlessStop(err)
	}
	err = v.Each(Scan{Source: source, Queue: label, Statuses: statuses}, func(it queue.Item) bool {
		if it.HoldAt(v.Now) == queue.Free {
			ids = append(ids, it.ID)
		}
		return len(ids) < limit
	})
	return ids, err
}

func (v *View) lineWalk() lineWalk {
	return lineWalk{reader: v.snapshot, sawHead: func(run chainRun, first *queue.Item) {
		// A rewound view has an earlier Seq, which only makes the hint less useful.
		if first.Place > run.head {
			v.store.hintHead(headHint{run.id, first.Place, v.Seq})
		}
	}}
}

// Moment is what the rules may know of the view, for a call that is only tried out.
func (v *View) Moment() queue.Moment {
	return queue.Moment{Now: v.Now, Settings: v.Settings, Back: math.MaxUint64, Reversed: v.store.reversed}
}

// Named returns the value of a named record, or "".
func (v *View) Named(key queue.NamedKey) (string, error) {
	if v.past != nil {
		if value, changed := v.past.named[key]; changed {
			return value, nil
		}
	}
	return readText(v.snapshot, namedKey(key))
}

// EachNamed visits the records of a kind, by scope and name.
func (v *View) EachNamed(kind queue.NamedKind, visit func(key queue.NamedKey, value string)) error {
	values := map[queue.NamedKey]string{}
	err := eachKey(v.snapshot, namedKindKey(kind), func(k, value []byte) error {
		values[splitNamedKey(k)] = string(value)
		return nil
	})
	if v.past != nil {
		maps.Copy(values, v.past.named)
	}
	for _, key := range slices.SortedFunc(maps.Keys(values), queue.CompareNamedKeys) {
		if key.Kind == kind && values[key] != "" {
			visit(key, values[key])
		}
	}
	return err
}

// state is what the store holds in memory after a call. It never changes once
// views can see it: each call makes a new one.
type state struct {
	seq, firstSeq, lastReset uint64
	settings                 queue.Settings
	catalog                  catalog
	shift                    time.Duration // how far call seq moved the clock
}

// sharedSnapshot is a snapshot that closes when its last holder lets go.
type sharedSnapshot struct {
	*pebble.Snapshot
	store   *Store
	holders atomic.Int32
}

// newSnapshot needs one of the two locks, and an open store.
func (s *Store) newSnapshot() *sharedSnapshot {
	s.users.Add(1)
	shared := &sharedSnapshot{Snapshot: s.db.NewSnapshot(), store: s}
	return shared.hold()
}

func (s *sharedSnapshot) hold() *sharedSnapshot {
	s.holders.Add(1)
	return s
}

func (s *sharedSnapshot) release() {
	if s.holders.Add(-1) > 0 {
		return
	}
	defer s.store.users.Done()
	if err := s.Close(); err != nil {
		s.store.fail(err)
	}
}

// Look calls use with a view of the present, which is valid until use returns.
// Calls may go on meanwhile, and Look does not wait for one that is under way.
func (s *Store) Look(use func(*View) error) error { return s.look(s.directCalls, use) }

// lookInCall is Look for the holder of callMu, who is no sign that more views will follow.
func (s *Store) lookInCall(use func(*View) error) error { return s.look(0, use) }

// look also makes so many of the next calls leave no item pending.
func (s *Store) look(directCalls uint64, use func(*View) error) error {
	v, err := s.openView(directCalls)
	if err != nil {
		return err
	}
	// Closing a snapshot can wait for Pebble's manifest to reach the disk.
	defer func() { go v.snapshot.release() }()
	return use(v)
}

func (s *Store) openView(directCalls uint64) (*View, error) {
	if err := s.lockWithNothingPending(directCalls); err != nil {
		return nil, err
	}
	v := &View{Now: s.clock.now(), Manual: s.clock.wall == nil, store: s}
	if s.large != nil && s.large.before != nil {
		v.snapshot = s.large.before.hold()
	} else {
		v.snapshot = s.newSnapshot()
	}
	current, next := s.state, s.committing
	s.mu.Unlock()

	// A batch that is being applied is in the snapshot wholly or not at all.
	if next != nil {
		applied, err := hasKey(v.snapshot, journalKey(next.seq))
		if err != nil {
			v.snapshot.release()
			return nil, err
		}
		if applied {
			current, v.Now = next, v.Now.Add(next.shift)
		}
	}
	v.Seq, v.FirstSeq, v.LastReset = current.seq, current.firstSeq, current.lastReset
	v.Settings, v.catalog = current.settings, current.catalog
	return v, nil
}

// lockWithNothingPending locks mu, unless it fails, at a moment when Pebble has all items.
func (s *Store) lockWithNothingPending(directCalls uint64) error {
	for {
		s.mu.Lock()
		err := s.usable()
		s.directUntil = max(s.directUntil, s.state.seq+directCalls)
		if err == nil && !s.hasPending {
			return nil
		}
		s.mu.Unlock()
		if err := s.whileOpen(s.writePending); err != nil {
			return err
		}
	}
}

// republish changes the state between calls. It needs callMu.
func (s *Store) republish(change func(*state)) {
	next := *s.state
	change(&next)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = &next
}

// cloneCatalog clones the catalog of a state, which others may want to clone too.
func (s *Store) cloneCatalog(c catalog) catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return c.clone()
}

// headHint is what a view has learnt: that after call seq a chain began at place.
// Without hints, a label that is emptied by pushes alone would make each view of
// it step over more tombstones.
type headHint struct {
	chain      chainID
	place, seq uint64
}

const maxHeadHints = 64

// hintHead hands a hint to the next call, or applies it at once if no call runs.
func (s *Store) hintHead(hint headHint) {
	s.mu.Lock()
	if len(s.headHints) < maxHeadHints {
		s.headHints = append(s.headHints, hint)
	}
	s.mu.Unlock()
	if s.callMu.TryLock() {
		defer s.callMu.Unlock()
		if s.Err() == nil {
			s.applyHeadHints()
			s.republish(func(next *state) { next.catalog = s.catalog.clone() })
		}
	}
}

// applyHeadHints needs callMu.
func (s *Store) applyHeadHints() {
	s.mu.Lock()
	hints := s.headHints
	s.headHints = nil
	s.mu.Unlock()
	for _, hint := range hints {
		if ch, found := s.catalog.chain(hint.chain); found && ch.insertedAt <= hint.seq {
			ch.head = max(ch.head, hint.place)
			s.catalog.chains.ReplaceOrInsert(hint.chain, ch)
			s.unsaved.chains[hint.chain] = struct{}{}
		}
	}
}
