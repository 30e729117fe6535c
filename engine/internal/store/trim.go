package store

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// The journal's bounds. A call stays, however large it is itself, until that
// many calls or bytes have followed it. Then the oldest tenth goes. The bytes
// include the documents that calls replaced or removed.
const (
	defaultJournalCalls = 100_000
	defaultJournalBytes = 256 << 20
)

// journalExtent says how far the journal reaches.
type journalExtent struct {
	maxCalls, maxBytes uint64
	bytes              uint64 // ever written
	// oldestSeq and oldestOffset are those of the entry that has to go first.
	oldestSeq, oldestOffset uint64
	nextDeleted             []byte // where dropDeletedIDs goes on
}

// keptCalls are consecutive calls that the journal keeps or drops as if they were one.
type keptCalls struct{ first, last uint64 }

// KeepJournalFrom makes the calls from seq up to EndKeptCalls count as one call
// for the journal's bounds, so that a command of very many calls can be undone.
// It replaces the calls that were kept before, and 0 keeps none. It lasts until
// the store is closed.
func (s *Store) KeepJournalFrom(seq uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = keptCalls{}
	if seq > 0 {
		s.kept = keptCalls{first: seq, last: math.MaxUint64}
	}
}

// EndKeptCalls makes the newest call the last of those that KeepJournalFrom keeps.
func (s *Store) EndKeptCalls() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept.last = min(s.kept.last, s.Seq())
}

// KeptFrom returns the first of the calls that KeepJournalFrom keeps, or 0.
func (s *Store) KeptFrom() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept.first
}

// trim keeps the journal within its bounds.
func (s *Store) trim() error {
	s.mu.Lock()
	kept := s.kept
	s.mu.Unlock()
	journal, newest := &s.journal, s.Seq()
	oldest := s.state.firstSeq
	if kept.first <= oldest {
		oldest = max(oldest, kept.last)
	}
	if oldest >= newest {
		return nil
	}
	if oldest != journal.oldestSeq {
		entry, _, err := readEntry(s.db, oldest)
		if err != nil {
			return err
		}
		journal.oldestSeq, journal.oldestOffset = oldest, entry.Stored.Offset
	}
	if newest-oldest < journal.maxCalls && journal.bytes-journal.oldestOffset <= journal.maxBytes {
		return nil
	}
	keepFrom, err := s.oldestToKeep(oldest+1, newest)
	if err != nil {
		return err
	}
	if oldest < kept.first && kept.first < keepFrom && keepFrom <= kept.last {
		keepFrom = kept.first
	}
	return s.dropBefore(keepFrom)
}

