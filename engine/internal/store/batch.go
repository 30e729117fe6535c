package store

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// batch is a set of writes that reach the store together. It keeps its first
// error for apply, so that callers need not check each write.
type batch struct {
	db      *pebble.DB
	writes  *pebble.Batch
	items   itemWrites // join writes when the batch is applied
	encoder codec
	err     error
}

func newBatch(db *pebble.DB) *batch { return &batch{db: db, writes: db.NewBatch()} }

func (b *batch) set(k key, value []byte) { b.err = cmp.Or(b.err, b.writes.Set(k, value, nil)) }
func (b *batch) unset(k key)             { b.err = cmp.Or(b.err, b.writes.Delete(k, nil)) }

func (b *batch) unsetRange(from, beyond key) {
	b.err = cmp.Or(b.err, b.writes.DeleteRange(from, beyond, nil))
}

// setCoded sets k to what layout writes, and returns its size.
func (b *batch) setCoded(k key, layout func(*codec)) uint64 {
	b.encoder.buf = b.encoder.buf[:0]
	layout(&b.encoder)
	b.set(k, b.encoder.buf)
	return uint64(len(b.encoder.buf))
}

// apply writes the batch without waiting for the disk, and empties it.
func (b *batch) apply() error {
	b.items.moveTo(b)
	if b.err != nil {
		return b.err
	}
	if err := b.db.Apply(b.writes, pebble.NoSync); err != nil {
		return err
	}
	b.writes.Reset()
	return nil
}

// applyIfFull is for writes that need not be atomic, and may be very many.
func (b *batch) applyIfFull() error {
	if int(b.writes.Count())+len(b.items.writes) < PartSize && b.writes.Len() < maxBatchBytes {
		return nil
	}
	return b.apply()
}

// finish applies the batch for the last time.
func (b *batch) finish() error {
	if err := b.apply(); err != nil {
		return err
	}
	return b.writes.Close()
}

// writeParents keeps the indexes from a container or an ACL parent to its children.
func (b *batch) writeParents(before, after *queue.Item) {
	if before.Container != after.Container {
		if before.Container != "" {
			b.unset(childKey(before.Source, before.Container, before.ID))
		}
		if after.Container != "" {
			b.set(childKey(after.Source, after.Container, after.ID), nil)
		}
	}
	if before.ACLParent != after.ACLParent {
		if before.ACLParent != (queue.ItemKey{}) {
			b.unset(aclChildKey(before))
		}
		if after.ACLParent != (queue.ItemKey{}) {
			b.set(aclChildKey(after), nil)
		}
	}
}

// itemWrites collects the keys of items, to give them to a batch in order.
// Writes to one key keep their order.
type itemWrites struct {
	writes []write
	values codec
}

// write sets a key to a part of itemWrites.values, or removes it if that part is empty.
type write struct {
	key        key
	start, end int
	number     int // among the writes
}

func (w *itemWrites) unset(k key) { w.addFrom(k, len(w.values.buf)) }

// addFrom sets k to what has been added to the values from start on.
func (w *itemWrites) addFrom(k key, start int) {
	w.writes = append(w.writes, write{k, start, len(w.values.buf), len(w.writes)})
}

func (w *itemWrites) setItem(k key, it *queue.Item) {
	start := len(w.values.buf)
	w.values.itemRecord(it, it.Source)
	w.addFrom(k, start)
}

// setPointer leads from an item's id to its key in line.
func (w *itemWrites) setPointer(it *queue.Item, inLine key) {
	start := len(w.values.buf)
	w.values.buf = append(w.values.buf, inLine[len(linesOf(it.Source)):]...)
	w.addFrom(itemKey(spaceItem, it.Source, it.ID), start)
}

// replace replaces before with after in the lines, the ids and the deleted ids.
func (w *itemWrites) replace(before, after *queue.Item) {
	hasMoved := moved(before, after)
	switch {
	case before.Exists() && hasMoved:
		w.unset(lineKey(before))
	case isDeleted(before) && !isDeleted(after):
		w.unset(itemKey(spaceDeleted, before.Source, before.ID))
	}
	if before.Exists() && !after.Exists() {
		w.unset(itemKey(spaceItem, before.Source, before.ID))
	}
	switch {
	case after.Exists():
		inLine := lineKey(after)
		w.setItem(inLine, after)
		if hasMoved {
			w.setPointer(after, inLine)
		}
	case isDeleted(after):
		w.setItem(itemKey(spaceDeleted, after.Source, after.ID), after)
	}
}

// moveTo adds the writes to a batch, and forgets them.
func (w *itemWrites) moveTo(b *batch) {
	slices.SortFunc(w.writes, func(a, b write) int {
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return a.number - b.number
	})
	for _, next := range w.writes {
		if next.start == next.end {
			b.unset(next.key)
		} else {
			b.set(next.key, w.values.buf[next.start:next.end])
		}
	}
	w.writes, w.values.buf = w.writes[:0], w.values.buf[:0]
}

// isDeleted reports whether it is what a deleted item leaves, and no blank.
func isDeleted(it *queue.Item) bool { return !it.Exists() && it.Stored.Last != queue.Ref{} }
