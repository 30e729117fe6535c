package rest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

func TestQueueRoutes(t *testing.T) {
	const (
		a       = `{"name":"datasources/s/items/a","queue":"A","payload":"cA==","status":{"code":"NEW_ITEM"}}`
		indexed = `"name":"datasources/s/items/a","version":"MQ==",` +
			`"content":{"hash":"c"},"metadata":{"hash":"m"},"structuredData":{"hash":"d"}`
	)
	newRig(t).run([]step{
		{"POST " + items + ":poll", ``, 200, `{}`},
		{"POST " + items + "/a:push", `{"item":{"queue":"A","payload":"cA==","contentHash":"c"}}`, 200, a},
		{"POST " + items + ":poll", `{"queue":"A"}`, 200, `{"items":[` + a + `]}`},
		{"POST " + items + ":poll", `{"queue":"A"}`, 200, `{}`},
		{"POST " + items + ":unreserve", `{"queue":"A"}`, 200, done(5)},
		{"POST " + items + ":poll", `{"queue":"A"}`, 200, `{"items":[` + a + `]}`},
		{"POST " + items + "/a:push", `{"item":{"queue":"A","type":"REQUEUE"}}`, 200, a},
		{
			"POST " + items + "/a:index",
			indexBody(`"name":"datasources/other/items/loses","itemType":"CONTENT_ITEM","payload":"cQ==",
			"content":{"hash":"c","inlineContent":"eA==","contentFormat":"TEXT"},"metadata":{"hash":"m","title":"T"},
			"structuredData":{"hash":"d","object":{}}`),
			200,
			done(8),
		},
		// A polled item has no type, ACL, title or content.
		{
			"POST " + items + ":poll",
			`{}`,
			200,
			`{"items":[{` + indexed + `,"payload":"cQ==","queue":"default","status":{"code":"ACCEPTED"}}]}`,
		},
		{"POST " + items + "/a:push", `{"item":{"contentHash":"c","metadataHash":"m","structuredDataHash":"d"}}`, 200,
			`{` + indexed + `,"payload":"cQ==","queue":"default","status":{"code":"ACCEPTED"}}`},
		{
			"POST " + items + "/a:push",
			`{"item":{"type":"MODIFIED"}}`,
			200,
			`{` + indexed + `,"payload":"cQ==","queue":"default","status":{"code":"MODIFIED"}}`,
		},
		{
			"POST " + items + "/a:push",
			`{"item":{"type":"REPOSITORY_ERROR",
			"repositoryError":{"type":"DNS_ERROR","httpStatusCode":502,"errorMessage":"no"}}}`,
			200,
			`{` + indexed + `,"payload":"cQ==","queue":"default","status":{"code":"ERROR",
			"repositoryErrors":[{"type":"DNS_ERROR","httpStatusCode":502,"errorMessage":"no"}]}}`,
		},
		{
			"POST " + items + "/a:push",
			`{"item":{"type":"NOT_MODIFIED"}}`,
			200,
			`{` + indexed + `,"payload":"cQ==","queue":"default","status":{"code":"ACCEPTED"}}`,
		},
		{"DELETE " + items + "/a?version=Mg%3D%3D&mode=ASYNCHRONOUS", ``, 200, done(14)},
		{"GET " + items + "/a", ``, 404, "NOT_FOUND"},
		{"POST " + items + "/b:push", `{"item":{"type":"UNSPECIFIED"}}`, 200, fresh("b")},
		{"GET /v1/indexing/datasources/other/items/b", ``, 404, "NOT_FOUND"},
		{"POST " + items + ":deleteQueueItems", `{"queue":"A"}`, 200, done(18)},
		{"GET " + items + "/b", ``, 200, fresh("b")},
		{"POST " + items + ":deleteQueueItems", `{}`, 200, done(20)},
		{"GET " + items + "/b", ``, 404, "NOT_FOUND"},
	})
}

func TestQueueRefusals(t *testing.T) {
	r := newRig(t)
	r.ok("POST "+items+"/a:index", indexBody(""))
	before := stored(t, r.engine)
	index, remove := "POST "+items+"/a:index", "DELETE "+items+"/a"
	r.run([]step{
		{index, `{"item":{"version":"Mg==","acl":{}}}`, 400, "INVALID_ARGUMENT: mode is required"},
		{index, `{"mode":"UNSPECIFIED","item":{"version":"Mg==","acl":{}}}`, 400, "mode is required"},
		{index, `{"mode":"SYNCHRONOUS","item":{"acl":{}}}`, 400, "needs a version"},
		{index, `{"mode":"SYNCHRONOUS","item":{"version":"Mg=="}}`, 400, "Missing Acl in Request."},
		{index, indexBody(""), 400, "FAILED_PRECONDITION"},
		{index, indexBody(`"metadata":{"containerName":"datasources/s/items/a"}`), 400, "its own container"},
		{index, indexBody(`"metadata":{"containerName":"datasources/t/items/b"}`), 400, `names the data source "t"`},
		{remove + "?version=Mg", ``, 400, "mode is required"},
		{remove + "?mode=SYNCHRONOUS", ``, 400, "needs a version"},
		{remove + "?mode=SYNCHRONOUS&version=MA", ``, 400, "FAILED_PRECONDITION"},
		{remove + "?mode=SYNCHRONOUS&version=!", ``, 400, "'version': it is not base64"},
		{remove + "?mode=SOON&version=Mg", ``, 400, "'mode'"},
		{remove + "x?mode=SYNCHRONOUS&version=Mg", ``, 404, "NOT_FOUND"},
		{remove + "x?version=Mg", ``, 400, "INVALID_ARGUMENT"},
		{"POST " + items + "/a:push", `{"item":{"type":"REQUEUE"}}`, 400, "FAILED_PRECONDITION"},
		{"POST " + items + "/a:push", `{"item":{"type":"MODIFIED","contentHash":"c"}}`, 400, "not both"},
		{"POST " + items + "/a:push", `{"item":{"repositoryError":{}}}`, 400, "REPOSITORY_ERROR"},
		{"POST " + items + "/a:push", `{"item":{"queue":"` + strings.Repeat("q", 513) + `"}}`, 400, "the limit is 512"},
		{"POST " + items + ":poll", `{"limit":-1}`, 400, "negative"},
	})
	after := stored(t, r.engine)
	if len(after) != 1 || !after[0].Same(before[0]) {
		t.Errorf("refused calls left %+v", after)
	}
}

