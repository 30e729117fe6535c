package engine

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file follows the links of ACL inheritance, up and down. Package access judges the ACLs along them.

// MaxACLLevels is the longest chain of inheritance that rule A7 allows, counting the item itself.
const MaxACLLevels = 20

// itemLoader is txn.load or View.Item.
type itemLoader func(source, id string) (Item, error)

// aclParent finds the item behind a wire id. One that is stored as it is written wins.
func (load itemLoader) aclParent(key ItemKey) (Item, error) {
	it, err := load(key.Source, key.ID)
	if slashed := cloudsearch.SlashedID(key.ID); err == nil && !it.Exists() && slashed != key.ID {
		return load(key.Source, slashed)
	}
	return it, err
}

// ACLParent returns what is known of the id that an Item.ACLParent names.
func (v *View) ACLParent(key ItemKey) (Item, error) { return itemLoader(v.Item).aclParent(key) }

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
func (load itemLoader) aclAncestors(leaf *Item) (ancestors []Item, end chainEnd, err error) {
	for next := leaf.ACLParent; next != (ItemKey{}); {
		if next == leaf.Key().OnWire() {
			return ancestors, atTheLeafAgain, nil
		}
		parent, err := load.aclParent(next)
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
func aclDescendants(r pebble.Reader, tops []ItemKey) ([]ItemKey, error) {
	listed := map[ItemKey]bool{}
	for _, top := range tops {
		listed[top] = true
	}
	all := slices.Clone(tops)
	for i := 0; i < len(all); i++ {
		err := eachACLChildKey(r, all[i].OnWire(), func(child ItemKey) {
			if !listed[child] {
				listed[child] = true
				all = append(all, child)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return all[len(tops):], nil
}

// wouldHide counts the items that a delete or a sweep leaves stored but hides from everyone (rule A8). It leaves out
// those whose chain is broken already.
func (v *View) wouldHide(c Call) (int, error) {
	parents, err := v.removedACLParents(c)
	if err != nil || len(parents) == 0 {
		return 0, err
	}
	below, err := aclDescendants(v.snapshot, parents)
	if err != nil {
		return 0, err
	}
	hidden := make(map[ItemKey]bool, len(below))
	for _, key := range below {
		hidden[key] = true
	}
	err = v.EachRemoved(c, func(it Item, _ bool) bool {
		delete(hidden, it.Key())
		return true
	})
	return len(hidden), err
}

// removedACLParents lists the items that the call removes, that others inherit from, and whose own chain is whole.
func (v *View) removedACLParents(c Call) (parents []ItemKey, err error) {
	bounds := pebble.IterOptions{LowerBound: []byte{spaceACLChild}, UpperBound: []byte{spaceACLChild + 1}}
	links, err := v.snapshot.NewIter(&bounds)
	if err != nil {
		return nil, err
	}
	if !links.First() {
		return nil, links.Close()
	}
	var failure error
	err = v.EachRemoved(c, func(it Item, _ bool) bool {
		prefix := aclChildrenKey(it.Key().OnWire())
		if !it.Indexed() || !links.SeekGE(prefix) || !bytes.HasPrefix(links.Key(), prefix) {
			return true
		}
		var end chainEnd
		_, end, failure = itemLoader(v.Item).aclAncestors(&it)
		if end == atRoot {
			parents = append(parents, it.Key())
		}
		return failure == nil
	})
	return parents, cmp.Or(err, failure, links.Close())
}
