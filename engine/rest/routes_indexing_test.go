package rest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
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
			do(t, r.engine, queue.Call{Op: queue.OpUnreserve})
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
	r := newRig(t)
	for _, name := range cloudsearch.PushType("").Names() {
		r.ok("POST "+items+"/"+name+":push", `{"item":{"type":"`+name+`"}}`)
		equal(t, "push type", r.last().Call.Type.String(), name)
	}
}

func withProperty(values string) string {
	return `"structuredData":{"object":{"properties":[{"name":"p",` + values + `}]}}`
}

func repeated(element string, n int) string {
	return "[" + strings.Repeat(element+",", n-1) + element + "]"
}

func quotedLetters(n int) string { return `"` + strings.Repeat("é", n) + `"` }

func TestDocumentsThatAreRefused(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ name, fields, want string }{
		{"two values of a property", withProperty(`"booleanValue":false,"textValues":{}`), "properties[0]"},
		{"inline and uploaded content",
			`"content":{"contentFormat":"RAW","inlineContent":"eA","contentDataRef":{"name":"u"}}`, "not both"},
		{"two forms of a principal",
			`"acl":{"readers":{"userResourceName":"identitysources/i/users/u","gsuitePrincipal":{"gsuiteDomain":true}}}`,
			"'item.acl.readers[0]'"},
		{"a principal with no form", `"acl":{"deniedReaders":[{}]}`, "'item.acl.deniedReaders[0]'"},
		{"a parent with no type", `"acl":{"inheritAclFrom":"datasources/s/items/p"}`, "aclInheritanceType"},
		{"month 13", withProperty(`"dateValues":{"values":{"year":2026,"month":13,"day":1}}`), "dateValues"},
		{"no format", `"content":{"inlineContent":"eA"}`, "contentFormat"},
		{"text that is not UTF-8", `"content":{"contentFormat":"TEXT","inlineContent":"/w"}`, "UTF-8"},
		{"a long title", `"metadata":{"title":` + quotedLetters(2049) + `}`, "title"},
		{"many keywords", `"metadata":{"keywords":` + repeated(`"k"`, 101) + `}`, "keywords"},
		{"a quality above 1", `"metadata":{"searchQualityMetadata":{"quality":1.5}}`, "quality"},
		{"large metadata", `"metadata":{"keywords":` + repeated(quotedLetters(8000), 40) + `}`, "'item.metadata'"},
		{"large structured data", withProperty(`"textValues":{"values":` + repeated(quotedLetters(2000), 140) + `}`),
			"'item.structuredData'"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r.send("POST "+items+"/a:index", indexBody(c.fields)).is(t, 400, c.want)
			equal(t, "ids", ids(t, r.engine), "")
		})
	}
}