// oldestToKeep searches for the first entry that is followed by no more than nine tenths of the bounds.
func (s *Store) oldestToKeep(low, newest uint64) (uint64, error) {
	journal := &s.journal
	low = max(low, newest+1-min(newest, journal.maxCalls-journal.maxCalls/10))
	for high := newest; low < high; {
		middle := (low + high) / 2
		entry, _, err := readEntry(s.db, middle)
		if err != nil {
			return 0, err
		}
		if journal.bytes-entry.Stored.Offset > journal.maxBytes/10*9 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, nil
}

// dropBefore removes the entries before keepFrom, and what was kept only for them.
func (s *Store) dropBefore(keepFrom uint64) error {
	if follower := s.follower.Load(); follower != nil {
		if err := s.lookInCall(func(v *View) error { return (*follower).BeforeTrim(v, keepFrom) }); err != nil {
			return err
		}
	}
	if err := s.saveCatalog(); err != nil {
		return err
	}
	first := s.state.firstSeq
	// Views stop counting on the entries before they go.
	s.republish(func(next *state) { next.firstSeq = keepFrom })
	b := newBatch(s.db)
	b.unsetRange(journalKey(first), journalKey(keepFrom))
	b.unsetRange(partKey(queue.Ref{Seq: first}), partKey(queue.Ref{Seq: keepFrom}))
	if err := s.dropRetiredDocuments(b, keepFrom); err != nil {
		return err
	}
	if err := s.dropDeletedIDs(b, keepFrom, 2*(keepFrom-first)); err != nil {
		return err
	}
	return b.finish()
}

// dropRetiredDocuments removes the documents that the entries before keepFrom retired.
func (s *Store) dropRetiredDocuments(b *batch, keepFrom uint64) error {
	var retiredAgain map[uint64]bool
	return walk(s.db, newKey(spaceRetired), retiredKey(keepFrom, 0), false, func(k, owner []byte) (err error) {
		document, seq := numberAtEnd(k), numberAtEnd(k[:len(k)-8])
		needed := false
		// Only a later revert can have given the document back to its item.
		if seq < s.lastRevert {
			if retiredAgain == nil {
				retiredAgain, err = s.documentsRetiredFrom(keepFrom)
			}
			source, id := splitKey(owner)
			it, readErr := readItem(s.db, source, id)
			if err := errors.Join(err, readErr); err != nil {
				return err
			}
			needed = it.Stored.Document == document || retiredAgain[document]
		}
		if !needed {
			b.unset(documentKey(document))
		}
		b.unset(k)
		return b.applyIfFull()
	})
}

func (s *Store) documentsRetiredFrom(seq uint64) (map[uint64]bool, error) {
	documents := map[uint64]bool{}
	return documents, walk(s.db, retiredKey(seq, 0), prefixEnd(newKey(spaceRetired)), false, func(k, _ []byte) error {
		documents[numberAtEnd(k)] = true
		return nil
	})
}

// dropDeletedIDs goes round the deleted ids, up to limit of them at each trim,
// and removes those that have neither history nor a retained version left.
func (s *Store) dropDeletedIDs(b *batch, keepFrom, limit uint64) error {
	all, now := newKey(spaceDeleted), s.Now()
	from := all.last(string(s.journal.nextDeleted))
	s.journal.nextDeleted = nil
	s.cache.forgetItems() // it may hold some of those that go
	return walk(s.db, from, prefixEnd(all), false, func(k, value []byte) error {
		if limit == 0 {
			s.journal.nextDeleted = slices.Clone(k[1:])
			return errStop
		}
		limit--
		it, err := decodeItemAt(k, value)
		if err != nil || it.Stored.Last.Seq >= keepFrom || it.RetainedAt(now) != "" {
			return err
		}
		b.unset(k)
		return b.applyIfFull()
	})
}

// Pebble marks each removed key with a tombstone, which an iterator has to step
// over until a compaction drops it, and that may take many more writes. It can
// jump over a removed range. So after a large call the long runs of tombstones
// in the indexes are removed once more, as ranges.

// minTombstoneRun is the shortest run that is worth a range, which every read has to consider.
const minTombstoneRun = 256

// coverTombstones follows a call that wrote so many changes, even if they were taken back.
func (s *Store) coverTombstones(changes int) error {
	// It reads the whole indexes, so the call must have been large beside the store.
	if changes < PartSize || 10*changes < countItems(s.catalog.allChains()) {
		return nil
	}
	b := newBatch(s.db)
	for _, space := range [...]byte{spaceItem, spaceChild, spaceACLChild} {
		if err := coverTombstonesIn(b, space); err != nil {
			return err
		}
	}
	if err := b.finish(); err != nil || s.durable {
		return err
	}
	// A range does not help with the tombstones in its own memtable. A store on disk has
	// to wait for its next flush, since asking for one crashes the process on a full disk.
	return s.db.Flush()
}

func coverTombstonesIn(b *batch, space byte) error {
	from, end := key{space}, key{space + 1}
	iter, err := b.db.NewIter(&pebble.IterOptions{LowerBound: slices.Clone(from), UpperBound: end})
	if err != nil {
		return err
	}
	var stepped uint64
	for first, more := true, true; more; first = false {
		more = move(iter, first, false)
		next := end
		if more {
			next = iter.Key()
		} else if iter.Error() != nil {
			break
		}
		steps := iter.Stats().InternalStats.PointCount
		if steps-stepped > minTombstoneRun && string(from) < string(next) {
			b.unsetRange(from, next)
		}
		stepped = steps
		from = append(append(from[:0], next...), 0)
	}
	return cmp.Or(iter.Error(), iter.Close())
}
