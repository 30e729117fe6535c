package doctor

import (
	"cmp"
	"encoding/binary"
	"errors"
	"iter"
	"maps"
	"slices"
)

// The two containers in which checks keep their state.

// itemNumber stands for an id within one data source. The numbers count from 1 in the order of first mention.
type itemNumber uint32

// noItem is the number of a missing id, and of those past maxItems. Columns hold nothing for it.
const noItem itemNumber = 0

const rowsPerPage = 256

// column holds one number for every item, 0 at first. Pages of zeros take no memory.
//
// It is not saved with the struct that holds it. A snapshot appends only the rows that have changed, so that its cost
// follows the number of calls and not the number of items.
type column[T ~uint8 | ~uint16 | ~uint32 | ~uint64] struct {
	pages   []*[rowsPerPage]T
	unsaved []byte // encoded rows, oldest first
}

func (c *column[T]) get(item itemNumber) T {
	page := int(item / rowsPerPage)
	if page >= len(c.pages) || c.pages[page] == nil {
		return 0
	}
	return c.pages[page][item%rowsPerPage]
}

func (c *column[T]) set(item itemNumber, value T) {
	if item != noItem && c.get(item) != value {
		c.store(item, value)
		c.unsaved = appendRow(c.unsaved, item, uint64(value))
	}
}

func (c *column[T]) store(item itemNumber, value T) {
	page := int(item / rowsPerPage)
	for page >= len(c.pages) {
		c.pages = append(c.pages, nil)
	}
	if c.pages[page] == nil {
		c.pages[page] = new([rowsPerPage]T)
	}
	c.pages[page][item%rowsPerPage] = value
}

// all visits the rows that are not 0.
func (c *column[T]) all() iter.Seq2[itemNumber, T] {
	return func(yield func(itemNumber, T) bool) {
		for page, rows := range c.pages {
			if rows == nil {
				continue
			}
			for row, value := range rows {
				if value != 0 && !yield(itemNumber(page*rowsPerPage+row), value) {
					return
				}
			}
		}
	}
}

// count returns how many of the rows that are not 0 meet a condition.
func (c *column[T]) count(meets func(T) bool) (n int) {
	for _, value := range c.all() {
		if meets(value) {
			n++
		}
	}
	return n
}

// countUp adds 1 to a row, up to limit, and reports whether the row is there.
func (c *column[T]) countUp(item itemNumber, limit T) bool {
	count := min(c.get(item)+1, limit)
	c.set(item, count)
	return count == limit
}

// below returns how many rows are on their way up to limit.
func (c *column[T]) below(limit T) int { return c.count(func(value T) bool { return value < limit }) }

func appendRow(rows []byte, item itemNumber, value uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(rows, uint64(item)), value)
}

// savedColumn is a column of any width, as a snapshot sees it.
type savedColumn interface {
	// takeRows encodes the rows that have changed since it was last called, or all of them.
	takeRows(all bool) []byte
	loadRows(rows []byte) error
}

func (c *column[T]) takeRows(all bool) []byte {
	rows := c.unsaved
	c.unsaved = nil
	if all {
		rows = rows[:0]
		for item, value := range c.all() {
			rows = appendRow(rows, item, uint64(value))
		}
	}
	return rows
}

var errBadRow = errors.New("a row cannot be read")

func (c *column[T]) loadRows(rows []byte) error {
	for len(rows) > 0 {
		item, itemSize := binary.Uvarint(rows)
		if itemSize <= 0 || item == uint64(noItem) || item > maxItems {
			return errBadRow
		}
		value, valueSize := binary.Uvarint(rows[itemSize:])
		if valueSize <= 0 {
			return errBadRow
		}
		c.store(itemNumber(item), T(value))
		rows = rows[itemSize+valueSize:]
	}
	return nil
}

// GobEncode leaves the column out of the struct that holds it.
func (*column[T]) GobEncode() ([]byte, error) { return nil, nil }

// GobDecode is the counterpart of GobEncode.
func (*column[T]) GobDecode([]byte) error { return nil }

// maxRows bounds each table. A mistake that hits more items than this at once still shows in the first ones.
const maxRows = 100_000

// table is a map of bounded size, for what a check knows of a few items or labels. Read it and delete from it as from
// any map, but add to it with put.
type table[K comparable, V any] map[K]V

// put stores a row. If the table is full, it leaves the row out, and the verdict says so.
func (t *table[K, V]) put(c *call, key K, value V) {
	if *t == nil {
		*t = table[K, V]{}
	}
	if len(*t) >= maxRows {
		if _, exists := (*t)[key]; !exists {
			c.check.record.Overflowed = true
			return
		}
	}
	(*t)[key] = value
}

// sortedRows visits a table in the order of its keys, so that a verdict is the same each time.
func sortedRows[K cmp.Ordered, V any](t table[K, V]) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(t)) {
			if !yield(key, t[key]) {
				return
			}
		}
	}
}

// keysInOrder returns the keys of a table in the order of the calls that its rows tell of.
func keysInOrder[K comparable, V any](t table[K, V], seq func(V) uint64) []K {
	return slices.SortedFunc(maps.Keys(t), func(a, b K) int { return cmp.Compare(seq(t[a]), seq(t[b])) })
}
