package rest

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

func preparePush(s *Server, x *exchange) error {
	request, err := message[cloudsearch.PushItemRequest](x)
	c, it := &x.call, &request.Item
	c.Connector = request.ConnectorName
	c.Type = queue.PushType(max(0, slices.Index(it.Type.Names(), string(it.Type))))
	c.Queue = it.Queue
	c.Payload = string(it.Payload)
	c.Hashes = queue.Hashes{Content: it.ContentHash, Metadata: it.MetadataHash, Data: it.StructuredDataHash}
	if it.RepositoryError != nil {
		c.Error = new(queue.RepositoryErrorOf(*it.RepositoryError))
	}
	return cmp.Or(s.resolveID(x), err)
}

func preparePoll(_ *Server, x *exchange) error {
	request, err := message[cloudsearch.PollItemsRequest](x)
	x.call.Connector = request.ConnectorName
	x.call.Queue = request.Queue
	x.call.Limit = int(request.Limit)
	x.call.Statuses = statusSet(request.StatusCodes)
	return err
}

// statusSet returns the empty set, which selects every status, if any code is CODE_UNSPECIFIED.
func statusSet(codes []cloudsearch.StatusCode) (set queue.StatusSet) {
	for _, code := range codes {
		status, ok := queue.ParseStatus(string(code))
		if !ok {
			return 0
		}
		set = set.With(status)
	}
	return set
}

func prepareIndex(s *Server, x *exchange) error {
	request, err := message[cloudsearch.IndexItemRequest](x)
	c, it := &x.call, &request.Item
	c.Connector = request.ConnectorName
	c.Queue = it.Queue
	c.Payload = string(it.Payload)
	c.Version = string(it.Version)
	c.Asynchronous = request.Mode == cloudsearch.Asynchronous
	c.Hashes = queue.HashesOf(&it.Document)
	container, containerErr := it.ContainerID(x.source)
	err = cmp.Or(s.resolveID(x), err, requireMode(request.Mode), containerErr)
	if err != nil {
		return err
	}
	if it.ACL == nil && c.Version != "" {
		// These are production's words, which people search for.
		return queue.Refusef(queue.InvalidArgument, "Missing Acl in Request.")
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

func prepareDelete(s *Server, x *exchange) error {
	query, err := cloudsearch.DecodeQuery[cloudsearch.DeleteQuery](x.query)
	x.call.Version = string(query.Version)
	x.call.Asynchronous = query.Mode == cloudsearch.Asynchronous
	return cmp.Or(s.resolveID(x), err, requireMode(query.Mode))
}

// prepareQueue is for the calls that act on all items with a label.
func prepareQueue(_ *Server, x *exchange) error {
	request, err := message[cloudsearch.QueueRequest](x)
	x.call.Connector = request.ConnectorName
	x.call.Queue = request.Queue
	return err
}

const (
	pageSize      = 10 // the default, and the most for whole items
	briefPageSize = 1000
)

func prepareList(s *Server, x *exchange) error {
	query, from, err := readListQuery(x)
	if err != nil {
		return err
	}
	size := min(cmp.Or(int(query.PageSize), pageSize), briefPageSize)
	if !query.Brief {
		size = min(size, pageSize)
	}
	return s.answerPage(x, itemPage{from: from, size: size, brief: query.Brief})
}

func prepareGetSchema(s *Server, x *exchange) error {
	return s.engine.Look(func(v *engine.View) error {
		schema, err := v.Schema(x.source)
		x.answer = []byte(cmp.Or(schema, "{}"))
		return err
	})
}

func preparePutSchema(_ *Server, x *exchange) error {
	request, err := message[cloudsearch.UpdateSchemaRequest](x)
	switch {
	case err != nil:
		return err
	case request.Schema == nil:
		return errors.New("schema is required")
	}
	x.call.Payload = string(request.Schema)
	x.call.ValidateOnly = request.ValidateOnly
	return nil
}

// prepareDeleteSchema has nothing to read: a call with no Payload removes the schema.
func prepareDeleteSchema(*Server, *exchange) error { return nil }

// routeOperation is the queue.Wire.Route of a request for an operation.
const routeOperation = "operation"

// prepareOperation journals an operation that it reports as done in Call.Targets. That is how the doctor learns
// that a connector has waited for its sweep.
func prepareOperation(s *Server, x *exchange) error {
	seq, err := strconv.ParseUint(x.id, 10, 64)
	if err != nil || seq > s.engine.Seq() {
		return queue.Refusef(queue.NotFound, "there is no operation %.100q", x.id)
	}
	var entry queue.Entry
	err = s.engine.Look(func(v *engine.View) (err error) {
		entry, _, err = v.Entry(seq)
		return err
	})
	if err != nil {
		return err
	}
	// Clearing the debugger's faults ends their operations. Only the journal knows those of an earlier process.
	ends := entry.Call.Facts().UnfinishedUntil
	if seq > s.startSeq {
		ends = s.debugger.OperationEnds(seq)
	}
	done := ends <= s.engine.Now()
	if done {
		x.call.Targets = []uint64{seq}
	} else {
		x.call.Wire.UnfinishedUntil = ends // so that the harness knows what the connector waits for
	}
	var failure *queue.Refusal
	if faults.FailedByOperation(&entry) {
		failure = entry.Refusal
	} else if refusal, refused := s.lateRefusals.Load(seq); refused {
		failure, done = refusal.(*queue.Refusal), true
	}
	x.answer = operation(seq, done, failure)
	return nil
}
