package rest

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// The routes that act on all items with a label.
var (
	unreserveRoute = &route{pattern: "POST " + itemsPath + ":unreserve", op: engine.OpUnreserve, prepare: prepareQueue}
	sweepRoute     = &route{pattern: "POST " + itemsPath + ":deleteQueueItems", op: engine.OpSweep, prepare: prepareQueue}
)

func prepareQueue(_ *Server, x *exchange) error {
	request, err := message[cloudsearch.QueueRequest](x)
	x.call.Connector = request.ConnectorName
	x.call.Queue = request.Queue
	return err
}
