package doctor

import (
	"cmp"

	"github.com/indexq/indexq/engine/queue"
)

// The checks of how a change reaches the index: its hashes, payload and content.

const churnRoundsToReport = 3

type hashChurn struct {
	// Rounds counts the index calls in a row that stored other hashes than were pushed.
	Rounds column[uint8]
	// Examples holds the pushed hash of a few items that are about to be reported, by id, for the message.
	Examples table[string, string]
}

func (s *hashChurn) wrote(c *call, change *queue.Change) {
	if c.accepts() {
		s.accepted(c, change)
	} else if s.Rounds.get(c.item) > 0 && c.Call.Hashes != (queue.Hashes{}) {
		s.pushedAgain(c, change)
	}
}

func (s *hashChurn) pushedAgain(c *call, change *queue.Change) {
	before, _ := c.source.Pushes.latest(c.item)
	// Where index stores no hash at all, a changed document is no excuse.
	documentChanged := shorten(&c.Call.Hashes) != before && change.Before.Hashes != queue.Hashes{}
	if documentChanged || c.Rules.Has(queue.P2) {
		s.Rounds.set(c.item, 0)
	} else if s.Rounds.get(c.item) == churnRoundsToReport-1 && len(s.Examples) < listLimit {
		s.Examples.put(c, c.Call.ID, firstHash(c.Call.Hashes))
	}
}

func (s *hashChurn) accepted(c *call, change *queue.Change) {
	pushed, waiting := c.source.Pushes.latest(c.item)
	example := s.Examples[c.Call.ID]
	delete(s.Examples, c.Call.ID)
	if pushed == 0 || pushed.agreeWith(shorten(&change.After.Hashes)) {
		s.Rounds.set(c.item, 0)
		return
	}
	if !waiting || c.Call.Op != queue.OpIndex {
		return
	}
	if s.Rounds.countUp(c.item, churnRoundsToReport) {
		c.report(c.occurrence(),
			"%s is pushed with the hash %s and indexed with %s, so every traversal finds it MODIFIED (rule P3).",
			itemID(c.Call.ID), cmp.Or(example, "…"), firstHash(change.After.Hashes))
	}
}

func (s *hashChurn) removed(c *call, item *queue.Item) {
	s.Rounds.set(c.item, 0)
	delete(s.Examples, item.ID)
}

func (s *hashChurn) review(r *review) {
	r.willBecome(s.Rounds.below(churnRoundsToReport),
		"last indexed with another hash than was pushed. Three times in a row will be hash-churn.")
}

