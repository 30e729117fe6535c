package rest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

const gzipped = "Content-Encoding: gzip"

func TestJavaTransport(t *testing.T) {
	r := newRig(t)
	// A reader of unknown length is sent in chunks.
	chunked := io.MultiReader(strings.NewReader(zipped(`{"item":{"queue":"default"}}`)))
	r.try(t.Context(), "POST "+items+"/a:push", chunked, gzipped).is(t, 200, fresh("a"))
	r.send("POST "+items+"/b:push", "", gzipped).is(t, 200, fresh("b"))
	r.send("POST "+items+"/c:push", "this is no gzip", gzipped).is(t, 400, "cannot be read")
	r.send("POST "+items+"/c:push", zipped(`{"item":{}}`)[:20], gzipped).is(t, 400, "cannot be read")

	const form, asGet = "Content-Type: application/x-www-form-urlencoded; charset=UTF-8", "X-HTTP-Method-Override: GET"
	r.send("POST "+items+"/a", "", asGet).is(t, 200, fresh("a"))
	r.send("POST "+items, zipped("pageToken=Yg"), asGet, form, gzipped).is(t, 200, `{"items":[`+fresh("b")+`]}`)
	// A link, which any page can follow, must stay a GET.
	r.send("GET "+items+"/a?version=MQ&mode=SYNCHRONOUS", "", "X-HTTP-Method-Override: DELETE").is(t, 200, fresh("a"))
	r.send("POST "+items+"/a", "version=MQ&mode=SYNCHRONOUS", form, "X-HTTP-Method-Override: DELETE").is(t, 200, done(8))
}

func TestStandardParameters(t *testing.T) {
	const standard = "?alt=json&prettyPrint=false&key=k&quotaUser=u&$.xgafv=2&%24.xgafv=2" +
		"&fields=items(name)&debugOptions.enableDebugging=true"
	newRig(t).run([]step{
		{"POST " + items + "/a:push" + standard, ``, 200, fresh("a")},
		{"GET " + items + standard, ``, 200, `{"items":[` + fresh("a") + `]}`},
		{"DELETE " + items + "/a" + standard + "&version=MQ&mode=SYNCHRONOUS", ``, 200, done(3)},
	})
}

func TestBadBodiesNameTheField(t *testing.T) {
	push, poll, index := "POST "+items+"/a:push", "POST "+items+":poll", "POST "+items+"/a:index"
	property := func(s string) string { return indexBody(`"structuredData":{"object":{"properties":[{},{` + s + `}]}}`) }
	r := newRig(t)
	r.run([]step{
		{push, `{"item":{"hash":"x"}}`, 400, `INVALID_ARGUMENT: unknown field "item.hash"`},
		{push, `{"Item":{}}`, 400, `unknown field "Item"`},
		{push, `{"item":{"type":"modified"}}`, 400, `'item.type': "modified" is not one of UNSPECIFIED, MODIFIED`},
		{push, `{"item":{"payload":"not base64"}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"payload":"QQ====="}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"payload":"Q"}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"queue":1}}`, 400, "'item.queue': expected a string"},
		{push, `{"item":[]}`, 400, "'item': expected an object"},
		{push, `{"debugOptions":{"enableDebugging":1}}`, 400, "'debugOptions.enableDebugging': expected true or false"},
		{push, `[]`, 400, "expected an object"},
		{push, `{"item":`, 400, "not JSON"},
		{push, `{}{}`, 400, "goes on after"},
		{push, "{\"item\":{\"queue\":\"\xff\"}}", 400, "not UTF-8"},
		{poll, `{"limit":1.5}`, 400, "'limit': expected a whole number"},
		{poll, `{"limit":2147483648}`, 400, "'limit': expected a whole number of 32 bits"},
		{poll, `{"statusCodes":"NEW"}`, 400, "'statusCodes'"},
		{poll, `{"statusCodes":["ERROR","NEW"]}`, 400, "'statusCodes[1]'"},
		{index, indexBody(`"metadata":{"createTime":"today"}`), 400, "'item.metadata.createTime': expected a time"},
		{
			index,
			property(`"doubleValues":{"values":["many"]}`),
			400,
			"'item.structuredData.object.properties[1].doubleValues.values[0]': expected a number",
		},
		{"POST " + items + ":unreserve", `{"limit":1}`, 400, `unknown field "limit"`},
	})
	equal(t, "ids", ids(t, r.engine), "")
}

