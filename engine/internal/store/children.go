package store

import (
	"bytes"
	"iter"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// This file reads the links from a container to its items, and from an ACL parent to its heirs.

// Contained lists the items that named container as theirs before the call.
func (t *Txn) Contained(container queue.ItemKey) (children []queue.ItemKey) {
	if !t.store.cache.written.mayHold(spaceChild, container) {
		return nil
	}
	prefix := linksFrom(spaceChild, container)
	for k := range t.under(prefix) {
		children = append(children, queue.ItemKey{Source: container.Source, ID: string(k[len(prefix):])})
	}
	return children
}

// Heirs lists the items that named parent as their ACL parent before the call.
func (t *Txn) Heirs(parent queue.ItemKey) []queue.ItemKey {
	if !t.store.cache.written.mayHold(spaceACLChild, parent.OnWire()) {
		return nil
	}
	return t.storedHeirs(parent)
}

func (r reader) storedHeirs(parent queue.ItemKey) (heirs []queue.ItemKey) {
	prefix := linksFrom(spaceACLChild, parent.OnWire())
	for k := range r.under(prefix) {
		heirs = append(heirs, splitKey(k[len(prefix)-1:]))
	}
	return heirs
}

// forRules is a view as a queue.ItemReader.
type forRules struct{ view *View }

func (r forRules) Item(id queue.ItemKey) queue.Item { return r.view.item(id) }

func (r forRules) Heirs(parent queue.ItemKey) []queue.ItemKey {
	heirs := slices.DeleteFunc(r.view.storedHeirs(parent), r.view.hasChanged)
	for id, it := range r.view.formerItems {
		if it.ACLParent == parent.OnWire() {
			heirs = append(heirs, id)
		}
	}
	slices.SortFunc(heirs, queue.CompareItemKeys)
	return heirs
}

// Heirs lists the items that name parent as their ACL parent.
func (v *View) Heirs(parent queue.ItemKey) ([]queue.ItemKey, error) {
	return forRules{v}.Heirs(parent), v.Err()
}

// ACLParent returns what is known of the id that an Item.ACLParent names.
func (v *View) ACLParent(id queue.ItemKey) (queue.Item, error) {
	return queue.ACLParent(forRules{v}, id), v.Err()
}

// EachRemoved visits the items that a sweep or a delete would take from the present store (rules D4 and D5), until
// visit returns false. contained says that the item goes only because its container does.
func (v *View) EachRemoved(c queue.Call, visit func(it queue.Item, contained bool) bool) error {
	v.removed(&c)(visit)
	return v.Err()
}

// removed keeps no set of visited items. An item has one container, so the only way to reach it twice is through an
// item that the call names itself, and the walk does not enter those.
func (v *View) removed(c *queue.Call) iter.Seq2[queue.Item, bool] {
	named := v.line(v.catalog, Scan{Source: c.Source, Queue: c.Label()}, v.Now)
	isNamed := func(it *queue.Item) bool { return it.Queue == c.Label() }
	if c.Op != queue.OpSweep {
		named = slices.Values([]queue.Item{v.storedItem(queue.ItemKey{Source: c.Source, ID: c.ID})})
		isNamed = func(it *queue.Item) bool { return it.ID == c.ID }
	}
	prefix := newKey(spaceChild).text(c.Source)
	return func(yield func(queue.Item, bool) bool) {
		v.withIterator(prefix, prefixEnd(prefix), func(links *pebble.Iterator) {
			hasLinks := links.First()
			for root := range named {
				if !root.Exists() || !yield(root, false) || hasLinks && !v.yieldContained(links, root.Key(), isNamed, yield) {
					return
				}
			}
		})
	}
}

// yieldContained yields what lies in a container at any depth, and reports whether to go on.
func (v *View) yieldContained(
	links *pebble.Iterator, root queue.ItemKey, isNamed func(*queue.Item) bool, yield func(queue.Item, bool) bool,
) bool {
	type level struct {
		container queue.ItemKey
		from      string // the lowest id of the children that are left
	}
	for path := []level{{container: root}}; len(path) > 0 && v.Err() == nil; {
		top := &path[len(path)-1]
		prefix := linksFrom(spaceChild, top.container)
		if !links.SeekGE(prefix.last(top.from)) || !bytes.HasPrefix(links.Key(), prefix) {
			v.fail(links.Error())
			path = path[:len(path)-1]
			continue
		}
		child := v.storedItem(queue.ItemKey{Source: root.Source, ID: string(links.Key()[len(prefix):])})
		top.from = child.ID + "\x00"
		if isNamed(&child) {
			continue
		}
		if !yield(child, true) {
			return false
		}
		path = append(path, level{container: child.Key()})
	}
	return v.Err() == nil
}

// WouldHide counts the items that a delete or a sweep leaves stored but hides from everyone (rule A8).
func (v *View) WouldHide(c *queue.Call) int {
	var parents []queue.Item
	v.withIterator(key{spaceACLChild}, key{spaceACLChild + 1}, func(links *pebble.Iterator) {
		if !links.First() {
			return
		}
		for it := range v.removed(c) {
			prefix := linksFrom(spaceACLChild, it.Key().OnWire())
			if links.SeekGE(prefix) && bytes.HasPrefix(links.Key(), prefix) {
				parents = append(parents, it)
			}
			v.fail(links.Error())
		}
	})
	if len(parents) == 0 {
		return 0
	}
	hidden := map[queue.ItemKey]bool{}
	for _, id := range queue.HiddenWithout(forRules{v}, parents) {
		hidden[id] = true
	}
	for it := range v.removed(c) {
		delete(hidden, it.Key())
	}
	return len(hidden)
}

// Loss is what a sweep or a delete would remove.
type Loss struct {
	Count int
	// Contained of them go only because their container does (rule D5).
	Contained int
	// Hidden items stay, but nobody can read them, since they inherit from one that goes (rule A8).
	Hidden int
	Sample []queue.Item
}

// WouldRemove tells what a sweep or a delete would take from the present store.
func (v *View) WouldRemove(c queue.Call, samples int) (Loss, error) {
	loss := Loss{Hidden: v.WouldHide(&c)}
	isCounted := c.Op == queue.OpSweep && !v.hasAny(newKey(spaceChild).text(c.Source))
	for it, contained := range v.removed(&c) {
		loss.Count++
		if contained {
			loss.Contained++
		}
		if len(loss.Sample) < samples {
			loss.Sample = append(loss.Sample, it)
		} else if isCounted {
			loss.Count = v.CountsOf(c.Source, c.Label()).Total()
			break
		}
	}
	return loss, v.Err()
}
