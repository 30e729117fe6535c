package engine

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Pebble marks each removed key with a tombstone, which an iterator has to step
// over until a compaction drops it, and that may take many more writes. It can
// jump over a removed range. So after a large call the long runs of tombstones
// in the indexes are removed once more, as ranges.

// minTombstoneRun is the shortest run that is worth a range, which every read has to consider.
const minTombstoneRun = 256

// coverTombstones follows a call that wrote so many changes, even if they were taken back.
func (e *Engine) coverTombstones(changes int) error {
	// It reads the whole indexes, so the call must have been large beside the store.
	if changes < partSize || 10*changes < countItems(e.catalog.allChains()) {
		return nil
	}
	b := newBatch(e.db)
	for _, space := range [...]byte{spaceItem, spaceChild, spaceACLChild} {
		if err := coverTombstonesIn(b, space); err != nil {
			return err
		}
	}
	if err := b.finish(); err != nil || e.durable {
		return err
	}
	// A range does not help with the tombstones in its own memtable. A store on disk has
	// to wait for its next flush, since asking for one crashes the process on a full disk.
	return e.db.Flush()
}

func coverTombstonesIn(b *batch, space byte) error {
	from, end := key{space}, key{space + 1}
	iter, err := b.db.NewIter(&pebble.IterOptions{LowerBound: slices.Clone(from), UpperBound: end})
	if err != nil {
		return err
	}
	var stepped uint64
	for first, more := true, true; more; first = false {
		more = move(iter, first, false)
		next := end
		if more {
			next = iter.Key()
		} else if iter.Error() != nil {
			break
		}
		steps := iter.Stats().InternalStats.PointCount
		if steps-stepped > minTombstoneRun && string(from) < string(next) {
			b.unsetRange(from, next)
		}
		stepped = steps
		from = append(append(from[:0], next...), 0)
	}
	return cmp.Or(iter.Error(), iter.Close())
}
