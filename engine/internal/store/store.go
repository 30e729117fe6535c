// Package store keeps items, documents and the journal in Pebble. It decides no rule of the queue: a Txn writes what
// its caller has made of an item, and a View reads. Begin with commit.go, which tells how a call reaches the disk, and
// keys.go, which says where things lie.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// errClosed is the answer of a store after Close.
var errClosed = errors.New("the store is closed")

// Store is one open store. It is safe for concurrent use: calls take effect
// one at a time, in the order of the journal, and views never wait for them.
type Store struct {
	*health
	db          *pebble.DB
	release     func() error // gives up the folder
	durable     bool
	reversed    queue.Rules
	directCalls uint64         // directCallsAfterView, or less in a test
	users       sync.WaitGroup // those who use db without callMu, and whom Close waits for
	follower    atomic.Pointer[Follower]

	// callMu is held for the whole of a call, and is taken before mu.
	callMu   sync.Mutex
	txn      Txn
	catalog  catalog // with the changes of the call under way
	toReplay int     // calls and changes since the catalog was saved
	heads    staleHeads
	cache    cache
	journal  journalExtent
	last     queue.EntryStorage // of the newest entry
	counter  uint64             // hands out places, chains and document numbers

	pending pendingItems

	// mu guards what views read. It is never held while waiting for the disk.
	mu         sync.Mutex
	closed     bool
	clock      clock
	state      atomic.Pointer[state] // may be read without mu
	committing *state                // the next state, while its batch is being applied
	large      *largeCall
	largeBegan chan struct{} // closed while large is set
	kept       keptCalls
	// See pending.go.
	hasPending  bool   // Pebble may lack items of state or committing
	directUntil uint64 // the last call that may leave no item pending
}

// Options say which store to open. The zero value is a new one in memory, on
// the manual clock.
type Options struct {
	// Dir is the store's folder. Unless MustExist is set, a missing or empty
	// one becomes a new store.
	Dir       string
	MustExist bool
	// Wall makes the clock follow real time, as in time.Now.
	Wall func() time.Time
	// Reversed holds the rules whose Guess takes its other value, to try out whether a connector depends on it.
	// It is not stored.
	Reversed queue.Rules
	// JournalCalls is how many calls the journal keeps, if not the default of 100,000. It is not stored.
	JournalCalls uint64

	disk         vfs.FS
	journalBytes uint64
	directCalls  uint64
}

// Open opens a store.
func Open(o Options) (*Store, error) {
	s := &Store{
		health:      newHealth(),
		durable:     o.Dir != "",
		reversed:    o.Reversed,
		directCalls: cmp.Or(o.directCalls, directCallsAfterView),
		largeBegan:  make(chan struct{}),
		clock:       clock{wall: o.Wall},
		heads:       staleHeads{chains: map[chainID]bool{}},
		cache:       cache{items: map[queue.ItemKey]*queue.Item{}},
		pending:     pendingItems{byKey: map[queue.ItemKey]int{}},
		journal: journalExtent{
			maxCalls: cmp.Or(o.JournalCalls, defaultJournalCalls),
			maxBytes: cmp.Or(o.journalBytes, defaultJournalBytes),
		},
	}
	if err := s.open(o); err != nil {
		return nil, fmt.Errorf("cannot open the store %q: %w", o.Dir, err)
	}
	return s, nil
}

func (s *Store) open(o Options) error {
	options := pebbleOptions(s.health, s.durable)
	if !s.durable {
		options.FS, options.DisableWAL = newMemoryDisk(), true
		return s.openPebble("", options)
	}
	folder, err := claimFolder(cmp.Or(o.disk, realDisk), o.Dir, o.MustExist)
	if err != nil {
		return err
	}
	options.FS, options.Lock = folder, folder.lock
	if err := upgradeMarker(folder, options); err != nil {
		return errors.Join(explainMissingFile(err), folder.lock.Close())
	}
	s.release = func() error {
		if err := s.replayLog(o.Dir, options); err != nil {
			return err
		}
		return cmp.Or(folder.forgetLogs(isLog), folder.lock.Close())
	}
	if err := s.openPebble(o.Dir, options); err != nil {
		return explainMissingFile(err)
	}
	if o.disk == nil {
		makePrivate(o.Dir)
	}
	return nil
}

func (s *Store) openPebble(dir string, options *pebble.Options) error {
	return s.unlessFailed(func() (err error) {
		s.db, err = s.openGuarded(dir, options)
		if err != nil {
			return err
		}
		return s.recoverState()
	})
}