// endless never ends, and leaves a buffer as it finds it, which costs nothing.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

// direct skips the socket, where a client that is still sending may miss its answer.
func (r *rig) direct(target string, body io.Reader, contentType string) response {
	request, recorder := httptest.NewRequest(http.MethodPost, target, body), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	r.ServeHTTP(recorder, request)
	return response{recorder.Code, recorder.Body.String(), recorder.Header()}
}

func TestBodyLimits(t *testing.T) {
	r := newRigWith(t, Options{Run: echo})
	equal(t, "the limit of a batch", r.maxBatch, 64<<20)
	r.maxBatch = 1 << 20
	full := "{}" + strings.Repeat("\n", maxBody-2)
	content, err := readAll(strings.NewReader(full), maxBody)
	equal(t, "a body at the limit", []any{len(content), err}, []any{maxBody, nil})
	r.send("POST "+items+"/a:push", zipped(full+" "), gzipped).is(t, 400, "over the limit of 4 MiB")
	r.direct(items+"/a:push", endless{}, "").is(t, 400, "over the limit of 4 MiB")
	r.direct(controlPath, endless{}, "").is(t, 400, "over the limit of 1 MiB")
	r.direct("/batch", io.MultiReader(strings.NewReader("--b\r\n\r\n"), endless{}), "multipart/mixed; boundary=b").
		is(t, 400, "over the limit of 1 MiB")
	r.send("POST /batch", zipped(batchOf(full[:r.maxBatch])), mixed, gzipped).is(t, 400, "over the limit of 1 MiB")
	r.direct("/upload/v1/media/"+r.uploads.start()+"?uploadType=media", endless{}, "").
		is(t, 400, "over the limit of 256 MiB")
	equal(t, "ids", ids(t, r.engine), "")
}

func TestSecretsAndContentStayOutOfTheJournal(t *testing.T) {
	const secret = "U0VDUkVU" // valid base64, so that it serves as content too
	logged := make(chan queue.Entry, 100)
	r := newRigWith(t, Options{Log: func(e queue.Entry) { logged <- e }})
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
		for _, e := range []queue.Entry{e, <-logged} {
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
		op             queue.Op
		id, connector  string
		code           queue.Code
		wire, wireBody string
	}
	for _, c := range []struct {
		line, body, header string
		want               summary
	}{
		{
			"POST " + items + "/a:push?alt=json", `{"connectorName":"c"}`, "A: b",
			summary{queue.OpPush, "a", "c", queue.OK, "POST " + items + "/a:push", `{"connectorName":"c"}`},
		},
		{
			"POST " + items + "/a:push", `{"item":7}`, "A: b",
			summary{queue.OpPush, "a", "", queue.InvalidArgument, "POST " + items + "/a:push", `{"item":7}`},
		},
		{
			"POST " + items + "/a:upload", ``, "A: b",
			summary{queue.OpRequest, "a", "", queue.OK, "POST " + items + "/a:upload", ``},
		},
		{
			"DELETE " + items + "/b?version=MQ&connectorName=c", ``, "A: b",
			summary{queue.OpDelete, "b", "c", queue.InvalidArgument, "DELETE " + items + "/b?version=MQ", ``},
		},
		{
			"GET /nowhere", ``, "A: b",
			summary{queue.OpRequest, "", "", queue.NotFound, "GET /nowhere", ``},
		},
		{
			"POST /v1/query/suggest", ``, "A: b",
			summary{queue.OpRequest, "", "", queue.Unimplemented, "POST /v1/query/suggest", ``},
		},
		{
			"POST /batch", ``, "A: b",
			summary{queue.OpRequest, "", "", queue.InvalidArgument, "POST /batch", ``},
		},
		{
			"POST " + controlPath, `{"script":"bad"}`, "A: b",
			summary{queue.OpRequest, "", "", queue.InvalidArgument, "POST " + controlPath, ``},
		},
		{
			"GET " + items, ``, "Host: page.invalid",
			summary{queue.OpRequest, "", "", queue.PermissionDenied, "GET " + items, ``},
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
