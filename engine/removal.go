package engine

import (
	"bytes"
	"cmp"

	"github.com/cockroachdb/pebble/v2"
)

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
	named    func(Item) bool
	visit    func(it Item, contained bool) error
}

func (r removal) run(roots func(take func(Item) error) error) error {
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

func (r removal) take(root Item) error {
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
func eachDeleted(r pebble.Reader, root Item, visit func(it Item, contained bool) error) error {
	named := func(it Item) bool { return it.ID == root.ID }
	return removal{reader: r, source: root.Source, named: named, visit: visit}.
		run(func(take func(Item) error) error { return take(root) })
}

// eachSwept visits the items of a label and what they contain.
func eachSwept(r pebble.Reader, c catalog, id labelID, visit func(it Item, contained bool) error) error {
	named := func(it Item) bool { return it.Queue == id.label }
	return removal{reader: r, source: id.source, named: named, visit: visit}.
		run(func(take func(Item) error) error {
			return eachInPollOrder(r, c.runsOfLabel(id, 0), take)
		})
}

// Loss is what a sweep or a delete would remove.
type Loss struct {
	Count int
	// Contained of them go only because their container does (rule D5).
	Contained int
	// Hidden items stay, but nobody can read them, since they inherit from one that goes (rule A8).
	Hidden int
	Sample []Item
}

// WouldRemove tells what a sweep or a delete would take from the present store.
func (v *View) WouldRemove(c Call, samples int) (loss Loss, err error) {
	nested, err := hasPrefix(v.snapshot, newKey(spaceChild).text(c.Source))
	if err != nil {
		return loss, err
	}
	loss.Hidden, err = v.wouldHide(c)
	if err != nil {
		return loss, err
	}
	err = v.EachRemoved(c, func(it Item, contained bool) bool {
		loss.Count++
		if contained {
			loss.Contained++
		}
		if len(loss.Sample) < samples {
			loss.Sample = append(loss.Sample, it)
		} else if c.Op == OpSweep && !nested {
			loss.Count = v.CountsOf(c.Source, c.Label()).Total()
			return false
		}
		return true
	})
	return loss, err
}

// EachRemoved visits the items that a sweep or a delete would take from the
// present store, until visit returns false. contained is as in Loss.
func (v *View) EachRemoved(c Call, visit func(it Item, contained bool) bool) error {
	take := func(it Item, contained bool) error { return stopUnless(visit(it, contained)) }
	if c.Op == OpSweep {
		return unlessStop(eachSwept(v.snapshot, v.catalog, labelID{c.Source, c.Label()}, take))
	}
	root, err := readItem(v.snapshot, c.Source, c.ID)
	if err != nil || !root.Exists() {
		return err
	}
	return unlessStop(eachDeleted(v.snapshot, root, take))
}
