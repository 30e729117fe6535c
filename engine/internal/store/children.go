package store

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// This file reads the links from a container to its items, and from an ACL parent to its heirs.

// Contained lists the items that named container as theirs before the call.
func (t *Txn) Contained(container queue.ItemKey) (children []queue.ItemKey, err error) {
	if mayBe, err := t.mayBeParent(container); err != nil || !mayBe {
		return nil, err
	}
	prefix := childKey(container.Source, container.ID, "")
	err = eachKey(t.store.db, prefix, func(k, _ []byte) error {
		children = append(children, queue.ItemKey{Source: container.Source, ID: string(k[len(prefix):])})
		return nil
	})
	return children, err
}

// Heirs lists the items that named parent as their ACL parent before the call.
func (t *Txn) Heirs(parent queue.ItemKey) ([]queue.ItemKey, error) {
	if mayBe, err := t.mayBeParent(parent.OnWire()); err != nil || !mayBe {
		return nil, err
	}
	return readHeirs(t.store.db, parent)
}

// Heirs lists the items that name parent as their ACL parent.
func (v *View) Heirs(parent queue.ItemKey) ([]queue.ItemKey, error) {
	heirs, err := readHeirs(v.snapshot, parent)
	if v.past == nil {
		return heirs, err
	}
	heirs = slices.DeleteFunc(heirs, func(heir queue.ItemKey) bool {
		_, changed := v.past.item(heir)
		return changed
	})
	for key, it := range v.past.items {
		if it.ACLParent == parent.OnWire() {
			heirs = append(heirs, key)
		}
	}
	slices.SortFunc(heirs, queue.CompareItemKeys)
	return heirs, err
}

func readHeirs(r pebble.Reader, parent queue.ItemKey) (heirs []queue.ItemKey, err error) {
	prefix := aclChildrenKey(parent.OnWire())
	err = eachKey(r, prefix, func(k, _ []byte) error {
		source, id := splitKey(k[len(prefix)-1:])
		heirs = append(heirs, queue.ItemKey{Source: source, ID: id})
		return nil
	})
	return heirs, err
}

// HasContainers reports whether any item of a data source names a container.
func (v *View) HasContainers(source string) (bool, error) {
	return hasPrefix(v.snapshot, newKey(spaceChild).text(source))
}

// RemovedACLParents lists those of the items that EachRemoved visits that have heirs.
func (v *View) RemovedACLParents(c queue.Call) (parents []queue.ItemKey, err error) {
	bounds := pebble.IterOptions{LowerBound: key{spaceACLChild}, UpperBound: key{spaceACLChild + 1}}
	links, err := v.snapshot.NewIter(&bounds)
	if err != nil {
		return nil, err
	}
	if !links.First() {
		return nil, links.Close()
	}
	err = v.EachRemoved(c, func(it queue.Item, _ bool) bool {
		if prefix := aclChildrenKey(it.Key().OnWire()); links.SeekGE(prefix) && bytes.HasPrefix(links.Key(), prefix) {
			parents = append(parents, it.Key())
		}
		return true
	})
	return parents, cmp.Or(err, links.Close())
}

// removal finds what a delete or a sweep takes (rules D4 and D5), in a store
// that does not change meanwhile.
//
// It keeps no set of visited items. An item has one container, so the only way
// to reach it twice is through an item that the call names itself, and the walk
// does not enter those.
type removal struct {
	reader   pebble.Reader
	source   string
	children *pebble.Iterator // nil if the source has no containers
	named    func(queue.Item) bool
	visit    func(it queue.Item, contained bool) error
}

func (r removal) run(roots func(take func(queue.Item) error) error) error {
	prefix := newKey(spaceChild).text(r.source)
	children, err := r.reader.NewIter(&pebble.IterOptions{LowerBound: prefix, UpperBound: prefixEnd(prefix)})
	if err != nil {
		return err
	}
	if children.First() {
		r.children = children
	}
	return cmp.Or(roots(r.take), children.Close())
}

func (r removal) take(root queue.Item) error {
	if err := r.visit(root, false); err != nil || r.children == nil {
		return err
	}
	type level struct{ container, from string }
	for path := []level{{container: root.ID}}; len(path) > 0; {
		top := &path[len(path)-1]
		prefix := childKey(r.source, top.container, "")
		if !r.children.SeekGE(prefix.last(top.from)) || !bytes.HasPrefix(r.children.Key(), prefix) {
			if err := r.children.Error(); err != nil {
				return err
			}
			path = path[:len(path)-1]
			continue
		}
		child, err := readItem(r.reader, r.source, string(r.children.Key()[len(prefix):]))
		if err != nil {
			return err
		}
		top.from = child.ID + "\x00"
		if r.named(child) {
			continue
		}
		if err := r.visit(child, true); err != nil {
			return err
		}
		path = append(path, level{container: child.ID})
	}
	return nil
}

// eachDeleted visits root and what it contains.
func eachDeleted(r pebble.Reader, root queue.Item, visit func(it queue.Item, contained bool) error) error {
	named := func(it queue.Item) bool { return it.ID == root.ID }
	return removal{reader: r, source: root.Source, named: named, visit: visit}.
		run(func(take func(queue.Item) error) error { return take(root) })
}

// eachSwept visits the items of a label and what they contain.
func eachSwept(r pebble.Reader, c catalog, id labelID, visit func(it queue.Item, contained bool) error) error {
	named := func(it queue.Item) bool { return it.Queue == id.label }
	return removal{reader: r, source: id.source, named: named, visit: visit}.
		run(func(take func(queue.Item) error) error {
			return eachInPollOrder(r, c.runsOfLabel(id, 0), take)
		})
}

// EachRemoved visits the items that a sweep or a delete would take from the
// present store, until visit returns false. contained says that the item goes only because its
// container does.
func (v *View) EachRemoved(c queue.Call, visit func(it queue.Item, contained bool) bool) error {
	take := func(it queue.Item, contained bool) error { return stopUnless(visit(it, contained)) }
	if c.Op == queue.OpSweep {
		return unlessStop(eachSwept(v.snapshot, v.catalog, labelID{c.Source, c.Label()}, take))
	}
	root, err := readItem(v.snapshot, c.Source, c.ID)
	if err != nil || !root.Exists() {
		return err
	}
	return unlessStop(eachDeleted(v.snapshot, root, take))
}
