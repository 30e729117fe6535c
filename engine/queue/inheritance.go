package queue

import (
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file follows the links of ACL inheritance, up and down. Package access judges the ACLs along them.

// MaxACLLevels is the longest chain of inheritance that rule A7 allows, counting the item itself.
const MaxACLLevels = 20

// ACLParent returns what is known of the id that an Item.ACLParent names. One that is stored as it is written wins.
func ACLParent(store ItemReader, key ItemKey) Item {
	it := store.Item(key)
	if slashed := cloudsearch.SlashedID(key.ID); !it.Exists() && slashed != key.ID {
		return store.Item(ItemKey{key.Source, slashed})
	}
	return it
}

// chainEnd says why a chain of inheritance goes no further.
type chainEnd uint8

const (
	atRoot chainEnd = iota
	atMissingParent
	atTheLeafAgain // the leaf is on a cycle
	atOtherCycle   // the leaf is below a cycle
	atDepthLimit
)

// aclAncestors lists the indexed items that leaf inherits from, nearest first. The leaf need not be stored yet.
func aclAncestors(store ItemReader, leaf *Item) (ancestors []Item, end chainEnd) {
	for next := leaf.ACLParent; next != (ItemKey{}); {
		if next == leaf.Key().OnWire() {
			return ancestors, atTheLeafAgain
		}
		parent := ACLParent(store, next)
		switch {
		case !parent.Indexed():
			return ancestors, atMissingParent
		case slices.ContainsFunc(ancestors, func(it Item) bool { return it.Key() == parent.Key() }):
			return ancestors, atOtherCycle
		case len(ancestors)+1 == MaxACLLevels:
			return ancestors, atDepthLimit
		}
		ancestors = append(ancestors, parent)
		next = parent.ACLParent
	}
	return ancestors, atRoot
}

// aclDescendants lists the items that inherit from the given ones at any depth, without those.
func aclDescendants(store ItemReader, tops []ItemKey) []ItemKey {
	listed := map[ItemKey]bool{}
	for _, top := range tops {
		listed[top] = true
	}
	all := slices.Clone(tops)
	for i := 0; i < len(all); i++ {
		for _, heir := range store.Heirs(all[i]) {
			if !listed[heir] {
				listed[heir] = true
				all = append(all, heir)
			}
		}
	}
	return all[len(tops):]
}

// HiddenWithout lists the items that nobody can read once the given ones are removed (rule A8). It leaves out those
// whose chain is broken already.
func HiddenWithout(store ItemReader, removed []Item) []ItemKey {
	var tops []ItemKey
	for _, it := range removed {
		if _, end := aclAncestors(store, &it); it.Indexed() && end == atRoot {
			tops = append(tops, it.Key())
		}
	}
	return aclDescendants(store, tops)
}
