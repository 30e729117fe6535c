package rest

import "github.com/indexq/indexq/engine"

var getRoute = &route{pattern: "GET " + itemsPath + "/{id}", op: engine.OpGet, prepare: (*Server).resolveID}
