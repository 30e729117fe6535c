package engine

import (
	"bytes"
	"slices"
)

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

func (w *itemWrites) setItem(k key, it *Item) {
	start := len(w.values.buf)
	w.values.itemRecord(it, it.Source)
	w.addFrom(k, start)
}

// setPointer leads from an item's id to its key in line.
func (w *itemWrites) setPointer(it *Item, inLine key) {
	start := len(w.values.buf)
	w.values.buf = append(w.values.buf, inLine[len(linesOf(it.Source)):]...)
	w.addFrom(itemKey(spaceItem, it.Source, it.ID), start)
}

// replace replaces before with after in the lines, the ids and the deleted ids.
func (w *itemWrites) replace(before, after *Item) {
	hasMoved := moved(before, after)
	switch {
	case before.Exists() && hasMoved:
		w.unset(lineKey(before))
	case before.isDeleted() && !after.isDeleted():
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
	case after.isDeleted():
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
