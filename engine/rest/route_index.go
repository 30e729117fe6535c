package rest

import (
	"cmp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/convert"
)

var indexRoute = &route{pattern: "POST " + itemsPath + "/{id}:index", op: engine.OpIndex, prepare: prepareIndex}

func prepareIndex(s *Server, x *exchange) error {
	request, err := message[cloudsearch.IndexItemRequest](x)
	c, it := &x.call, &request.Item
	c.Connector = request.ConnectorName
	c.Queue = it.Queue
	c.Payload = string(it.Payload)
	c.Version = string(it.Version)
	c.Hashes = convert.Hashes(&it.Document)
	container, containerErr := it.ContainerID(x.source)
	err = cmp.Or(s.resolveID(x), err, requireMode(request.Mode), containerErr)
	if err != nil {
		return err
	}
	if it.ACL == nil && c.Version != "" {
		// These are production's words, which people search for.
		return engine.Refusef(engine.InvalidArgument, "Missing Acl in Request.")
	}
	if violation := s.uploads.attach(it.Content); violation != nil {
		c.RefuseFor(violation)
		return c.Refuse
	}
	c.SetDocument(&it.Document)
	if violation := request.RequireKnownPrincipals(); violation != nil {
		c.RefuseFor(violation)
	}
	if c.Refuse != nil {
		return c.Refuse
	}
	c.Container, err = s.engine.Resolve(x.source, container)
	return err
}
