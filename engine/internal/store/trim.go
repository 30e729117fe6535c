package store

import (
	"math"
	"slices"
	"sort"
	"sync"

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
	oldest := s.state.Load().FirstSeq
	if kept.first <= oldest {
		oldest = max(oldest, kept.last)
	}
	if oldest >= newest {
		return nil
	}
	r := s.txn.reader
	offsetOf := func(seq uint64) uint64 {
		entry, _ := r.entry(seq)
		return entry.Stored.Offset
	}
	if oldest != journal.oldestSeq {
		journal.oldestSeq, journal.oldestOffset = oldest, offsetOf(oldest)
	}
	if newest-oldest < journal.maxCalls && journal.bytes-journal.oldestOffset <= journal.maxBytes {
		return r.Err()
	}
	// The first entry to keep is followed by no more than nine tenths of the bounds.
	keepFrom := max(oldest+1, newest+1-min(newest, journal.maxCalls-journal.maxCalls/10))
	keepFrom += uint64(sort.Search(int(newest-keepFrom), func(i int) bool {
		return journal.bytes-offsetOf(keepFrom+uint64(i)) <= journal.maxBytes/10*9
	}))
	if oldest < kept.first && kept.first < keepFrom && keepFrom <= kept.last {
		keepFrom = kept.first
	}
	if r.Err() != nil {
		return r.Err()
	}
	return s.dropBefore(keepFrom)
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
	first := s.state.Load().FirstSeq
	// Views stop counting on the entries before they go.
	s.republish(func(next *state) { next.FirstSeq = keepFrom })
	b := newBatch(s.db)
	b.unsetRange(journalKey(first), journalKey(keepFrom))
	b.unsetRange(partKey(queue.Ref{Seq: first}), partKey(queue.Ref{Seq: keepFrom}))
	s.dropRetiredDocuments(b, keepFrom)
	s.dropDeletedIDs(b, keepFrom, 2*(keepFrom-first))
	return b.finish()
}

// dropRetiredDocuments removes the documents that the entries before keepFrom retired.
func (s *Store) dropRetiredDocuments(b *batch, keepFrom uint64) {
	retiredAgain := sync.OnceValue(func() map[uint64]bool {
		documents := map[uint64]bool{}
		for k := range b.between(retiredKey(keepFrom, 0), key{spaceRetired + 1}, false) {
			documents[numberAtEnd(k)] = true
		}
		return documents
	})
	for k, owner := range b.between(key{spaceRetired}, retiredKey(keepFrom, 0), false) {
		document, seq := numberAtEnd(k), numberAtEnd(k[:len(k)-8])
		// Only a later revert can have given the document back to its item.
		mayBeBack := seq < s.last.LastRevert
		isNeeded := mayBeBack && (b.storedItem(splitKey(owner)).Stored.Document == document || retiredAgain()[document])
		if !isNeeded {
			b.unset(documentKey(document))
		}
		b.unset(k)
		b.applyIfFull()
	}
}

// dropDeletedIDs goes round the deleted ids, up to limit of them at each trim,
// and removes those that have neither history nor a retained version left.
func (s *Store) dropDeletedIDs(b *batch, keepFrom, limit uint64) {
	from, now := append(key{spaceDeleted}, s.journal.nextDeleted...), s.Now()
	s.journal.nextDeleted = nil
	clear(s.cache.items) // it may hold some of those that go
	for k, record := range b.between(from, key{spaceDeleted + 1}, false) {
		if limit == 0 {
			s.journal.nextDeleted = slices.Clone(k[1:])
			return
		}
		limit--
		if it := b.decodeItem(k, record); it.Stored.Last.Seq < keepFrom && it.RetainedAt(now) == "" {
			b.unset(k)
			b.applyIfFull()
		}
	}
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
	if changes < PartSize || 10*changes < s.catalog.items() {
		return nil
	}
	b := newBatch(s.db)
	for _, space := range [...]byte{spaceItem, spaceChild, spaceACLChild} {
		b.coverTombstonesIn(space)
	}
	if err := b.finish(); err != nil || s.durable {
		return err
	}
	// A range does not help with the tombstones in its own memtable. A store on disk has
	// to wait for its next flush, since asking for one crashes the process on a full disk.
	return s.db.Flush()
}

func (b *batch) coverTombstonesIn(space byte) {
	from, end := key{space}, key{space + 1}
	b.withIterator(key{space}, end, func(iterator *pebble.Iterator) {
		var stepped uint64
		coverUpTo := func(next key) {
			steps := iterator.Stats().InternalStats.PointCount
			if steps-stepped > minTombstoneRun && string(from) < string(next) {
				b.unsetRange(from, next)
			}
			stepped, from = steps, append(append(from[:0], next...), 0)
		}
		for more := iterator.First(); more; more = iterator.Next() {
			coverUpTo(iterator.Key())
		}
		coverUpTo(end) // after an error the batch is not applied
	})
}
