package store

import (
	"hash/maphash"

	"github.com/indexq/indexq/engine/queue"
)

// cachedItems is how many items the cache holds before it starts again.
const cachedItems = 8000

// cache knows what calls have made of items. Store.callMu guards it.
type cache struct {
	// items holds all that Pebble lacks: the changes of the call under way, and the pending ones. It may be cleared only
	// when there are none. The rest spares the answer to a poll from reading the store.
	items map[queue.ItemKey]*queue.Item
	// written knows every id and every parent of a store that was opened empty, and is nil in any other.
	written *idFilter
}

func (c *cache) put(it *queue.Item) {
	c.written.add(spaceChild, queue.ItemKey{Source: it.Source, ID: it.Container})
	c.written.add(spaceACLChild, it.ACLParent)
	if cached := c.items[it.Key()]; cached != nil {
		*cached = *it
		return
	}
	c.items[it.Key()] = new(*it)
	c.written.add(spaceItem, it.Key())
}

// idFilter is a Bloom filter of the ids in each key space. It spares a first traversal, whose ids are all new, from
// searching for each and for its children: without it, BenchmarkCycleCost takes a sixth more processor time in batches
// of 100. Pebble's own filters do not serve, since a lookup still searches the memtables. A nil filter may hold any id.
type idFilter [filterBits / 8]byte

const filterBits = 1 << 24 // it errs for 1 in 80 new ids at a million items, and for 1 in 5 at five million

var filterSeed = maphash.MakeSeed()

func filterPlaces(space byte, id queue.ItemKey) [2]uint64 {
	hash := maphash.Comparable(filterSeed, id) + uint64(space)<<32 + uint64(space)
	return [2]uint64{hash % filterBits, hash >> 32 % filterBits}
}

func (f *idFilter) add(space byte, id queue.ItemKey) {
	if f == nil || id.ID == "" {
		return
	}
	for _, place := range filterPlaces(space, id) {
		f[place/8] |= 1 << (place % 8)
	}
}

func (f *idFilter) mayHold(space byte, id queue.ItemKey) bool {
	for _, place := range filterPlaces(space, id) {
		if f != nil && f[place/8]&(1<<(place%8)) == 0 {
			return false
		}
	}
	return true
}
