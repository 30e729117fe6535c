package doctor

import "github.com/indexq/indexq/engine"

// SweptAfterError is a sweep that takes an item because the call that should have moved it was refused.
const SweptAfterError Mistake = 15

var sweptAfterErrorCheck = check{
	mistake: SweptAfterError,
	about: Description{
		Name: "swept-after-error",
		Sign: "A push or index is refused, so the item stays under the old label, and the sweep takes it.",
		Harm: "A document that still exists is removed from the index.",
		Fix: "Do not sweep after a traversal in which a push or index failed for good. " +
			"Or first move that item to the new label, with a push of REPOSITORY_ERROR.",
		Innocent: "the document was deleted in the repository between the refusal and the sweep",
		Severe:   true,
	},
	newState: stateOf[sweptAfterError],
}

type sweptAfterError struct{ ByID table[string, refusedMove] }

// refusedMove is the latest refused call that would have taken an item off its label.
type refusedMove struct {
	At        traversalPoint
	Op        engine.Op
	Reason    string
	FromFault bool
	// NamesNoLabel is also true of a call whose body could not be read.
	NamesNoLabel bool
}

func (s *sweptAfterError) refused(c *call) {
	isWrite := c.Call.Op == engine.OpPush || c.Call.Op == engine.OpIndex
	if !isWrite || c.Found == nil || !c.Found.Exists() || c.Found.Queue == c.label {
		return
	}
	s.ByID.put(c, c.Call.ID, refusedMove{
		At:           c.source.Labels.pointOf(c),
		Op:           c.Call.Op,
		Reason:       c.Refusal.Code.String(),
		FromFault:    c.refusedByFault(),
		NamesNoLabel: c.Call.Queue == "",
	})
}

func (s *sweptAfterError) wrote(c *call, change *engine.Change) {
	if len(s.ByID) > 0 && change.Before.Queue != change.After.Queue {
		delete(s.ByID, c.Call.ID)
	}
}

func (s *sweptAfterError) removed(c *call, item *engine.Item) {
	move, ok := s.ByID[item.ID]
	delete(s.ByID, item.ID)
	if ok && c.Call.Op == engine.OpSweep && item.Queue == c.label && move.isOfLatestTraversal(&c.source.Labels) {
		c.report(occurrence{id: item.ID, calls: []uint64{move.At.Seq, c.Seq}, fromFault: move.FromFault},
			"The %s of %s in call %d was refused (%s), so it stayed under %s, and the sweep in call %d removed it "+
				"(rule D4).", move.Op, itemID(item.ID), move.At.Seq, move.Reason, c.label, c.Seq)
	}
}

// isOfLatestTraversal is false once a later traversal has had its own chance to list the item.
func (m refusedMove) isOfLatestTraversal(l *labels) bool {
	if m.NamesNoLabel {
		return l.LastSweep < m.At.Seq
	}
	return !l.startedOver(m.At)
}

func (s *sweptAfterError) review(r *review) error {
	items := 0
	for _, move := range s.ByID {
		if !move.NamesNoLabel && move.isOfLatestTraversal(&r.source.Labels) {
			items++
		}
	}
	r.willBecome(items, "%s: left under the old label by a refused call. A sweep now would be swept-after-error.",
		countOf(items, "item"))
	return nil
}
