package rest

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/debugger"
)

func TestShutdownReleasesWhatWaits(t *testing.T) {
	listener, _, err := Listen("0")
	must(t, err)
	r := &rig{
		NewServer(newStore(t), Options{}),
		t,
		"http://" + listener.Addr().String(),
		&http.Client{Transport: &http.Transport{}},
	}
	r.push("a")
	r.debugger.AddBreakpoint(selecting(t, "op=sweep"))
	r.debugger.AddFault(debugger.Fault{Kind: debugger.FaultDelay, For: time.Hour})
	serving, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- r.Serve(serving, listener) }()

	held := r.start(t.Context(), sweep, "")
	r.held()
	delayed := r.start(t.Context(), "POST "+items+"/b:push", "")
	await(func() bool { return r.debugger.State().Faults[0].Hits == 1 })
	stop()
	(<-held).is(t, 503, "stopping")
	(<-delayed).is(t, 503, "stopping")
	must(t, <-served)
	equal(t, "ids", ids(t, r.engine), "a")
}

func TestServeReportsABrokenListener(t *testing.T) {
	listener, _, err := Listen("0")
	must(t, err)
	must(t, listener.Close())
	holds(t, NewServer(newStore(t), Options{}).Serve(t.Context(), listener), "closed")
}

func TestAClosedStoreIsUnavailable(t *testing.T) {
	r := newRig(t)
	must(t, r.engine.Close())
	for _, line := range []string{"POST " + items + "/a:push", "GET " + items, "GET " + items + "/a%2Fb"} {
		r.send(line, "").is(t, 503, "the store is closed")
	}
}
