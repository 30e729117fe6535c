// Package engine is the indexing queue: its rules, a Pebble store, a clock and
// a journal. Do makes a call; a View reads the store without changing it.
package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// ErrClosed is the answer of an engine after Close.
var ErrClosed = errors.New("the store is closed")

// Engine is a store of items. It is safe for concurrent use: calls take effect
// one at a time, in the order of the journal, and views never wait for them.
type Engine struct {
	*health
	db          *pebble.DB
	release     func() error // gives up the folder
	durable     bool
	reversed    Rules
	directCalls uint64         // directCallsAfterView, or less in a test
	seq         atomic.Uint64  // of the newest entry
	users       sync.WaitGroup // those who use db without callMu, and whom Close waits for
	follower    atomic.Pointer[Follower]

	// callMu is held for the whole of a call, and is taken before mu.
	callMu                sync.Mutex
	txn                   txn
	catalog               catalog // with the changes of the call under way
	unsaved               unsavedCatalog
	cache                 cache
	journal               journalExtent
	lastRevert            uint64
	counter, savedCounter uint64 // hands out places, chains and document numbers

	pending pendingItems

	// mu guards what views read. It is never held while waiting for the disk.
	// The holder of callMu may read state without it.
	mu         sync.Mutex
	closed     bool
	clock      clock
	state      *state
	committing *state // the next state, while its batch is being applied
	large      *largeCall
	largeBegan chan struct{} // closed while large is set
	headHints  []headHint
	kept       keptCalls
	// See pending.go.
	hasPending  bool   // Pebble may lack items of state or committing
	directUntil uint64 // the last call that may leave no item pending
}

// Seq returns the number of the newest call. It never waits.
func (e *Engine) Seq() uint64 { return e.seq.Load() }

// Durable reports whether the store outlives the process.
func (e *Engine) Durable() bool { return e.durable }

// Now reads the clock.
func (e *Engine) Now() Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.clock.now()
}

// Do makes a call and waits until it is on disk. A refusal is part of the
// entry; an error means that the store failed.
func (e *Engine) Do(c Call) (Entry, error) {
	entry, err := e.Stage(c)
	if err != nil {
		return entry, err
	}
	return entry, e.Sync()
}

// Stage makes a call without waiting for the disk. Call Sync before reporting it.
//
// A call with a value outside one of this package's enums is refused with
// InvalidArgument. The journal cannot hold it, so its entry has Seq 0.
func (e *Engine) Stage(c Call) (entry Entry, err error) {
	return e.StageContext(context.Background(), c)
}

// StageContext is Stage for a call that may be large. If ctx ends before such a
// call does, all of it is taken back and it is refused with the code Cancelled.
func (e *Engine) StageContext(ctx context.Context, c Call) (entry Entry, err error) {
	if refusal := checkEnums(&c); refusal != nil {
		return Entry{At: e.Now(), Call: c, Refusal: refusal}, nil
	}
	if c.Op == OpGet || c.Op == OpRequest {
		return e.read(ctx, &c)
	}
	e.callMu.Lock()
	defer e.callMu.Unlock()
	return e.run(ctx, &c)
}

// run makes a call. It needs callMu.
func (e *Engine) run(ctx context.Context, c *Call) (entry Entry, err error) {
	if err := e.usable(); err != nil {
		return Entry{}, err
	}
	defer e.catch(&err)
	t := e.begin(ctx, c)
	err = t.apply()
	changes := t.entry.Total
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		err = t.refuse(refusal)
	}
	if err != nil {
		return Entry{}, err
	}
	if err := t.commit(); err != nil {
		return Entry{}, err
	}
	entry = t.entry
	if err := e.cleanUpAfter(changes); err != nil {
		return Entry{}, err
	}
	return entry, e.endLargeCall()
}

// cleanUpAfter is the work between calls, after one that wrote so many changes.
func (e *Engine) cleanUpAfter(changes int) error {
	if e.unsaved.toReplay >= saveCatalogAfter {
		if err := e.saveCatalog(); err != nil {
			return err
		}
	}
	if err := e.coverTombstones(changes); err != nil {
		return err
	}
	return e.trim()
}

// Sync waits until every call so far is on disk. It runs outside the lock, so
// concurrent callers share one flush.
func (e *Engine) Sync() error {
	if !e.durable {
		return nil
	}
	return e.whileOpen(func() (err error) {
		defer e.catch(&err)
		return e.db.LogData(nil, pebble.Sync)
	})
}

// usable needs one of the two locks.
func (e *Engine) usable() error {
	if e.closed {
		return ErrClosed
	}
	return e.Err()
}

// whileOpen runs work beside the calls, and keeps Close waiting meanwhile.
func (e *Engine) whileOpen(work func() error) error {
	e.mu.Lock()
	err := e.usable()
	if err == nil {
		e.users.Add(1)
	}
	e.mu.Unlock()
	if err != nil {
		return err
	}
	defer e.users.Done()
	return work()
}

// Resolve returns the id behind a name on the wire, where a slash shows as %2F.
// An id that is stored as it is written wins.
func (e *Engine) Resolve(source, wireID string) (id string, err error) {
	slashed := cloudsearch.SlashedID(wireID)
	if slashed == wireID {
		return wireID, nil
	}
	id = wireID
	err = e.whileOpen(func() error {
		for _, space := range [...]byte{spaceItem, spaceDeleted} {
			for _, candidate := range [...]string{wireID, slashed} {
				if found, err := e.hasID(space, ItemKey{source, candidate}); found || err != nil {
					id = candidate
					return err
				}
			}
		}
		return nil
	})
	return id, err
}

// hasID reports whether an id is in spaceItem or spaceDeleted, or will be once the pending items are written.
func (e *Engine) hasID(space byte, key ItemKey) (bool, error) {
	it, isPending := e.pendingItem(key)
	if !isPending {
		return hasKey(e.db, itemKey(space, key.Source, key.ID))
	}
	return it.Exists() == (space == spaceItem), nil
}
