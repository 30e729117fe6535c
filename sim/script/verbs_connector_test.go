package script

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/app"
)

// whatAReaderSees lists the calls with their faults, the output, the documents and the findings.
func whatAReaderSees(t *testing.T, a *app.App) string {
	var seen strings.Builder
	must(t, a.Engine.Look(func(v *engine.View) error {
		return v.Entries(1, v.Seq, func(e queue.Entry) bool {
			wire := e.Call.Facts()
			fmt.Fprintln(&seen, explain.Summarize(e).Who, e.Call.Name(), e.Call.ID, e.Refusal, wire.Fault, wire.Dropped,
				wire.Injected, wire.Status, wire.UnfinishedUntil, e.Call.Digest, a.Output.After(e.Seq))
			return true
		})
	}))
	findings, err := a.Doctor.Findings()
	must(t, err)
	for _, f := range findings {
		fmt.Fprintln(&seen, f.Name, f.Items, f.Calls)
	}
	return seen.String()
}

func TestASavedScriptShowsWhatTheConnectorMet(t *testing.T) {
	newApp := func() *app.App {
		e, err := engine.Open(engine.Options{})
		must(t, err)
		t.Cleanup(func() { must(t, e.Close()) })
		return app.New(e)
	}
	play := func(a *app.App, source string) {
		commands, err := Parse(strings.NewReader(source))
		must(t, err)
		must(t, NewSession(a).Prepare(t.Context(), commands))
	}
	live := newApp()
	server := httptest.NewServer(NewServer(live, rest.Options{}))
	defer server.Close()
	send := func(method, path, body string) {
		url := server.URL + "/v1/indexing/datasources/demo/items" + path
		request, err := http.NewRequest(method, url, strings.NewReader(body))
		must(t, err)
		if response, err := http.DefaultClient.Do(request); err == nil { // one answer is dropped
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	}
	const document = `{"mode":"SYNCHRONOUS","item":{"queue":"A","version":"MQ==","itemType":"CONTENT_ITEM",
		"acl":{"readers":[{"gsuitePrincipal":{"gsuiteDomain":true}}]},"metadata":{"title":"A plan","mimeType":"text/plain"},
		"content":{"contentFormat":"RAW","inlineContent":"bGF1bmNoIGluIE1heQo="}}}`
	play(live, "fault 429 op=push id=a times=1\nfault drop op=index id=b\nfault 502 op=list\nfault slow-sweep for=1h")
	send("POST", "/a:index", document)
	send("POST", "/b:index", document)
	send("GET", "", "")
	send("POST", "/a:push", `{"item":{"queue":"B"}}`)
	live.Output.Add(live.Engine.Seq(), 0, `skipping "a" # 429`)
	send("POST", "/b:push", `{"item":{"queue":"B"}}`)
	send("POST", ":deleteQueueItems", `{"queue":"A"}`)

	var saved strings.Builder
	must(t, live.Engine.Look(func(v *engine.View) error {
		_, err := Record(t.Context(), &saved, v, Focus{Output: &live.Output})
		return err
	}))
	if !strings.Contains(saved.String(), `title="A plan" text="launch in May\n"`) {
		t.Errorf("the document is not shown as text:\n%s", &saved)
	}
	replay := newApp()
	play(replay, saved.String())
	want := whatAReaderSees(t, live)
	if got := whatAReaderSees(t, replay); got != want || !strings.Contains(want, "skipping") {
		t.Errorf("the replay shows\n%s\nwant\n%s\nThe script is:\n%s", got, want, &saved)
	}
}
