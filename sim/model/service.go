package model

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

// This file is what lies between a worker and the engine: the planted bug, the debugger's faults and the checks.

// connectorName is shared by all workers, as it is by the threads of a real connector.
const connectorName = "simulated"

// setServiceFaults gives the debugger the faults of the service. The quota alone outlasts the trouble.
func (s *Sim) setServiceFaults() {
	service := s.App.Debugger
	service.ClearFaults()
	if s.config.Quota > 0 {
		service.AddFault(faults.Fault{Kind: faults.Quota, PerSecond: s.config.Quota})
	}
	if s.bug.fault != nil && !s.troubleOver() {
		service.AddFault(s.bug.fault(s.config))
	}
	if s.suffers(lostAnswers) {
		service.AddFault(faults.Fault{Kind: faults.Drop, Rate: 0.003, Seed: s.config.Seed})
	}
	if s.suffers(failedProcessing) {
		service.AddFault(faults.Fault{Kind: faults.Processing, Rate: 0.005, Seed: s.config.Seed})
	}
}

// serve takes a worker's call to the engine. If the answer is lost, the entry is empty.
func (s *Sim) serve(w *worker, c queue.Call) (entry queue.Entry, answered bool) {
	if endsReservation := c.Op != queue.OpPush || c.Type > queue.PushModified; endsReservation {
		w.release(c.ID)
	}
	if s.bug.when != nil && s.bug.when(&c) {
		if s.bug.change == nil {
			return queue.Entry{}, true
		}
		s.bug.change(s, &c)
	}
	c.Source = Source
	effect := s.App.Debugger.Decide(&c, s.App.Engine.Now())
	if c.Wire != nil {
		c.Wire.Arrived = s.wallTime() // the doctor judges the pace of retries by it
	}
	entry = s.apply(c)
	s.App.Debugger.Finish(&entry, effect)
	if c.Op == queue.OpIndex && entry.Refusal == nil {
		s.noteIndexed(w.indexing, entry)
		if effect.FailProcessing {
			s.failLater(c.ID)
		}
	}
	if effect.Drop {
		return queue.Entry{}, false
	}
	if c.Op == queue.OpPoll {
		s.checkPoll(w, entry)
	}
	return entry, true
}

// apply makes a call that no fault can spoil, and checks what it removed.
func (s *Sim) apply(c queue.Call) queue.Entry {
	c.Source = Source
	c.Connector = cmp.Or(c.Connector, connectorName)
	entry, err := s.App.Engine.Stage(c)
	s.err = cmp.Or(s.err, err, s.checkRemovals(entry))
	s.report.Calls++
	s.trace(entry)
	return entry
}

// failLater spares an item that a worker holds by then, whose reservation rule I5 would end.
func (s *Sim) failLater(id string) {
	s.start(s.between(time.Minute, 3*time.Minute), func(*task) {
		if s.holder(id) == nil && s.isIndexed(id) {
			s.apply(queue.Call{Op: queue.OpFail, ID: id, Wire: &queue.Wire{Fault: faults.Processing.String()}})
		}
	}, nil)
}

// trace adds a call and its answer to the run's fingerprint.
func (s *Sim) trace(e queue.Entry) {
	c := &e.Call
	code := queue.OK
	if e.Refusal != nil {
		code = e.Refusal.Code
	}
	record := []byte{byte(c.Op), byte(c.Type), byte(c.Statuses), byte(c.Limit), byte(code)}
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
}
