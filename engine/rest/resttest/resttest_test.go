package resttest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/rest/resttest"
)

func TestCloseReleasesAHeldRequest(t *testing.T) {
	server := resttest.NewServer()
	server.Debugger.AddBreakpoint(filter.Filter{})
	answer := make(chan string)
	go func() { answer <- post(server.URL + "/v1/indexing/datasources/docs/items:poll") }()
	if err := server.Debugger.AwaitHeld(t.Context()); err != nil {
		t.Fatal(err)
	}
	server.Close()
	if got := <-answer; !strings.Contains(got, "UNAVAILABLE") {
		t.Errorf("got %s", got)
	}
}

func TestTheClockCannotGoBack(t *testing.T) {
	server := resttest.NewServer()
	defer server.Close()
	defer func() {
		if got := recover(); got != "resttest: the clock cannot go back" {
			t.Errorf("got the panic %v", got)
		}
	}()
	server.Advance(-time.Second)
}

func TestAConnectorThatNeverCallsIsNotOK(t *testing.T) {
	server := resttest.NewServer()
	defer server.Close()
	if verdict := server.Verdict(); verdict.OK {
		t.Errorf("got OK with no call, want the opposite: %s", verdict.Headline())
	}
	post(server.URL + "/v1/indexing/datasources/docs/items/a:push")
	if verdict := server.Verdict(); !verdict.OK || verdict.Examined.Calls != 1 {
		t.Errorf("got %q, want OK after one call", verdict.Lines())
	}
}
