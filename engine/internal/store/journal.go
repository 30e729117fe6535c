package store

import (
	"iter"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

func (r reader) entry(seq uint64) (entry queue.Entry, found bool) {
	record, found := r.get(journalKey(seq))
	if found {
		entry = decode(r, record, (*codec).entryRecord)
	}
	return entry, found
}

// entries yields the entries from first to last, both included.
func (r reader) entries(first, last uint64, backward bool) iter.Seq[queue.Entry] {
	return func(yield func(queue.Entry) bool) {
		if first > last {
			return
		}
		for _, record := range r.between(journalKey(first), prefixEnd(journalKey(last)), backward) {
			if entry := decode(r, record, (*codec).entryRecord); r.Err() != nil || !yield(entry) {
				return
			}
		}
	}
}

// journalEnd returns the oldest or the newest entry, and the journal's bytes up to its end. For an empty journal both
// are zero.
func (r reader) journalEnd(newest bool) (entry queue.Entry, bytes uint64) {
	for _, record := range r.between(key{spaceJournal}, key{spaceJournal + 1}, newest) {
		entry = decode(r, record, (*codec).entryRecord)
		return entry, entry.Stored.Offset + uint64(len(record))
	}
	return entry, 0
}

// part returns some of a call's changes. The entry holds the last part.
func (r reader) part(e *queue.Entry, number uint64) []queue.Change {
	if number == e.Stored.Parts {
		return e.Changes
	}
	return decode(r, r.mustGet(partKey(queue.Ref{Seq: e.Seq, Part: number})), (*codec).partRecord)
}

// changes yields all changes of a call.
func (r reader) changes(e *queue.Entry, backward bool) iter.Seq[queue.Change] {
	return func(yield func(queue.Change) bool) {
		for n := range e.Stored.Parts + 1 {
			number, inOrder := n, slices.All[[]queue.Change]
			if backward {
				number, inOrder = e.Stored.Parts-n, slices.Backward[[]queue.Change]
			}
			for _, change := range inOrder(r.part(e, number)) {
				if r.Err() != nil || !yield(change) {
					return
				}
			}
		}
	}
}

// Entry returns call seq, if the journal still holds it.
func (v *View) Entry(seq uint64) (entry queue.Entry, found bool, err error) {
	entry, found = v.entry(seq)
	return entry, found, v.Err()
}

// Entries visits the calls between two numbers, both included, until visit
// returns false. It goes backward if from is above to.
func (v *View) Entries(from, to uint64, visit func(queue.Entry) bool) error {
	v.entries(max(min(from, to), v.FirstSeq), min(max(from, to), v.Seq), from > to)(visit)
	return v.Err()
}

// EachChange visits all changes of a call, however many.
func (v *View) EachChange(e queue.Entry, visit func(queue.Change)) error {
	for change := range v.changes(&e, false) {
		visit(change)
	}
	return v.Err()
}

// Event is one call in the life of an item. For a refused call, Before and
// After are the same.
type Event struct {
	Entry queue.Entry
	queue.Change
}

// HistoryOf returns up to limit of the calls that changed an item of this view, or were refused by it, newest first.
// It outlives the item.
func (v *View) HistoryOf(it queue.Item, limit int) (events []Event, err error) {
	for at := it.Stored.Last; at.Seq >= v.FirstSeq && len(events) < limit; {
		event := v.event(it.Key(), at)
		if v.Err() != nil {
			break
		}
		if n := len(events) - 1; n >= 0 && events[n].Entry.Seq == at.Seq {
			events[n].Before = event.Before
		} else if at.Seq <= v.Seq {
			events = append(events, event)
		}
		at = event.Before.Stored.Last
	}
	return events, v.Err()
}

func (v *View) event(id queue.ItemKey, at queue.Ref) Event {
	entry, _ := v.entry(at.Seq)
	if entry.Refusal != nil && entry.Found != nil {
		return Event{entry, queue.Change{Before: *entry.Found, After: *entry.Found}}
	}
	isOthers := func(c queue.Change) bool { return c.After.Key() != id }
	own := slices.DeleteFunc(slices.Clone(v.part(&entry, at.Part)), isOthers)
	if len(own) == 0 {
		v.fail(errDamaged)
		return Event{}
	}
	return Event{entry, queue.Change{Before: own[0].Before, After: own[len(own)-1].After}}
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
			b.setOrUnset(newKey(spaceNote).last(note.Key), note.Value)
		}
		return b.finish()
	})
}

// EachNote visits the notes whose keys begin with prefix, in order of key. A
// value is valid until visit returns.
func (s *Store) EachNote(prefix string, visit func(key string, value []byte) error) error {
	return s.whileOpen(func() error {
		r := newReader(s.db)
		for k, value := range r.under(newKey(spaceNote).last(prefix)) {
			r.fail(visit(string(k[1:]), value))
		}
		return r.Err()
	})
}
