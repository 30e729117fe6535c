package store

import (
	"bytes"
	"errors"
	"iter"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// reader reads Pebble, or a snapshot of it. It keeps its first error, as a bufio.Scanner does: a read that fails finds
// nothing, and from then on every walk ends at once. Nothing that follows from its reads may be written or reported
// before Err has been asked. Copies of a reader share the error.
type reader struct {
	from pebble.Reader
	err  *error
}

func newReader(from pebble.Reader) reader { return reader{from, new(error)} }

// Err returns the error of the first read that failed.
func (r reader) Err() error { return *r.err }

func (r reader) fail(err error) {
	if err != nil && *r.err == nil {
		*r.err = err
	}
}

func (r reader) get(k key) (value []byte, found bool) {
	value, closer, err := r.from.Get(k)
	if err == nil {
		defer closer.Close()
	} else if !errors.Is(err, pebble.ErrNotFound) {
		r.fail(err)
	}
	return bytes.Clone(value), err == nil
}

func (r reader) has(k key) bool {
	_, found := r.get(k)
	return found
}

// mustGet is for a key that another record points to.
func (r reader) mustGet(k key) []byte {
	value, found := r.get(k)
	if !found {
		r.fail(errDamaged)
	}
	return value
}

// withIterator lends use an iterator over the keys in [lower, upper).
func (r reader) withIterator(lower, upper []byte, use func(*pebble.Iterator)) {
	iterator, err := r.from.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	r.fail(err)
	if err == nil {
		use(iterator)
		r.fail(iterator.Close())
	}
}

// between yields the keys in [lower, upper) with their values. Both are valid until the next step.
func (r reader) between(lower, upper []byte, backward bool) iter.Seq2[[]byte, []byte] {
	return func(yield func(k, value []byte) bool) {
		r.withIterator(lower, upper, func(iterator *pebble.Iterator) {
			first, next := iterator.First, iterator.Next
			if backward {
				first, next = iterator.Last, iterator.Prev
			}
			for more := first(); more && r.Err() == nil && yield(iterator.Key(), iterator.Value()); {
				more = next()
			}
		})
	}
}

func (r reader) under(prefix key) iter.Seq2[[]byte, []byte] {
	return r.between(prefix, prefixEnd(prefix), false)
}

func (r reader) hasAny(prefix key) bool {
	for range r.under(prefix) {
		return true
	}
	return false
}

// decode reads a record by its layout.
func decode[T any](r reader, record []byte, layout func(*codec, *T)) (value T) {
	c := decoding(record)
	layout(c, &value)
	r.fail(c.err)
	return value
}

// decodeItem takes the source from the key, with which it begins.
func (r reader) decodeItem(k, record []byte) queue.Item {
	var source string
	decoding(k[1:]).text(&source)
	return decode(r, record, func(c *codec, it *queue.Item) { c.itemRecord(it, source) })
}

// storedItem returns the item under an id, else what a deleted one left, else a blank.
func (r reader) storedItem(id queue.ItemKey) queue.Item {
	if pointer, found := r.get(itemKey(spaceItem, id)); found {
		return r.pointedItem(id.Source, pointer)
	}
	deleted := itemKey(spaceDeleted, id)
	if record, found := r.get(deleted); found {
		return r.decodeItem(deleted, record)
	}
	return queue.Item{Source: id.Source, ID: id.ID}
}

// pointedItem reads the item that an id points to.
func (r reader) pointedItem(source string, pointer []byte) queue.Item {
	k := append(linesOf(source), pointer...)
	return r.decodeItem(k, r.mustGet(k))
}

// itemsBetween yields the items of a stretch of spaceLine or spaceDeleted.
func (r reader) itemsBetween(lower, upper []byte, backward bool) iter.Seq[queue.Item] {
	return func(yield func(queue.Item) bool) {
		for k, record := range r.between(lower, upper, backward) {
			if it := r.decodeItem(k, record); r.Err() != nil || !yield(it) {
				return
			}
		}
	}
}

func (r reader) itemsIn(space byte) iter.Seq[queue.Item] {
	return r.itemsBetween(key{space}, key{space + 1}, false)
}

// Document returns what was indexed with it, or nil. That holds for the present state of an item, and for every state
// that the journal still shows.
func (r reader) Document(it queue.Item) (document []byte, err error) {
	if it.HasDocument() {
		document, _ = r.get(documentKey(it.Stored.Document))
	}
	return document, r.Err()
}

func (r reader) storedNamed(id queue.NamedKey) string {
	value, _ := r.get(namedKey(id))
	return string(value)
}
