package rest

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/indexq/indexq/engine"
)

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
			equal(t, "call", got, []any{engine.OpPush, "s", "a", "B", "c"})
			holds(t, e.Refusal, c.reason)
			equal(t, "ids", ids(t, r.engine), "")
		})
	}
}
