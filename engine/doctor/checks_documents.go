package doctor

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// The checks that rest on the stored items and not on the calls.

var brokenACLChainCheck = check{
	mistake: BrokenACLChain,
	about: Description{
		Sign: "An item inherits its ACL, directly or through others, from an item that is absent or was never indexed.",
		Harm: "Nobody can find the item, whatever its own readers, and its status does not show it (rules A8 and A9).",
		Fix: "Index the parent under exactly the name in `inheritAclFrom`. Before you delete a parent, delete its " +
			"children or index them with another one. If it is also their container, they go with it.",
	},
	crashCanCause: true,
	newState:      stateOf[itemCheck[brokenACLChain]],
}

type brokenACLChain struct{}

func (brokenACLChain) concerns(item *queue.Item) bool { return inheritsACL(item) }

func inheritsACL(item *queue.Item) bool { return item.ACLParent != queue.ItemKey{} }

func (brokenACLChain) judge(scan *itemScan, item *queue.Item) error {
	obstacle, missing, err := scan.checker.FindObstacle(*item)
	if err != nil || obstacle != access.MissingParent {
		return err
	}
	parent, err := queue.ACLParent(scan.view, missing)
	o := occurrenceIn(item, parent)
	state := phrase("is absent")
	switch {
	case parent.Exists():
		state = "is in the queue but was never indexed"
	case missing.Source != item.Source:
		state = phrase(formatMessage("is absent from the data source %s", []any{missing.Source}))
		if len(scan.view.Counts(missing.Source)) == 0 {
			o.innocent = "that data source, of which this store holds nothing, has the item"
		}
	}
	route := phrase("")
	if missing != item.ACLParent {
		route = phrase(formatMessage(", through %s,", []any{itemID(item.ACLParent.ID)}))
	}
	scan.report(o, "%s inherits its ACL%s from %s, which %s.", itemID(item.ID), route, itemID(missing.ID), state)
	return err
}

var aclCycleCheck = check{
	mistake: ACLCycle,
	about: Description{
		Sign: "The inheritance of an item's ACL runs in a circle, or through more than 20 levels.",
		Harm: "Nobody can find the item (rules A7 and A10).",
		Fix: "Give the top of each tree an ACL without `inheritAclFrom`. Do not follow links or shortcuts to find a " +
			"parent. In a deep tree, inherit from the nearest folder that has permissions of its own.",
	},
	newState: stateOf[itemCheck[aclCycle]],
}

type aclCycle struct{}

func (aclCycle) concerns(item *queue.Item) bool { return inheritsACL(item) }

func (aclCycle) judge(scan *itemScan, item *queue.Item) error {
	obstacle, closesAt, err := scan.checker.FindObstacle(*item)
	switch {
	case obstacle == access.TooDeep:
		scan.report(occurrenceIn(item), "The chain from which %s inherits its ACL has more than %s levels.",
			itemID(item.ID), queue.MaxACLLevels)
	case obstacle != access.Cycle:
	case item.ACLParent == item.Key().OnWire():
		scan.report(occurrenceIn(item), "%s inherits its ACL from itself.", itemID(item.ID))
	default:
		scan.report(occurrenceIn(item), "%s inherits its ACL from %s, and the chain then comes back to %s.",
			itemID(item.ID), itemID(item.ACLParent.ID), itemID(closesAt.ID))
	}
	return err
}

