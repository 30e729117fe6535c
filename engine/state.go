package engine

import (
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// state is what the engine holds in memory after a call. It never changes once
// views can see it: each call makes a new one.
type state struct {
	seq, firstSeq, lastReset uint64
	settings                 Settings
	catalog                  catalog
	shift                    time.Duration // how far call seq moved the clock
}

// sharedSnapshot is a snapshot that closes when its last holder lets go.
type sharedSnapshot struct {
	*pebble.Snapshot
	engine  *Engine
	holders atomic.Int32
}

// newSnapshot needs one of the two locks, and an open store.
func (e *Engine) newSnapshot() *sharedSnapshot {
	e.users.Add(1)
	s := &sharedSnapshot{Snapshot: e.db.NewSnapshot(), engine: e}
	return s.hold()
}

func (s *sharedSnapshot) hold() *sharedSnapshot {
	s.holders.Add(1)
	return s
}

func (s *sharedSnapshot) release() {
	if s.holders.Add(-1) > 0 {
		return
	}
	defer s.engine.users.Done()
	if err := s.Close(); err != nil {
		s.engine.fail(err)
	}
}

// Look calls use with a view of the present, which is valid until use returns.
// Calls may go on meanwhile, and Look does not wait for one that is under way.
func (e *Engine) Look(use func(*View) error) error { return e.look(e.directCalls, use) }

// lookInCall is Look for the holder of callMu, who is no sign that more views will follow.
func (e *Engine) lookInCall(use func(*View) error) error { return e.look(0, use) }

// look also makes so many of the next calls leave no item pending.
func (e *Engine) look(directCalls uint64, use func(*View) error) error {
	v, err := e.openView(directCalls)
	if err != nil {
		return err
	}
	// Closing a snapshot can wait for Pebble's manifest to reach the disk.
	defer func() { go v.snapshot.release() }()
	return use(v)
}

func (e *Engine) openView(directCalls uint64) (*View, error) {
	if err := e.lockWithNothingPending(directCalls); err != nil {
		return nil, err
	}
	v := &View{Now: e.clock.now(), Manual: e.clock.wall == nil, engine: e}
	if e.large != nil && e.large.before != nil {
		v.snapshot = e.large.before.hold()
	} else {
		v.snapshot = e.newSnapshot()
	}
	current, next := e.state, e.committing
	e.mu.Unlock()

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
func (e *Engine) lockWithNothingPending(directCalls uint64) error {
	for {
		e.mu.Lock()
		err := e.usable()
		e.directUntil = max(e.directUntil, e.state.seq+directCalls)
		if err == nil && !e.hasPending {
			return nil
		}
		e.mu.Unlock()
		if err := e.whileOpen(e.writePending); err != nil {
			return err
		}
	}
}

// republish changes the state between calls. It needs callMu.
func (e *Engine) republish(change func(*state)) {
	next := *e.state
	change(&next)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.state = &next
}

// cloneCatalog clones the catalog of a state, which others may want to clone too.
func (e *Engine) cloneCatalog(c catalog) catalog {
	e.mu.Lock()
	defer e.mu.Unlock()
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
func (e *Engine) hintHead(hint headHint) {
	e.mu.Lock()
	if len(e.headHints) < maxHeadHints {
		e.headHints = append(e.headHints, hint)
	}
	e.mu.Unlock()
	if e.callMu.TryLock() {
		defer e.callMu.Unlock()
		if e.Err() == nil {
			e.applyHeadHints()
			e.republish(func(s *state) { s.catalog = e.catalog.clone() })
		}
	}
}

// applyHeadHints needs callMu.
func (e *Engine) applyHeadHints() {
	e.mu.Lock()
	hints := e.headHints
	e.headHints = nil
	e.mu.Unlock()
	for _, hint := range hints {
		if ch, found := e.catalog.chain(hint.chain); found && ch.insertedAt <= hint.seq {
			ch.head = max(ch.head, hint.place)
			e.catalog.chains.ReplaceOrInsert(hint.chain, ch)
			e.unsaved.chains[hint.chain] = struct{}{}
		}
	}
}