func firstHash(h queue.Hashes) string {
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

const unstableRoundsToReport = 3

type unstableHash struct {
	// Rounds counts the index calls in a row that changed an item's hashes and not its document.
	Rounds column[uint8]
	// SawHash says that some push had a hash, and SawMatch that one of them was the stored one.
	SawHash, SawMatch bool
}

func (s *unstableHash) wrote(c *call, change *queue.Change) {
	s.SawHash = s.SawHash || c.Call.Op == queue.OpPush && c.Call.Hashes != queue.Hashes{}
	if c.Rules.Has(queue.P2) {
		s.SawMatch = true
		s.Rounds.set(c.item, 0)
	}
	if c.Call.Op != queue.OpIndex {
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
	if s.Rounds.countUp(c.item, unstableRoundsToReport) {
		c.report(c.occurrence(),
			"The hash of %s has changed three times in a row, most recently from %s to %s, and its document has not.",
			itemID(c.Call.ID), firstHash(before.Hashes), firstHash(after.Hashes))
	}
}

func (s *unstableHash) removed(c *call, _ *queue.Item) { s.Rounds.set(c.item, 0) }

func (s *unstableHash) review(r *review) {
	if s.SawHash && !s.SawMatch && r.source.Passes.Count <= 1 {
		r.notJudged("hashes: no pushed hash has matched a stored one yet. Run the connector again with no changes.")
	}
	r.willBecome(s.Rounds.below(unstableRoundsToReport),
		"last indexed with a new hash and the same document. Three times in a row will be unstable-hash.")
}

type lostUpdate struct {
	ByID table[string, changeWhileHeld]
}

// changeWhileHeld is the latest change that was pushed during one reservation.
type changeWhileHeld struct {
	Push      uint64
	HeldUntil queue.Time
	// PolledWith is what had been pushed when the reservation began.
	PolledWith shortHashes
}

func (s *lostUpdate) wrote(c *call, change *queue.Change) {
	if c.accepts() {
		s.accepted(c, change)
		return
	}
	if !c.Rules.Has(queue.P13) || !c.source.Pushes.announcesChange(c) {
		return
	}
	pushed := s.ByID[c.Call.ID]
	if pushed.HeldUntil != change.After.Until {
		pushed = changeWhileHeld{HeldUntil: change.After.Until}
		if hashes, waiting := c.source.Pushes.latest(c.item); waiting {
			pushed.PolledWith = hashes
		}
	}
	pushed.Push = c.Seq
	s.ByID.put(c, c.Call.ID, pushed)
}

func (s *lostUpdate) accepted(c *call, change *queue.Change) {
	pushed, ok := s.ByID[c.Call.ID]
	if !ok {
		return
	}
	delete(s.ByID, c.Call.ID)
	latest, _ := c.source.Pushes.latest(c.item)
	stored := shorten(&change.After.Hashes)
	hasChange := latest != 0 && latest.agreeWith(stored)
	// Hashes that neither push knew are those of a still newer change.
	hasNewerChange := !pushed.PolledWith.agreeWith(stored) && change.After.Hashes != change.Before.Hashes
	if pushed.HeldUntil == change.Before.Until && !hasChange && !hasNewerChange {
		c.report(caseOf(c.Call.ID, pushed.Push, c.Seq),
			"A change of %s was pushed in call %d while a worker held it (rule P13). "+
				"The worker's answer in call %d made it ACCEPTED, so the change is not queued any more.",
			itemID(c.Call.ID), pushed.Push, c.Seq)
	}
}

func (s *lostUpdate) removed(_ *call, item *queue.Item) { delete(s.ByID, item.ID) }

type lostPayload struct{}

func (*lostPayload) wrote(c *call, change *queue.Change) {
	if c.Call.Op == queue.OpIndex && change.Before.Payload != "" && change.After.Payload == "" {
		c.report(c.occurrence(),
			"The index call for %s had no payload, which cleared the one that it had (rule I2).", itemID(c.Call.ID))
	}
}

type emptiedContent struct {
	// Empty is 1 for the items that have lost their content and are still without, and Count counts them.
	Empty column[uint8]
	Count int
	// Unreported holds the calls that emptied items while there were too few of them to report, by id.
	Unreported table[string, uint64]
}

func (s *emptiedContent) wrote(c *call, change *queue.Change) {
	if change.After.Digest.HasContent {
		s.forget(c, c.Call.ID)
		return
	}
	if !change.Before.Digest.HasContent {
		return
	}
	s.Empty.set(c.item, 1)
	s.Count++
	s.Unreported.put(c, c.Call.ID, c.Seq)
	if !isLargeShare(s.Count, c.source.Present) {
		return
	}
	for id, seq := range sortedRows(s.Unreported) {
		c.report(caseOf(id, seq),
			"By call %d, %s of the %s items had gone from some content to none, such as %s in call %d (rule I2).",
			c.Seq, s.Count, c.source.Present, itemID(id), seq)
	}
	s.Unreported = nil
}

func (s *emptiedContent) removed(c *call, item *queue.Item) { s.forget(c, item.ID) }

func (s *emptiedContent) forget(c *call, id string) {
	if s.Empty.get(c.item) != 0 {
		s.Empty.set(c.item, 0)
		s.Count--
		delete(s.Unreported, id)
	}
}

func (s *emptiedContent) review(r *review) {
	if !r.reported {
		r.willBecome(s.Count, "indexed again without content. At least 10, and over 20%% of the data source, "+
			"will be emptied-content.")
	}
}
