package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
)

// BenchmarkBatch serves batches of 10 as Java's client writes them, from a store in memory and with no socket.
func BenchmarkBatch(b *testing.B) {
	shared := `"queue":"A","payload":"` + strings.Repeat("QUJD", 33) + `"`
	for _, c := range []struct{ verb, body string }{
		{"push", `{"item":{` + shared + `,"contentHash":"%032d"}}`},
		{"index", `{"mode":"SYNCHRONOUS","item":{` + shared + `,"acl":{},"version":"%012d"}}`},
	} {
		b.Run(c.verb, func(b *testing.B) {
			e, err := engine.Open(engine.Options{})
			must(b, err)
			defer e.Close()
			s := NewServer(e, Options{})
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				var batch strings.Builder
				for i := range 10 {
					line, body := fmt.Sprintf("POST http://127.0.0.1%s/%d-%d:%s", items, n, i, c.verb), fmt.Sprintf(c.body, n)
					fmt.Fprintf(&batch, javaPart, i+1, line, len(body), body)
				}
				request := httptest.NewRequest(http.MethodPost, "/batch", strings.NewReader(batch.String()+"--__END_OF_PART__--"))
				request.Header.Set("Content-Type", "multipart/mixed; boundary=__END_OF_PART__")
				answer := s.answer(request)
				if strings.Count(string(answer.body), "HTTP/1.1 200") != 10 {
					b.Fatalf("got %s, want 10 successes", answer.body)
				}
			}
		})
	}
}
