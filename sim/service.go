package sim

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/indexq/indexq/engine"
)

// This file is what lies between a worker and the engine: bugs, the quota, the
// network, and the oracle's eye.

func (s *Sim) strikes(fault Faults, chance float64) bool {
	return s.config.Faults&fault != 0 && !s.calm() && s.random.Float64() < chance
}

func (s *Sim) down() bool { return s.now < s.outageEnds }

func (s *Sim) serve(w *worker, c engine.Call) (entry engine.Entry, answered bool) {
	if s.holds(w, c) {
		s.oracle.letGo(c.ID)
	}
	if !s.bugInCall(w, &c) {
		return entry, true
	}
	if second := s.now.Truncate(time.Second); second != s.second {
		s.second, s.callsThisSecond = second, 0
	}
	if s.callsThisSecond++; s.config.Quota > 0 && s.callsThisSecond > s.config.Quota {
		c.Refuse = engine.Refusef(engine.ResourceExhausted, "over the quota of %d calls a second", s.config.Quota)
	}
	entry = s.apply(w, c)
	if c.Refuse == nil && s.strikes(LostAnswers, 0.003) {
		return engine.Entry{}, false
	}
	if c.Op == engine.OpPoll {
		s.oracle.handed(w, entry)
	}
	return entry, true
}

// holds reports whether c is the worker's answer for an item that it was handed.
func (s *Sim) holds(w *worker, c engine.Call) bool {
	return s.oracle.holders[c.ID] == w && (c.Op != engine.OpPush || c.Type > engine.PushModified)
}

func (s *Sim) apply(w *worker, c engine.Call) engine.Entry {
	c.Source, c.Connector = Source, w.name
	entry, err := s.engine.Stage(c)
	s.err = cmp.Or(s.err, err)
	s.calls++
	s.trace(entry)
	switch {
	case err != nil || entry.Refusal != nil:
	case c.Op == engine.OpIndex:
		if s.oracle.indexed(c.ID, string(c.Document)); s.strikes(ProcessingErrors, 0.005) {
			s.failLater(c.ID)
		}
	case c.Op == engine.OpSweep || c.Op == engine.OpDelete:
		s.err = cmp.Or(s.err, s.engine.Look(func(v *engine.View) error {
			return v.EachChange(entry, func(change engine.Change) { s.oracle.removed(change.Before.ID, entry) })
		}))
	}
	return entry
}

// failLater spares an item that a worker holds by then, whose reservation rule I5 would end.
func (s *Sim) failLater(id string) {
	s.start(s.between(time.Minute, 3*time.Minute), func(*task) {
		if s.oracle.holders[id] == nil && s.oracle.searchable[id] != "" {
			s.apply(&worker{name: "processing"}, engine.Call{Op: engine.OpFail, ID: id})
		}
	}, nil)
}

// trace adds a call and its answer to the run's fingerprint.
func (s *Sim) trace(e engine.Entry) {
	c, code := &e.Call, engine.OK
	if e.Refusal != nil {
		code = e.Refusal.Code
	}
	record := append(s.scratch[:0], byte(c.Op), byte(c.Type), byte(c.Statuses), byte(c.Limit), byte(code))
	for _, n := range [...]uint64{uint64(e.At), uint64(e.Rules), uint64(e.Count)} {
		record = binary.BigEndian.AppendUint64(record, n)
	}
	for _, field := range [...]string{c.Connector, c.ID, c.Queue, c.Version, c.Hashes.Content, c.Payload, c.Container} {
		record = append(append(record, field...), 0)
	}
	for i := range e.Changes {
		record = append(append(record, e.Changes[i].After.ID...), byte(e.Changes[i].After.Status))
	}
	s.fingerprint.Write(record)
	s.scratch = record
}
