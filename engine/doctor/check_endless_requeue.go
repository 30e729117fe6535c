package doctor

import "github.com/indexq/indexq/engine"

// EndlessRequeue is an item that is requeued again and again.
const EndlessRequeue Mistake = 22

var endlessRequeueCheck = check{
	mistake: EndlessRequeue,
	about: Description{
		Name: "endless-requeue",
		Sign: "An item is requeued for the tenth time in a row.",
		Harm: "The item is never indexed, and the workers never run out of work.",
		Fix: "Push an item that failed as REPOSITORY_ERROR, which makes it wait longer each time. " +
			"Keep REQUEUE for an item that the worker has not tried.",
		Innocent: "the item waits for something that will come, such as a lock or its parent",
	},
	newState: stateOf[endlessRequeue],
}

const requeuesToReport = 10

type endlessRequeue struct{ Requeues column[uint8] }

func (s *endlessRequeue) wrote(c *call, _ *engine.Change) {
	if c.accepts() || c.Rules.Has(engine.P8) {
		s.Requeues.set(c.item, 0)
	}
	if !c.Rules.Has(engine.P9) {
		return
	}
	requeues := min(s.Requeues.get(c.item)+1, requeuesToReport)
	s.Requeues.set(c.item, requeues)
	if requeues == requeuesToReport {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}},
			"%s has been requeued %s times in a row. REQUEUE has no backoff, so it comes back at once (rule P9).",
			itemID(c.Call.ID), requeuesToReport)
	}
}

func (s *endlessRequeue) removed(c *call, _ *engine.Item) { s.Requeues.set(c.item, 0) }

func (s *endlessRequeue) review(r *review) error {
	items := s.Requeues.count(func(requeues uint8) bool { return requeues < requeuesToReport })
	r.willBecome(items, "%s: requeued, and not processed since. The tenth time in a row will be endless-requeue.",
		countOf(items, "item"))
	return nil
}
