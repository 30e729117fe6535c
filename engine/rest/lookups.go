package rest

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strconv"

	"github.com/indexq/indexq/engine"
)

// The endpoints that change no item.

const (
	pageSize      = 10
	briefPageSize = 1000
	// schemaCheckpoint is the checkpoint that holds a data source's schema.
	schemaCheckpoint = "schema"
)

func (s *Server) list(x *exchange) error {
	query, err := decodeQuery[listQuery](x.query)
	from, tokenErr := base64.RawURLEncoding.DecodeString(query.PageToken)
	switch {
	case err != nil:
		return err
	case tokenErr != nil:
		return errors.New("pageToken is not one that this server gave out")
	case query.PageSize < 0:
		return errors.New("pageSize may not be negative")
	}
	size := min(cmp.Or(int(query.PageSize), pageSize), briefPageSize)
	if !query.Brief {
		size = min(size, pageSize)
	}
	return s.engine.Look(func(v *engine.View) (err error) {
		var page listItemsResponse
		scan := engine.Scan{Source: x.source, Order: engine.IDOrder, From: &engine.Item{ID: string(from)}}
		scanErr := v.Each(scan, func(it engine.Item) bool {
			if len(page.Items) == size {
				page.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(it.ID))
				return false
			}
			var document []byte
			document, err = v.Document(it)
			listed := whole(it, document)
			if query.Brief {
				listed.abridge()
			}
			page.Items = append(page.Items, listed)
			return err == nil
		})
		x.answer = marshal(page)
		return cmp.Or(scanErr, err)
	})
}

func (s *Server) stats(x *exchange) error {
	return s.engine.Look(func(v *engine.View) error {
		year, month, day := v.Now.UTC().Date()
		today := indexStats{Date: date{int32(year), int32(month), int32(day)}}
		for _, status := range engine.Statuses() {
			count := 0
			for _, label := range v.Counts(x.source) {
				count += label.ByStatus[status]
			}
			if count > 0 {
				today.ItemCountByStatus = append(today.ItemCountByStatus, itemCountByStatus{status.String(), longInteger(count)})
			}
		}
		x.answer = marshal(indexStatsResponse{[]indexStats{today}})
		return nil
	})
}

func (s *Server) getSchema(x *exchange) error {
	return s.engine.Look(func(v *engine.View) error {
		schema, err := v.Checkpoint(x.source, schemaCheckpoint)
		x.answer = []byte(cmp.Or(schema, "{}"))
		return err
	})
}

func (s *Server) putSchema(x *exchange) error {
	request, err := message[updateSchemaRequest](x)
	switch {
	case err != nil:
	case request.Schema == nil:
		err = errors.New("schema is required")
	case request.ValidateOnly:
		x.call.Op, x.answer = engine.OpRequest, operationOf(0, true)
	default:
		x.call.ID, x.call.Payload = schemaCheckpoint, string(request.Schema)
	}
	return err
}

func (*Server) deleteSchema(x *exchange) error {
	x.call.ID = schemaCheckpoint
	return nil
}

// An operation has the number of its call, or 0 if there was nothing to do.
func operationOf(seq uint64, done bool) []byte {
	return marshal(operation{"operations/" + strconv.FormatUint(seq, 10), done})
}

func (s *Server) getOperation(x *exchange) error {
	seq, err := strconv.ParseUint(x.id, 10, 64)
	if err != nil || seq > s.engine.Seq() {
		return engine.Refusef(engine.NotFound, "there is no operation %.100q", x.id)
	}
	x.answer = operationOf(seq, s.debugger.OperationEnds(seq) <= s.engine.Now())
	return nil
}

// token hands out a token without reading the request, which holds a signed assertion.
func (*Server) token(x *exchange) error {
	x.answer = []byte(`{"access_token":"indexq","token_type":"Bearer","expires_in":3600}`)
	x.call.Wire.Answer = "(a token)"
	return nil
}
