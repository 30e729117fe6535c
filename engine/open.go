package engine

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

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
	Reversed Rules
	// JournalCalls is how many calls the journal keeps, if not the default of 100,000. It is not stored.
	JournalCalls uint64

	disk         vfs.FS
	journalBytes uint64
	directCalls  uint64
}

// Open opens a store.
func Open(o Options) (*Engine, error) {
	e := &Engine{
		health:      newHealth(),
		durable:     o.Dir != "",
		reversed:    o.Reversed,
		directCalls: cmp.Or(o.directCalls, directCallsAfterView),
		largeBegan:  make(chan struct{}),
		clock:       clock{wall: o.Wall},
		unsaved:     newUnsavedCatalog(),
		journal: journalExtent{
			maxCalls: cmp.Or(o.JournalCalls, defaultJournalCalls),
			maxBytes: cmp.Or(o.journalBytes, defaultJournalBytes),
		},
	}
	if err := e.open(o); err != nil {
		return nil, fmt.Errorf("cannot open the store %q: %w", o.Dir, err)
	}
	return e, nil
}

func (e *Engine) open(o Options) error {
	options := pebbleOptions(e.health, e.durable)
	if !e.durable {
		options.FS, options.DisableWAL = newMemoryDisk(), true
		return e.openPebble("", options)
	}
	folder, err := claimFolder(cmp.Or(o.disk, realDisk), o.Dir, o.MustExist)
	if err != nil {
		return err
	}
	options.FS, options.Lock = folder, folder.lock
	if err := upgradeMarker(folder, options); err != nil {
		return errors.Join(explainMissingFile(err), folder.lock.Close())
	}
	e.release = func() error {
		if err := e.replayLog(o.Dir, options); err != nil {
			return err
		}
		return cmp.Or(folder.forgetLogs(isLog), folder.lock.Close())
	}
	if err := e.openPebble(o.Dir, options); err != nil {
		return explainMissingFile(err)
	}
	if o.disk == nil {
		makePrivate(o.Dir)
	}
	return nil
}

func (e *Engine) openPebble(dir string, options *pebble.Options) error {
	return e.unlessFailed(func() (err error) {
		e.db, err = e.openGuarded(dir, options)
		if err != nil {
			return err
		}
		return e.recoverState()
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
func (e *Engine) recoverState() error {
	oldest, _, err := readJournalEnd(e.db, false)
	if err != nil {
		return err
	}
	newest, size, err := readJournalEnd(e.db, true)
	if err != nil {
		return err
	}
	if newest.Seq == 0 {
		oldest.Seq, newest.Settings = 1, DefaultSettings()
		if e.clock.wall == nil {
			newest.At = manualStart
		}
	}
	e.seq.Store(newest.Seq)
	e.counter, e.savedCounter, e.lastRevert = newest.counter, newest.counter, newest.lastRevert
	e.journal.bytes = newest.offset + size
	e.cache = newCache(newest.Seq == 0)
	e.txn = txn{e: e, batch: newBatch(e.db), withView: e.lookInCall, namedChanges: map[NamedKey]int{}}

	saved, err := readSavedClock(e.db)
	if err != nil {
		return err
	}
	reading := newest.At.Add(newest.Shift)
	if saved.seq == newest.Seq {
		reading = max(reading, saved.reading)
	}
	e.clock.resume(reading, newest.skew)

	for _, step := range []func() error{e.moveFormat1Checkpoints, e.replayJournal, e.rollBack} {
		if err := step(); err != nil {
			return err
		}
	}
	e.state = &state{
		seq:       newest.Seq,
		firstSeq:  oldest.Seq,
		lastReset: newest.lastReset,
		settings:  newest.Settings,
		catalog:   e.catalog.clone(),
	}
	return nil
}

// readJournalEnd returns the oldest or the newest entry, and the size of its
// record. If the journal is empty, both are zero.
func readJournalEnd(r pebble.Reader, newest bool) (entry Entry, size uint64, err error) {
	journal := newKey(spaceJournal)
	err = walk(r, journal, prefixEnd(journal), newest, func(_, value []byte) (err error) {
		entry, err = decodeEntry(value)
		size = uint64(len(value))
		return cmp.Or(err, errStop)
	})
	return entry, size, err
}

func readSavedClock(r pebble.Reader) (saved savedClock, err error) {
	_, err = readKey(r, newKey(spaceClock), func(value []byte) error {
		fields := reader(value)
		fields.savedClock(&saved)
		return fields.err
	})
	return saved, err
}

func encodeSavedClock(seq uint64, reading Time) []byte {
	var c codec
	c.savedClock(&savedClock{seq, reading})
	return c.buf
}

// Close cancels a large call, waits for open views, and closes the store. A
// store that has failed is left as a crash would leave it.
func (e *Engine) Close() error {
	e.CancelWork()
	return e.unlessFailed(func() error {
		if !e.markClosed() {
			return nil
		}
		e.users.Wait()
		if !e.durable {
			return e.db.Close()
		}
		e.callMu.Lock()
		defer e.callMu.Unlock()
		if err := e.saveCatalog(); err != nil {
			return err
		}
		clock := encodeSavedClock(e.Seq(), e.Now())
		if err := cmp.Or(e.db.Set(newKey(spaceClock), clock, pebble.Sync), e.db.Close()); err != nil {
			return err
		}
		return e.release()
	})
}

// markClosed refuses all further calls and views, and reports whether the store was usable until now.
func (e *Engine) markClosed() bool {
	e.callMu.Lock()
	defer e.callMu.Unlock()
	e.mu.Lock()
	defer e.mu.Unlock()
	wasUsable := e.usable() == nil
	e.closed = true
	return wasUsable
}
