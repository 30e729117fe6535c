package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// Entry is the journal's record of one call.
type Entry struct {
	Seq     uint64 // counts from 1
	At      Time
	Call    Call
	Refusal *Refusal // nil if the call succeeded
	Rules   Rules
	// DocumentRules are the rules about documents that fired, beside those of the queue.
	DocumentRules DocumentRules
	// Count is how many items the call returned, removed, released or
	// imported, or how many reservations ran out during an advance.
	Count int
	// Among is how many items the source held before a sweep.
	Among int
	// Hidden is how many items a delete or a sweep left stored but hid from everyone (rule A8).
	Hidden int

	// Changes holds all Total changes, or the last up to 1,000 of a larger
	// call; View.EachChange reads them all. The item that a push, index or
	// fail names comes first.
	Changes []Change
	Total   int
	// Found is the item as a get or a refused call met it.
	Found *Item
	// Document comes with the answer to a get, and is not journalled.
	Document []byte

	Named          []NamedChange
	Checkpoints    []CheckpointChange // those of Named that are checkpoints
	Shift          time.Duration      // how far the call moved the clock
	Settings       Settings           // after the call
	SettingsBefore *Settings          // if the call set any

	// The newest entry is also the engine's saved state.
	skew                   time.Duration
	counter                uint64
	lastReset, resetBefore uint64
	lastRevert             uint64
	offset                 uint64 // journal bytes ever written before this record, with the call's parts
	parts                  uint64
}

// Change is one item before and after a call.
type Change struct{ Before, After Item }

// CheckpointChange is one checkpoint before and after a call.
type CheckpointChange struct{ Source, Name, Before, After string }

// ref points into the journal. Each state of an item holds the ref of the
// record that made it, so its history is a linked list that needs no index.
type ref struct{ seq, part uint64 }

// Changed reports whether there is anything to take back.
func (e Entry) Changed() bool {
	return e.Total > 0 || len(e.Named) > 0 || e.Shift != 0 || e.SettingsBefore != nil
}

// Items returns what a push, index, fail or get left or found, or a poll returned.
func (e Entry) Items() []Item {
	if e.Refusal != nil {
		return nil
	}
	switch e.Call.Op {
	case OpGet:
		return []Item{*e.Found}
	case OpPush, OpIndex, OpFail:
		return []Item{e.Changes[0].After}
	case OpPoll:
		items := make([]Item, len(e.Changes))
		for i, change := range e.Changes {
			items[i] = change.After
		}
		return items
	}
	return nil
}

func readEntry(r pebble.Reader, seq uint64) (e Entry, found bool, err error) {
	found, err = readKey(r, journalKey(seq), func(value []byte) (err error) {
		e, err = decodeEntry(value)
		return err
	})
	return e, found, err
}

// eachEntry visits the entries from first to last, both included.
func eachEntry(r pebble.Reader, first, last uint64, backward bool, visit func(Entry) error) error {
	if first > last {
		return nil
	}
	return walk(r, journalKey(first), prefixEnd(journalKey(last)), backward, func(_, value []byte) error {
		e, err := decodeEntry(value)
		if err != nil {
			return err
		}
		return visit(e)
	})
}

func readPart(r pebble.Reader, e Entry, part uint64) (changes []Change, err error) {
	if part == e.parts {
		return e.Changes, nil
	}
	found, err := readKey(r, partKey(ref{e.Seq, part}), func(value []byte) (err error) {
		changes, err = decodePart(value)
		return err
	})
	if !found {
		return nil, cmp.Or(err, errDamaged)
	}
	return changes, err
}

func eachChange(r pebble.Reader, e Entry, backward bool, visit func(Change) error) error {
	for n := range e.parts + 1 {
		part, order := n, slices.All[[]Change]
		if backward {
			part, order = e.parts-n, slices.Backward[[]Change]
		}
		changes, err := readPart(r, e, part)
		if err != nil {
			return err
		}
		for _, change := range order(changes) {
			if err := visit(change); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachChangeBetween visits the changes of the calls from first to last, both included.
func eachChangeBetween(r pebble.Reader, first, last uint64, visit func(Change) error) error {
	return eachEntry(r, first, last, false, func(e Entry) error { return eachChange(r, e, false, visit) })
}

func readDocument(r pebble.Reader, it Item) (document []byte, err error) {
	if it.document != 0 {
		_, err = readKey(r, documentKey(it.document), func(value []byte) error {
			document = slices.Clone(value)
			return nil
		})
	}
	return document, err
}
