package engine

import (
	"errors"
	"math"
	"slices"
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
func (e *Engine) KeepJournalFrom(seq uint64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.kept = keptCalls{}
	if seq > 0 {
		e.kept = keptCalls{first: seq, last: math.MaxUint64}
	}
}

// EndKeptCalls makes the newest call the last of those that KeepJournalFrom keeps.
func (e *Engine) EndKeptCalls() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.kept.last = min(e.kept.last, e.Seq())
}

// KeptFrom returns the first of the calls that KeepJournalFrom keeps, or 0.
func (e *Engine) KeptFrom() uint64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.kept.first
}

// trim keeps the journal within its bounds.
func (e *Engine) trim() error {
	e.mu.Lock()
	kept := e.kept
	e.mu.Unlock()
	journal, newest := &e.journal, e.Seq()
	oldest := e.state.firstSeq
	if kept.first <= oldest {
		oldest = max(oldest, kept.last)
	}
	if oldest >= newest {
		return nil
	}
	if oldest != journal.oldestSeq {
		entry, _, err := readEntry(e.db, oldest)
		if err != nil {
			return err
		}
		journal.oldestSeq, journal.oldestOffset = oldest, entry.offset
	}
	if newest-oldest < journal.maxCalls && journal.bytes-journal.oldestOffset <= journal.maxBytes {
		return nil
	}
	keepFrom, err := e.oldestToKeep(oldest+1, newest)
	if err != nil {
		return err
	}
	if oldest < kept.first && kept.first < keepFrom && keepFrom <= kept.last {
		keepFrom = kept.first
	}
	return e.dropBefore(keepFrom)
}

// oldestToKeep searches for the first entry that is followed by no more than nine tenths of the bounds.
func (e *Engine) oldestToKeep(low, newest uint64) (uint64, error) {
	journal := &e.journal
	low = max(low, newest+1-min(newest, journal.maxCalls-journal.maxCalls/10))
	for high := newest; low < high; {
		middle := (low + high) / 2
		entry, _, err := readEntry(e.db, middle)
		if err != nil {
			return 0, err
		}
		if journal.bytes-entry.offset > journal.maxBytes/10*9 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, nil
}

// dropBefore removes the entries before keepFrom, and what was kept only for them.
func (e *Engine) dropBefore(keepFrom uint64) error {
	if follower := e.follower.Load(); follower != nil {
		if err := e.lookInCall(func(v *View) error { return (*follower).BeforeTrim(v, keepFrom) }); err != nil {
			return err
		}
	}
	if err := e.saveCatalog(); err != nil {
		return err
	}
	first := e.state.firstSeq
	// Views stop counting on the entries before they go.
	e.republish(func(s *state) { s.firstSeq = keepFrom })
	b := newBatch(e.db)
	b.unsetRange(journalKey(first), journalKey(keepFrom))
	b.unsetRange(partKey(ref{seq: first}), partKey(ref{seq: keepFrom}))
	if err := e.dropRetiredDocuments(b, keepFrom); err != nil {
		return err
	}
	if err := e.dropDeletedIDs(b, keepFrom, 2*(keepFrom-first)); err != nil {
		return err
	}
	return b.finish()
}

// dropRetiredDocuments removes the documents that the entries before keepFrom retired.
func (e *Engine) dropRetiredDocuments(b *batch, keepFrom uint64) error {
	var retiredAgain map[uint64]bool
	return walk(e.db, newKey(spaceRetired), retiredKey(keepFrom, 0), false, func(k, owner []byte) (err error) {
		document, seq := numberAtEnd(k), numberAtEnd(k[:len(k)-8])
		needed := false
		// Only a later revert can have given the document back to its item.
		if seq < e.lastRevert {
			if retiredAgain == nil {
				retiredAgain, err = e.documentsRetiredFrom(keepFrom)
			}
			source, id := splitKey(owner)
			it, readErr := readItem(e.db, source, id)
			if err := errors.Join(err, readErr); err != nil {
				return err
			}
			needed = it.document == document || retiredAgain[document]
		}
		if !needed {
			b.unset(documentKey(document))
		}
		b.unset(k)
		return b.applyIfFull()
	})
}

func (e *Engine) documentsRetiredFrom(seq uint64) (map[uint64]bool, error) {
	documents := map[uint64]bool{}
	return documents, walk(e.db, retiredKey(seq, 0), prefixEnd(newKey(spaceRetired)), false, func(k, _ []byte) error {
		documents[numberAtEnd(k)] = true
		return nil
	})
}

// dropDeletedIDs goes round the deleted ids, up to limit of them at each trim,
// and removes those that have neither history nor a retained version left.
func (e *Engine) dropDeletedIDs(b *batch, keepFrom, limit uint64) error {
	all, now := newKey(spaceDeleted), e.Now()
	from := all.last(string(e.journal.nextDeleted))
	e.journal.nextDeleted = nil
	e.cache.forgetItems() // it may hold some of those that go
	return walk(e.db, from, prefixEnd(all), false, func(k, value []byte) error {
		if limit == 0 {
			e.journal.nextDeleted = slices.Clone(k[1:])
			return errStop
		}
		limit--
		it, err := decodeItemAt(k, value)
		if err != nil || it.last.seq >= keepFrom || it.RetainedAt(now) != "" {
			return err
		}
		b.unset(k)
		return b.applyIfFull()
	})
}
