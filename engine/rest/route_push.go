package rest

import (
	"cmp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/convert"
)

var pushRoute = &route{pattern: "POST " + itemsPath + "/{id}:push", op: engine.OpPush, prepare: preparePush}

var pushTypes = map[cloudsearch.PushType]engine.PushType{
	cloudsearch.PushModified:        engine.PushModified,
	cloudsearch.PushNotModified:     engine.PushNotModified,
	cloudsearch.PushRepositoryError: engine.PushRepositoryError,
	cloudsearch.PushRequeue:         engine.PushRequeue,
}

func preparePush(s *Server, x *exchange) error {
	request, err := message[cloudsearch.PushItemRequest](x)
	c, it := &x.call, &request.Item
	c.Connector = request.ConnectorName
	c.Type = pushTypes[it.Type]
	c.Queue = it.Queue
	c.Payload = string(it.Payload)
	c.Hashes = engine.Hashes{Content: it.ContentHash, Metadata: it.MetadataHash, Data: it.StructuredDataHash}
	if it.RepositoryError != nil {
		c.Error = new(convert.RepositoryError(*it.RepositoryError))
	}
	return cmp.Or(s.resolveID(x), err)
}
