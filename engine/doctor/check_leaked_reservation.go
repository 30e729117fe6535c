package doctor

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// LeakedReservation is a polled item that gets no answer.
const LeakedReservation Mistake = 7

var leakedReservationCheck = check{
	mistake: LeakedReservation,
	about: Description{
		Name: "leaked-reservation",
		Sign: "A reservation runs out with no answer from its worker, or only with answers that were refused.",
		Harm: "No poll returns the item until its reservation runs out, which takes 4 hours by default.",
		Fix: "Answer every polled item with index, delete or a push of NOT_MODIFIED, REPOSITORY_ERROR or REQUEUE, " +
			"also after an exception. Call unreserve at start-up.",
		Innocent: "a worker crashed, or the answer to its poll was lost",
	},
	crashCanCause: true,
	newState:      stateOf[leakedReservation],
}

// leakedReservation notices that a reservation has run out when its item next changes, or else in the review.
type leakedReservation struct{ ByID table[string, reservation] }

type reservation struct {
	Poll    uint64
	Until   engine.Time
	Refused *refusedCall // the worker's latest
}

func (s *leakedReservation) refused(c *call) {
	held, ok := s.ByID[c.Call.ID]
	if ok && c.Found != nil && c.At < held.Until {
		held.Refused = refusalOf(c)
		s.ByID[c.Call.ID] = held
	}
}

func (s *leakedReservation) changed(c *call, change *engine.Change) {
	id, after := change.After.ID, &change.After
	if change.Before.Hold == engine.Reserved {
		held, ok := s.ByID[id]
		ranOut := ok && held.Until <= c.At
		if ranOut {
			held.tellLeak(id, c.report)
		}
		if ranOut || after.Hold != engine.Reserved || after.Until != held.Until {
			delete(s.ByID, id)
		}
	}
	// A connector cannot answer a poll whose answer it never got.
	if c.Call.Op == engine.OpPoll && after.Hold == engine.Reserved && !c.answerDropped() {
		s.ByID.put(c, id, reservation{Poll: c.Seq, Until: after.Until})
	}
}

func (held reservation) tellLeak(id string, report func(occurrence, string, ...any)) {
	answer := held.Refused
	if answer == nil {
		report(occurrence{id: id, calls: []uint64{held.Poll}},
			"The poll in call %d reserved %s, and no answer came before the reservation ran out (rules L4, L5).",
			held.Poll, itemID(id))
		return
	}
	report(occurrence{id: id, calls: []uint64{held.Poll, answer.Seq}, certain: true, fromFault: answer.FromFault},
		"The poll in call %d reserved %s. The worker's %s in call %d was refused (%s), and the reservation ran out "+
			"(rules L4, L5).", held.Poll, itemID(id), answer.Op, answer.Seq, phrase(answer.Reason))
}

func (s *leakedReservation) review(r *review) error {
	var first reservation
	var firstID string
	unanswered := 0
	for id, held := range sortedRows(s.ByID) {
		if held.Until <= r.view.Now {
			held.tellLeak(id, r.report)
			continue
		}
		if unanswered == 0 || held.Until < first.Until {
			first, firstID = held, id
		}
		unanswered++
	}
	r.willBecome(unanswered,
		"%s: polled and not answered, such as %s in call %d. With no answer, that will be leaked-reservation in %s.",
		countOf(unanswered, "item"), itemID(firstID), first.Poll, phrase(text.Rough(first.Until.Sub(r.view.Now))))
	return nil
}
