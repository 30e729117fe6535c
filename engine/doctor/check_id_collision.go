package doctor

import "github.com/indexq/indexq/engine"

// IDCollision is one id that is used for several documents.
const IDCollision Mistake = 19

var idCollisionCheck = check{
	mistake: IDCollision,
	about: Description{
		Name: "id-collision",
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

func (s *idCollision) wrote(c *call, change *engine.Change) {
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

func (s *idCollision) removed(c *call, _ *engine.Item) {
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
