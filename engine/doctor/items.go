package doctor

import (
	"time"

	"github.com/indexq/indexq/engine"
)

// The mistakes that show in the calls about one item.

const (
	churnRounds    = 3
	poisonFailures = 5
)

// pushed is what has been said about an item since it was last indexed.
type pushed struct {
	hashes  engine.Hashes
	pending bool // no index call has followed yet
	rounds  int  // in a row, in which index stored other hashes than these

	// A change that was pushed during the reservation that ends at heldUntil.
	overtakenBy uint64
	heldUntil   engine.Time
	polledWith  engine.Hashes
}

func (p *patient) itemCall(e engine.Entry, c engine.Change) {
	id, calls := c.After.ID, []uint64{e.Seq}
	p.poison(e, c)
	if e.Call.Op == engine.OpFail {
		return
	}
	p.labels.fill(e, c)
	if dropsLabel(e, c) {
		p.report(DroppedLabel, calls, "The %s of %s named no queue, which moved it from %s to default (rules P10, I2). No sweep of your labels finds it there.",
			e.Call.Op, id, c.Before.Queue).hits(id)
	}
	if e.Rules.Has(engine.P7) && c.Before.Version == "" {
		p.report(AcceptedUnindexed, calls, "%s was pushed as NOT_MODIFIED without ever being indexed. It is ACCEPTED now (rule P7), and not searchable.", id).hits(id)
	}
	if e.Call.Op == engine.OpIndex && c.Before.Payload != "" && c.After.Payload == "" {
		p.report(LostPayload, calls, "The index call for %s had no payload, which cleared the one that it had (rule I2).", id).hits(id)
	}
	if e.Rules.Has(engine.I1 | engine.P7) {
		p.accepted(e, c)
	} else {
		p.notePush(e, c)
	}
}

func dropsLabel(e engine.Entry, c engine.Change) bool {
	return e.Rules.Has(engine.P10|engine.I2) && e.Call.Queue == "" && c.Before.Exists() && c.Before.Queue != engine.DefaultQueue
}

func (p *patient) notePush(e engine.Entry, c engine.Change) {
	hashes, id := e.Call.Hashes, c.After.ID
	was, watched := p.pushes[id]
	hashed, now := hashes != engine.Hashes{}, was
	news := e.Rules.Has(engine.P6) || hashed && hashes != was.hashes && (was.pending || !e.Rules.Has(engine.P2))
	switch {
	case news && e.Rules.Has(engine.P13):
		if was.heldUntil != c.After.Until {
			now.polledWith = engine.Hashes{}
			if was.pending {
				now.polledWith = was.hashes
			}
		}
		now.overtakenBy, now.heldUntil = e.Seq, c.After.Until
	case !hashed:
		return
	case e.Rules.Has(engine.P2) && !e.Rules.Has(engine.P13):
		delete(p.pushes, id)
		return
	}
	if hashes != was.hashes && (c.Before.Hashes != engine.Hashes{}) {
		now.rounds = 0
	}
	if now.hashes, now.pending = hashes, hashed; watched || len(p.pushes) < watchLimit {
		p.pushes[id] = now
	}
}

func (p *patient) accepted(e engine.Entry, c engine.Change) {
	id := c.After.ID
	was, watched := p.pushes[id]
	if !watched {
		return
	}
	stored, none := c.After.Hashes, engine.Hashes{}
	current := was.hashes != none && was.hashes.AgreeWith(stored)
	// Hashes that neither push knew are those of a still newer change.
	newer := was.polledWith != none && !was.polledWith.AgreeWith(stored) && stored != c.Before.Hashes
	if was.overtakenBy != 0 && was.heldUntil == c.Before.Until && !current && !newer {
		p.report(LostUpdate, []uint64{was.overtakenBy, e.Seq},
			"A change of %s was pushed in call %d while a worker held it (rule P13). The worker's answer in call %d made it ACCEPTED, so the change is not queued any more.",
			id, was.overtakenBy, e.Seq).hits(id)
	}
	if current || was.hashes == none {
		delete(p.pushes, id)
		return
	}
	if was.pending && e.Call.Op == engine.OpIndex {
		was.rounds++
	}
	if p.pushes[id] = (pushed{hashes: was.hashes, rounds: was.rounds}); was.rounds >= churnRounds && was.pending {
		p.report(HashChurn, []uint64{e.Seq}, "%s is pushed with the hash %s and indexed with %s, so every traversal finds it MODIFIED (rule P3) and indexes it again.",
			id, firstHash(was.hashes), firstHash(stored)).hits(id)
	}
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

func (p *patient) poison(e engine.Entry, c engine.Change) {
	id := c.After.ID
	retry := c.Before.HoldAt(e.At) == engine.Backoff
	switch count, watched := p.failures[id]; {
	case e.Rules.Has(engine.P7), e.Rules.Has(engine.I1) && c.Before.ProcessingError == "":
		delete(p.failures, id)
	case !e.Rules.Has(engine.P8|engine.I5) || retry || !watched && len(p.failures) == watchLimit:
	default:
		if p.failures[id] = count + 1; count+1 >= poisonFailures {
			p.report(PoisonItem, []uint64{e.Seq}, "%s has failed %d times in a row. As an ERROR it keeps coming back ahead of all other work (rules P8, L1).",
				id, poisonFailures).hits(id)
		}
	}
}

func (p *patient) staleVersion(e engine.Entry) {
	c, found := e.Call, e.Found
	if e.Refusal.Code != engine.FailedPrecondition || !e.Rules.Has(engine.I3|engine.D2) || isRetry(e) {
		return
	}
	story := "The %s of %s with version %s was refused, because the item has version %s. Versions are compared as bytes (rules I3, D2)."
	if e.Rules.Has(engine.D3) {
		story = "The %s of %s with version %s was refused, because its deletion left version %s (rule D3)."
	}
	p.report(StaleVersion, []uint64{e.Seq}, story, c.Op, c.ID, c.Version, found.Guard(e.At)).hits(c.ID)
}

// isRetry spots an index call that is repeated because its answer was lost.
// Pushes may have come in between, but no poll.
func isRetry(e engine.Entry) bool {
	c, found := e.Call, e.Found
	if c.Version != found.Version || c.Hashes != found.Hashes || found.HoldAt(e.At) == engine.Reserved {
		return false
	}
	return found.Status != engine.Accepted ||
		found.Queue == c.Label() && found.Payload == c.Payload && (c.Hashes != engine.Hashes{} || e.At.Sub(found.Since) < time.Hour)
}
