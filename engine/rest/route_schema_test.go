package rest

import (
	"testing"

	"github.com/indexq/indexq/engine"
)

func TestSchemaOperationsAndToken(t *testing.T) {
	const schema = "/v1/indexing/datasources/s/schema"
	const value = `{"objectDefinitions":[{"name":"movie","propertyDefinitions":[` +
		`{"name":"views","integerPropertyOptions":{"maximumValue":9007199254740993}}]}]}`
	r := newRig(t)
	r.run([]step{
		{"GET " + schema, ``, 200, `{}`},
		{"PUT " + schema, `{"schema":` + value + `}`, 200, done(2)},
		{"PUT " + schema, `{"schema":{},"validateOnly":true}`, 200, done(0)},
		{"PUT " + schema, `{}`, 400, "schema is required"},
		{"PUT " + schema, `{"schema":[]}`, 400, "'schema': expected an object"},
		{"GET " + schema, ``, 200, value},
		{"GET /v1/indexing/datasources/other/schema", ``, 200, `{}`},
		{"POST " + items + "/a:index", indexBody(`"metadata":{"objectType":"not in the schema"}`), 200, done(8)},
		{"DELETE " + schema, ``, 200, done(9)},
		{"GET " + schema, ``, 200, `{}`},
		{"GET /v1/operations/8", ``, 200, done(8)},
		{"GET /v1/operations/0", ``, 200, done(0)},
		{"GET /v1/operations/99", ``, 404, "no operation"},
		{"GET /v1/operations/x", ``, 404, "no operation"},
		{
			"POST /token",
			`grant_type=jwt-bearer&assertion=a.b.c`,
			200,
			`{"access_token":"indexq","token_type":"Bearer","expires_in":3600}`,
		},
	})
}

func TestACheckpointIsNoSchema(t *testing.T) {
	const schema = "/v1/indexing/datasources/s/schema"
	r := newRig(t)
	r.ok("PUT "+schema, `{"schema":{}}`)
	equal(t, "the call's name", r.last().Call.Name(), "schema")
	do(t, r.engine, engine.Call{Op: engine.OpCheckpoint, ID: "schema", Payload: "hello"})
	r.send("GET "+schema, "").is(t, 200, `{}`)
}
