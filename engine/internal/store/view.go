package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// View is the store as it was after one call. Looking changes nothing.
//
// Once a read has failed, every method that returns an error returns that one, and so does Look.
type View struct {
	state
	Now    queue.Time
	Manual bool // the clock moves only when advanced

	reader
	store   *Store
	counted catalog // to count from; lines are always read through state.catalog

	// A rewound view lays over the present the former state of all that has changed since.
	formerItems map[queue.ItemKey]queue.Item
	formerNamed map[queue.NamedKey]string
}

// state is what the store holds in memory after a call. It never changes once
// views can see it: each call makes a new one.
type state struct {
	Seq uint64
	// FirstSeq is the oldest call still in the journal, and LastReset the newest reset, or 0.
	FirstSeq, LastReset uint64
	Settings            queue.Settings

	catalog catalog
	shift   time.Duration // how far call Seq moved the clock
}

// Item returns what is known of an id, whether or not it holds an item.
func (v *View) Item(source, id string) (queue.Item, error) {
	return v.item(queue.ItemKey{Source: source, ID: id}), v.Err()
}

func (v *View) item(id queue.ItemKey) queue.Item {
	if it, changed := v.formerItems[id]; changed {
		return it
	}
	return v.storedItem(id)
}

// ReadDocument returns the item's document as types. For an item without one, it is empty.
func (v *View) ReadDocument(it queue.Item) (*cloudsearch.Document, error) {
	stored, err := v.Document(it)
	return cloudsearch.ReadDocument(stored), err
}

// Moment is what the rules may know of the view, for a call that is only tried out.
func (v *View) Moment() queue.Moment {
	return queue.Moment{Now: v.Now, Settings: v.Settings, Back: math.MaxUint64, Reversed: v.store.reversed}
}

// Preview returns the entry that a push, index or fail would leave, as far as it concerns the item that the call names.
func (v *View) Preview(c queue.Call) (queue.Entry, error) {
	return v.Moment().Preview(v.item(c.Key()), c), v.Err()
}

// Named returns the value of a named record, or "".
func (v *View) Named(key queue.NamedKey) (string, error) {
	if value, changed := v.formerNamed[key]; changed {
		return value, v.Err()
	}
	return v.storedNamed(key), v.Err()
}

// Schema returns the schema of a data source as it was sent, or "".
func (v *View) Schema(source string) (string, error) {
	return v.Named(queue.NamedKey{Kind: queue.NamedSchema, Scope: source})
}

// Checkpoint returns the value that a user stored under a name, or "".
func (v *View) Checkpoint(source, name string) (string, error) {
	return v.Named(queue.NamedKey{Kind: queue.NamedCheckpoint, Scope: source, Name: name})
}

// ChangedReturns lists the properties of a data source's schema that rule S9 forbids to have come back.
func (v *View) ChangedReturns(source string) ([]*cloudsearch.Violation, error) {
	history, _ := v.Named(queue.NamedKey{Kind: queue.NamedSchemaHistory, Scope: source})
	schema, err := v.Schema(source)
	return queue.ChangedReturns(schema, history, v.Now), err
}

// EachNamed visits the records of a kind, by scope and name.
func (v *View) EachNamed(kind queue.NamedKind, visit func(key queue.NamedKey, value string)) error {
	values := map[queue.NamedKey]string{}
	for k, value := range v.under(namedKindKey(kind)) {
		values[splitNamedKey(k)] = string(value)
	}
	maps.Copy(values, v.formerNamed)
	for _, key := range slices.SortedFunc(maps.Keys(values), queue.CompareNamedKeys) {
		if key.Kind == kind && values[key] != "" {
			visit(key, values[key])
		}
	}
	return v.Err()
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
	if err := s.lockWithNothingPending(directCalls); err != nil {
		return err
	}
	v := &View{state: *s.state.Load(), Now: s.clock.now(), Manual: s.clock.wall == nil, store: s}
	var snapshot *sharedSnapshot
	if s.large != nil && s.large.before != nil {
		snapshot = s.large.before.hold()
	} else {
		snapshot = s.newSnapshot()
	}
	next := s.committing
	s.mu.Unlock()
	// Closing a snapshot can wait for Pebble's manifest to reach the disk.
	defer func() { go snapshot.release() }()

	v.reader = newReader(snapshot)
	// A batch that is being applied is in the snapshot wholly or not at all.
	if next != nil && v.has(journalKey(next.Seq)) {
		v.state, v.Now = *next, v.Now.Add(next.shift)
	}
	v.counted = v.catalog
	return cmp.Or(use(v), v.Err())
}

// lockWithNothingPending locks mu, unless it fails, at a moment when Pebble has all items.
func (s *Store) lockWithNothingPending(directCalls uint64) error {
	for {
		s.mu.Lock()
		err := s.usable()
		s.directUntil = max(s.directUntil, s.Seq()+directCalls)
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
	next := *s.state.Load()
	change(&next)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.Store(&next)
}

// cloneCatalog clones the catalog of a state, which others may want to clone too.
func (s *Store) cloneCatalog(c catalog) catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return c.clone()
}
