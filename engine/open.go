package engine

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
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

	disk         vfs.FS
	journalCalls uint64
}

// Open opens a store.
func Open(o Options) (*Engine, error) {
	e := &Engine{
		health: &health{failed: make(chan struct{})}, durable: o.Dir != "",
		clock: clock{wall: o.Wall}, settings: DefaultSettings(),
		firstSeq: 1, journalCalls: cmp.Or(o.journalCalls, defaultJournalCalls),
	}
	options := e.pebbleOptions()
	if e.durable {
		disk := cmp.Or(o.disk, vfs.Default)
		lock, err := claimFolder(disk, o.Dir, o.MustExist)
		if err != nil {
			return nil, fmt.Errorf("cannot open the store %q: %w", o.Dir, err)
		}
		options.FS, options.Lock = guardedDisk{disk, pebbleLogger{e.health}}, lock
		e.release = func() error { return cmp.Or(settle(o.Dir, options), lock.Close()) }
	} else {
		options.FS, options.DisableWAL = vfs.NewMem(), true
	}
	err := e.unlessFailed(func() (err error) {
		if e.db, err = pebble.Open(o.Dir, options); err != nil {
			return err
		}
		if err := migrate(e.db); err != nil {
			return err
		}
		return e.recoverState()
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %q: %w", o.Dir, err)
	}
	return e, nil
}

// settle replays the log of a closed store, so that the next Open need not.
// Pebble's Flush would do, but it crashes the process on a full disk.
func settle(dir string, options *pebble.Options) error {
	db, err := pebble.Open(dir, options)
	if err != nil {
		return err
	}
	return db.Close()
}

func (e *Engine) pebbleOptions() *pebble.Options {
	options := &pebble.Options{
		// Pinned, so that a newer Pebble does not rewrite a store unasked.
		FormatMajorVersion: pebble.FormatColumnarBlocks,
		MemTableSize:       32 << 20,
		CacheSize:          192 << 20,
		Logger:             pebbleLogger{e.health},
		EventListener: &pebble.EventListener{
			BackgroundError: e.fail,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { e.fail(info.Details) },
		},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	return options
}

// recoverState resumes from the newest entry.
func (e *Engine) recoverState() (err error) {
	reading, skew := manualStart, time.Duration(0)
	if e.clock.wall != nil {
		reading = 0
	}
	journal := newKey(spaceJournal)
	for _, newest := range [...]bool{false, true} {
		err := walk(e.db, journal, prefixEnd(journal), newest, func(_, value []byte) error {
			entry, err := decodeEntry(value)
			if newest {
				e.seq.Store(entry.Seq)
				e.settings, e.lastReset = entry.Settings, entry.lastReset
				e.counter, e.committedCounter = entry.counter, entry.counter
				e.journalBytes = entry.offset + uint64(len(value))
				reading, skew = entry.At.Add(entry.Shift), entry.skew
			} else {
				e.firstSeq, e.firstOffset = entry.Seq, entry.offset
			}
			return cmp.Or(err, errStop)
		})
		if err != nil {
			return err
		}
	}
	_, err = readKey(e.db, newKey(spaceClock), func(value []byte) error {
		var saved savedClock
		fields := reader(value)
		if fields.savedClock(&saved); saved.seq == e.seq.Load() {
			reading = max(reading, saved.reading)
		}
		return fields.err
	})
	if err != nil {
		return err
	}
	e.clock.resume(reading, skew)
	if e.seq.Load() == 0 {
		e.seen = &seenIDs{seed: maphash.MakeSeed()}
	}
	if cutShort, err := hasPrefix(e.db, newKey(spacePart).number(e.seq.Load()+1)); cutShort || err != nil {
		return cmp.Or(err, e.rollBack())
	}
	e.catalog, err = loadCatalog(e.db, 0)
	return err
}

// savedClock is how far the wall clock had run on after call seq.
type savedClock struct {
	seq     uint64
	reading Time
}

// Close waits for open views, and closes the store. A store that has failed is
// left as a crash would leave it.
func (e *Engine) Close() error {
	return e.unlessFailed(func() error {
		e.mu.Lock()
		e.closing.Lock()
		already := e.closed
		e.closed = true
		e.closing.Unlock()
		saved := codec{}
		saved.savedClock(&savedClock{e.seq.Load(), e.clock.now()})
		e.mu.Unlock()
		if already || e.Err() != nil {
			return nil
		}
		e.users.Wait()
		if !e.durable {
			return e.db.Close()
		}
		if err := cmp.Or(e.db.Set(newKey(spaceClock), saved.buf, pebble.Sync), e.db.Close()); err != nil {
			return err
		}
		return e.release()
	})
}
