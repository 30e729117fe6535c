package doctor

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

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
			c.overflowed()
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
