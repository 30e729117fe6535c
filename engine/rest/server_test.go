package rest

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
)

func TestShutdownReleasesWhatWaits(t *testing.T) {
	listener, _, err := Listen("0")
	must(t, err)
	r := &rig{NewServer(newStore(t), Options{}), t, "http://" + listener.Addr().String(), &http.Client{Transport: &http.Transport{}}}
	r.push("a")
	r.debugger.AddBreakpoint(selecting(t, "op=sweep"))
	r.debugger.AddFault(Fault{Kind: FaultDelay, For: time.Hour})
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

func TestSpinHint(t *testing.T) {
	for name, c := range map[string]struct {
		poll        string
		hold, pause time.Duration
		hint        bool
	}{
		"spinning":             {poll: `{}`, hint: true},
		"with a hold":          {poll: `{}`, hold: time.Second, pause: time.Second},
		"once in a while":      {poll: `{}`, pause: time.Minute},
		"asking for ACCEPTED":  {poll: `{"statusCodes":["ACCEPTED"]}`},
		"leaving out ACCEPTED": {poll: `{"statusCodes":["NEW_ITEM"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			do(t, r.engine, engine.Call{Op: engine.OpSet, Setting: engine.SettingAcceptedHold, Duration: c.hold})
			r.push("a")
			for range 5 {
				equal(t, "early hint", r.Hint(), "")
				r.ok("POST "+items+"/a:push", `{"item":{"type":"NOT_MODIFIED"}}`)
				do(t, r.engine, engine.Call{Op: engine.OpAdvance, Duration: c.pause})
				r.ok("POST "+items+":poll", c.poll)
			}
			if equal(t, "hint", r.Hint() != "", c.hint); c.hint {
				holds(t, r.Hint(), "--accepted-hold 4h")
				r.send("POST "+items+":poll", "").is(t, 200, `{}`)
				equal(t, "hint after an empty poll", r.Hint(), "")
			}
		})
	}
}
