package rest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
)

// fillWith imports n items, in the reverse order of their ids.
func fillWith(t *testing.T, e *engine.Engine, n int) {
	do(t, e, engine.Call{Op: engine.OpImport, Records: func(yield func(engine.Record, error) bool) {
		for n > 0 && yield(engine.Record{Item: engine.Item{Source: "s", ID: fmt.Sprintf("%04d", n), Status: engine.NewItem}}, nil) {
			n--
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
		r := newRig(t)
		fillWith(t, r.engine, c.items)
		var pages []int
		var names []string
		for token := ""; pages == nil || token != ""; {
			page := parsed[listItemsResponse](t, r.ok("GET "+items+"?"+c.query+"&pageToken="+token, ""))
			for _, it := range page.Items {
				names = append(names, it.Name)
			}
			pages, token = append(pages, len(page.Items)), page.NextPageToken
		}
		equal(t, c.query, pages, c.pages)
		if !slices.IsSorted(names) || len(slices.Compact(names)) != c.items {
			t.Errorf("%s: listed %v", c.query, names)
		}
	}
}

func TestAPageTokenOutlivesItsItem(t *testing.T) {
	r := newRig(t)
	r.push("a", "b", "c")
	token := parsed[listItemsResponse](t, r.ok("GET "+items+"?pageSize=1", "")).NextPageToken
	do(t, r.engine, engine.Call{Op: engine.OpDelete, ID: "b", Version: "1"})
	r.send("GET "+items+"?pageToken="+token, "").is(t, 200, `{"items":[`+fresh("c")+`]}`)
}

func TestListings(t *testing.T) {
	r := newRig(t)
	r.send("GET "+items, "").is(t, 200, `{}`)
	r.ok("POST "+items+"/a:index", `{"mode":"SYNCHRONOUS","item":{`+document+`}}`)
	r.ok("POST "+items+"/a:push", `{"item":{"queue":"A","type":"REPOSITORY_ERROR","repositoryError":{"type":"DNS_ERROR","errorMessage":"no"}}}`)
	r.run([]step{
		{"GET " + items, ``, 200, `{"items":[` + r.ok("GET "+items+"/a", "") + `,` + fresh("folder") + `]}`},
		{"GET " + items + "?brief=true", ``, 200, `{"items":[{"name":"datasources/s/items/a","version":"MQ==","queue":"A","itemType":"CONTENT_ITEM",
			"status":{"code":"ERROR","repositoryErrors":[{"type":"DNS_ERROR"}]},"content":{"hash":"c"},"structuredData":{"hash":"d"},
			"metadata":{"title":"<T> & ü","sourceRepositoryUrl":"file:///a","objectType":"o","mimeType":"text/plain","contentLanguage":"en",
			"createTime":"2026-01-05T09:00:00.123+01:00","updateTime":"2026-01-05T09:00:00Z","hash":"m"}},` + fresh("folder") + `]}`},
		{"GET " + items + "?pageToken=!", ``, 400, "pageToken"},
		{"GET " + items + "?pageSize=-1", ``, 400, "pageSize"},
		{"GET " + items + "?brief=maybe", ``, 400, "'brief'"},
	})
}

func TestSchemaOperationsAndToken(t *testing.T) {
	const schema, value = "/v1/indexing/datasources/s/schema", `{"objectDefinitions":[{"name":"movie","limit":9007199254740993}]}`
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
		{"POST /token", `grant_type=jwt-bearer&assertion=a.b.c`, 200, `{"access_token":"indexq","token_type":"Bearer","expires_in":3600}`},
	})
}

func TestStats(t *testing.T) {
	r := newRig(t)
	r.push("a")
	r.ok("POST "+items+"/b:push", `{"item":{"queue":"B"}}`)
	r.ok("POST "+items+"/c:index", indexBody(""))
	do(t, r.engine, engine.Call{Op: engine.OpAdvance, Duration: 24 * time.Hour})
	const today = `"date":{"year":2026,"month":1,"day":6}`
	r.run([]step{
		{"GET /v1/stats/index/datasources/s?fromDate.year=2026", ``, 200,
			`{"stats":[{` + today + `,"itemCountByStatus":[{"statusCode":"NEW_ITEM","count":"2"},{"statusCode":"ACCEPTED","count":"1"}]}]}`},
		{"GET /v1/stats/index/datasources/other", ``, 200, `{"stats":[{` + today + `}]}`},
	})
}
