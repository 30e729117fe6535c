package figure

import (
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/traverse"
)

// How long each part of the motion lasts, in ticks.
const (
	flightTicks = 5  // a call crosses the connector
	slideTicks  = 4  // an item changes its label
	removeTicks = 12 // a sweep or a delete takes an item
	clockTicks  = 14 // the clock is advanced
	restTicks   = 2  // between two phases
)

// mostMoves bounds the work for one frame. Of more, the earliest are not shown.
const mostMoves = 1000

// Motion shows calls of the journal one after another, a little behind the store. It counts ticks, not time, so its
// frames repeat. Its zero value shows the store as it is.
type Motion struct {
	now   int // in ticks
	moves []move
	// The clock runs from clockFrom to the store's time, and gets there at clockEnd.
	clockFrom queue.Time
	clockEnd  int
}

// move is what one call did to one item. A call that met no item has one with no name.
type move struct {
	name          string
	op            queue.Op
	pushType      queue.PushType
	refusal       string // a word for it, or ""
	before, after state
	progress      traverse.Progress
	start         int
}

// state is all that the drawing shows of an item.
type state struct {
	status queue.Status
	label  string
	hold   queue.Hold
	until  queue.Time
}

func stateOf(it queue.Item) state { return state{it.Status, it.Queue, it.Hold, it.Until} }

func (s state) exists() bool { return s.status != queue.Absent }

func (m move) removes() bool { return m.before.exists() && !m.after.exists() }

func (m move) changesLabel() bool {
	return m.before.exists() && m.after.exists() && m.before.label != m.after.label
}

func (m move) end() int {
	switch {
	case m.name == "":
		return m.start + restTicks
	case m.removes():
		return m.start + removeTicks
	case m.changesLabel():
		return m.start + flightTicks + slideTicks
	}
	return m.start + flightTicks
}

// Call is an entry of the journal, with the traversal's progress after it.
type Call struct {
	queue.Entry
	Progress traverse.Progress
}

func (c Call) moves() (moves []move) {
	template := move{op: c.Call.Op, pushType: c.Call.Type, progress: c.Progress}
	if c.Refusal != nil {
		template.name, template.refusal = cloudsearch.DisplayID(c.Call.ID), "refused"
		if c.Call.Connector == traverse.Connector && c.Call.Facts().Injected {
			template.refusal = "lost"
		}
		return []move{template}
	}
	for _, change := range c.Changes {
		one := template
		one.name = cloudsearch.DisplayID(change.After.ID)
		one.before, one.after = stateOf(change.Before), stateOf(change.After)
		moves = append(moves, one)
	}
	if len(moves) == 0 && (c.Call.Op == queue.OpPoll || c.Call.Op == queue.OpSweep) {
		return []move{template}
	}
	return moves
}

// With returns the motion with further calls, the last of which begins within so many ticks. With 0 nothing moves, and
// only the arrows that the calls leave are shown.
func (m Motion) With(calls []Call, within int) Motion {
	if !slices.ContainsFunc(calls, func(c Call) bool { return len(c.moves()) > 0 }) {
		return m
	}
	m.moves = m.unfinished()
	plan := schedule{next: m.now, allDone: m.now, done: map[string]int{}}
	for _, earlier := range m.moves {
		plan.note(earlier)
	}
	for _, call := range calls {
		m.moves = append(m.moves, plan.place(call.moves())...)
	}
	m.moves = m.moves[max(0, len(m.moves)-mostMoves):]
	wait := m.moves[len(m.moves)-1].start - m.now
	for i := range m.moves {
		if one := &m.moves[i]; within == 0 {
			one.start = m.now - removeTicks
		} else if wait > within && one.start > m.now {
			one.start = m.now + (one.start-m.now)*within/wait
		}
	}
	return m
}

// unfinished also keeps a refusal that is an item's last call, since it explains why the item stays behind.
func (m Motion) unfinished() (kept []move) {
	last := map[string]int{}
	for i, one := range m.moves {
		last[one.name] = i
	}
	for i, one := range m.moves {
		if one.end() > m.now || one.refusal != "" && one.name != "" && last[one.name] == i {
			kept = append(kept, one)
		}
	}
	return kept
}

// schedule lets the calls of one phase overlap, but not two phases, nor two calls for one item.
type schedule struct {
	next, allDone int
	op            queue.Op
	done          map[string]int // by name
}

func (s *schedule) note(m move) {
	s.next, s.allDone = max(s.next, m.start+1), max(s.allDone, m.end()+restTicks)
	s.op, s.done[m.name] = m.op, m.end()
}

func (s *schedule) place(moves []move) []move {
	start := s.next
	for _, m := range moves {
		start = max(start, s.done[m.name])
		if m.op != s.op {
			start = max(start, s.allDone)
		}
	}
	for i := range moves {
		moves[i].start = start
		s.note(moves[i])
	}
	return moves
}

// WithClockFrom returns the motion with the clock running up from an earlier time, so that reservations run out.
func (m Motion) WithClockFrom(earlier queue.Time) Motion {
	m.clockFrom, m.clockEnd = earlier, m.now+clockTicks
	return m
}

// Tick moves on by one frame.
func (m *Motion) Tick() { m.now++ }

// CatchUp takes over the frame of another Motion, which went on while this copy was being added to.
func (m *Motion) CatchUp(other Motion) { m.now = max(m.now, other.now) }

// Moving reports whether the drawing is still behind the store.
func (m Motion) Moving() bool {
	return m.now < m.clockEnd || slices.ContainsFunc(m.moves, func(one move) bool { return one.end() > m.now })
}

// Removed names the items that the last calls have removed, which keep their rows for now.
func (m Motion) Removed() (names []string) {
	for _, one := range m.moves {
		if one.removes() {
			names = append(names, one.name)
		}
	}
	return names
}

// Newest names the item of the last call that has begun to show, or is "".
func (m Motion) Newest() string {
	newest, _ := m.newest()
	return newest.name
}

func (m Motion) newest() (newest move, found bool) {
	for _, one := range m.moves {
		if one.start <= m.now {
			newest, found = one, true
		}
	}
	return newest, found
}

func (m Motion) time(present queue.Time) queue.Time {
	if m.now >= m.clockEnd {
		return present
	}
	return present - (present-m.clockFrom)*queue.Time(m.clockEnd-m.now)/clockTicks
}

// shown is an item at this frame.
type shown struct {
	state
	// last is its last move that has begun, if any, and age the ticks since then.
	last   *move
	age    int
	moving bool
	// refused is its last call, or the last before its removal, if that was refused.
	refused *move
}

func (m Motion) show(name string, present state) shown {
	s := shown{state: present}
	for i := len(m.moves) - 1; i >= 0 && s.last == nil; i-- {
		one := &m.moves[i]
		if one.name != name {
			continue
		}
		if one.refusal == "" && one.end() > m.now {
			s.state = one.before
		}
		if one.start <= m.now {
			s.last, s.age, s.moving = one, m.now-one.start, one.end() > m.now
		}
	}
	for i := range m.moves {
		if one := &m.moves[i]; one.name == name && one.start <= m.now && !one.removes() {
			s.refused = nil
			if one.refusal != "" {
				s.refused = one
			}
		}
	}
	return s
}

// counts takes from a label's present counts what has not been shown yet.
func (m Motion) counts(present engine.Counts) engine.Counts {
	for _, one := range m.moves {
		if one.end() <= m.now {
			continue
		}
		if one.after.label == present.Queue {
			present.ByStatus[one.after.status]--
		}
		if one.before.label == present.Queue {
			present.ByStatus[one.before.status]++
		}
	}
	return present
}
