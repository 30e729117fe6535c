package rest

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
)

const items = "/v1/indexing/datasources/s/items"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.2000v\nwant %.2000v", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func holds(t testing.TB, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("%.1000q does not hold %q", fmt.Sprint(got), want)
	}
}

// rig is a server on loopback, with an empty store on the manual clock.
type rig struct {
	*Server
	t      *testing.T
	url    string
	client *http.Client
}

func newStore(t *testing.T) *engine.Engine {
	e, err := engine.Open(engine.Options{})
	must(t, err)
	t.Cleanup(func() { _ = e.Close() }) // a test may have closed it
	return e
}

func newRig(t *testing.T) *rig { return newRigWith(t, Options{}) }

func newRigWith(t *testing.T, o Options) *rig {
	s := NewServer(newStore(t), o)
	web := httptest.NewServer(s)
	t.Cleanup(func() {
		s.debugger.Close()
		web.Close()
	})
	web.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &rig{s, t, web.URL, web.Client()}
}

// response has the status 0 if the connection broke.
type response struct {
	status int
	body   string
	header http.Header
}

// try sends "METHOD /path" exactly as written, with headers such as "Name: value".
func (r *rig) try(ctx context.Context, line string, body io.Reader, headers ...string) response {
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, r.url, body)
	if err != nil {
		return response{body: err.Error()}
	}
	request.URL.Opaque, request.URL.RawQuery, _ = strings.Cut(target, "?")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
		if name == "Host" {
			request.Host = value
		}
	}
	got, err := r.client.Do(request)
	if err != nil {
		return response{body: err.Error()}
	}
	defer got.Body.Close()
	content, err := io.ReadAll(got.Body)
	if err != nil {
		return response{body: err.Error()}
	}
	return response{got.StatusCode, string(content), got.Header}
}

func (r *rig) send(line, body string, headers ...string) response {
	return r.try(r.t.Context(), line, strings.NewReader(body), headers...)
}

// start sends a request that is going to wait.
func (r *rig) start(ctx context.Context, line, body string, headers ...string) <-chan response {
	answer := make(chan response, 1)
	go func() { answer <- r.try(ctx, line, strings.NewReader(body), headers...) }()
	return answer
}

func (r *rig) ok(line, body string, headers ...string) string {
	r.t.Helper()
	got := r.send(line, body, headers...)
	if got.status != http.StatusOK {
		r.t.Fatalf("%.200s: %d %s", line, got.status, got.body)
	}
	return got.body
}

// is compares a success as JSON, and looks for want in the message of a refusal.
func (got response) is(t testing.TB, status int, want string) {
	t.Helper()
	switch {
	case got.status != status:
		t.Errorf("got %d %.500s, want %d %s", got.status, got.body, status, want)
	case status == http.StatusOK:
		equal(t, "answer", parsed[any](t, got.body), parsed[any](t, want))
	default:
		refusal := parsed[errorResponse](t, got.body).Error
		holds(t, refusal.Status+": "+refusal.Message, want)
	}
}

func parsed[T any](t testing.TB, body string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		t.Fatalf("%v: %.500q", err, body)
	}
	return value
}

// step is a request and what response.is should find.
type step struct {
	line, body string
	status     int
	want       string
}

func (r *rig) run(steps []step) {
	for _, s := range steps {
		r.t.Run(fmt.Sprintf("%.60s", strings.Replace(s.line, items, "", 1)), func(t *testing.T) {
			r.send(s.line, s.body).is(t, s.status, s.want)
		})
	}
}

// do makes a call past the server, in the source s unless it names one.
func do(t testing.TB, e *engine.Engine, c queue.Call) {
	t.Helper()
	if c.Source == "" {
		c.Source = "s"
	}
	entry, err := e.Do(c)
	must(t, err)
	if entry.Refusal != nil {
		t.Fatalf("%s %q: %v", c.Op, c.ID, entry.Refusal)
	}
}

func (r *rig) push(ids ...string) {
	for _, id := range ids {
		do(r.t, r.engine, queue.Call{Op: queue.OpPush, ID: id})
	}
}

func (r *rig) journal() (entries []queue.Entry) {
	must(r.t, r.engine.Look(func(v *engine.View) error {
		return v.Entries(1, v.Seq, func(e queue.Entry) bool {
			entries = append(entries, e)
			return true
		})
	}))
	return entries
}

func (r *rig) last() queue.Entry {
	entries := r.journal()
	return entries[len(entries)-1]
}

// stored lists the items of the source s, oldest first.
func stored(t testing.TB, e *engine.Engine) (all []queue.Item) {
	must(t, e.Look(func(v *engine.View) error {
		return v.Each(engine.Scan{Source: "s", Order: engine.AgeOrder}, func(it queue.Item) bool {
			all = append(all, it)
			return true
		})
	}))
	return all
}

func ids(t testing.TB, e *engine.Engine) string {
	var all []string
	for _, it := range stored(t, e) {
		all = append(all, it.ID)
	}
	return strings.Join(all, " ")
}

func wordsOf(line string) (words []filter.Word) {
	for word := range strings.FieldsSeq(line) {
		key, value, _ := strings.Cut(word, "=")
		words = append(words, filter.Word{Key: key, Value: value})
	}
	return words
}

func selecting(t testing.TB, line string) filter.Filter {
	f, err := filter.Parse(filter.Requests, wordsOf(line), false)
	must(t, err)
	return f
}

func zipped(s string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return out.String()
}

// indexBody indexes version "1" with further fields of the item.
func indexBody(fields string) string {
	return `{"mode":"SYNCHRONOUS","item":{"version":"MQ==","acl":{}` + strings.TrimSuffix(","+fields, ",") + `}}`
}

// fresh is the answer to a bare push of an unknown id.
func fresh(id string) string {
	return fmt.Sprintf(`{"name":%q,"queue":"default","status":{"code":"NEW_ITEM"}}`, "datasources/s/items/"+id)
}

func done(seq int) string {
	const response = `{"@type":"type.googleapis.com/google.protobuf.Empty"}`
	return fmt.Sprintf(`{"name":"operations/%d","done":true,"response":%s}`, seq, response)
}
