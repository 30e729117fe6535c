package rest

import (
	"net/http"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/routenames"
)

// routes lists every route. Each is defined in a file named route_*.go.
var routes []*route

// The list is filled here because the batch route, which is in it, also reads it.
func init() {
	routes = []*route{
		pushRoute,
		indexRoute,
		pollRoute,
		getRoute,
		deleteRoute,
		unreserveRoute,
		sweepRoute,
		listRoute,
		startUploadRoute,
		uploadRoute,
		getSchemaRoute,
		putSchemaRoute,
		deleteSchemaRoute,
		operationRoute,
		statsRoute,
		allStatsRoute,
		searchRoute,
		checkAccessRoute,
		viewURLRoute,
		itemUnmappedRoute,
		sourceUnmappedRoute,
		itemsOfUnmappedRoute,
		tokenRoute,
		batchRoute,
		serviceBatchRoute,
		healthRoute,
		controlRoute,
		copyRoute,
	}
	for _, r := range routes {
		r.compile()
		if r.prepare != nil {
			routenames.Register(r.name)
		}
	}
}

// itemsPath is the path of a data source's items.
const itemsPath = "/v1/indexing/datasources/{source}/items"

// route is one kind of request. It has either prepare or serve.
type route struct {
	// pattern is "METHOD /path", or "/path" for any method. The path may hold {source}, and after that either {id},
	// which is one segment, or {rest}, which is any text.
	pattern string

	// op is the call that the request makes. Without one it is an engine.OpRequest, which changes nothing.
	op engine.Op
	// name is what the journal and the filter word op= call the request. It may be left out if there is an op.
	name string
	// prepare reads the request into x.call, and sets x.answer if there is no op. An error refuses the request:
	// an *engine.Refusal with its code, and any other as INVALID_ARGUMENT.
	prepare func(s *Server, x *exchange) error

	// serve answers a request that is no call. It is not journalled, meets no fault, and cannot be part of a batch.
	serve func(s *Server, r *http.Request) reply

	matcher
}
