package rest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/queue"
)

const (
	mixedType = "multipart/mixed; boundary=b"
	mixed     = "Content-Type: " + mixedType
)

func batchOf(requests ...string) string {
	return "--b\r\n\r\n" + strings.Join(requests, "\r\n--b\r\n\r\n") + "\r\n--b--"
}

// parts reads a batch's answer with the standard library alone. Each has its part's header.
func (got response) parts(t testing.TB) (parts []response) {
	t.Helper()
	kind, parameters, _ := mime.ParseMediaType(got.header.Get("Content-Type"))
	if got.status != http.StatusOK || kind != "multipart/mixed" {
		t.Fatalf("got %d %s %s", got.status, kind, got.body)
	}
	for reader := multipart.NewReader(strings.NewReader(got.body), parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts
		}
		must(t, err)
		inner, err := http.ReadResponse(bufio.NewReader(part), nil)
		must(t, err)
		body, err := io.ReadAll(inner.Body)
		must(t, errors.Join(err, inner.Body.Close()))
		parts = append(parts, response{inner.StatusCode, string(body), http.Header(part.Header)})
	}
}

// The parts as each client writes them, from a number, a request line and a body.
const (
	javaPart = "--__END_OF_PART__\r\nContent-Length: 200\r\nContent-Type: application/http\r\n" +
		"content-id: %d\r\ncontent-transfer-encoding: binary\r\n\r\n" +
		"%s HTTP/1.1\r\nContent-Length: %d\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n%s\r\n"
	pythonPart = "--===============1==\nContent-Type: application/http\nMIME-Version: 1.0\n" +
		"Content-Transfer-Encoding: binary\nContent-ID: <uuid + %d>\n\n" +
		"%s HTTP/1.1\nContent-Type: application/json\nMIME-Version: 1.0\ncontent-length: %d\n\n%s\n"
)

func TestBatchesOfRealClients(t *testing.T) {
	for name, c := range map[string]struct {
		part, end, boundary, id string
		java                    bool
	}{
		"Java":   {javaPart, "--__END_OF_PART__--\r\n", "__END_OF_PART__", "response-%d", true},
		"Python": {pythonPart, "--===============1==--\n", `"===============1=="`, "<response-uuid + %d>", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			root, body, headers := "", "", []string{"Content-Type: multipart/mixed; boundary=" + c.boundary}
			if c.java {
				root = r.url
			}
			steps := []step{
				{"POST " + root + items + "/docs%252Fa%2520b:push?alt=json", `{"item":{}}`, 200, fresh("docs%2Fa%20b")},
				{"POST " + root + items + "/b:index", `{"item":{}}`, 400, "mode is required"},
				{"POST " + root + items + "/c:index", indexBody(""), 200, done(3)},
				{"DELETE " + root + items + "/c?mode=SYNCHRONOUS&version=Mg%3D%3D", ``, 200, done(4)},
			}
			for i, s := range steps {
				body += fmt.Sprintf(c.part, i+1, s.line, len(s.body), s.body)
			}
			body += c.end
			if c.java {
				body, headers = zipped(body), append(headers, gzipped)
			}
			parts := r.send("POST /batch", body, headers...).parts(t)
			equal(t, "parts", len(parts), len(steps))
			for i, part := range parts {
				part.is(t, steps[i].status, steps[i].want)
				equal(t, "id", part.header.Get("Content-ID"), fmt.Sprintf(c.id, i+1))
				equal(t, "type", part.header.Get("Content-Type"), "application/http")
			}
			equal(t, "ids", ids(t, r.engine), "docs%2Fa%20b")
		})
	}
}

func TestABadPartFailsAlone(t *testing.T) {
	steps := []step{
		{line: "nonsense", status: 400, want: "part 1 of the batch: it does not begin with a request line"},
		{line: "GET /%zz", status: 400, want: "part 2 of the batch: its request line is malformed"},
		{line: "GET /\r\nno colon", status: 400, want: "headers are malformed"},
		{
			line:   "GET /v1/indexing/datasources/" + strings.Repeat("s", maxHeader) + "/items",
			status: 400,
			want:   "limit of 64 KiB",
		},
		{line: "POST " + items + "/b:push\r\n\r\n" + strings.Repeat(" ", maxBody+1), status: 400, want: "limit of 4 MiB"},
		{line: "POST /batch", status: 404, want: "no route"},
		{line: "POST " + controlPath, status: 404, want: "no route"},
		{line: "POST " + items + "/a:push", status: 200, want: fresh("a")},
	}
	var requests []string
	for _, s := range steps {
		requests = append(requests, s.line)
	}
	parts := newRig(t).send("POST /batch", batchOf(requests...), mixed).parts(t)
	equal(t, "parts", len(parts), len(steps))
	for i, part := range parts {
		t.Run(fmt.Sprintf("%.30s", steps[i].line), func(t *testing.T) { part.is(t, steps[i].status, steps[i].want) })
	}
}

func TestABrokenBatchChangesNothing(t *testing.T) {
	r := newRig(t)
	push := "POST " + items + "/a:push"
	whole := strings.ReplaceAll(batchOf(push, push), "--b\r\n", "--b\r\nContent-ID: 1\r\n")
	for cut := range len(whole) {
		r.send("POST /batch", whole[:cut], mixed).is(t, 400, "the batch cannot be read")
	}
	r.send("POST /batch", whole).is(t, 400, "not multipart with a boundary")
	r.send("POST /batch", "--b--", mixed).is(t, 400, "a part is missing")
	many := strings.Repeat("--b\r\n\r\n"+push+"\r\n", maxBatchParts) + "--b--"
	r.send("POST /batch", "--b\r\n\r\n\r\n"+many, mixed).is(t, 400, "limit of 1000 parts")
	equal(t, "ids", ids(t, r.engine), "")

	parts, err := readBatch(mixedType, strings.NewReader(many))
	must(t, err)
	equal(t, "parts at the limit", len(parts), maxBatchParts)
}

