package doctor

import "github.com/indexq/indexq/engine"

// PoisonItem is an item that fails every time.
const PoisonItem Mistake = 8

var poisonItemCheck = check{
	mistake: PoisonItem,
	about: Description{
		Name:     "poison-item",
		Sign:     "An item fails for the fifth time in a row. A repeat within the backoff counts as a retry.",
		Harm:     "The item is never brought up to date, and each attempt delays the other work.",
		Fix:      "Treat an error that will not pass as final: delete the item, or index it without content.",
		Innocent: "the repository had a long outage",
	},
	newState: stateOf[poisonItem],
}

const failuresToReport = 5

type poisonItem struct{ Failures column[uint8] }

func (s *poisonItem) wrote(c *call, change *engine.Change) {
	// After a processing error, an index call proves nothing yet: its processing may fail again.
	if c.Rules.Has(engine.P7) || c.Rules.Has(engine.I1) && change.Before.ProcessingError == "" {
		s.Failures.set(c.item, 0)
		return
	}
	if !c.Rules.Has(engine.P8|engine.I5) || change.Before.HoldAt(c.At) == engine.Backoff {
		return
	}
	failures := min(s.Failures.get(c.item)+1, failuresToReport)
	s.Failures.set(c.item, failures)
	if failures == failuresToReport {
		injected := c.Call.Op == engine.OpFail && c.Call.Facts().Fault != ""
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}, fromFault: injected},
			"%s has failed %s times in a row. As an ERROR it keeps coming back ahead of all other work (rules P8, L1).",
			itemID(c.Call.ID), failuresToReport)
	}
}

func (s *poisonItem) removed(c *call, _ *engine.Item) { s.Failures.set(c.item, 0) }

func (*poisonItem) review(r *review) error {
	items := 0
	for _, counts := range r.view.Counts(r.source.name) {
		items += counts.ByStatus[engine.Error]
	}
	if !r.reported() {
		r.willBecome(items, "%s: in ERROR. The fifth failure in a row will be poison-item.", countOf(items, "item"))
	}
	return nil
}
