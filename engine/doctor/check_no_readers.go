package doctor

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
)

// NoReaders is a document that nobody can read, although its chain of inheritance is whole.
const NoReaders Mistake = 28

var noReadersCheck = check{
	mistake: NoReaders,
	about: Description{
		Name: "no-readers",
		Sign: "Nobody can read a content item, although its chain of inheritance is whole. An item with no type " +
			"counts as content unless it is a parent. Each group and external id counts as somebody, " +
			"unless all readers in the data source are external ids that are not mapped.",
		Harm: "The item is ACCEPTED, and no search finds it.",
		Fix: "Send `readers`, or inherit from an item that has some; `owners` grant nothing. With BOTH_PERMIT, the " +
			"item and its parent must permit the same person. Treat a failure to read permissions as an error.",
		Innocent: "the document is meant to be hidden from everyone",
	},
	newState: stateOf[noReadersState],
}

// noReadersState judges each item, and then the data source as a whole.
type noReadersState itemCheck[noReaders]

func (s *noReadersState) changed(c *call, change *engine.Change) {
	(*itemCheck[noReaders])(s).changed(c, change)
}

func (s *noReadersState) review(r *review) error {
	if err := (*itemCheck[noReaders])(s).review(r); err != nil {
		return err
	}
	found, err := scanned(r, scanUnmappedReaders)
	for _, o := range found.first {
		o.innocent = "an identity source at Google maps these ids, which indexq cannot see"
		r.report(o, "Nobody can find anything: every reader is an external id that stands for nobody, such as %s. "+
			"Map the ids with `identity` and `member`, for example in the script given to --init.", phrase(found.reader))
	}
	r.concernsAtLeast(found.items)
	return err
}

// unmappedReaders tells of a data source in which all readers are unmapped. It is zero for any other.
type unmappedReaders struct {
	first  []occurrence
	items  int
	reader string
}

// scanUnmappedReaders stops at the first item that somebody may read, which is usually the very first.
func scanUnmappedReaders(r *review) (found unmappedReaders, err error) {
	scanErr := r.view.Each(engine.Scan{Source: r.source.name}, func(item engine.Item) bool {
		if !item.Indexed() {
			return true
		}
		var readers []string
		var readable bool
		readers, readable, err = unmappedReadersOf(r.view, item)
		if readable || err != nil {
			found = unmappedReaders{}
			return false
		}
		if len(readers) > 0 || inheritsACL(&item) {
			found.items++
		}
		if len(readers) > 0 && len(found.first) < listLimit {
			found.first = append(found.first, occurrenceIn(&item))
			found.reader = cmp.Or(found.reader, readers[0])
		}
		return true
	})
	if found.reader == "" {
		found = unmappedReaders{}
	}
	return found, cmp.Or(err, scanErr)
}

// unmappedReadersOf returns an item's own readers, unless it may have one that stands for somebody.
func unmappedReadersOf(v *engine.View, item engine.Item) (readers []string, readable bool, err error) {
	document, err := v.ReadDocument(item)
	if err != nil || document.ACL == nil || inheritsACL(&item) && item.ACLParent.Source != item.Source {
		return nil, true, err
	}
	unmapped, err := access.Unmapped(v, item)
	for _, reader := range document.ACL.Readers {
		name := cmp.Or(reader.UserResourceName, reader.GroupResourceName)
		if !slices.Contains(unmapped, name) {
			return nil, true, err
		}
		readers = append(readers, name)
	}
	return readers, false, err
}

type noReaders struct{}

func (noReaders) concerns(item *engine.Item) bool {
	mayBeContent := item.ItemType == engine.ContentItem || item.ItemType == engine.ItemUnspecified
	return mayBeContent && item.Digest.Document != 0 && !item.Digest.OnlyPermits
}

func (noReaders) judge(scan *itemScan, item *engine.Item) error {
	obstacle, _, err := scan.checker.FindObstacle(*item)
	if err != nil || obstacle != access.NoObstacle && obstacle != access.UnknownACL {
		return err
	}
	document, err := scan.view.ReadDocument(*item)
	if err != nil {
		return err
	}
	if document.ACL == nil || obstacle == access.UnknownACL {
		scan.cannotJudge("the store has no ACL for them, as after a brief listing")
		return nil
	}
	hasReader, err := scan.checker.HasReader(*item, document)
	if err != nil || hasReader {
		return err
	}
	if item.ItemType == engine.ItemUnspecified {
		if parent, err := isParent(scan.view, item); err != nil || parent {
			return err
		}
	}
	reason := phrase("its ACL has no readers")
	if inheritsACL(item) {
		reason = phrase(formatMessage("its ACL, joined with that of %s by %s, permits nobody",
			[]any{itemID(item.ACLParent.ID), string(document.ACL.InheritanceType)}))
	} else if len(document.ACL.Readers) > 0 {
		reason = "all of its readers are also denied"
	}
	scan.report(occurrenceIn(item), "Nobody can read %s: %s.", itemID(item.ID), reason)
	return nil
}

// isParent reports whether another item inherits from the item, or lies in it.
func isParent(v *engine.View, item *engine.Item) (found bool, err error) {
	heirs, inheritErr := v.Heirs(item.Key())
	found = len(heirs) > 0
	deletion := engine.Call{Op: engine.OpDelete, Source: item.Source, ID: item.ID}
	containErr := v.EachRemoved(deletion, func(_ engine.Item, contained bool) bool {
		found = found || contained
		return !found
	})
	return found, cmp.Or(inheritErr, containErr)
}
