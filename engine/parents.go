package engine

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// parentSet holds a hash of each id that an item names or has named as its
// container or ACL parent. It spares most index calls a search for children.
type parentSet struct {
	seed   maphash.Seed
	hashes map[uint64]struct{}
	loaded bool // it has the parents that were in the store when it was opened
}

func (s *parentSet) add(parent ItemKey) {
	if parent.ID != "" {
		s.hashes[maphash.Comparable(s.seed, parent)] = struct{}{}
	}
}

// mayBeParent returns false only if no item names key as its container or ACL parent.
func (t *txn) mayBeParent(key ItemKey) (bool, error) {
	parents := &t.e.cache.parents
	if !parents.loaded {
		if err := cmp.Or(parents.load(t.e.db, spaceChild), parents.load(t.e.db, spaceACLChild)); err != nil {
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
		var parent ItemKey
		rest := reader(iter.Key()[1:])
		rest.text(&parent.Source)
		rest.text(&parent.ID)
		s.add(parent)
		more = iter.SeekGE(prefixEnd(bytes.TrimSuffix(iter.Key(), rest.buf)))
	}
	return iter.Close()
}

// EachACLChild visits the items that name parent as their ACL parent, until visit returns false.
func (v *View) EachACLChild(parent ItemKey, visit func(Item) bool) error {
	var children []ItemKey
	err := eachACLChildKey(v.snapshot, parent, func(child ItemKey) {
		if _, changed := v.past.item(child); !changed {
			children = append(children, child)
		}
	})
	if v.past != nil {
		for key, it := range v.past.items {
			if it.ACLParent == parent {
				children = append(children, key)
			}
		}
	}
	if err != nil {
		return err
	}
	slices.SortFunc(children, compareItemKeys)
	for _, key := range children {
		child, err := v.Item(key.Source, key.ID)
		if err != nil || !visit(child) {
			return err
		}
	}
	return nil
}

func eachACLChildKey(r pebble.Reader, parent ItemKey, visit func(ItemKey)) error {
	prefix := aclChildrenKey(parent)
	return eachKey(r, prefix, func(k, _ []byte) error {
		source, id := splitKey(k[len(prefix)-1:])
		visit(ItemKey{source, id})
		return nil
	})
}
