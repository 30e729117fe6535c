package engine

import "hash/maphash"

// cache spares calls from reading the store. Engine.callMu guards it.
type cache struct {
	// items holds what this batch and those just before it wrote. A call may so
	// meet an item twice, and the answer to a poll need not read the store.
	items map[ItemKey]*Item
	// named holds the records that every index call reads.
	named   map[NamedKey]string
	schemas map[string]parsedSchema // by data source
	// seen knows every id of a store that was opened empty, and is nil in any other.
	// It spares a first traversal, whose ids are all new, from searching for each.
	seen    *idFilter
	parents parentSet
}

const (
	cachedItems = 8000
	cachedNamed = 1000
)

func newCache(storeIsEmpty bool) cache {
	c := cache{items: map[ItemKey]*Item{}, named: map[NamedKey]string{}, schemas: map[string]parsedSchema{}}
	c.parents = parentSet{seed: maphash.MakeSeed(), hashes: map[uint64]struct{}{}}
	if storeIsEmpty {
		c.seen = &idFilter{seed: maphash.MakeSeed()}
	}
	return c
}

func (c *cache) item(key ItemKey) (it Item, known bool) {
	if cached := c.items[key]; cached != nil {
		return *cached, true
	}
	return Item{Source: key.Source, ID: key.ID}, c.seen != nil && !c.seen.mayHold(key)
}

func (c *cache) addParents(it *Item) {
	c.parents.add(ItemKey{it.Source, it.Container})
	c.parents.add(it.ACLParent)
}

func (c *cache) putItem(it *Item) {
	c.addParents(it)
	if cached := c.items[it.Key()]; cached != nil {
		*cached = *it
		return
	}
	c.items[it.Key()] = new(*it)
	if c.seen != nil {
		c.seen.add(it.Key())
	}
}

func (c *cache) isFull() bool { return len(c.items) > cachedItems }

// forgetItems and shrink may drop items only when Pebble has them all.
func (c *cache) forgetItems() { clear(c.items) }

func (c *cache) shrink() {
	if c.isFull() {
		clear(c.items)
	}
	if len(c.named) > cachedNamed {
		clear(c.named)
		clear(c.schemas)
	}
}

// idFilter is a Bloom filter of ids.
type idFilter struct {
	seed maphash.Seed
	bits [filterBits / 8]byte
}

const filterBits = 1 << 24 // it errs for 1 in 80 new ids at a million items, and for 1 in 5 at five million

func (f *idFilter) places(id ItemKey) [2]uint64 {
	hash := maphash.Comparable(f.seed, id)
	return [2]uint64{hash % filterBits, hash >> 32 % filterBits}
}

func (f *idFilter) add(id ItemKey) {
	for _, place := range f.places(id) {
		f.bits[place/8] |= 1 << (place % 8)
	}
}

func (f *idFilter) mayHold(id ItemKey) bool {
	for _, place := range f.places(id) {
		if f.bits[place/8]&(1<<(place%8)) == 0 {
			return false
		}
	}
	return true
}
