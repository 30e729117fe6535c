package rest

import (
	"net/url"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

func TestNames(t *testing.T) {
	for sent, id := range map[string]string{
		"docs%252Fa%2520b": "docs%2Fa%20b", "docs%2Fa%20b": "docs%2Fa b", "a%2fb": "a%2fb",
		"a+b": "a+b", "a:b:push": "a:b:push", "a%3Ab": "a:b", ":": ":", ".": ".", "..": "..", "%2E%2E": "..",
		"%C3%BC": "ü", "ü": "ü", "100%25": "100%", "a%3Fb%23c": "a?b#c", "*": "*",
	} {
		t.Run(sent, func(t *testing.T) {
			r := newRig(t)
			r.send("POST "+items+"/"+sent+":push", "").is(t, 200, fresh(id))
			r.send("GET "+items+"/"+sent, "").is(t, 200, fresh(id))
			equal(t, "stored id", ids(t, r.engine), id)
			r.send("DELETE "+items+"/"+sent+"?version=MQ&mode=SYNCHRONOUS", "").is(t, 200, done(3))
		})
	}
}

func TestAnIDWithASlashIsFoundByItsName(t *testing.T) {
	r := newRig(t)
	r.push("docs/a b")
	r.run([]step{
		{"POST " + items + ":poll", ``, 200, `{"items":[` + fresh("docs%2Fa b") + `]}`},
		{"GET " + items + "/docs%252Fa%20b", ``, 200, fresh("docs%2Fa b")},
		{"POST " + items + "/docs%2Fa%20b:push", ``, 200, fresh("docs%2Fa b")},
		{
			"POST " + items + "/child:index",
			indexBody(`"metadata":{"containerName":"datasources/s/items/docs%2Fa b"}`),
			200,
			done(5),
		},
	})
	equal(t, "ids", ids(t, r.engine), "docs/a b child")
	r.ok("DELETE "+items+"/docs%2Fa%20b?version=MQ&mode=SYNCHRONOUS", "")
	equal(t, "ids after the container went", ids(t, r.engine), "")
}

func TestRequestsThatMatchNoRoute(t *testing.T) {
	const outOfScope = "UNIMPLEMENTED: indexq does not emulate"
	newRig(t).run([]step{
		{"POST " + items + "/docs/a:push", ``, 404, "escape the /"},
		{"GET " + items + "//a", ``, 404, "escape the /"},
		{"GET " + items + "/x/../a", ``, 404, "escape the /"},
		{"GET /v1//indexing/datasources/s/items", ``, 404, "no route"},
		{"GET /v1/indexing/datasources//items", ``, 404, "no route"},
		{"POST " + items + "/a", ``, 404, "no route"},
		{"POST " + items + "/a:shove", ``, 404, "no route"},
		{"PUT " + items + "/a:push", ``, 404, "no route"},
		{"GET " + items + ":poll", ``, 404, "no route"},
		{"POST " + items + "/:push", ``, 400, "id is empty"},
		{"GET /", ``, 404, "no route"},
		{"GET /batch", ``, 404, "no route"},
		{"GET /token", ``, 404, "no route"},
		{"GET " + controlPath, ``, 404, "no route"},
		{"POST /v1/query/suggest", ``, 501, outOfScope},
		{"POST /v1/query:removeActivity", ``, 501, outOfScope},
		{"GET /v1/settings/datasources/s", ``, 501, outOfScope},
		{"GET /v1/identitysources/i", ``, 501, outOfScope},
		{"POST /v1/groups", ``, 501, outOfScope},
		{"GET /v1/stats/query", ``, 501, outOfScope},
		{"GET /v1/stats/index/datasources/", ``, 501, outOfScope},
		{"POST /v1:initializeCustomer", ``, 501, outOfScope},
	})
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		items + "/a%252Fb:push", items + "/a%2F:b:index", items + ":poll", items + "/%", items + "/../%zz",
		"/v1/operations/1", "/upload/v1/media/%2f", "/v1/stats/index/datasources/s", "/v1:x", "a:b \xff%2F+",
	} {
		f.Add("POST", seed)
		f.Add("GET", seed)
	}
	f.Fuzz(func(t *testing.T, method, path string) {
		found, refusal := findRoute(method, path)
		if refusal == nil && found.route == nil || strings.Contains(found.source, "/") {
			t.Fatalf("route %+v, refusal %v", found, refusal)
		}
		if refusal != nil && refusal.Code != queue.NotFound && refusal.Code != queue.Unimplemented {
			t.Fatalf("refused with %s", refusal.Code)
		}
		// Any text also serves as an id: its name, escaped as clients do, leads back to it.
		_, id, _ := cloudsearch.SplitName(cloudsearch.ItemName("s", path))
		address, err := url.ParseRequestURI(items + "/" + url.PathEscape(id) + ":push")
		must(t, err)
		if found, refusal := findRoute(
			"POST",
			rawPath(address),
		); refusal != nil || found.id != id ||
			found.op != queue.OpPush {
			t.Fatalf("%q led to %q, %v", id, found.id, refusal)
		}
	})
}

func TestAWriteWithAnUnescapedSlashIsJournalledAsThatWrite(t *testing.T) {
	r := newRig(t)
	r.send("POST "+items+"/docs/a:index", indexBody("")).is(t, 404, "escape the /")
	c := r.last().Call
	equal(t, "call", []string{c.Name(), c.Source, c.ID}, []string{"index", "s", "docs/a"})
}

func TestEveryRouteCanBeNamedInAFilter(t *testing.T) {
	placeholders := strings.NewReplacer("{source}", "s", "{id}", "a", "{rest}", "0")
	r := newRig(t)
	for _, route := range routes {
		t.Run(route.pattern, func(t *testing.T) {
			r.debugger.AddBreakpoint(selecting(t, "op="+route.name))
			defer r.debugger.ClearBreakpoints()
			answer := r.start(t.Context(), placeholders.Replace(route.pattern), "")
			equal(t, "the held call", r.held().Call.Name(), route.name)
			r.release(0, faults.Status503.Refusal(), false)
			(<-answer).is(t, 503, "injected")
			equal(t, "the journalled call", r.last().Call.Name(), route.name)
		})
	}
}
