package rest

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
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
	const standard = "?alt=json&prettyPrint=false&key=k&quotaUser=u&$.xgafv=2&%24.xgafv=2&fields=items(name)&debugOptions.enableDebugging=true"
	newRig(t).run([]step{
		{"POST " + items + "/a:push" + standard, ``, 200, fresh("a")},
		{"GET " + items + standard, ``, 200, `{"items":[` + fresh("a") + `]}`},
		{"DELETE " + items + "/a" + standard + "&version=MQ&mode=SYNCHRONOUS", ``, 200, done(3)},
	})
}

func TestWebPagesAreRefused(t *testing.T) {
	r := newRigWith(t, Options{Run: echo})
	for _, header := range []string{"Origin: http://page.invalid", "Origin: null", "Origin: http://127.0.0.1:1",
		"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Host: page.invalid", "Host: localhost.page.invalid:80", "Host: 192.0.2.1"} {
		for _, line := range []string{"POST " + items + "/a:push", "OPTIONS " + items + "/a:push", "GET " + items, "POST /batch", "POST " + controlPath, "GET /healthz"} {
			got := r.send(line, "{}", header)
			got.is(t, 403, "PERMISSION_DENIED")
			equal(t, "CORS header", got.header.Get("Access-Control-Allow-Origin"), "")
		}
	}
	equal(t, "ids", ids(t, r.engine), "")
	for _, header := range []string{"Origin: " + r.url, "Sec-Fetch-Site: none", "Host: LocalHost:1", "Host: [::1]:1", "Host: 127.0.0.1", "Host: 0.0.0.0:1"} {
		r.send("GET "+items, "", header).is(t, 200, `{}`)
	}
}

func TestAnyHostWillDoBeyondLoopback(t *testing.T) {
	arrived := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)})
	request := httptest.NewRequestWithContext(arrived, "GET", "http://indexq:8787/healthz", nil)
	equal(t, "refusal", fromWebPage(request), nil)
}

func TestAHealthCheckNeedsNoHost(t *testing.T) {
	connection, err := net.Dial("tcp", strings.TrimPrefix(newRig(t).url, "http://"))
	must(t, err)
	defer connection.Close()
	_, err = io.WriteString(connection, "GET /healthz HTTP/1.0\r\n\r\n")
	must(t, err)
	line, _ := bufio.NewReader(connection).ReadString('\n')
	holds(t, line, "200 OK")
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
	r.direct("/batch", io.MultiReader(strings.NewReader("--b\r\n\r\n"), endless{}), "multipart/mixed; boundary=b").is(t, 400, "over the limit of 1 MiB")
	r.send("POST /batch", zipped(batchOf(full[:r.maxBatch])), mixed, gzipped).is(t, 400, "over the limit of 1 MiB")
	r.direct("/upload/v1/media/"+r.uploads.start()+"?uploadType=media", endless{}, "").is(t, 400, "over the limit of 256 MiB")
	equal(t, "ids", ids(t, r.engine), "")
}
