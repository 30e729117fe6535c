package rest

import (
	"cmp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

var deleteRoute = &route{pattern: "DELETE " + itemsPath + "/{id}", op: engine.OpDelete, prepare: prepareDelete}

func prepareDelete(s *Server, x *exchange) error {
	query, err := cloudsearch.DecodeQuery[cloudsearch.DeleteQuery](x.query)
	x.call.Version = string(query.Version)
	return cmp.Or(s.resolveID(x), err, requireMode(query.Mode))
}
