package doctor

import (
	"cmp"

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
			"counts as content unless it is a parent. Each group and external id counts as somebody.",
		Harm: "The item is ACCEPTED, and no search finds it.",
		Fix: "Send `readers`, or inherit from an item that has some; `owners` grant nothing. With BOTH_PERMIT, the " +
			"item and its parent must permit the same person. Treat a failure to read permissions as an error.",
		Innocent: "the document is meant to be hidden from everyone",
	},
	newState: stateOf[itemCheck[noReaders]],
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
	inheritErr := v.EachACLChild(item.Key().OnWire(), func(engine.Item) bool {
		found = true
		return false
	})
	deletion := engine.Call{Op: engine.OpDelete, Source: item.Source, ID: item.ID}
	containErr := v.EachRemoved(deletion, func(_ engine.Item, contained bool) bool {
		found = found || contained
		return !found
	})
	return found, cmp.Or(inheritErr, containErr)
}
