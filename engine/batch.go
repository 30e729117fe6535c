package engine

import (
	"cmp"

	"github.com/cockroachdb/pebble/v2"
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
	if int(b.writes.Count())+len(b.items.writes) < partSize && b.writes.Len() < maxBatchBytes {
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
func (b *batch) writeParents(before, after *Item) {
	if before.Container != after.Container {
		if before.Container != "" {
			b.unset(childKey(before.Source, before.Container, before.ID))
		}
		if after.Container != "" {
			b.set(childKey(after.Source, after.Container, after.ID), nil)
		}
	}
	if before.ACLParent != after.ACLParent {
		if before.ACLParent != (ItemKey{}) {
			b.unset(aclChildKey(before))
		}
		if after.ACLParent != (ItemKey{}) {
			b.set(aclChildKey(after), nil)
		}
	}
}
