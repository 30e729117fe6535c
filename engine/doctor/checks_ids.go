package doctor

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// The checks of which items the index holds, and under which ids.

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
		c.report(caseOf(c.Call.ID, removal, c.Seq),
			"%s was removed by call %d, and indexed again with the same document in call %d.",
			itemID(c.Call.ID), removal, c.Seq)
	}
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

func (s *forgottenItems) review(r *review) {
	passes := &r.source.Passes
	if passes.LatestRun == 0 && r.source.Present > 0 {
		var inARow phrase
		if passes.Count > passes.InARow {
			inARow = " in a row (a feed of changes makes no passes)"
		}
		r.notJudged("deletions: %s seen, three needed%s.", passesInWords(passes.Count), inARow)
	}
	isForgotten := func(mark passMark) bool {
		return mark&markIndexed != 0 && mark.stretch()+passesInARun <= passes.LatestRun
	}
	missing := passes.Marks.count(func(mark passMark) bool {
		return mark&markIndexed != 0 && mark.stretch() < passes.LatestPass
	})
	if passes.Marks.count(isForgotten) > 0 { // the ids are only in the store
		missing -= reportForgotten(r, func(item *queue.Item) bool {
			return isForgotten(passes.Marks.get(r.source.knownNumber(item.ID))) && !s.awaitsWorker(r, item)
		})
	}
	r.willBecome(missing,
		"indexed, and not in the latest pass. Three such passes with no removal will be forgotten-items.")
}

// reportForgotten reports the items that the passes have left out, unless others need them. It counts both kinds.
func reportForgotten(r *review, isLeftOut func(*queue.Item) bool) (leftOut int) {
	needed := ancestorsOf(r, func(item *queue.Item) bool {
		return item.Indexed() && (item.Source != r.source.name || !isLeftOut(item))
	})
	r.eachItem(r.source.name, func(item *queue.Item) {
		if !isLeftOut(item) {
			return
		}
		leftOut++
		if !r.source.StateItems.has(item.ID) && !needed[item.Key()] {
			r.report(caseIn(item), "%s was in none of the last three passes, and is still indexed. Its last call was call %d.",
				itemID(item.ID), item.LastCall())
		}
	})
	return leftOut
}

// ancestorsOf returns the items whose removal would remove or hide a selected one: its containers and its ACL parents,
// at any height. The SDK indexes the parent of its default ACL only once, at start-up.
func ancestorsOf(r *review, selects func(*queue.Item) bool) map[queue.ItemKey]bool {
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
	for _, source := range r.view.Sources() {
		r.eachItem(source, func(item *queue.Item) {
			if selects(item) {
				addParents(item)
			}
		})
	}
	for ; len(unread) > 0; unread = unread[1:] {
		parent, err := r.view.ACLParent(unread[0])
		r.fail(err)
		ancestors[parent.Key()] = true
		addParents(&parent)
	}
	return ancestors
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
		c.report(caseOf(c.Call.ID, changedBy, c.Seq),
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

func (s *idCollision) review(r *review) {
	if s.SawDocument && !s.SawURL {
		r.notJudged("ids that collide, and duplicates: no document has a sourceRepositoryUrl.")
	}
	items := 0
	for item := range s.FirstURL.all() {
		if s.Returned.get(item) == 0 {
			items++
		}
	}
	r.willBecome(items, "indexed again with another sourceRepositoryUrl. A change back will be id-collision.")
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
type documentCopy struct{ labelHash, lastCall uint64 }

func (s *duplicateDocument) review(r *review) {
	if !s.SawURL && r.examination.MissedCalls == 0 {
		return
	}
	lastSweep := r.source.Labels.LastSweep
	labelsAreFixed := r.source.Passes.Count >= 2 && !r.source.Labels.ItemsMove && r.source.Labels.Sweeps == 0
	// Two such copies look like a document whose id changed between two traversals.
	sweepWillRemoveOne := func(a, b documentCopy) bool {
		return a.labelHash != b.labelHash && lastSweep <= max(a.lastCall, b.lastCall) && !labelsAreFixed
	}
	awaitingSweep := r.scan(func() int { return reportDuplicates(r, sweepWillRemoveOne) })
	r.willBecome(awaitingSweep,
		"indexed again under another id and label. If no sweep removes the old id, that will be duplicate-document.")
}

// reportDuplicates reads the items twice, so that it holds no id but those of the duplicates.
func reportDuplicates(r *review, sweepWillRemoveOne func(a, b documentCopy) bool) (awaitingSweep int) {
	firstCopies := map[uint64]documentCopy{}
	staysDuplicate := map[uint64]bool{} // for each key that has several copies
	r.eachItem(r.source.name, func(item *queue.Item) {
		key, this := copyKey(item), documentCopy{xxhash.Sum64String(item.Queue), item.LastCall()}
		if first, seen := firstCopies[key]; seen {
			_, isThird := staysDuplicate[key]
			staysDuplicate[key] = isThird || !sweepWillRemoveOne(first, this)
		} else if key != 0 {
			firstCopies[key] = this
		}
	})
	if len(staysDuplicate) == 0 {
		return 0
	}
	firstIDs := map[uint64]string{}
	r.eachItem(r.source.name, func(item *queue.Item) {
		key := copyKey(item)
		if firstID, seen := firstIDs[key]; seen {
			for _, id := range [...]string{firstID, item.ID} {
				r.report(caseOf(id, firstCopies[key].lastCall, item.LastCall()),
					"%s and %s are both indexed, with the same sourceRepositoryUrl and the same content.",
					itemID(firstID), itemID(item.ID))
			}
		} else if staysDuplicate[key] {
			firstIDs[key] = item.ID
		}
	})
	return len(staysDuplicate) - len(firstIDs)
}
