package doctor

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// The checks that judge the items as they are stored now, and so work on an imported snapshot too.

// itemJudge is the part of an itemCheck that is particular to its mistake.
type itemJudge struct {
	// concerns picks out, without reading a document, the items that judge must see.
	concerns func(*queue.Item) bool
	judge    func(*itemScan, *queue.Item)
	// judgeAll, if set, then judges the data source as a whole.
	judgeAll func(*review)
	// whyUnjudged is said of the items that judge has counted as unjudged.
	whyUnjudged phrase
}

// itemScan is one check's pass over the items of a data source.
type itemScan struct {
	*review
	checker  *access.Checker
	schema   *cloudsearch.Schema // nil if the data source has none
	unjudged int
}

// itemCheck remembers only whether a scan can be of use.
type itemCheck struct{ SawConcern bool }

func (s *itemCheck) changed(c *call, change *queue.Change) {
	// A journal from format 1 does not describe its documents.
	undescribed := change.After.Digest.Document == 0 &&
		(c.Call.Op == queue.OpImport || c.Call.Op == queue.OpIndex && c.Call.OverHTTP())
	s.SawConcern = s.SawConcern || undescribed || c.check.items.concerns(&change.After)
}

func (s *itemCheck) review(r *review) {
	items := r.check.items
	mayConcern := s.SawConcern || r.examination.MissedCalls > 0 || r.check.record.Late
	unjudged := r.scan(func() (unjudged int) {
		if mayConcern {
			unjudged = items.judgeEach(r)
		}
		if items.judgeAll != nil {
			items.judgeAll(r)
		}
		return unjudged
	})
	if unjudged > 0 {
		r.notJudged("%s: %s not judged, because %s.",
			r.check.mistake, phrase(text.Count(unjudged, "item")), items.whyUnjudged)
	}
}

func (j itemJudge) judgeEach(r *review) (unjudged int) {
	checker, err := access.NewChecker(r.view)
	schema, schemaErr := r.view.Schema(r.source.name)
	if r.fail(cmp.Or(err, schemaErr)) {
		return 0
	}
	scan := &itemScan{review: r, checker: checker, schema: cloudsearch.ReadSchema(schema)}
	r.eachItem(r.source.name, func(item *queue.Item) {
		if j.concerns(item) {
			j.judge(scan, item)
		}
	})
	return scan.unjudged
}

// caseIn leads to the last call about an item.
func caseIn(item *queue.Item) occurrence { return caseOf(item.ID, item.LastCall()) }

func inheritsACL(item *queue.Item) bool { return item.ACLParent != queue.ItemKey{} }

func findMissingParent(scan *itemScan, item *queue.Item) {
	obstacle, missing, err := scan.checker.FindObstacle(*item)
	if scan.fail(err) || obstacle != access.MissingParent {
		return
	}
	parent, err := scan.view.ACLParent(missing)
	scan.fail(err)
	o := caseOf(item.ID, item.LastCall(), parent.LastCall())
	state, route := "is absent", ""
	switch {
	case parent.Exists():
		state = "is in the queue but was never indexed"
	case missing.Source != item.Source:
		state = formatMessage("is absent from the data source %s", missing.Source)
		if len(scan.view.Counts(missing.Source)) == 0 {
			o.innocent = "that data source, of which this store holds nothing, has the item"
		}
	}
	if missing != item.ACLParent {
		route = formatMessage(", through %s,", itemID(item.ACLParent.ID))
	}
	scan.report(o, "%s inherits its ACL%s from %s, which %s.",
		itemID(item.ID), phrase(route), itemID(missing.ID), phrase(state))
}

func findACLCycle(scan *itemScan, item *queue.Item) {
	obstacle, closesAt, err := scan.checker.FindObstacle(*item)
	switch {
	case scan.fail(err):
	case obstacle == access.TooDeep:
		scan.report(caseIn(item), "The chain from which %s inherits its ACL has more than %s levels.",
			itemID(item.ID), queue.MaxACLLevels)
	case obstacle != access.Cycle:
	case item.ACLParent == item.Key().OnWire():
		scan.report(caseIn(item), "%s inherits its ACL from itself.", itemID(item.ID))
	default:
		scan.report(caseIn(item), "%s inherits its ACL from %s, and the chain then comes back to %s.",
			itemID(item.ID), itemID(item.ACLParent.ID), itemID(closesAt.ID))
	}
}

func mayLackReaders(item *queue.Item) bool {
	mayBeContent := item.ItemType == queue.ContentItem || item.ItemType == queue.ItemUnspecified
	return mayBeContent && item.HasDocument() && !item.Digest.OnlyPermits
}

