package doctor

import (
	"cmp"

	"github.com/indexq/indexq/engine"
)

// HashChurn is an item that is pushed with one hash and indexed with another.
const HashChurn Mistake = 6

var hashChurnCheck = check{
	mistake: HashChurn,
	about: Description{
		Name: "hash-churn",
		Sign: "Three times in a row an item is pushed with the same hash and then indexed with another, or with none.",
		Harm: "Every traversal indexes unchanged documents again, which costs time and quota.",
		Fix:  "Compute the hash with one function, and send it in the same field, for push and for index.",
	},
	newState: stateOf[hashChurn],
}

const churnRoundsToReport = 3

type hashChurn struct {
	// Rounds counts the index calls in a row that stored other hashes than were pushed.
	Rounds column[uint8]
	// Examples holds the pushed hash of a few items that are about to be reported, by id, for the message.
	Examples table[string, string]
}

func (s *hashChurn) wrote(c *call, change *engine.Change) {
	if c.accepts() {
		s.accepted(c, change)
	} else if s.Rounds.get(c.item) > 0 && c.Call.Hashes != (engine.Hashes{}) {
		s.pushedAgain(c, change)
	}
}

func (s *hashChurn) pushedAgain(c *call, change *engine.Change) {
	before, _ := c.source.Pushes.latest(c.item)
	// Where index stores no hash at all, a changed document is no excuse.
	documentChanged := shorten(&c.Call.Hashes) != before && change.Before.Hashes != engine.Hashes{}
	if documentChanged || c.Rules.Has(engine.P2) {
		s.Rounds.set(c.item, 0)
	} else if s.Rounds.get(c.item) == churnRoundsToReport-1 && len(s.Examples) < listLimit {
		s.Examples.put(c, c.Call.ID, firstHash(c.Call.Hashes))
	}
}

func (s *hashChurn) accepted(c *call, change *engine.Change) {
	pushed, waiting := c.source.Pushes.latest(c.item)
	example := s.Examples[c.Call.ID]
	delete(s.Examples, c.Call.ID)
	if pushed == 0 || pushed.agreeWith(shorten(&change.After.Hashes)) {
		s.Rounds.set(c.item, 0)
		return
	}
	if !waiting || c.Call.Op != engine.OpIndex {
		return
	}
	rounds := min(s.Rounds.get(c.item)+1, churnRoundsToReport)
	s.Rounds.set(c.item, rounds)
	if rounds == churnRoundsToReport {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}},
			"%s is pushed with the hash %s and indexed with %s, so every traversal finds it MODIFIED (rule P3).",
			itemID(c.Call.ID), cmp.Or(example, "…"), firstHash(change.After.Hashes))
	}
}

func (s *hashChurn) removed(c *call, item *engine.Item) {
	s.Rounds.set(c.item, 0)
	delete(s.Examples, item.ID)
}

func (s *hashChurn) review(r *review) error {
	items := s.Rounds.count(func(rounds uint8) bool { return rounds < churnRoundsToReport })
	r.willBecome(items, "%s: last indexed with another hash than was pushed. Three times in a row will be hash-churn.",
		countOf(items, "item"))
	return nil
}

func firstHash(h engine.Hashes) string {
	switch {
	case h.Content != "":
		return h.Content
	case h.Metadata != "":
		return "metadata:" + h.Metadata
	case h.Data != "":
		return "data:" + h.Data
	}
	return "none"
}
