package engine

import (
	"cmp"
	"errors"

	"github.com/cockroachdb/pebble/v2"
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
	first, next := it.First, it.Next
	if backward {
		first, next = it.Last, it.Prev
	}
	for ok := first(); ok && err == nil; ok = err == nil && next() {
		err = visit(it.Key(), it.Value())
	}
	return cmp.Or(unlessStop(err), it.Close())
}

// readItem returns the item under an id, else its grave, else a blank.
func readItem(r pebble.Reader, source, id string) (Item, error) {
	it := Item{Source: source, ID: id}
	found, err := readKey(r, itemKey(spaceItem, source, id), func(pointer []byte) (err error) {
		it, err = follow(r, source, pointer)
		return err
	})
	if !found && err == nil {
		_, err = readKey(r, itemKey(spaceGrave, source, id), func(value []byte) (err error) {
			it, err = decodeItem(value, source)
			return err
		})
	}
	return it, err
}

// follow reads the item that an id points to.
func follow(r pebble.Reader, source string, pointer []byte) (it Item, err error) {
	found, err := readKey(r, append(linesOf(source), pointer...), func(value []byte) (err error) {
		it, err = decodeItem(value, source)
		return err
	})
	if !found && err == nil {
		err = errDamaged
	}
	return it, err
}

// splitKey reads back a key that itemKey made.
func splitKey(k []byte) (source, id string) {
	rest := reader(k[1:])
	rest.text(&source)
	return source, string(rest.buf)
}

// eachItem visits all of spaceLine or of spaceGrave.
func eachItem(r pebble.Reader, space byte, visit func(Item) error) error {
	return eachKey(r, newKey(space), decoding(visit))
}

func decoding(visit func(Item) error) func(k, value []byte) error {
	return func(k, value []byte) error {
		source, _ := splitKey(k)
		it, err := decodeItem(value, source)
		if err != nil {
			return err
		}
		return visit(it)
	}
}

func hasPrefix(r pebble.Reader, prefix key) (found bool, err error) {
	err = eachKey(r, prefix, func(_, _ []byte) error {
		found = true
		return errStop
	})
	return found, err
}
