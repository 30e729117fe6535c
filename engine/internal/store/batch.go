package store

import (
	"bytes"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// batch is a set of writes that reach the store together. It is also a reader of the store, without those writes. Once
// a read or a write has failed, nothing more is applied.
type batch struct {
	reader
	db      *pebble.DB
	writes  *pebble.Batch
	encoder codec
	// items holds the values of the items' keys, with nil for a removal. They join the writes in order of key, in which
	// Pebble takes them faster.
	items map[string][]byte
}

func newBatch(db *pebble.DB) *batch {
	return &batch{reader: newReader(db), db: db, writes: db.NewBatch()}
}

func (b *batch) set(k key, value []byte)     { b.fail(b.writes.Set(k, value, nil)) }
func (b *batch) unset(k key)                 { b.fail(b.writes.Delete(k, nil)) }
func (b *batch) unsetRange(from, beyond key) { b.fail(b.writes.DeleteRange(from, beyond, nil)) }

// setOrUnset removes the key if the value is nil.
func (b *batch) setOrUnset(k key, value []byte) {
	if value == nil {
		b.unset(k)
	} else {
		b.set(k, value)
	}
}

// encode returns what layout writes, which is valid until the next encode.
func (b *batch) encode(layout func(*codec)) []byte {
	b.encoder.buf = b.encoder.buf[:0]
	layout(&b.encoder)
	return b.encoder.buf
}

// apply writes the batch without waiting for the disk, and empties it.
func (b *batch) apply() {
	for _, k := range slices.Sorted(maps.Keys(b.items)) {
		b.setOrUnset(key(k), b.items[k])
	}
	if b.Err() == nil {
		b.fail(b.db.Apply(b.writes, pebble.NoSync))
	}
	b.writes.Reset()
	b.items = nil
}

// applyIfFull is for writes that need not be atomic, and may be very many.
func (b *batch) applyIfFull() {
	if int(b.writes.Count())+len(b.items) >= PartSize || b.writes.Len() >= maxBatchBytes {
		b.apply()
	}
}

// finish applies the batch for the last time.
func (b *batch) finish() error {
	b.apply()
	b.fail(b.writes.Close())
	return b.Err()
}

// replaceItem replaces before with after in the lines, the ids and the deleted ids.
func (b *batch) replaceItem(before, after *queue.Item) {
	if b.items == nil {
		b.items = map[string][]byte{}
	}
	byID, hasMoved := string(itemKey(spaceItem, after.Key())), moved(before, after)
	if before.Exists() && hasMoved {
		b.items[string(lineKey(before))], b.items[byID] = nil, nil
	} else if isDeleted(before) {
		b.items[string(itemKey(spaceDeleted, before.Key()))] = nil
	}
	record := bytes.Clone(b.encode(func(c *codec) { c.itemRecord(after, after.Source) }))
	if after.Exists() {
		inLine := lineKey(after)
		b.items[string(inLine)] = record
		if hasMoved {
			b.items[byID] = inLine[len(linesOf(after.Source)):]
		}
	} else if isDeleted(after) {
		b.items[string(itemKey(spaceDeleted, after.Key()))] = record
	}
}

func (b *batch) replaceItems(changes []queue.Change) {
	for i := range changes {
		b.replaceItem(&changes[i].Before, &changes[i].After)
	}
}

// isDeleted reports whether it is what a deleted item leaves, and no blank.
func isDeleted(it *queue.Item) bool { return !it.Exists() && it.Stored.Last != queue.Ref{} }

// replaceLinks keeps the indexes from a container or an ACL parent to its children.
func (b *batch) replaceLinks(before, after *queue.Item) {
	if before.Container == after.Container && before.ACLParent == after.ACLParent {
		return
	}
	for _, link := range linksTo(before) {
		b.unset(link)
	}
	for _, link := range linksTo(after) {
		b.set(link, nil)
	}
}
