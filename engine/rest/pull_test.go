package rest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
)

// pulled counts the records of a pull from the source s, which hardly pauses between attempts.
func pulled(ctx context.Context, p Pull) (count int, err error) {
	p.Source, p.pause = "s", 1
	for _, err := range p.Records(ctx) {
		if err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}

func serving(t *testing.T, handler http.HandlerFunc) string {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

func TestPullPagesAndOnlyReads(t *testing.T) {
	for _, c := range []struct {
		full     bool
		progress []int
	}{{true, []int{10, 20, 21}}, {false, []int{1000, 1001}}} {
		r, total := newRig(t), c.progress[len(c.progress)-1]
		fillWith(t, r.engine, total)
		url := serving(t, func(w http.ResponseWriter, request *http.Request) {
			equal(t, "request", request.Method+" "+request.Header.Get("Authorization"), "GET Bearer t0ken")
			r.ServeHTTP(w, request)
		})
		var progress []int
		count, err := pulled(t.Context(), Pull{URL: url, Token: "t0ken\n", Full: c.full, Progress: func(n int, _ error) { progress = append(progress, n) }})
		must(t, err)
		equal(t, "items", count, total)
		equal(t, "progress", progress, c.progress)
	}
}

func TestAFullPullCopiesTheDocuments(t *testing.T) {
	r, copied := newRig(t), newRig(t)
	r.ok("POST "+items+"/docs%252Fa:index", `{"mode":"SYNCHRONOUS","item":{`+document+`}}`)
	do(t, copied.engine, engine.Call{Op: engine.OpImport, Records: Pull{URL: r.url, Source: "s", Full: true}.Records(t.Context())})
	equal(t, "listing", copied.ok("GET "+items, ""), r.ok("GET "+items, ""))
}

func TestPullRetries(t *testing.T) {
	for _, c := range []struct {
		fault          Fault
		count, retries int
		err            string
	}{
		{Fault{Kind: Fault429, Times: 2}, 3, 2, "<nil>"},
		{Fault{Kind: FaultDrop, Times: 1}, 3, 1, "<nil>"},
		{Fault{Kind: Fault503}, 0, pullAttempts - 1, "after 0 items: the server answered 503"},
	} {
		r, retries := newRig(t), 0
		r.push("a", "b", "c")
		r.debugger.AddFault(c.fault)
		count, err := pulled(t.Context(), Pull{URL: r.url, Progress: func(_ int, retrying error) {
			if retrying != nil {
				retries++
			}
		}})
		holds(t, err, c.err)
		equal(t, c.fault.String(), []int{count, retries}, []int{c.count, c.retries})
	}
}

func TestPullGivesUpAtOnce(t *testing.T) {
	elsewhere := serving(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{403, `{"error":{"message":"no access"}}`, "403: no access"},
		{501, ``, "501: Not Implemented"},
		{302, ``, "302"},
		{200, `<html>`, "record 1"},
	} {
		url := serving(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		_, err := pulled(t.Context(), Pull{URL: url, Token: "t", Progress: func(_ int, err error) { t.Errorf("it went on after %v", err) }})
		holds(t, err, c.want)
	}
}

func TestPullNoticesACircleOfPages(t *testing.T) {
	url := serving(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"nextPageToken":%q}`, map[string]string{"": "a", "a": "b", "b": "a"}[r.URL.Query().Get("pageToken")])
	})
	_, err := pulled(t.Context(), Pull{URL: url})
	holds(t, err, "the same page token twice")
}

func TestPullStopsWhenCancelled(t *testing.T) {
	r := newRig(t)
	r.debugger.AddFault(Fault{Kind: Fault503})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := pulled(ctx, Pull{URL: r.url, Progress: func(int, error) { cancel() }})
	holds(t, err, "canceled")
	equal(t, "requests", len(r.journal()), 1)
}

// The requests are only built, never sent.
func TestATokenNeverTravelsInTheClear(t *testing.T) {
	for url, allowed := range map[string]bool{
		"https://api.invalid": true, "localhost:1": true, "http://[::1]:1": true,
		"http://api.invalid": false, "api.invalid": false, "http://localhost@api.invalid": false,
	} {
		request, err := Pull{URL: url, Source: "s", Token: "t0ken"}.request(t.Context(), "")
		if equal(t, url, err == nil, allowed); err == nil && strings.Contains(request.URL.String(), "t0ken") {
			t.Errorf("the token is in %s", request.URL)
		}
	}
}