func TestGetNormalizesADocument(t *testing.T) {
	const html = `"content":{"contentFormat":"HTML","inlineContent":"eA=="}`
	const raw = `"content":{"contentFormat":"RAW","inlineContent":"eA=="}`
	r := newRig(t)
	for i, c := range []struct{ name, sent, want string }{
		{"one value for a list", `"metadata":{"keywords":"k"}`, `"metadata":{"keywords":["k"]}`},
		{"an enum as an integer", `"itemType":1`, `"itemType":"CONTENT_ITEM"`},
		{"NaN", withProperty(`"doubleValues":{"values":"NaN"}`), withProperty(`"doubleValues":{"values":["NaN"]}`)},
		{"HTML gains a language", html, html + `,"metadata":{"contentLanguage":"en"}`},
		{"raw content gains none", raw, raw},
		{"a language stays", html + `,"metadata":{"contentLanguage":"en-us"}`,
			html + `,"metadata":{"contentLanguage":"en-us"}`},
		{"times", `"metadata":{"createTime":"2026-01-05T10:00:00.5+01:00","updateTime":"2026-01-05T09:00:00.0000Z"}`,
			`"metadata":{"createTime":"2026-01-05T09:00:00.500Z","updateTime":"2026-01-05T09:00:00Z"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r.index(fmt.Sprint(i), c.sent)
			r.send(fmt.Sprint("GET ", items, "/", i), "").is(t, 200, fmt.Sprintf(`{"name":"datasources/s/items/%d",
				"queue":"default","version":"MQ==","status":{"code":"ACCEPTED"},"acl":{},%s}`, i, c.want))
		})
	}
}

func inheriting(parent string) string {
	return `"acl":{"inheritAclFrom":"datasources/s/items/` + parent + `","aclInheritanceType":"CHILD_OVERRIDE"}`
}

func contained(container string) string { return `"metadata":{"containerName":"` + container + `"}` }

func TestDocumentsThatFailAfterTheCall(t *testing.T) {
	for _, c := range []struct {
		name, parent, child string
		want                cloudsearch.ProcessingErrorCode
	}{
		{"content as a container", `"itemType":"CONTENT_ITEM"`, contained("p"), cloudsearch.MalformedRequest},
		{"content as an ACL parent", `"itemType":"CONTENT_ITEM"`, inheriting("p"), cloudsearch.MalformedRequest},
		{"a cycle", inheriting("c"), inheriting("p"), cloudsearch.ACLCycle},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			r.index("p", c.parent)
			r.index("c", c.child)
			status := parsed[cloudsearch.Item](t, r.ok("GET "+items+"/c", "")).Status
			if status.Code != "ERROR" || len(status.ProcessingErrors) != 1 || status.ProcessingErrors[0].Code != c.want {
				t.Errorf("got %+v, want ERROR with the one code %s", status, c.want)
			}
		})
	}
}

func TestDepthLimits(t *testing.T) {
	for _, c := range []struct {
		name   string
		link   func(parent string) string
		levels int
	}{{"containerName", contained, 32}, {"inheritAclFrom", inheriting, 20}} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			r.index("1", "")
			for level := 2; level <= c.levels; level++ {
				r.index(fmt.Sprint(level), c.link(fmt.Sprint(level-1)))
			}
			r.send("POST "+items+"/deep:index", indexBody(c.link(fmt.Sprint(c.levels)))).is(t, 400, c.name)
		})
	}
}

func TestSchemasAreChecked(t *testing.T) {
	const index, invalid = "POST " + items + "/a:index", `{"objectDefinitions":[{"name":"a b"}]}`
	report := func(property string) string {
		return indexBody(`"metadata":{"objectType":"report"},"structuredData":{"object":{"properties":` + property + `}}`)
	}
	unknown := report(`{"name":"color","textValues":{"values":"red"}}`)
	r := newRig(t)
	r.run([]step{
		{schemaLine, `{"validateOnly":true,"schema":` + invalid + `}`, 400, "objectDefinitions[0].name"},
		{schemaLine, `{"schema":` + invalid + `}`, 400, "objectDefinitions[0].name"},
		{schemaLine, `{"validateOnly":true,"schema":` + reportSchema + `}`, 200, done(0)},
		{"GET /v1/indexing/datasources/s/schema", ``, 200, `{}`},
		{schemaLine, `{"schema":` + reportSchema + `}`, 200, done(5)},
		{schemaLine, `{"schema":` + strings.Replace(reportSchema, "textProp", "htmlProp", 1) + `}`, 400, "cannot change"},
		{index, report(`{"name":"year","integerValues":{"values":[1,2]}}`), 400, "isRepeatable"},
		{index, unknown, 200, done(8)},
	})
	_, err := r.engine.Do(queue.Call{Op: queue.OpStrict, Payload: "on"})
	must(t, err)
	r.send("POST "+items+"/b:index", unknown).is(t, 400, `no property "color"`)
}

func (r *rig) upload(content string) (fields string) {
	ref := parsed[cloudsearch.UploadItemRef](r.t, r.ok("POST "+items+"/a:upload", `{}`)).Name
	r.ok("POST /upload/v1/media/"+ref+"?uploadType=media", content)
	return `"acl":{"readers":` + domain + `},"metadata":{"title":"T"},
		"content":{"contentFormat":"TEXT","contentDataRef":{"name":"` + ref + `"}}`
}

func TestUploadedContent(t *testing.T) {
	t.Run("is searched, and not returned by get", func(t *testing.T) {
		r := newRig(t)
		r.index("a", r.upload(strings.Repeat("hay ", 100_000)+"needle"))
		equal(t, "titles", titlesIn(t, r.ok(searchLine+"?access_token=a@x", searchBody(`"query":"needle"`))), "T")
		equal(t, "bytes in get", len(parsed[cloudsearch.Item](t, r.ok("GET "+items+"/a", "")).Content.InlineContent), 0)
	})
	t.Run("over the limit", func(t *testing.T) {
		r := newRig(t)
		fields := r.upload(strings.Repeat("x", cloudsearch.MaxItemBytes+1))
		r.send("POST "+items+"/a:index", indexBody(fields)).is(t, 400, "50 MB")
		equal(t, "rules", r.last().DocumentRules, queue.M7)
	})
	t.Run("the oldest is dropped when there is no room", func(t *testing.T) {
		r := newRig(t)
		r.uploads.room[uploadWaiting], r.uploads.room[uploadUsed] = 6, 3
		first, second, third := r.upload("one"), r.upload("two"), r.upload("six")
		r.send("POST "+items+"/a:index", indexBody(first)).is(t, 400, "upload it again")
		r.index("b", second)
		r.index("b-again", second)
		r.index("c", third)
		r.send("POST "+items+"/d:index", indexBody(second)).is(t, 400, "upload it again")
	})
}

// fillWith imports n items, in the reverse order of their ids.
func fillWith(t *testing.T, e *engine.Engine, n int) {
	do(t, e, queue.Call{Op: queue.OpImport, Records: func(yield func(queue.Record, error) bool) {
		for i := n; i > 0; i-- {
			it := queue.Item{Source: "s", ID: fmt.Sprintf("%04d", i), Status: queue.NewItem}
			if !yield(queue.Record{Item: it}, nil) {
				return
			}
		}
	}})
}

func TestPaging(t *testing.T) {
	for _, c := range []struct {
		items int
		query string
		pages []int
	}{
		{0, "", []int{0}},
		{20, "", []int{10, 10}},
		{11, "pageSize=&brief=", []int{10, 1}},
		{7, "pageSize=3", []int{3, 3, 1}},
		{11, "page_size=50", []int{10, 1}},
		{11, "brief=true", []int{10, 1}},
		{1001, "brief=true&pageSize=5000", []int{1000, 1}},
	} {
		t.Run(fmt.Sprint(c.items, " items ", c.query), func(t *testing.T) {
			r := newRig(t)
			fillWith(t, r.engine, c.items)
			var pages []int
			var names []string
			for token := ""; pages == nil || token != ""; {
				page := parsed[cloudsearch.ListItemsResponse](t, r.ok("GET "+items+"?"+c.query+"&pageToken="+token, ""))
				for _, it := range page.Items {
					names = append(names, it.Name)
				}
				pages, token = append(pages, len(page.Items)), page.NextPageToken
			}
			equal(t, c.query, pages, c.pages)
			if !slices.IsSorted(names) || len(slices.Compact(names)) != c.items {
				t.Errorf("%s: listed %v", c.query, names)
			}
		})
	}
}

func TestAPageTokenOutlivesItsItem(t *testing.T) {
	r := newRig(t)
	r.push("a", "b", "c")
	token := parsed[cloudsearch.ListItemsResponse](t, r.ok("GET "+items+"?pageSize=1", "")).NextPageToken
	do(t, r.engine, queue.Call{Op: queue.OpDelete, ID: "b", Version: "1"})
	r.send("GET "+items+"?pageToken="+token, "").is(t, 200, `{"items":[`+fresh("c")+`]}`)
}

func TestListings(t *testing.T) {
	r := newRig(t)
	r.send("GET "+items, "").is(t, 200, `{}`)
	r.ok("POST "+items+"/a:index", `{"mode":"SYNCHRONOUS","item":{`+document+`}}`)
	r.ok(
		"POST "+items+"/a:push",
		`{"item":{"queue":"A","type":"REPOSITORY_ERROR","repositoryError":{"type":"DNS_ERROR","errorMessage":"no"}}}`,
	)
	r.run([]step{
		{"GET " + items, ``, 200, `{"items":[` + r.ok("GET "+items+"/a", "") + `,` + fresh("folder") + `]}`},
		{
			"GET " + items + "?brief=true",
			``,
			200,
			`{"items":[{"name":"datasources/s/items/a","version":"MQ==","queue":"A","itemType":"CONTENT_ITEM",
			"status":{"code":"ERROR","repositoryErrors":[{"type":"DNS_ERROR"}]},
			"content":{"hash":"c"},"structuredData":{"hash":"d"},
			"metadata":{"title":"<T> & ü","sourceRepositoryUrl":"file:///a","objectType":"o",
			"mimeType":"text/plain","contentLanguage":"en",
			"createTime":"2026-01-05T08:00:00.123Z","updateTime":"2026-01-05T09:00:00Z","hash":"m"}},` + fresh("folder") + `]}`,
		},
		{"GET " + items + "?pageToken=!", ``, 400, "pageToken"},
		{"GET " + items + "?pageSize=-1", ``, 400, "pageSize"},
		{"GET " + items + "?brief=maybe", ``, 400, "'brief'"},
	})
}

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
	do(t, r.engine, queue.Call{Op: queue.OpCheckpoint, ID: "schema", Payload: "hello"})
	r.send("GET "+schema, "").is(t, 200, `{}`)
}
