package store

import (
	"cmp"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// errStop ends a walk early without an error.
var errStop = errors.New("stop")

func unlessStop(err error) error {
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

// stopUnless turns a visitor's wish to go on into the error that a walk wants.
func stopUnless(more bool) error {
	if more {
		return nil
	}
	return errStop
}

// readKey calls use with the value of k, which is valid only during the call.
func readKey(r pebble.Reader, k key, use func(value []byte) error) (found bool, err error) {
	value, closer, err := r.Get(k)
	if errors.Is(err, pebble.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, cmp.Or(use(value), closer.Close())
}

func hasKey(r pebble.Reader, k key) (bool, error) {
	return readKey(r, k, func([]byte) error { return nil })
}

func readText(r pebble.Reader, k key) (text string, err error) {
	_, err = readKey(r, k, func(value []byte) error {
		text = string(value)
		return nil
	})
	return text, err
}

func eachKey(r pebble.Reader, prefix key, visit func(k, value []byte) error) error {
	return walk(r, prefix, prefixEnd(prefix), false, visit)
}

// walk visits the keys in [lower, upper).
func walk(r pebble.Reader, lower, upper []byte, backward bool, visit func(k, value []byte) error) error {
	it, err := r.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return err
	}
	for first := true; err == nil && move(it, first, backward); first = false {
		err = visit(it.Key(), it.Value())
	}
	return cmp.Or(unlessStop(err), it.Close())
}

// move takes an iterator to its first or next key, and reports whether there is one.
func move(it *pebble.Iterator, first, backward bool) bool {
	switch {
	case first && backward:
		return it.Last()
	case first:
		return it.First()
	case backward:
		return it.Prev()
	}
	return it.Next()
}

// readItem returns the item under an id, else what a deleted one left, else a blank.
func readItem(r pebble.Reader, source, id string) (queue.Item, error) {
	it := queue.Item{Source: source, ID: id}
	found, err := readKey(r, itemKey(spaceItem, source, id), func(pointer []byte) (err error) {
		it, err = readPointedItem(r, source, pointer)
		return err
	})
	if !found && err == nil {
		_, err = readKey(r, itemKey(spaceDeleted, source, id), func(value []byte) (err error) {
			it, err = decodeItem(value, source)
			return err
		})
	}
	return it, err
}

// readPointedItem reads the item that an id points to.
func readPointedItem(r pebble.Reader, source string, pointer []byte) (it queue.Item, err error) {
	found, err := readKey(r, append(linesOf(source), pointer...), func(value []byte) (err error) {
		it, err = decodeItem(value, source)
		return err
	})
	if !found && err == nil {
		err = errDamaged
	}
	return it, err
}

// eachItem visits all of spaceLine or of spaceDeleted.
func eachItem(r pebble.Reader, space byte, visit func(queue.Item) error) error {
	return eachKey(r, newKey(space), func(k, value []byte) error {
		it, err := decodeItemAt(k, value)
		if err != nil {
			return err
		}
		return visit(it)
	})
}

// decodeItemAt decodes an item whose key begins with its source.
func decodeItemAt(k, value []byte) (queue.Item, error) {
	var source string
	reader(k[1:]).text(&source)
	return decodeItem(value, source)
}

func hasPrefix(r pebble.Reader, prefix key) (found bool, err error) {
	err = eachKey(r, prefix, func(_, _ []byte) error {
		found = true
		return errStop
	})
	return found, err
}
