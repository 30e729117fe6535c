package rest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// fillWith imports n items, in the reverse order of their ids.
func fillWith(t *testing.T, e *engine.Engine, n int) {
	do(t, e, engine.Call{Op: engine.OpImport, Records: func(yield func(engine.Record, error) bool) {
		for i := n; i > 0; i-- {
			it := engine.Item{Source: "s", ID: fmt.Sprintf("%04d", i), Status: engine.NewItem}
			if !yield(engine.Record{Item: it}, nil) {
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
	do(t, r.engine, engine.Call{Op: engine.OpDelete, ID: "b", Version: "1"})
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
