package doctor

import "github.com/indexq/indexq/engine"

// LostUpdate is a change that is pushed while a worker holds the item, and is wiped out by the worker's answer.
const LostUpdate Mistake = 10

var lostUpdateCheck = check{
	mistake: LostUpdate,
	about: Description{
		Name: "lost-update",
		Sign: "A change is pushed while the item is reserved, and the worker then accepts the item without that change.",
		Harm: "The index keeps the older content until the item is pushed as changed again.",
		Fix: "Check the document again after indexing and push it if it has changed, " +
			"or do not push while workers hold items.",
		Innocent: "the worker read the document after the change",
	},
	newState: stateOf[lostUpdate],
}

type lostUpdate struct {
	ByID table[string, changeWhileHeld]
}

// changeWhileHeld is the latest change that was pushed during one reservation.
type changeWhileHeld struct {
	Push      uint64
	HeldUntil engine.Time
	// PolledWith is what had been pushed when the reservation began.
	PolledWith shortHashes
}

func (s *lostUpdate) wrote(c *call, change *engine.Change) {
	if c.accepts() {
		s.accepted(c, change)
		return
	}
	if !c.Rules.Has(engine.P13) || !c.source.Pushes.announcesChange(c) {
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

func (s *lostUpdate) accepted(c *call, change *engine.Change) {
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
		c.report(occurrence{id: c.Call.ID, calls: []uint64{pushed.Push, c.Seq}},
			"A change of %s was pushed in call %d while a worker held it (rule P13). "+
				"The worker's answer in call %d made it ACCEPTED, so the change is not queued any more.",
			itemID(c.Call.ID), pushed.Push, c.Seq)
	}
}

func (s *lostUpdate) removed(_ *call, item *engine.Item) { delete(s.ByID, item.ID) }