var noReadersCheck = check{
	mistake: NoReaders,
	about: Description{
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

func (s *noReadersState) changed(c *call, change *queue.Change) {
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
	scanErr := r.view.Each(engine.Scan{Source: r.source.name}, func(item queue.Item) bool {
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
func unmappedReadersOf(v *engine.View, item queue.Item) (readers []string, readable bool, err error) {
	document, err := v.ReadDocument(item)
	if err != nil || document.ACL == nil || inheritsACL(&item) && item.ACLParent.Source != item.Source {
		return nil, true, err
	}
	unmapped, err := access.Unmapped(v, item)
	for _, reader := range document.ACL.Readers {
		if reader.IsUnknown() {
			continue
		}
		name := cmp.Or(reader.UserResourceName, reader.GroupResourceName)
		if !slices.Contains(unmapped, name) {
			return nil, true, err
		}
		readers = append(readers, name)
	}
	return readers, false, err
}

type noReaders struct{}

func (noReaders) concerns(item *queue.Item) bool {
	mayBeContent := item.ItemType == queue.ContentItem || item.ItemType == queue.ItemUnspecified
	return mayBeContent && item.HasDocument() && !item.Digest.OnlyPermits
}

func (noReaders) judge(scan *itemScan, item *queue.Item) error {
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
	if item.ItemType == queue.ItemUnspecified {
		if parent, err := isParent(scan.view, item); err != nil || parent {
			return err
		}
	}
	reason := phrase("its ACL has no readers")
	if inheritsACL(item) {
		reason = phrase(formatMessage("its ACL, joined with that of %s by %s, permits nobody",
			[]any{itemID(item.ACLParent.ID), string(document.ACL.InheritanceType)}))
	} else if i := slices.IndexFunc(document.ACL.Readers, cloudsearch.Principal.IsUnknown); i >= 0 {
		reason = phrase(formatMessage("its reader %s is no address", []any{document.ACL.Readers[i].String()}))
	} else if len(document.ACL.Readers) > 0 {
		reason = "all of its readers are also denied"
	}
	scan.report(occurrenceIn(item), "Nobody can read %s: %s.", itemID(item.ID), reason)
	return nil
}

// isParent reports whether another item inherits from the item, or lies in it.
func isParent(v *engine.View, item *queue.Item) (found bool, err error) {
	heirs, inheritErr := v.Heirs(item.Key())
	found = len(heirs) > 0
	deletion := queue.Call{Op: queue.OpDelete, Source: item.Source, ID: item.ID}
	containErr := v.EachRemoved(deletion, func(_ queue.Item, contained bool) bool {
		found = found || contained
		return !found
	})
	return found, cmp.Or(inheritErr, containErr)
}

var missingContainerCheck = check{
	mistake: MissingContainer,
	about: Description{
		Sign: "Items lie in a container that was never indexed.",
		Harm: "The container is an empty NEW_ITEM that the connector may not know of (rule I4). Deleting or " +
			"sweeping it removes all that it contains (rule D5), and deleting the real folder removes nothing.",
		Fix:      "Index each container, under exactly the id in its children's `containerName`.",
		Innocent: "the connector has yet to index the container",
	},
	crashCanCause: true,
	newState:      stateOf[itemCheck[missingContainer]],
}

type missingContainer struct{}

func (missingContainer) concerns(item *queue.Item) bool { return item.Container != "" }

func (missingContainer) judge(scan *itemScan, item *queue.Item) error {
	container, err := scan.view.Item(item.Source, item.Container)
	// One that was accepted without an index call has the finding accepted-unindexed.
	if err == nil && !container.Indexed() && container.Status != queue.Accepted {
		scan.report(occurrenceIn(item), "%s lies in the container %s, which was never indexed.",
			itemID(item.ID), itemID(item.Container))
	}
	return err
}

var schemaMismatchCheck = check{
	mistake: SchemaMismatch,
	about: Description{
		Sign: "The structured data of an item does not fit the schema that is registered now, or a property came " +
			"back changed within 30 days of its removal from the schema.",
		Harm: "Google may refuse the item or ignore the property, so that filters and facets miss it (rules S9 and S11).",
		Fix: "Set `metadata.objectType` to an object in the schema, and send only its properties, with their types. " +
			"After a change of schema, index the items again. `set strict on` refuses such calls at once.",
	},
	newState: stateOf[schemaMismatch],
}

// schemaMismatch judges the schema's own history, beside the items.
type schemaMismatch struct {
	Items          itemCheck[structuredData]
	LastSchemaCall uint64
}

func (s *schemaMismatch) succeeded(c *call) {
	if c.Call.Op == queue.OpSchema && !c.Call.ValidateOnly {
		s.LastSchemaCall = c.Seq
	}
}

func (s *schemaMismatch) changed(c *call, change *queue.Change) { s.Items.changed(c, change) }

func (s *schemaMismatch) review(r *review) error {
	if err := s.Items.review(r); err != nil {
		return err
	}
	returned, err := r.view.ChangedReturns(r.source.name)
	for _, v := range returned {
		r.report(occurrence{calls: []uint64{s.LastSchemaCall}},
			"The schema has the property %s again: %s.", v.Field, phrase(v.Problem))
	}
	return err
}

type structuredData struct{}

func (structuredData) concerns(item *queue.Item) bool { return item.Digest.HasProperties }

func (structuredData) judge(scan *itemScan, item *queue.Item) error {
	if scan.schema == nil {
		scan.cannotJudge("the store has no schema for their structured data")
		return nil
	}
	document, err := scan.view.ReadDocument(*item)
	if violations := scan.schema.Check(document); len(violations) > 0 {
		scan.report(occurrenceIn(item), "%s does not fit the schema at %s: %s.",
			itemID(item.ID), phrase(violations[0].Field), phrase(violations[0].Problem))
	}
	return err
}
