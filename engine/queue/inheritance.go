package queue

import (
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file follows the links of ACL inheritance, up and down. Package access judges the ACLs along them.

// MaxACLLevels is the longest chain of inheritance that rule A7 allows, counting the item itself.
const MaxACLLevels = 20

// ACLParent returns what is known of the id that an Item.ACLParent names. One that is stored as it is written wins.
func ACLParent(store ItemReader, key ItemKey) (Item, error) {
	it, err := store.Item(key.Source, key.ID)
	if slashed := cloudsearch.SlashedID(key.ID); err == nil && !it.Exists() && slashed != key.ID {
		return store.Item(key.Source, slashed)
	}
	return it, err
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
func aclAncestors(store ItemReader, leaf *Item) (ancestors []Item, end chainEnd, err error) {
	for next := leaf.ACLParent; next != (ItemKey{}); {
		if next == leaf.Key().OnWire() {
			return ancestors, atTheLeafAgain, nil
		}
		parent, err := ACLParent(store, next)
		switch {
		case err != nil || !parent.Indexed():
			return ancestors, atMissingParent, err
		case slices.ContainsFunc(ancestors, func(it Item) bool { return it.Key() == parent.Key() }):
			return ancestors, atOtherCycle, nil
		case len(ancestors)+1 == MaxACLLevels:
			return ancestors, atDepthLimit, nil
		}
		ancestors = append(ancestors, parent)
		next = parent.ACLParent
	}
	return ancestors, atRoot, nil
}

// aclDescendants lists the items that inherit from the given ones at any depth, without those.
func aclDescendants(store ItemReader, tops []ItemKey) ([]ItemKey, error) {
	listed := map[ItemKey]bool{}
	for _, top := range tops {
		listed[top] = true
	}
	all := slices.Clone(tops)
	for i := 0; i < len(all); i++ {
		heirs, err := store.Heirs(all[i])
		if err != nil {
			return nil, err
		}
		for _, heir := range heirs {
			if !listed[heir] {
				listed[heir] = true
				all = append(all, heir)
			}
		}
	}
	return all[len(tops):], nil
}

// HiddenWithout lists the items that nobody can read once the given ones are removed (rule A8). It leaves out those
// whose chain is broken already.
func HiddenWithout(store ItemReader, removed []ItemKey) ([]ItemKey, error) {
	var tops []ItemKey
	for _, key := range removed {
		it, err := store.Item(key.Source, key.ID)
		if err != nil {
			return nil, err
		}
		_, end, err := aclAncestors(store, &it)
		if err != nil {
			return nil, err
		}
		if it.Indexed() && end == atRoot {
			tops = append(tops, key)
		}
	}
	return aclDescendants(store, tops)
}