// replayLog replays the log of a closed store, so that the next Open need not.
// Pebble's Flush would do, but it crashes the process on a full disk.
func (h *health) replayLog(dir string, options *pebble.Options) error {
	db, err := h.openGuarded(dir, options)
	if err != nil {
		return err
	}
	return db.Close()
}

// recoverState resumes from the newest entry, and takes back a call that was cut short.
func (s *Store) recoverState() error {
	s.txn = Txn{store: s, batch: newBatch(s.db), namedChanges: map[queue.NamedKey]int{}}
	r := newReader(s.db)
	oldest, _ := r.journalEnd(false)
	newest, journalBytes := r.journalEnd(true)
	if newest.Seq == 0 {
		oldest.Seq, newest.Settings, s.cache.written = 1, queue.DefaultSettings(), new(idFilter)
		if s.clock.wall == nil {
			newest.At = manualStart
		}
	}
	s.last, s.counter, s.journal.bytes = newest.Stored, newest.Stored.Counter, journalBytes
	s.state.Store(&state{Seq: newest.Seq, FirstSeq: oldest.Seq, LastReset: s.last.LastReset, Settings: newest.Settings})
	reading := newest.At.Add(newest.Shift)
	if saved := r.savedClock(); saved.seq == newest.Seq {
		reading = max(reading, saved.reading)
	}
	s.clock.resume(reading, s.last.Skew)
	for _, step := range []func() error{r.Err, s.moveFormat1Checkpoints, s.replayJournal, s.rollBack} {
		if err := step(); err != nil {
			return err
		}
	}
	s.republish(func(next *state) { next.catalog = s.catalog.clone() })
	return nil
}

// Close cancels a large call, waits for open views, and closes the store. A
// store that has failed is left as a crash would leave it.
func (s *Store) Close() error {
	s.CancelWork()
	return s.unlessFailed(func() error {
		if !s.markClosed() {
			return nil
		}
		s.users.Wait()
		if !s.durable {
			return s.db.Close()
		}
		s.callMu.Lock()
		defer s.callMu.Unlock()
		if err := s.saveCatalog(); err != nil {
			return err
		}
		clock := encodeSavedClock(s.Seq(), s.Now())
		if err := cmp.Or(s.db.Set(newKey(spaceClock), clock, pebble.NoSync), syncLog(s.db)); err != nil {
			return err
		}
		if err := s.db.Close(); err != nil {
			return err
		}
		return s.release()
	})
}

// markClosed refuses all further calls and views, and reports whether the store was usable until now.
func (s *Store) markClosed() bool {
	s.callMu.Lock()
	defer s.callMu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	wasUsable := s.usable() == nil
	s.closed = true
	return wasUsable
}

// Seq returns the number of the newest call. It never waits.
func (s *Store) Seq() uint64 { return s.state.Load().Seq }

// Settings returns the settings after the newest call.
func (s *Store) Settings() queue.Settings { return s.state.Load().Settings }

// Durable reports whether the store outlives the process.
func (s *Store) Durable() bool { return s.durable }

// Now reads the clock.
func (s *Store) Now() queue.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clock.now()
}

// usable needs one of the two locks.
func (s *Store) usable() error {
	if s.closed {
		return errClosed
	}
	return s.Err()
}

// whileOpen runs work beside the calls, and keeps Close waiting meanwhile.
func (s *Store) whileOpen(work func() error) error {
	s.mu.Lock()
	err := s.usable()
	if err == nil {
		s.users.Add(1)
	}
	s.mu.Unlock()
	if err != nil {
		return err
	}
	defer s.users.Done()
	return work()
}

// Resolve returns the id behind a name on the wire, where a slash shows as %2F.
// An id that is stored as it is written wins.
func (s *Store) Resolve(source, wireID string) (id string, err error) {
	slashed := cloudsearch.SlashedID(wireID)
	if slashed == wireID {
		return wireID, nil
	}
	id = wireID
	err = s.whileOpen(func() error {
		r := newReader(s.db)
		for _, space := range [...]byte{spaceItem, spaceDeleted} {
			for _, candidate := range [...]string{wireID, slashed} {
				if s.hasID(r, space, queue.ItemKey{Source: source, ID: candidate}) {
					id = candidate
					return r.Err()
				}
			}
		}
		return r.Err()
	})
	return id, err
}
