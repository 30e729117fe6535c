package transfer_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/transfer"
)

// pulled counts the records of a pull from the source s, which hardly pauses between attempts.
func pulled(ctx context.Context, p transfer.Pull) (count int, err error) {
	return pulledWithPauses(ctx, p, func(time.Duration) {})
}

// pulledWithPauses takes a data source without items for a success.
func pulledWithPauses(ctx context.Context, p transfer.Pull, report func(time.Duration)) (count int, err error) {
	e, err := engine.Open(engine.Options{})
	if err != nil {
		return 0, err
	}
	defer e.Close()
	p.Source = "s"
	count, err = p.WithPauses(report).Into(ctx, e)
	if errors.Is(err, transfer.ErrEmpty) {
		err = nil
	}
	return count, err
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
		t.Run(fmt.Sprint("full=", c.full), func(t *testing.T) {
			r, total := newStore(t), c.progress[len(c.progress)-1]
			r.do(importing(numbered(total)))
			server := rest.NewServer(r.Engine, rest.Options{})
			url := serving(t, func(w http.ResponseWriter, request *http.Request) {
				equal(t, "request", request.Method+" "+request.Header.Get("Authorization"), "GET Bearer t0ken")
				server.ServeHTTP(w, request)
			})
			var progress []int
			count, err := pulled(
				t.Context(),
				transfer.Pull{
					URL:      url,
					Token:    "t0ken\n",
					Full:     c.full,
					Progress: func(n int, _ error) { progress = append(progress, n) },
				},
			)
			must(t, err)
			equal(t, "items", count, total)
			equal(t, "progress", progress, c.progress)
		})
	}
}

func TestAFullPullCopiesTheDocuments(t *testing.T) {
	r, copied := newStore(t), newStore(t)
	holds(t, r.index("docs%252Fa", document), "200 ")
	copied.pullFrom(r, true)
	equal(t, "listing", copied.send("GET", items, ""), r.send("GET", items, ""))
}

func TestPullRetries(t *testing.T) {
	for _, c := range []struct {
		fault          faults.Fault
		count, retries int
		err            string
	}{
		{faults.Fault{Kind: faults.Status429, Times: 2}, 3, 2, "<nil>"},
		{faults.Fault{Kind: faults.Refusal, Status: 409, Times: 1}, 3, 1, "<nil>"},
		{faults.Fault{Kind: faults.Drop, Times: 1}, 3, 1, "<nil>"},
		{faults.Fault{Kind: faults.Status503}, 0, transfer.PullAttempts - 1, "the server answered 503"},
	} {
		t.Run(c.fault.String(), func(t *testing.T) {
			r, retries := newStore(t), 0
			r.push("a", "b", "c")
			r.Debugger.AddFault(c.fault)
			count, err := pulled(t.Context(), transfer.Pull{URL: r.URL, Progress: func(_ int, retrying error) {
				if retrying != nil {
					retries++
				}
			}})
			holds(t, err, c.err)
			equal(t, c.fault.String(), []int{count, retries}, []int{c.count, c.retries})
		})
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
		{200, ``, "200 with an empty body"},
		{401, ``, "401: Unauthorized"},
	} {
		t.Run(c.want, func(t *testing.T) {
			url := serving(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", elsewhere)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			_, err := pulled(
				t.Context(),
				transfer.Pull{URL: url, Token: "t", Progress: func(_ int, err error) { t.Errorf("it went on after %v", err) }},
			)
			holds(t, err, c.want)
		})
	}
}

func TestPullObeysRetryAfter(t *testing.T) {
	inTwoMinutes := time.Now().Add(2 * time.Minute).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		name, header string
		least, most  time.Duration
		err          string
	}{
		{"seconds", "30", 30 * time.Second, 30 * time.Second, "<nil>"},
		{"a date", inTwoMinutes, time.Second, 121 * time.Second, "<nil>"},
		{"nonsense", "soon", time.Second / 2, time.Second / 2, "<nil>"},
		{"too long", "86400", 0, 0, "asked for a pause of 1d"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var asked atomic.Bool
			url := serving(t, func(w http.ResponseWriter, _ *http.Request) {
				if !asked.Swap(true) {
					w.Header().Set("Retry-After", c.header)
					w.WriteHeader(http.StatusTooManyRequests)
				}
				fmt.Fprint(w, `{"fieldOfTheFuture":1}`)
			})
			var paused time.Duration
			_, err := pulledWithPauses(t.Context(), transfer.Pull{URL: url}, func(d time.Duration) { paused += d })
			holds(t, err, c.err)
			if paused < c.least || paused > c.most {
				t.Errorf("paused for %v, want %v to %v", paused, c.least, c.most)
			}
		})
	}
}

func TestPullNoticesACircleOfPages(t *testing.T) {
	url := serving(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"nextPageToken":%q}`, map[string]string{"": "a", "a": "b", "b": "a"}[r.URL.Query().Get("pageToken")])
	})
	_, err := pulled(t.Context(), transfer.Pull{URL: url})
	holds(t, err, "the same page token twice")
}

func TestPullStopsWhenCancelled(t *testing.T) {
	r := newStore(t)
	r.Debugger.AddFault(faults.Fault{Kind: faults.Status503})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := pulled(ctx, transfer.Pull{URL: r.URL, Progress: func(int, error) { cancel() }})
	holds(t, err, "canceled")
	equal(t, "requests", r.Engine.Seq(), 1)
}

// The requests are only built, never sent.
func TestATokenNeverTravelsInTheClear(t *testing.T) {
	for url, allowed := range map[string]bool{
		"https://api.invalid": true, "localhost:1": true, "http://[::1]:1": true,
		"http://api.invalid": false, "api.invalid": false, "http://localhost@api.invalid": false,
	} {
		t.Run(url, func(t *testing.T) {
			request, err := transfer.Request(transfer.Pull{URL: url, Source: "s", Token: "t0ken"}, t.Context(), "")
			equal(t, "allowed", err == nil, allowed)
			if err == nil && strings.Contains(request.URL.String(), "t0ken") {
				t.Errorf("the token is in %s", request.URL)
			}
		})
	}
}