func findNoReaders(scan *itemScan, item *queue.Item) {
	obstacle, _, err := scan.checker.FindObstacle(*item)
	document, readErr := scan.view.ReadDocument(*item)
	if scan.fail(cmp.Or(err, readErr)) || obstacle != access.NoObstacle && obstacle != access.UnknownACL {
		return
	}
	acl := document.ACL
	if acl == nil || obstacle == access.UnknownACL {
		scan.unjudged++
		return
	}
	hasReader, err := scan.checker.HasReader(*item, document)
	if scan.fail(err) || hasReader || item.ItemType == queue.ItemUnspecified && scan.isParent(item) {
		return
	}
	reason := "its ACL has no readers"
	if inheritsACL(item) {
		reason = formatMessage("its ACL, joined with that of %s by %s, permits nobody",
			itemID(item.ACLParent.ID), string(acl.InheritanceType))
	} else if i := slices.IndexFunc(acl.Readers, cloudsearch.Principal.IsUnknown); i >= 0 {
		reason = formatMessage("its reader %s is no address", acl.Readers[i].String())
	} else if len(acl.Readers) > 0 {
		reason = "all of its readers are also denied"
	}
	scan.report(caseIn(item), "Nobody can read %s: %s.", itemID(item.ID), phrase(reason))
}

// isParent reports whether another item inherits from the item, or lies in it.
func (scan *itemScan) isParent(item *queue.Item) bool {
	heirs, err := scan.view.Heirs(item.Key())
	scan.fail(err)
	found := len(heirs) > 0
	deletion := queue.Call{Op: queue.OpDelete, Source: item.Source, ID: item.ID}
	scan.fail(scan.view.EachRemoved(deletion, func(_ queue.Item, contained bool) bool {
		found = found || contained
		return !found
	}))
	return found
}

// findUnmappedReaders reports a data source in which all readers are unmapped. It stops at the first item that
// somebody may read, which is usually the very first.
func findUnmappedReaders(r *review) {
	var cases []occurrence // the first few
	var example string
	items, readable := 0, false
	r.fail(r.view.Each(engine.Scan{Source: r.source.name}, func(item queue.Item) bool {
		if !item.Indexed() {
			return true
		}
		var readers []string
		readers, readable = unmappedReadersOf(r, item)
		if len(readers) > 0 || inheritsACL(&item) {
			items++
		}
		if len(readers) > 0 && len(cases) < listLimit {
			cases, example = append(cases, caseIn(&item)), cmp.Or(example, readers[0])
		}
		return !readable
	}))
	if readable {
		return
	}
	for _, o := range cases {
		o.innocent = "an identity source at Google maps these ids, which indexq cannot see"
		r.report(o, "Nobody can find anything: every reader is an external id that stands for nobody, such as %s. "+
			"Map the ids with `identity` and `member`, for example in the script given to --init.", phrase(example))
	}
	if len(cases) > 0 {
		r.concernsAtLeast(items)
	}
}

// unmappedReadersOf returns an item's own readers, unless it may have one that stands for somebody.
func unmappedReadersOf(r *review, item queue.Item) (readers []string, readable bool) {
	document, err := r.view.ReadDocument(item)
	if r.fail(err) || document.ACL == nil || inheritsACL(&item) && item.ACLParent.Source != item.Source {
		return nil, true
	}
	unmapped, err := access.Unmapped(r.view, item)
	for _, reader := range slices.DeleteFunc(document.ACL.Readers, cloudsearch.Principal.IsUnknown) {
		readers = append(readers, cmp.Or(reader.UserResourceName, reader.GroupResourceName))
	}
	isMapped := func(reader string) bool { return !slices.Contains(unmapped, reader) }
	return readers, r.fail(err) || slices.ContainsFunc(readers, isMapped)
}

func hasContainer(item *queue.Item) bool { return item.Container != "" }

func findMissingContainer(scan *itemScan, item *queue.Item) {
	container, err := scan.view.Item(item.Source, item.Container)
	// One that was accepted without an index call has the finding accepted-unindexed.
	if !scan.fail(err) && !container.Indexed() && container.Status != queue.Accepted {
		scan.report(caseIn(item), "%s lies in the container %s, which was never indexed.",
			itemID(item.ID), itemID(item.Container))
	}
}

// schemaMismatch judges the schema's own history, beside the items.
type schemaMismatch struct {
	Items          itemCheck
	LastSchemaCall uint64
}

func (s *schemaMismatch) succeeded(c *call) {
	if c.Call.Op == queue.OpSchema && !c.Call.ValidateOnly {
		s.LastSchemaCall = c.Seq
	}
}

func (s *schemaMismatch) changed(c *call, change *queue.Change) { s.Items.changed(c, change) }

func (s *schemaMismatch) review(r *review) {
	s.Items.review(r)
	returned, err := r.view.ChangedReturns(r.source.name)
	r.fail(err)
	for _, v := range returned {
		r.report(caseOf("", s.LastSchemaCall), "The schema has the property %s again: %s.", v.Field, phrase(v.Problem))
	}
}

func hasProperties(item *queue.Item) bool { return item.Digest.HasProperties }

func findSchemaMismatch(scan *itemScan, item *queue.Item) {
	if scan.schema == nil {
		scan.unjudged++
		return
	}
	document, err := scan.view.ReadDocument(*item)
	if violations := scan.schema.Check(document); !scan.fail(err) && len(violations) > 0 {
		scan.report(caseIn(item), "%s does not fit the schema at %s: %s.",
			itemID(item.ID), phrase(violations[0].Field), phrase(violations[0].Problem))
	}
}
