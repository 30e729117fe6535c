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
		if top.from = child.ID + "\x00"; r.named(child) {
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
			return eachLabelled(r, c, id, func(*chain) bool { return true }, take)
		})
}

// eachLabelled visits, in poll order, the items of a label's wanted chains.
func eachLabelled(r pebble.Reader, c catalog, id labelID, wanted func(*chain) bool, visit func(Item) error) error {
	for _, status := range Statuses() {
		var strands []strand
		for _, s := range c.strands(id, status) {
			if wanted(s.chain) {
				strands = append(strands, s)
			}
		}
		if err := (lineWalk{reader: r}).each(strands, visit); err != nil {
			return err
		}
	}
	return nil
}
