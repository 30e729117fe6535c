package store

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

func readEntry(r pebble.Reader, seq uint64) (e queue.Entry, found bool, err error) {
	found, err = readKey(r, journalKey(seq), func(value []byte) (err error) {
		e, err = decodeEntry(value)
		return err
	})
	return e, found, err
}

// eachEntry visits the entries from first to last, both included.
func eachEntry(r pebble.Reader, first, last uint64, backward bool, visit func(queue.Entry) error) error {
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

func readPart(r pebble.Reader, e queue.Entry, part uint64) (changes []queue.Change, err error) {
	if part == e.Stored.Parts {
		return e.Changes, nil
	}
	found, err := readKey(r, partKey(queue.Ref{Seq: e.Seq, Part: part}), func(value []byte) (err error) {
		changes, err = decodePart(value)
		return err
	})
	if !found {
		return nil, cmp.Or(err, errDamaged)
	}
	return changes, err
}

func eachChange(r pebble.Reader, e queue.Entry, backward bool, visit func(queue.Change) error) error {
	for n := range e.Stored.Parts + 1 {
		part, order := n, slices.All[[]queue.Change]
		if backward {
			part, order = e.Stored.Parts-n, slices.Backward[[]queue.Change]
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
func eachChangeBetween(r pebble.Reader, first, last uint64, visit func(queue.Change) error) error {
	return eachEntry(r, first, last, false, func(e queue.Entry) error { return eachChange(r, e, false, visit) })
}

func readDocument(r pebble.Reader, it queue.Item) (document []byte, err error) {
	if it.Stored.Document != 0 {
		_, err = readKey(r, documentKey(it.Stored.Document), func(value []byte) error {
			document = slices.Clone(value)
			return nil
		})
	}
	return document, err
}

// Entry returns call seq, if the journal still holds it.
func (v *View) Entry(seq uint64) (entry queue.Entry, found bool, err error) {
	return readEntry(v.snapshot, seq)
}

// Entries visits the calls between two numbers, both included, until visit
// returns false. It goes backward if from is above to.
func (v *View) Entries(from, to uint64, visit func(queue.Entry) bool) error {
	first, last := max(min(from, to), v.FirstSeq), min(max(from, to), v.Seq)
	return eachEntry(v.snapshot, first, last, from > to, func(e queue.Entry) error { return stopUnless(visit(e)) })
}

// EachChange visits all changes of a call, however many.
func (v *View) EachChange(e queue.Entry, visit func(queue.Change)) error {
	return eachChange(v.snapshot, e, false, func(c queue.Change) error {
		visit(c)
		return nil
	})
}

// Event is one call in the life of an item. For a refused call, Before and
// After are the same.
type Event struct {
	Entry queue.Entry
	queue.Change
}

// History returns up to limit of the calls that changed an id, or were refused
// by it, newest first. It outlives the item.
func (v *View) History(source, id string, limit int) ([]Event, error) {
	it, err := v.Item(source, id)
	if err != nil {
		return nil, err
	}
	return v.HistoryOf(it, limit)
}

// HistoryOf is History for an item that has been read from this view.
func (v *View) HistoryOf(it queue.Item, limit int) ([]Event, error) {
	var events []Event
	for at := it.Stored.Last; at.Seq >= v.FirstSeq && len(events) < limit; {
		event, err := v.event(it.Key(), at)
		if err != nil {
			return events, err
		}
		if n := len(events) - 1; n >= 0 && events[n].Entry.Seq == at.Seq {
			events[n].Before = event.Before
		} else if at.Seq <= v.Seq {
			events = append(events, event)
		}
		at = event.Before.Stored.Last
	}
	return events, nil
}

func (v *View) event(id queue.ItemKey, at queue.Ref) (Event, error) {
	entry, _, err := readEntry(v.snapshot, at.Seq)
	if err != nil {
		return Event{}, err
	}
	if entry.Refusal != nil && entry.Found != nil {
		return Event{entry, queue.Change{Before: *entry.Found, After: *entry.Found}}, nil
	}
	changes, err := readPart(v.snapshot, entry, at.Part)
	event, found := Event{Entry: entry}, false
	for _, c := range changes {
		if c.After.Key() != id {
			continue
		}
		event.After = c.After
		if !found {
			event.Before, found = c.Before, true
		}
	}
	if err == nil && !found {
		err = errDamaged
	}
	return event, err
}

// Follower sees every call of a store, however soon the journal drops it.
// Its methods run between calls, one at a time, and must make no call
// themselves. An error from either counts as a failure of the store.
type Follower interface {
	// Observe gets each entry once it is committed, refusals too. The entry is
	// valid until Observe returns. look is the store's Look.
	Observe(entry *queue.Entry, look func(use func(*View) error) error) error
	// BeforeTrim comes before the entries below keepFrom go. v still holds them.
	BeforeTrim(v *View, keepFrom uint64) error
}

// Follow returns the store's follower. If it has none yet, create makes it,
// while no call runs.
func (s *Store) Follow(create func() Follower) Follower {
	if follower := s.follower.Load(); follower != nil {
		return *follower
	}
	s.callMu.Lock()
	defer s.callMu.Unlock()
	if s.follower.Load() == nil {
		s.follower.Store(new(create()))
	}
	return *s.follower.Load()
}

// Note is something that a follower keeps beside the journal. Notes are not
// journalled, so neither a revert nor a reset nor a trim touches them.
type Note struct {
	Key   string
	Value []byte // nil removes the note
}

// WriteNotes writes all of the notes or none. They reach the disk in order with
// the calls, by the next Sync at the latest. It does not wait for a call.
func (s *Store) WriteNotes(notes []Note) error {
	return s.whileOpen(func() (err error) {
		defer s.catch(&err)
		b := newBatch(s.db)
		for _, note := range notes {
			if k := newKey(spaceNote).last(note.Key); note.Value == nil {
				b.unset(k)
			} else {
				b.set(k, note.Value)
			}
		}
		return b.finish()
	})
}

// EachNote visits the notes whose keys begin with prefix, in order of key. A
// value is valid until visit returns.
func (s *Store) EachNote(prefix string, visit func(key string, value []byte) error) error {
	return s.whileOpen(func() error {
		return eachKey(s.db, newKey(spaceNote).last(prefix), func(k, value []byte) error {
			return visit(string(k[1:]), value)
		})
	})
}
