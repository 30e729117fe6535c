package rest

import (
	"strconv"

	"github.com/indexq/indexq/engine"
)

// RouteOperation is the engine.Wire.Route of a request for an operation.
const RouteOperation = "operation"

var operationRoute = &route{pattern: "GET /v1/operations/{rest}", name: RouteOperation, prepare: prepareOperation}

// prepareOperation journals an operation that it reports as done in Call.Targets. That is how the doctor learns
// that a connector has waited for its sweep.
func prepareOperation(s *Server, x *exchange) error {
	seq, err := strconv.ParseUint(x.id, 10, 64)
	if err != nil || seq > s.engine.Seq() {
		return engine.Refusef(engine.NotFound, "there is no operation %.100q", x.id)
	}
	ends, err := s.operationEnds(seq)
	if err != nil {
		return err
	}
	done := ends <= s.engine.Now()
	if done {
		x.call.Targets = []uint64{seq}
	} else {
		x.call.Wire.UnfinishedUntil = ends // so that the harness knows what the connector waits for
	}
	x.answer = operationOf(seq, done)
	return nil
}

// operationEnds asks the debugger, since clearing its faults ends their operations. Only the journal knows those of an
// earlier process.
func (s *Server) operationEnds(seq uint64) (ends engine.Time, err error) {
	if seq > s.startSeq {
		return s.debugger.OperationEnds(seq), nil
	}
	err = s.engine.Look(func(v *engine.View) error {
		entry, _, err := v.Entry(seq)
		ends = entry.Call.Facts().UnfinishedUntil
		return err
	})
	return ends, err
}
