// Package engine is the indexing queue: its rules, a Pebble store, a clock and
// a journal. Do makes a call; a View reads the store without changing it.
package engine

import (
	"cmp"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// ErrClosed is the answer of an engine after Close.
var ErrClosed = errors.New("the store is closed")

// Engine is a store of items. It is safe for concurrent use: calls take effect
// one at a time, in the order of the journal.
type Engine struct {
	*health
	db      *pebble.DB
	release func() error // gives up the folder
	durable bool
	seq     atomic.Uint64  // of the newest entry
	users   sync.WaitGroup // views and syncs, which Close waits for

	// closed is set under both locks, so that a sync need not queue behind calls to read it.
	closing sync.Mutex
	closed  bool

	mu        sync.Mutex // guards the rest
	txn       txn
	clock     clock
	settings  Settings
	catalog   catalog
	lastReset uint64
	seen      *seenIDs
	// counter hands out places, chains and document numbers.
	counter, committedCounter uint64

	journalCalls              uint64
	firstSeq                  uint64
	firstOffset, journalBytes uint64
	nextGrave                 []byte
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
func (e *Engine) Stage(c Call) (entry Entry, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.usable(); err != nil {
		return Entry{}, err
	}
	defer e.catch(&err)
	t := e.begin(c)
	var refusal *Refusal
	if err = t.apply(); errors.As(err, &refusal) {
		t, err = t.refuse(refusal)
	}
	if err != nil {
		return Entry{}, err
	}
	if err = t.commit(); err != nil {
		return Entry{}, err
	}
	return t.entry, e.trim()
}

// Sync waits until every call so far is on disk. It runs outside the lock, so
// concurrent callers share one flush.
func (e *Engine) Sync() (err error) {
	if !e.durable {
		return nil
	}
	e.closing.Lock()
	if err = e.usable(); err == nil {
		e.users.Add(1)
	}
	e.closing.Unlock()
	if err != nil {
		return err
	}
	defer e.users.Done()
	defer e.catch(&err)
	return e.db.LogData(nil, pebble.Sync)
}

func (e *Engine) usable() error {
	if e.closed {
		return ErrClosed
	}
	return e.Err()
}

// refuse takes back what the call has done, and begins an entry that records it.
func (t *txn) refuse(refusal *Refusal) (*txn, error) {
	e, tried := t.e, t.entry
	err := t.batch.Close()
	if tried.Total > 0 {
		err = cmp.Or(err, e.rollBack())
	}
	e.counter = e.committedCounter
	clip(&tried.Call)
	t = e.begin(tried.Call)
	t.entry.At, t.entry.Refusal, t.entry.Rules, t.entry.Found = tried.At, refusal, tried.Rules, tried.Found
	t.entry.DocumentRules = tried.DocumentRules
	// The item's history leads through the refusal.
	if found := tried.Found; found != nil && (found.Exists() || isGrave(found)) {
		marked := *found
		marked.last = ref{seq: t.entry.Seq}
		t.write(found, &marked, false)
	}
	return t, err
}

func (t *txn) commit() error {
	e, entry := t.e, &t.entry
	e.clock.shift(entry.Shift)
	e.settings, e.lastReset, e.committedCounter = entry.Settings, entry.lastReset, e.counter
	entry.skew, entry.counter, entry.offset = e.clock.skew, e.counter, e.journalBytes
	entry.Call.Document, entry.Call.Records = nil, nil
	t.writeNamed()
	e.journalBytes += t.setRecord(journalKey(entry.Seq), func(c *codec) { c.entry(entry) })
	if err := cmp.Or(t.commitBatch(), t.batch.Close()); err != nil {
		return err
	}
	e.seq.Store(entry.Seq)
	return nil
}

// Resolve returns the id behind a name on the wire, where a slash shows as %2F.
// An id that is stored as it is written wins.
func (e *Engine) Resolve(source, wireID string) (id string, err error) {
	slashed := strings.ReplaceAll(wireID, "%2F", "/")
	if slashed == wireID {
		return wireID, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.usable(); err != nil {
		return "", err
	}
	for _, space := range [...]byte{spaceItem, spaceGrave} {
		for _, id := range [...]string{wireID, slashed} {
			if found, err := readKey(e.db, itemKey(space, source, id), func([]byte) error { return nil }); found || err != nil {
				return id, err
			}
		}
	}
	return wireID, nil
}

// advanceHead keeps what a view has learnt: that a chain begins at place.
// Without it, a label that is emptied by pushes alone would make each look at
// it wade through more tombstones.
func (e *Engine) advanceHead(s strand, place, seenAt uint64) {
	if !e.mu.TryLock() {
		return
	}
	defer e.mu.Unlock()
	if l := e.catalog[s.labelID]; l != nil {
		if ch := l.chain(s.status, s.chain.id); ch != nil && ch.disturbed <= seenAt {
			ch.head = max(ch.head, place)
		}
	}
}
