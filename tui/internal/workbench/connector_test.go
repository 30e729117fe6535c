package workbench

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/rest"
)

// post returns the answer's body, or why there is none.
func post(url, body string) string {
	response, err := http.Post(url, "", strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return string(answer)
}

func TestAHeldSweepIsShownAndFailed(t *testing.T) {
	d := start(t, Options{})
	server := httptest.NewServer(rest.NewServer(d.app.Engine, rest.Options{Debugger: d.app.Debugger}))
	defer server.Close()
	defer d.app.Debugger.Close()
	d.keys(":break op=sweep<enter>")
	d.script("source wiki\npush page queue=A")
	answered := make(chan string, 1)
	go func() {
		answered <- post(server.URL+"/v1/indexing/datasources/wiki/items:deleteQueueItems", `{"queue":"A"}`)
	}()
	must(t, d.app.Debugger.AwaitHeld(t.Context()))
	d.wait(1)
	d.sees("Labels of wiki", "HELD 1 sweep A · It would remove 1 item: page", "break op=sweep")
	d.keys("F")
	if answer := <-answered; !strings.Contains(answer, "UNAVAILABLE") {
		t.Errorf("the answer is %s, want UNAVAILABLE", answer)
	}
	d.keys("3<enter>")
	d.sees("items:deleteQueueItems", `"queue": "A"`)
	d.keys("/Answer")
	d.sees("Answer 503")
}
