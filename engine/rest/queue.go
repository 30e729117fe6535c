package rest

import (
	"cmp"
	"errors"

	"github.com/indexq/indexq/engine"
)

// The endpoints that are calls of the queue.

// message reads the request's body, and keeps its start for the journal.
func message[T any](x *exchange) (request T, err error) {
	body, err := readAll(x.body, maxBody)
	if err != nil {
		return request, err
	}
	x.call.Wire.Body = excerpt(body)
	return decodeBody[T](body)
}

// name gives the call the id that the path stands for.
func (s *Server) name(x *exchange) (err error) {
	x.call.ID, err = s.engine.Resolve(x.source, x.id)
	return err
}

var pushTypes = map[string]engine.PushType{
	"MODIFIED": engine.PushModified, "NOT_MODIFIED": engine.PushNotModified,
	"REPOSITORY_ERROR": engine.PushRepositoryError, "REQUEUE": engine.PushRequeue,
}

func (s *Server) push(x *exchange) error {
	request, err := message[pushItemRequest](x)
	c, it := &x.call, request.Item
	c.Connector, c.Type, c.Queue, c.Payload = request.ConnectorName, pushTypes[it.Type], it.Queue, string(it.Payload)
	c.Hashes = engine.Hashes{Content: it.ContentHash, Metadata: it.MetadataHash, Data: it.StructuredDataHash}
	if it.RepositoryError != nil {
		c.Error = new(it.RepositoryError.forEngine())
	}
	return cmp.Or(s.name(x), err)
}

func (s *Server) index(x *exchange) error {
	request, err := message[indexItemRequest](x)
	c, it := &x.call, &request.Item
	c.Connector, c.Queue, c.Payload, c.Version, c.Hashes = request.ConnectorName, it.Queue, string(it.Payload), string(it.Version), it.hashes()
	container, containerErr := it.containerID(x.source)
	if err := cmp.Or(s.name(x), err, needsMode(request.Mode), containerErr, s.uploads.check(orZero(it.Content))); err != nil {
		return err
	}
	if it.ACL == nil && c.Version != "" {
		return errors.New("Missing Acl in Request.") //nolint:staticcheck // production's words, which people search for
	}
	c.Document = it.document()
	c.Container, err = s.engine.Resolve(x.source, container)
	return err
}

func needsMode(mode string) error {
	if mode == "" || mode == "UNSPECIFIED" {
		return errors.New("mode is required: SYNCHRONOUS or ASYNCHRONOUS")
	}
	return nil
}

func (s *Server) get(x *exchange) error { return s.name(x) }

func (s *Server) delete(x *exchange) error {
	query, err := decodeQuery[deleteQuery](x.query)
	x.call.Version = string(query.Version)
	return cmp.Or(s.name(x), err, needsMode(query.Mode))
}

func (*Server) poll(x *exchange) error {
	request, err := message[pollItemsRequest](x)
	x.call.Connector, x.call.Queue, x.call.Limit = request.ConnectorName, request.Queue, int(request.Limit)
	for _, code := range request.StatusCodes {
		status, ok := engine.ParseStatus(code)
		if !ok { // CODE_UNSPECIFIED
			x.call.Statuses = 0
			break
		}
		x.call.Statuses = x.call.Statuses.With(status)
	}
	return err
}

func (*Server) onQueue(x *exchange) error {
	request, err := message[queueRequest](x)
	x.call.Connector, x.call.Queue = request.ConnectorName, request.Queue
	return err
}
