package engine

// Follower sees every call of an engine, however soon the journal drops it.
// Its methods run between calls, one at a time, and must make no call
// themselves. An error from either counts as a failure of the store.
type Follower interface {
	// Observe gets each entry once it is committed, refusals too. The entry is
	// valid until Observe returns. look is the engine's Look.
	Observe(entry *Entry, look func(use func(*View) error) error) error
	// BeforeTrim comes before the entries below keepFrom go. v still holds them.
	BeforeTrim(v *View, keepFrom uint64) error
}

// Follow returns the engine's follower. If it has none yet, create makes it,
// while no call runs.
func (e *Engine) Follow(create func() Follower) Follower {
	if follower := e.follower.Load(); follower != nil {
		return *follower
	}
	e.callMu.Lock()
	defer e.callMu.Unlock()
	if e.follower.Load() == nil {
		e.follower.Store(new(create()))
	}
	return *e.follower.Load()
}

// Note is something that a follower keeps beside the journal. Notes are not
// journalled, so neither a revert nor a reset nor a trim touches them.
type Note struct {
	Key   string
	Value []byte // nil removes the note
}

// WriteNotes writes all of the notes or none. They reach the disk in order with
// the calls, by the next Sync at the latest. It does not wait for a call.
func (e *Engine) WriteNotes(notes []Note) error {
	return e.whileOpen(func() (err error) {
		defer e.catch(&err)
		b := newBatch(e.db)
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
func (e *Engine) EachNote(prefix string, visit func(key string, value []byte) error) error {
	return e.whileOpen(func() error {
		return eachKey(e.db, newKey(spaceNote).last(prefix), func(k, value []byte) error {
			return visit(string(k[1:]), value)
		})
	})
}
