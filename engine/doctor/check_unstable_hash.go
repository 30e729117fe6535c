package doctor

import "github.com/indexq/indexq/engine"

// UnstableHash is a hash that changes although the document does not.
const UnstableHash Mistake = 18

var unstableHashCheck = check{
	mistake: UnstableHash,
	about: Description{
		Name: "unstable-hash",
		Sign: "Three times in a row an item is pushed with a new hash, and then indexed with a new hash " +
			"and the same document as before.",
		Harm:     "Every traversal indexes unchanged documents again, which costs time and quota.",
		Fix:      "Hash only what you index, in a fixed order. Leave out the time of the crawl and anything random.",
		Innocent: "the hash covers something that changed and is not indexed",
	},
	newState: stateOf[unstableHash],
}

const unstableRoundsToReport = 3

type unstableHash struct {
	// Rounds counts the index calls in a row that changed an item's hashes and not its document.
	Rounds column[uint8]
	// SawHash says that some push had a hash, and SawMatch that one of them was the stored one.
	SawHash, SawMatch bool
}

func (s *unstableHash) wrote(c *call, change *engine.Change) {
	s.SawHash = s.SawHash || c.Call.Op == engine.OpPush && c.Call.Hashes != engine.Hashes{}
	if c.Rules.Has(engine.P2) {
		s.SawMatch = true
		s.Rounds.set(c.item, 0)
	}
	if c.Call.Op != engine.OpIndex {
		return
	}
	before, after := &change.Before, &change.After
	// An index call that sends no document, as a command may, does not show whether the document has changed.
	if after.Digest.Document == 0 || after.Digest.Document != before.Digest.Document {
		s.Rounds.set(c.item, 0)
		return
	}
	if _, pushed := c.source.Pushes.latest(c.item); !pushed || after.Hashes == before.Hashes {
		return
	}
	rounds := min(s.Rounds.get(c.item)+1, unstableRoundsToReport)
	s.Rounds.set(c.item, rounds)
	if rounds == unstableRoundsToReport {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}},
			"The hash of %s has changed three times in a row, most recently from %s to %s, and its document has not.",
			itemID(c.Call.ID), firstHash(before.Hashes), firstHash(after.Hashes))
	}
}

func (s *unstableHash) removed(c *call, _ *engine.Item) { s.Rounds.set(c.item, 0) }

func (s *unstableHash) review(r *review) error {
	if s.SawHash && !s.SawMatch && r.source.Passes.Count <= 1 {
		r.notJudged("hashes: no pushed hash has matched a stored one yet. Run the connector again with no changes.")
	}
	items := s.Rounds.count(func(rounds uint8) bool { return rounds < unstableRoundsToReport })
	r.willBecome(items, "%s: last indexed with a new hash and the same document. Three times in a row will be "+
		"unstable-hash.", countOf(items, "item"))
	return nil
}
