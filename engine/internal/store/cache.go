package store

import (
	"bytes"
	"cmp"
	"hash/maphash"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// cache spares calls from reading the store. Store.callMu guards it.
type cache struct {
	// items holds what this batch and those just before it wrote. A call may so
	// meet an item twice, and the answer to a poll need not read the store.
	items map[queue.ItemKey]*queue.Item
	// named holds the records that every index call reads.
	named map[queue.NamedKey]string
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
	c := cache{items: map[queue.ItemKey]*queue.Item{}, named: map[queue.NamedKey]string{}}
	c.parents = parentSet{seed: maphash.MakeSeed(), hashes: map[uint64]struct{}{}}
	if storeIsEmpty {
		c.seen = &idFilter{seed: maphash.MakeSeed()}
	}
	return c
}

func (c *cache) item(key queue.ItemKey) (it queue.Item, known bool) {
	if cached := c.items[key]; cached != nil {
		return *cached, true
	}
	return queue.Item{Source: key.Source, ID: key.ID}, c.seen != nil && !c.seen.mayHold(key)
}

func (c *cache) addParents(it *queue.Item) {
	c.parents.add(queue.ItemKey{Source: it.Source, ID: it.Container})
	c.parents.add(it.ACLParent)
}

func (c *cache) putItem(it *queue.Item) {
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
	}
}

// idFilter is a Bloom filter of ids. It saves a sixth of the processor time of BenchmarkCycleCost in batches of 100.
// Pebble's own filters do not serve: they are built once for a table, and a lookup still searches the memtables.
type idFilter struct {
	seed maphash.Seed
	bits [filterBits / 8]byte
}

const filterBits = 1 << 24 // it errs for 1 in 80 new ids at a million items, and for 1 in 5 at five million

func (f *idFilter) places(id queue.ItemKey) [2]uint64 {
	hash := maphash.Comparable(f.seed, id)
	return [2]uint64{hash % filterBits, hash >> 32 % filterBits}
}

func (f *idFilter) add(id queue.ItemKey) {
	for _, place := range f.places(id) {
		f.bits[place/8] |= 1 << (place % 8)
	}
}

func (f *idFilter) mayHold(id queue.ItemKey) bool {
	for _, place := range f.places(id) {
		if f.bits[place/8]&(1<<(place%8)) == 0 {
			return false
		}
	}
	return true
}

// parentSet holds a hash of each id that an item names or has named as its
// container or ACL parent. It spares most index calls a search for children.
// That is about a tenth of the processor time of a cycle that indexes a CONTENT_ITEM.
type parentSet struct {
	seed   maphash.Seed
	hashes map[uint64]struct{}
	loaded bool // it has the parents that were in the store when it was opened
}

func (s *parentSet) add(parent queue.ItemKey) {
	if parent.ID != "" {
		s.hashes[maphash.Comparable(s.seed, parent)] = struct{}{}
	}
}

// mayBeParent returns false only if no item names key as its container or ACL parent.
func (t *Txn) mayBeParent(key queue.ItemKey) (bool, error) {
	parents := &t.store.cache.parents
	if !parents.loaded {
		if err := cmp.Or(parents.load(t.store.db, spaceChild), parents.load(t.store.db, spaceACLChild)); err != nil {
			return false, err
		}
		parents.loaded = true
	}
	_, found := parents.hashes[maphash.Comparable(parents.seed, key)]
	return found, nil
}

// load reads one key for each parent in spaceChild or spaceACLChild.
func (s *parentSet) load(r pebble.Reader, space byte) error {
	iter, err := r.NewIter(&pebble.IterOptions{LowerBound: []byte{space}, UpperBound: []byte{space + 1}})
	if err != nil {
		return err
	}
	for more := iter.First(); more; {
		var parent queue.ItemKey
		rest := reader(iter.Key()[1:])
		rest.text(&parent.Source)
		rest.text(&parent.ID)
		s.add(parent)
		more = iter.SeekGE(prefixEnd(bytes.TrimSuffix(iter.Key(), rest.buf)))
	}
	return iter.Close()
}
