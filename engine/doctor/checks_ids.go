package doctor

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// The checks of which items the index holds, and under which ids.

var flappingItemCheck = check{
	mistake: FlappingItem,
	about: Description{
		Sign: "An item is removed, and within two passes is indexed again with the same document.",
		Harm: "The document cannot be found between its removal and its return.",
		Fix: "Find out why it was taken for deleted: a page of the listing that was skipped, " +
			"an order that shifts between pages, or an error that was read as \"not found\".",
		Innocent: "the document was deleted and then restored in the repository",
	},
	crashCanCause: true,
	newState:      stateOf[flappingItem],
}

const passesToReturn = 2

// flappingItem knows, of each removed item that was indexed, what it held and when it went.
type flappingItem struct {
	Document  column[uint64]
	RemovedBy column[uint64]
	RemovedIn column[uint32] // the number of a stretch; see passes
}

// documentOf identifies what an item was indexed with. For an index call that sent no document, as a command may,
// the hashes stand in. With neither it is 0, and nothing shows that the item comes back the same.
func documentOf(item *queue.Item) uint64 {
	if item.Digest.Document != 0 {
		return item.Digest.Document
	}
	return uint64(shorten(&item.Hashes))
}

func (s *flappingItem) removed(c *call, item *queue.Item) {
	if documentOf(item) != 0 && c.Call.Op != queue.OpImport {
		s.Document.set(c.item, documentOf(item))
		s.RemovedBy.set(c.item, c.Seq)
		s.RemovedIn.set(c.item, c.source.Passes.underWay(c.source.Present))
	}
}

func (s *flappingItem) wrote(c *call, change *queue.Change) {
	if c.Call.Op != queue.OpIndex || change.Before.Version != "" {
		return
	}
	removal := s.RemovedBy.get(c.item)
	if removal == 0 {
		return
	}
	s.RemovedBy.set(c.item, 0)
	soon := c.source.Passes.underWay(c.source.Present) <= s.RemovedIn.get(c.item)+passesToReturn
	if soon && s.Document.get(c.item) == documentOf(&change.After) {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{removal, c.Seq}},
			"%s was removed by call %d, and indexed again with the same document in call %d.",
			itemID(c.Call.ID), removal, c.Seq)
	}
}

var forgottenItemsCheck = check{
	mistake: ForgottenItems,
	about: Description{
		Sign: "Indexed items are in none of three passes in a row, no live item depends on them, and nothing removes them.",
		Harm: "Documents that are deleted in the repository can still be found.",
		Fix: "Remove what a whole traversal did not find: fill two labels in turn and sweep the old one, " +
			"or delete by id.",
		Innocent: "the documents still exist, and the passes cover only a part of the repository",
	},
	crashCanCause: true,
	newState:      stateOf[forgottenItems],
}

type forgottenItems struct {
	// PollsAccepted says that the connector's polls ask for ACCEPTED items too, which is a way to find deletions.
	PollsAccepted bool
}

func (s *forgottenItems) succeeded(c *call) {
	if c.Call.Op == queue.OpPoll && c.Call.Statuses.Selects(queue.Accepted) {
		s.PollsAccepted = true
	}
}

func (s *forgottenItems) review(r *review) error {
	passes := &r.source.Passes
	if passes.LatestRun == 0 && r.source.Present > 0 {
		r.notJudged("deletions: %s seen, three needed%s.", passesInWords(passes.Count), inARowIf(passes))
	}
	isForgotten := func(mark passMark) bool {
		return mark&markIndexed != 0 && mark.stretch()+passesInARun <= passes.LatestRun
	}
	missing := passes.Marks.count(func(mark passMark) bool {
		return mark&markIndexed != 0 && mark.stretch() < passes.LatestPass
	})
	var err error
	if passes.Marks.count(isForgotten) > 0 { // the ids are only in the store
		var judged int
		judged, err = reportForgotten(r, func(item *queue.Item) bool {
			return isForgotten(passes.Marks.get(r.source.knownNumber(item.ID))) && !s.awaitsWorker(r, item)
		})
		missing -= judged
	}
	r.willBecome(missing,
		"%s: indexed, and not in the latest pass. Three such passes with no removal will be forgotten-items.",
		countOf(missing, "item"))
	return err
}

