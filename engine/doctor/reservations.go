package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// reservations follows polled items until they are answered.
type reservations struct {
	byItem map[string]*poll
	polls  []*poll // by deadline
	newest *poll
}

type poll struct {
	seq        uint64
	until      engine.Time
	ids        []string
	unanswered int
	refusals   map[string]refusedAnswer // by id
}

type refusedAnswer struct {
	seq    uint64
	op     engine.Op
	reason reason
}

// reason is not shortened in a story, as a name would be.
type reason string

func (r *reservations) refused(e engine.Entry) {
	held := r.byItem[e.Call.ID]
	if held == nil || e.Found == nil {
		return
	}
	if held.refusals == nil {
		held.refusals = map[string]refusedAnswer{}
	}
	held.refusals[e.Call.ID] = refusedAnswer{e.Seq, e.Call.Op, reason(text.Safe(fmt.Sprintf("%.200s", strings.TrimSuffix(e.Refusal.Message, "."))))}
}

func (r *reservations) change(e engine.Entry, c engine.Change) {
	id := c.After.ID
	if held := r.byItem[id]; held != nil && (c.After.Hold != engine.Reserved || e.Call.Op == engine.OpPoll) {
		held.unanswered--
		delete(r.byItem, id)
	}
	// A connector cannot answer a poll whose answer a fault has dropped.
	if wire := e.Call.Wire; e.Call.Op != engine.OpPoll || len(r.byItem) == watchLimit || wire != nil && strings.Contains(wire.Note, "fault drop") {
		return
	}
	if r.newest == nil || r.newest.seq != e.Seq {
		if len(r.polls) > 2*len(r.byItem) {
			r.polls = slices.DeleteFunc(r.polls, func(p *poll) bool { return p.unanswered == 0 })
		}
		r.newest = &poll{seq: e.Seq, until: c.After.Until}
		i, _ := slices.BinarySearchFunc(r.polls, c.After.Until+1, func(p *poll, until engine.Time) int { return cmp.Compare(p.until, until) })
		r.polls = slices.Insert(r.polls, i, r.newest)
	}
	r.newest.ids = append(r.newest.ids, id)
	r.newest.unanswered++
	r.byItem[id] = r.newest
}

func (r *reservations) passTime(p *patient, now engine.Time) {
	for ; len(r.polls) > 0 && r.polls[0].until <= now; r.polls = r.polls[1:] {
		due := r.polls[0]
		for _, id := range due.ids {
			if r.byItem[id] == due {
				delete(r.byItem, id)
				due.leak(p, id).hits(id)
			}
		}
	}
}

func (due *poll) leak(p *patient, id string) *evidence {
	answer, refused := due.refusals[id]
	if !refused {
		return p.report(LeakedReservation, []uint64{due.seq},
			"The poll in call %d reserved %s, and no answer came before the reservation ran out (rules L4, L5).", due.seq, id)
	}
	first := p.evidence[LeakedReservation] == nil
	found := p.report(LeakedReservation, []uint64{due.seq, answer.seq},
		"The poll in call %d reserved %s. The worker's %s in call %d was refused (%s), and the reservation ran out (rules L4, L5).",
		due.seq, id, answer.op, answer.seq, answer.reason)
	found.certain = found.certain || first
	return found
}
