package doctor

import (
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine"
)

// StaleVersion is a write that is refused for its version.
const StaleVersion Mistake = 9

var staleVersionCheck = check{
	mistake: StaleVersion,
	about: Description{
		Name: "stale-version",
		Sign: "An index or delete is refused for its version, and is not just a repeat of a call that succeeded. " +
			"It is a warning if every such refusal rests on the version that a deletion left.",
		Harm: "The index keeps the older state of the document.",
		Fix: "Use versions of fixed width that rise as bytes, such as zero-padded timestamps, " +
			"for index and delete alike.",
	},
	newState: stateOf[staleVersion],
}

type staleVersion struct {
	// AnswerLost holds a hash of the version of each item's latest write whose answer a fault dropped. The retry of that
	// write is refused, whatever other workers have done to the item meanwhile.
	AnswerLost column[uint32]
}

// refusedForVersion is for a refused call. A missing version is an invalid argument, and no case of this.
func refusedForVersion(entry *engine.Entry) bool {
	return entry.Refusal.Code != engine.InvalidArgument && entry.Rules.Has(engine.I3|engine.D2)
}

func shortVersion(c *call) uint32 { return max(1, uint32(xxhash.Sum64String(c.Call.Version))) }

func (s *staleVersion) succeeded(c *call) {
	if c.answerDropped() && c.Call.Version != "" {
		s.AnswerLost.set(c.source.knownNumber(c.Call.ID), shortVersion(c))
	}
}

func (s *staleVersion) repeatsLostWrite(c *call) bool {
	movedOn := c.Found.Guard(c.At) != c.Call.Version
	sameDocument := c.Call.Hashes == c.Found.Hashes && c.Call.Digest == c.Found.Digest
	return s.AnswerLost.get(c.item) == shortVersion(c) && (movedOn || sameDocument || !c.Found.Exists())
}

func (s *staleVersion) refused(c *call) {
	if !refusedForVersion(c.Entry) || repeatsIndex(c) || s.repeatsLostWrite(c) {
		return
	}
	refusal := occurrence{id: c.Call.ID, calls: []uint64{c.Seq}}
	story := "The %s of %s with version %s was refused, because the item has version %s. " +
		"Versions are compared as bytes (rules I3, D2)."
	if c.Rules.Has(engine.D3) {
		story = "The %s of %s with version %s was refused, because its deletion left version %s (rule D3)."
		refusal.innocent = "the connector takes its versions from the repository, and relies on this refusal " +
			"to keep a late write from bringing back a deleted document"
	}
	c.report(refusal, story, c.Call.Op, itemID(c.Call.ID), c.Call.Version, c.Found.Guard(c.At))
}

// repeatsIndex reports whether a refused index call repeats one that succeeded, as after a lost answer.
// Pushes may have come in between, but no poll.
func repeatsIndex(c *call) bool {
	sent, found := &c.Call, c.Found
	if found == nil || sent.Version == "" || found.HoldAt(c.At) == engine.Reserved {
		return false
	}
	if sent.Version != found.Version || sent.Hashes != found.Hashes || sent.Digest != found.Digest {
		return false
	}
	if found.Status != engine.Accepted {
		return true
	}
	// With nothing else to tell two states of a document apart, only a prompt repeat is taken for a retry.
	surelySame := sent.Hashes != engine.Hashes{} || sent.Digest.Document != 0
	return found.Queue == c.label && found.Payload == sent.Payload && (surelySame || c.At.Sub(found.Since) < time.Hour)
}