func TestPollOptions(t *testing.T) {
	r := newRig(t)
	r.ok("POST "+items+"/old:index", indexBody(""))
	for i := range 105 {
		r.push(fmt.Sprint(i))
	}
	for body, want := range map[string]int{
		`{}`: 20, `{"limit":3}`: 3, `{"limit":500}`: 100,
		`{"statusCodes":["ACCEPTED"]}`: 1, `{"statusCodes":["ERROR","MODIFIED"]}`: 0,
		`{"statusCodes":["ACCEPTED","CODE_UNSPECIFIED"]}`: 20, `{"statusCodes":["CODE_UNSPECIFIED","ACCEPTED"]}`: 20,
		`{"statusCodes":[null,"ACCEPTED"]}`: 1,
	} {
		t.Run(body, func(t *testing.T) {
			equal(t, body, len(parsed[cloudsearch.ListItemsResponse](t, r.ok("POST "+items+":poll", body)).Items), want)
			do(t, r.engine, engine.Call{Op: engine.OpUnreserve})
		})
	}
}

// document sets every field that an index call stores.
const document = `"itemType":"CONTENT_ITEM",
	"acl":{"inheritAclFrom":"datasources/s/items/root","aclInheritanceType":"BOTH_PERMIT",
		"readers":[{"gsuitePrincipal":{"gsuiteDomain":true}},{"userResourceName":"identitysources/i/users/u"}],
		"deniedReaders":[{"groupResourceName":"identitysources/i/groups/g"}],
		"owners":[{"gsuitePrincipal":{"gsuiteUserEmail":"u@x"}},{"gsuitePrincipal":{"gsuiteGroupEmail":"g@x"}}]},
	"metadata":{"title":"<T> & ü","sourceRepositoryUrl":"file:///a","containerName":"datasources/s/items/folder",
		"objectType":"o","mimeType":"text/plain",
		"contentLanguage":"en","createTime":"2026-01-05T08:00:00.123Z","updateTime":"2026-01-05T09:00:00Z",
		"keywords":["k",""],
		"interactions":[{"type":"VIEW","principal":{"userResourceName":"identitysources/i/users/u"},
			"interactionTime":"2026-01-05T09:00:00Z"}],
		"contextAttributes":[{"name":"n","values":["v"]}],"searchQualityMetadata":{"quality":0.5},"hash":"m"},
	"structuredData":{"hash":"d","object":{"properties":[{"name":"b","booleanValue":false},
		{"name":"d","dateValues":{"values":[{"year":2026,"month":1,"day":5}]}},{"name":"f","doubleValues":{"values":[0,1.5]}},
		{"name":"e","enumValues":{"values":["E"]}},{"name":"h","htmlValues":{"values":["<b>"]}},
		{"name":"i","integerValues":{"values":["9223372036854775807","0"]}},
		{"name":"s","timestampValues":{"values":["2026-01-05T09:00:00Z"]}},
		{"name":"o","objectValues":{"values":[{"properties":[{"name":"t","textValues":{"values":["t"]}}]}]}}]}},
	"content":{"inlineContent":"/+8A","contentFormat":"RAW","hash":"c"},"version":"MQ==","payload":"cA==","queue":"A"`

func TestGetReturnsTheDocumentAsIndexed(t *testing.T) {
	for _, fields := range []string{
		document,
		`"acl":{},"version":"MQ==","queue":"A"`,
		`"acl":{},"version":"MQ==","queue":"A","metadata":{"containerName":"folder"}`,
	} {
		t.Run(fmt.Sprintf("%.60s", fields), func(t *testing.T) {
			r := newRig(t)
			r.ok("POST "+items+"/a:index", `{"mode":"ASYNCHRONOUS","item":{`+fields+`}}`)
			r.send("GET "+items+"/a", "").is(t, 200, `{"name":"datasources/s/items/a","status":{"code":"ACCEPTED"},`+fields+`}`)
			if strings.Contains(fields, "folder") {
				r.send("GET "+items+"/folder", "").is(t, 200, fresh("folder"))
			}
		})
	}
}

func TestEveryPushTypeIsMapped(t *testing.T) {
	for _, name := range cloudsearch.PushType("").Names() {
		equal(t, "push type", pushTypes[cloudsearch.PushType(name)].String(), name)
	}
}
