package rest

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

var pollRoute = &route{pattern: "POST " + itemsPath + ":poll", op: engine.OpPoll, prepare: preparePoll}

func preparePoll(_ *Server, x *exchange) error {
	request, err := message[cloudsearch.PollItemsRequest](x)
	x.call.Connector = request.ConnectorName
	x.call.Queue = request.Queue
	x.call.Limit = int(request.Limit)
	x.call.Statuses = statusSet(request.StatusCodes)
	return err
}

// statusSet returns the empty set, which selects every status, if any code is CODE_UNSPECIFIED.
func statusSet(codes []cloudsearch.StatusCode) (set engine.StatusSet) {
	for _, code := range codes {
		status, ok := engine.ParseStatus(string(code))
		if !ok {
			return 0
		}
		set = set.With(status)
	}
	return set
}
