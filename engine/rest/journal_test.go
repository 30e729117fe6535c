package rest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

func TestSecretsAndContentStayOutOfTheJournal(t *testing.T) {
	const secret = "U0VDUkVU" // valid base64, so that it serves as content too
	logged := make(chan engine.Entry, 100)
	r := newRigWith(t, Options{Log: func(e engine.Entry) { logged <- e }})
	credentials := "?key=" + secret + "&access_token=" + secret + "&oauth_token=" + secret
	inline := `"content":{"inlineContent":"` + secret + `"}`
	ref := "POST /upload/v1/media/" + r.uploads.start()
	requests := []struct{ line, body, header string }{
		{"POST " + items + "/a:push" + credentials, "", "Authorization: Bearer " + secret},
		{"GET /nowhere" + credentials, "", "X-Goog-Api-Key: " + secret},
		{"GET " + items + credentials, "", "Origin: http://page.invalid"},
		{"POST /token", "assertion=" + secret, "Cookie: " + secret},
		{"POST " + items + "/a:index", indexBody(inline), "Accept: */*"},
		{"POST " + items + "/b:index", indexBody(`"content":{"inline_content" : "` + secret + `"}`), "Accept: */*"},
		{
			"POST " + items + "/c:index",
			indexBody(`"content":{"inlineContent":"<a href=\"x\">` + secret + `"}`),
			"Accept: */*",
		},
		{"POST " + items + "/c:index", `{"item":{"content":{"inlineContent":"` + secret, "Accept: */*"},
		{"POST " + items + "/c:push", indexBody(inline), "Accept: */*"},
		{"GET " + items + "/a", "", "Accept: */*"},
		{"GET " + items, "", "Accept: */*"},
		{"POST " + items, credentials[1:], "X-HTTP-Method-Override: GET"},
		{ref + "?uploadType=media", secret, "Accept: */*"},
		{ref + "?uploadType=multipart", "--b\r\n\r\n{}\r\n--b\r\n" + secret + "\r\n--b--", mixed},
		{"POST /batch", batchOf("GET " + items + credentials + " HTTP/1.1\r\nAuthorization: Bearer " + secret), mixed},
		{"POST /batch", batchOf("GET /%zz" + credentials), mixed},
		{"POST /batch", batchOf("GET /\r\nBearer " + secret), mixed},
		{"POST /batch", "--b\r\nGET /" + credentials + "\r\n\r\n--b--", mixed},
	}
	for _, c := range requests {
		r.send(c.line, c.body, "Content-Type: application/x-www-form-urlencoded", c.header)
	}
	entries := r.journal()
	if len(entries) != len(requests) || len(logged) != len(requests) {
		t.Fatalf("%d requests left %d entries, and %d in the log", len(requests), len(entries), len(logged))
	}
	for i, e := range entries {
		for _, e := range []engine.Entry{e, <-logged} {
			kept, err := json.Marshal([]any{e.Call.Wire, e.Call.Document, e.Call.Connector, e.Refusal})
			must(t, err)
			if strings.Contains(string(kept), secret) || strings.Contains(string(kept), "access_token") {
				t.Errorf("%s left %s", requests[i].line, kept)
			}
		}
	}
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("A", 3*maxJournalled)
	for body, want := range map[string]string{
		`{"a":1}`: `{"a":1}`,
		`{"inlineContent":"` + long + `","b":{"inline_content": [1,2]},"c":3}`: `{` +
			`"inlineContent":"…","b":{"inline_content": "…"},"c":3}`,
		long:                         long[:maxJournalled] + "…",
		long[:maxJournalled-1] + "é": long[:maxJournalled-1] + "…",
	} {
		t.Run(fmt.Sprintf("%.20s", body), func(t *testing.T) {
			equal(t, "excerpt", excerpt([]byte(body)), want)
		})
	}
}

func TestEveryRequestIsJournalled(t *testing.T) {
	r := newRigWith(t, Options{Run: echo})
	type summary struct {
		op             engine.Op
		id, connector  string
		code           engine.Code
		wire, wireBody string
	}
	for _, c := range []struct {
		line, body, header string
		want               summary
	}{
		{
			"POST " + items + "/a:push?alt=json", `{"connectorName":"c"}`, "A: b",
			summary{engine.OpPush, "a", "c", engine.OK, "POST " + items + "/a:push", `{"connectorName":"c"}`},
		},
		{
			"POST " + items + "/a:push", `{"item":7}`, "A: b",
			summary{engine.OpPush, "a", "", engine.InvalidArgument, "POST " + items + "/a:push", `{"item":7}`},
		},
		{
			"POST " + items + "/a:upload", ``, "A: b",
			summary{engine.OpRequest, "a", "", engine.OK, "POST " + items + "/a:upload", ``},
		},
		{
			"DELETE " + items + "/b?version=MQ&connectorName=c", ``, "A: b",
			summary{engine.OpDelete, "b", "c", engine.InvalidArgument, "DELETE " + items + "/b?version=MQ", ``},
		},
		{
			"GET /nowhere", ``, "A: b",
			summary{engine.OpRequest, "", "", engine.NotFound, "GET /nowhere", ``},
		},
		{
			"POST /v1/query/suggest", ``, "A: b",
			summary{engine.OpRequest, "", "", engine.Unimplemented, "POST /v1/query/suggest", ``},
		},
		{
			"POST /batch", ``, "A: b",
			summary{engine.OpRequest, "", "", engine.InvalidArgument, "POST /batch", ``},
		},
		{
			"POST " + controlPath, `{"script":"bad"}`, "A: b",
			summary{engine.OpRequest, "", "", engine.InvalidArgument, "POST " + controlPath, ``},
		},
		{
			"GET " + items, ``, "Host: page.invalid",
			summary{engine.OpRequest, "", "", engine.PermissionDenied, "GET " + items, ``},
		},
	} {
		t.Run(c.line, func(t *testing.T) {
			r.send(c.line, c.body, c.header)
			e := r.last()
			got := summary{
				e.Call.Op,
				e.Call.ID,
				e.Call.Connector,
				cloudsearch.OrZero(e.Refusal).Code,
				e.Call.Wire.Method + " " + e.Call.Wire.URL,
				e.Call.Wire.Body,
			}
			equal(t, "entry", got, c.want)
		})
	}
	seq := r.engine.Seq()
	r.send("GET /healthz", "").is(t, 200, `{}`)
	equal(t, "the journal's length after a health check", r.engine.Seq(), seq)
}
