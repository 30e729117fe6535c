package rest

import (
	"cmp"
	"errors"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

const schemaPath = "/v1/indexing/datasources/{source}/schema"

var (
	getSchemaRoute = &route{pattern: "GET " + schemaPath, name: "schema", prepare: prepareGetSchema}
	putSchemaRoute = &route{pattern: "PUT " + schemaPath, op: engine.OpSchema, prepare: preparePutSchema}

	deleteSchemaRoute = &route{
		pattern: "DELETE " + schemaPath,
		op:      engine.OpSchema,
		prepare: func(*Server, *exchange) error { return nil }, // an empty Payload removes the schema
	}
)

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
