package engine

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// The journal's bounds. Past either, the oldest tenth goes. The newest entry
// always stays whole, however large.
const (
	defaultJournalCalls = 100_000
	maxJournalBytes     = 256 << 20
)

// trim keeps the journal within its bounds.
func (e *Engine) trim() error {
	last := e.seq.Load()
	calls, size := last+1-e.firstSeq, e.journalBytes-e.firstOffset
	if calls <= 1 || calls <= e.journalCalls && size <= maxJournalBytes {
		return nil
	}
	// A binary search for the oldest entry to keep. What an entry takes up
	// begins with its parts, just after the record before it.
	low, high := max(e.firstSeq+1, last+1-min(last, e.journalCalls-e.journalCalls/10)), last
	offsetBefore := func(seq uint64) (uint64, error) {
		before, _, err := readEntry(e.db, seq-1)
		return before.offset, err
	}
	for low < high {
		middle := (low + high) / 2
		offset, err := offsetBefore(middle)
		if err != nil {
			return err
		}
		if e.journalBytes-offset > maxJournalBytes/10*9 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	offset, err := offsetBefore(low)
	if err != nil {
		return err
	}
	if err := e.dropBefore(low); err != nil {
		return err
	}
	e.firstSeq, e.firstOffset = low, offset
	return nil
}

// dropBefore removes the entries before seq, and what was kept only for them.
func (e *Engine) dropBefore(seq uint64) error {
	clear(e.txn.recent) // it may hold graves that go
	batch := e.db.NewBatch()
	commit := func() error {
		defer batch.Reset()
		return e.db.Apply(batch, pebble.NoSync)
	}
	unset := func(k []byte) error {
		if err := batch.Delete(k, nil); err != nil || batch.Count() < partSize {
			return err
		}
		return commit()
	}
	return cmp.Or(
		batch.DeleteRange(journalKey(e.firstSeq), journalKey(seq), nil),
		batch.DeleteRange(partKey(ref{seq: e.firstSeq}), partKey(ref{seq: seq}), nil),
		e.dropDocuments(seq, unset),
		e.dropGraves(seq, unset),
		commit(),
		batch.Close())
}

func (e *Engine) dropDocuments(seq uint64, unset func(k []byte) error) error {
	return walk(e.db, newKey(spaceGarbage), garbageKey(seq, 0), false, func(k, owner []byte) error {
		source, id := splitKey(owner)
		it, err := readItem(e.db, source, id)
		// A revert may have given the document back to its item.
		if number := numberAtEnd(k); err == nil && it.document != number {
			err = unset(documentKey(number))
		}
		return cmp.Or(err, unset(k))
	})
}

// dropGraves goes round the graves, a stretch at each trim, and removes those
// that have neither history nor a retained version left.
func (e *Engine) dropGraves(seq uint64, unset func(k []byte) error) error {
	all, left := newKey(spaceGrave), 2*(seq-e.firstSeq)
	from := append(slices.Clone(all), e.nextGrave...)
	e.nextGrave = nil
	return walk(e.db, from, prefixEnd(all), false, func(k, value []byte) error {
		if left == 0 {
			e.nextGrave = slices.Clone(k[1:])
			return errStop
		}
		left--
		return decoding(func(it Item) error {
			if it.last.seq >= seq || it.RetainedAt(e.clock.reading) != "" {
				return nil
			}
			return unset(k)
		})(k, value)
	})
}