// reportForgotten reports the items that the passes have left out, unless others need them. It counts both kinds.
func reportForgotten(r *review, isLeftOut func(*queue.Item) bool) (leftOut int, err error) {
	needed, err := ancestorsOf(r.view, func(item *queue.Item) bool {
		return item.Indexed() && (item.Source != r.source.name || !isLeftOut(item))
	})
	if err != nil {
		return 0, err
	}
	err = r.eachItem(func(item *queue.Item) {
		if !isLeftOut(item) {
			return
		}
		leftOut++
		if !r.source.StateItems.has(item.ID) && !needed[item.Key()] {
			r.report(occurrence{id: item.ID, calls: []uint64{item.LastCall()}},
				"%s was in none of the last three passes, and is still indexed. Its last call was call %d.",
				itemID(item.ID), item.LastCall())
		}
	})
	return leftOut, err
}

// ancestorsOf returns the items whose removal would remove or hide a selected one: its containers and its ACL parents,
// at any height. The SDK indexes the parent of its default ACL only once, at start-up.
func ancestorsOf(v *engine.View, selects func(*queue.Item) bool) (map[queue.ItemKey]bool, error) {
	named, ancestors := map[queue.ItemKey]bool{}, map[queue.ItemKey]bool{}
	var unread []queue.ItemKey
	addParents := func(item *queue.Item) {
		for _, parent := range [...]queue.ItemKey{item.ACLParent, {Source: item.Source, ID: item.Container}} {
			if parent.ID != "" && !named[parent] {
				named[parent] = true
				unread = append(unread, parent)
			}
		}
	}
	for _, source := range v.Sources() {
		err := v.Each(engine.Scan{Source: source}, func(item queue.Item) bool {
			if selects(&item) {
				addParents(&item)
			}
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	for ; len(unread) > 0; unread = unread[1:] {
		parent, err := queue.ACLParent(v, unread[0])
		if err != nil {
			return nil, err
		}
		ancestors[parent.Key()] = true
		addParents(&parent)
	}
	return ancestors, nil
}

// awaitsWorker reports whether a worker holds the item, or will get it when its wait is over.
func (s *forgottenItems) awaitsWorker(r *review, item *queue.Item) bool {
	hold := item.HoldAt(r.view.Now)
	return hold != queue.Free && (hold != queue.AcceptedHold || s.PollsAccepted)
}

func passesInWords(n int) phrase {
	if words := [...]phrase{"no pass", "one pass", "two passes"}; n < len(words) {
		return words[n]
	}
	return phrase(text.Number(n) + " passes")
}

func inARowIf(p *passes) phrase {
	if p.Count > p.InARow {
		return " in a row (a feed of changes makes no passes)"
	}
	return ""
}

var idCollisionCheck = check{
	mistake: IDCollision,
	about: Description{
		Sign: "One id is indexed with one `sourceRepositoryUrl`, then another, then the first again.",
		Harm: "The documents overwrite one another, so only one of them can be found at a time.",
		Fix: "Make each id from something that is unique in the whole data source, " +
			"such as the full path or the repository's own key. Do not shorten it or change its letter case.",
		Innocent: "the document was moved, and then moved back",
	},
	newState: stateOf[idCollision],
}

// idCollision knows the digests of two former URLs of each item whose URL has changed. The first one catches any
// number of documents that take turns.
type idCollision struct {
	FirstURL, PreviousURL column[uint64]
	ChangedBy             column[uint64]
	// Returned is 1 for the items that have been reported.
	Returned column[uint8]
	// SawDocument and SawURL say whether any index call has sent one.
	SawDocument, SawURL bool
}

func (s *idCollision) wrote(c *call, change *queue.Change) {
	before, after := change.Before.Digest.URL, change.After.Digest.URL
	s.SawDocument = s.SawDocument || change.After.Digest.Document != 0
	s.SawURL = s.SawURL || after != 0
	if before == after || before == 0 || after == 0 {
		return
	}
	if after == s.FirstURL.get(c.item) || after == s.PreviousURL.get(c.item) {
		changedBy := s.ChangedBy.get(c.item)
		s.Returned.set(c.item, 1)
		c.report(occurrence{id: c.Call.ID, calls: []uint64{changedBy, c.Seq}},
			"Call %d indexed %s with another sourceRepositoryUrl than it had, and call %d went back to an earlier one.",
			changedBy, itemID(c.Call.ID), c.Seq)
	}
	if s.FirstURL.get(c.item) == 0 {
		s.FirstURL.set(c.item, before)
	}
	s.PreviousURL.set(c.item, before)
	s.ChangedBy.set(c.item, c.Seq)
}

func (s *idCollision) removed(c *call, _ *queue.Item) {
	s.FirstURL.set(c.item, 0)
	s.PreviousURL.set(c.item, 0)
	s.Returned.set(c.item, 0)
}

func (s *idCollision) review(r *review) error {
	if s.SawDocument && !s.SawURL {
		r.notJudged("ids that collide, and duplicates: no document has a sourceRepositoryUrl.")
	}
	items := 0
	for item := range s.FirstURL.all() {
		if s.Returned.get(item) == 0 {
			items++
		}
	}
	r.willBecome(items, "%s: indexed again with another sourceRepositoryUrl. A change back will be id-collision.",
		countOf(items, "item"))
	return nil
}

var duplicateDocumentCheck = check{
	mistake: DuplicateDocument,
	about: Description{
		Sign: "Indexed items with different ids have the same `sourceRepositoryUrl` and the same content, " +
			"and none of them awaits its sweep.",
		Harm: "A search finds the document several times, and the copies that are no longer updated go out of date.",
		Fix: "Give a document the same id in every run and on every path that leads to it. " +
			"If its id must change, remove the old one.",
		Innocent: "the repository really holds the document twice under one URL",
	},
	crashCanCause: true,
	newState:      stateOf[duplicateDocument],
}

// duplicateDocument rests on the items, so it needs to remember only whether reading them can be of use.
type duplicateDocument struct{ SawURL bool }

func (s *duplicateDocument) changed(_ *call, change *queue.Change) {
	s.SawURL = s.SawURL || change.After.Digest.URL != 0
}

// copyKey is equal for the copies of one document, and 0 for an item that has no URL. Items with no content, such as
// folders, must be the same in all else.
func copyKey(item *queue.Item) uint64 {
	digest := &item.Digest
	switch {
	case digest.URL == 0:
		return 0
	case digest.HasContent:
		return bits.RotateLeft64(digest.URL, 1) ^ digest.Content
	}
	return bits.RotateLeft64(digest.URL, 1) ^ digest.Document
}

// documentCopy is an item, in few bytes.
type documentCopy struct{ key, labelHash, lastCall uint64 }

type duplicates struct {
	keys map[uint64]bool
	// awaitingSweep counts the copies that a sweep can be expected to remove.
	awaitingSweep int
}

func findDuplicates(r *review, sweeps sweepHabits) (duplicates, error) {
	var copies []documentCopy
	err := r.eachItem(func(item *queue.Item) {
		if key := copyKey(item); key != 0 {
			copies = append(copies, documentCopy{key, xxhash.Sum64String(item.Queue), item.LastCall()})
		}
	})
	slices.SortFunc(copies, func(a, b documentCopy) int { return cmp.Compare(a.key, b.key) })
	found := duplicates{keys: map[uint64]bool{}}
	for len(copies) > 0 {
		n := 1
		for n < len(copies) && copies[n].key == copies[0].key {
			n++
		}
		if n == 2 && sweeps.willRemoveOne(copies[0], copies[1]) {
			found.awaitingSweep++
		} else if n > 1 {
			found.keys[copies[0].key] = true
		}
		copies = copies[n:]
	}
	return found, err
}

// sweepHabits is what the calls show of whether a sweep is to come.
type sweepHabits struct {
	lastSweep      uint64
	labelsAreFixed bool
}

// willRemoveOne reports whether two copies look like a document whose id changed between two traversals.
func (h sweepHabits) willRemoveOne(a, b documentCopy) bool {
	sweptSince := h.lastSweep > max(a.lastCall, b.lastCall)
	return a.labelHash != b.labelHash && !sweptSince && !h.labelsAreFixed
}

func (s *duplicateDocument) review(r *review) error {
	if !s.SawURL && r.examination.MissedCalls == 0 {
		return nil
	}
	labels := &r.source.Labels
	sweeps := sweepHabits{
		lastSweep:      labels.LastSweep,
		labelsAreFixed: r.source.Passes.Count >= 2 && !labels.ItemsMove && labels.Sweeps == 0,
	}
	found, err := scanned(r, func(r *review) (duplicates, error) { return findDuplicates(r, sweeps) })
	r.willBecome(found.awaitingSweep,
		"%s: indexed again under another id and label. If no sweep removes the old id, that will be duplicate-document.",
		countOf(found.awaitingSweep, "item"))
	if err != nil || len(found.keys) == 0 {
		return err
	}
	type firstCopy struct {
		id       string
		lastCall uint64
	}
	firstCopies := map[uint64]firstCopy{}
	return r.eachItem(func(item *queue.Item) {
		key := copyKey(item)
		first, seen := firstCopies[key]
		if !seen {
			if found.keys[key] {
				firstCopies[key] = firstCopy{item.ID, item.LastCall()}
			}
			return
		}
		for _, id := range [...]string{first.id, item.ID} {
			r.report(occurrence{id: id, calls: []uint64{first.lastCall, item.LastCall()}},
				"%s and %s are both indexed, with the same sourceRepositoryUrl and the same content.",
				itemID(first.id), itemID(item.ID))
		}
	})
}
