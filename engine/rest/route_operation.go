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
	done := s.debugger.OperationEnds(seq) <= s.engine.Now()
	if done {
		x.call.Targets = []uint64{seq}
	}
	x.answer = operationOf(seq, done)
	return nil
}