func TestABatchStopsWhenItsAnswerIsTooLarge(t *testing.T) {
	r := newRig(t)
	const reads = 8
	r.maxBatch = 1 << 20
	do(t, r.engine, queue.Call{Op: queue.OpSchema, Payload: "{" + strings.Repeat(" ", int(r.maxBatch)/reads) + "}"})
	const read = "--b\r\n\r\nGET /v1/indexing/datasources/s/schema\r\n"
	batch := strings.Repeat(read, reads) + batchOf("POST "+items+"/a:push")
	parts := r.send("POST /batch", batch, mixed).parts(t)
	equal(t, "the last read", parts[reads-1].status, 200)
	parts[reads].is(t, 400, "part 9 of the batch: the answers before it are over the limit of 1 MiB")
	equal(t, "ids", ids(t, r.engine), "")
}

func FuzzBatch(f *testing.F) {
	f.Add(mixedType, batchOf("POST "+items+"/a:push\r\n\r\n{}", "", "GET /%zz", "GET /\r\n x"))
	f.Add(
		"multipart/mixed; boundary=__END_OF_PART__",
		fmt.Sprintf(javaPart, 1, "POST http://127.0.0.1"+items+":poll", 2, "{}")+"--__END_OF_PART__--\r\n",
	)
	f.Add(
		`multipart/mixed; boundary="===============1=="`,
		fmt.Sprintf(pythonPart, 1, "GET "+items, 0, "")+"--===============1==--\n",
	)
	f.Add(mixedType, batchOf("POST "+items+"/a:index\r\n\r\n"+`{"mode":"SYNCHRONOUS","item":{`+document+`}}`))
	f.Add(mixedType, "--b\r\nContent-ID: <")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		parts, err := readBatch(contentType, strings.NewReader(body))
		if err == nil && len(parts) == 0 {
			t.Fatal("got no parts and no error")
		}
		r := &rig{Server: NewServer(newStore(t), Options{}), t: t}
		if err != nil {
			equal(t, "status", r.direct("/batch", strings.NewReader(body), contentType).status, 400)
			equal(t, "ids after a refusal", ids(t, r.engine), "")
			return
		}
		equal(t, "answers", len(r.direct("/batch", strings.NewReader(body), contentType).parts(t)), len(parts))
		equal(t, "journal entries", len(r.journal()), len(parts))
	})
}

func TestPartHeaders(t *testing.T) {
	batch := httptest.NewRequest(http.MethodPost, "/batch", nil)
	batch.Header.Set("Authorization", "Bearer outer")
	batch.Header.Set("Content-Encoding", "gzip")
	for _, c := range []struct{ name, lines, get, want string }{
		{"another letter case", "a: 1\r\ncontent-TYPE:  x \r\nb: 2\r\n", "Content-Type", "x"},
		{"the first of two", "A: 1\nA: 2\n", "A", "1"},
		{"a longer name", "Ab: 1\n", "A", ""},
		{"folded", "authorization: Bearer\n ann@example.com\nb: 2\n", "Authorization", "Bearer ann@example.com"},
		{"in the body", "\r\nA: 1\r\n", "A", ""},
		{"the batch's token", "", "Authorization", "Bearer outer"},
		{"not the batch's encoding", "", "Content-Encoding", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			in, err := batchPart{request: []byte("GET / HTTP/1.1\r\n" + c.lines)}.parse(batch)
			must(t, err)
			equal(t, c.get, in.header.Get(c.get), c.want)
		})
	}
}

func TestAPartWithAnUnusualStatusHasAReason(t *testing.T) {
	holds(t, string(appendPart(nil, "b", "", &reply{status: 599})), "HTTP/1.1 599 Error\r\n")
}

func TestRefusedWritesAreJournalledWithTheirItems(t *testing.T) {
	const body = `{"connectorName":"c","item":{"queue":"B"}}`
	push := "POST " + items + "/a:push\r\n"
	for _, c := range []struct {
		name, line, body, reason string
	}{
		{"an unknown field", push[:len(push)-2], `{"colour":1,` + body[1:], "unknown field"},
		{"a part with a bad body", "POST /batch", batchOf(push + "\r\n" + `{"colour":1,` + body[1:]), "unknown field"},
		{"a part with bad headers", "POST /batch", batchOf(push + "no colon\r\n\r\n" + body), "headers are malformed"},
		{"a batch with no end", "POST /batch", "--b\r\n\r\n" + push + "\r\n" + body + "\r\n--b\r\n", "cannot be read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			r.send(c.line, c.body, mixed)
			e := r.journal()[0]
			got := []any{e.Call.Op, e.Call.Source, e.Call.ID, e.Call.Queue, e.Call.Connector}
			equal(t, "call", got, []any{queue.OpPush, "s", "a", "B", "c"})
			holds(t, e.Refusal, c.reason)
			equal(t, "ids", ids(t, r.engine), "")
		})
	}
}

func TestAReversedBatchIsAnsweredInOrder(t *testing.T) {
	r := newRigWith(t, Options{ReverseBatch: func() bool { return true }})
	parts := r.send("POST /batch", batchOf("GET "+items+"/a", "POST "+items+"/a:push", "GET "+items+"/a"), mixed).parts(t)
	equal(t, "statuses", fmt.Sprint(parts[0].status, parts[1].status, parts[2].status), "200 200 404")
}
