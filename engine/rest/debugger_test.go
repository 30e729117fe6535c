package rest

import (
	"context"
	"runtime"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

const sweep = "POST " + items + ":deleteQueueItems"

// held waits for a hold, and returns the oldest.
func (r *rig) held() faults.Held {
	must(r.t, r.debugger.AwaitHeld(r.t.Context()))
	return r.debugger.State().Held[0]
}

func (r *rig) release(number int, refusal *queue.Refusal, step bool) {
	r.t.Helper()
	_, err := r.debugger.Release(number, refusal, step)
	must(r.t, err)
}

func await(condition func() bool) {
	for !condition() {
		runtime.Gosched()
	}
}

func (r *rig) awaitHolds(n int) {
	await(func() bool { return len(r.debugger.State().Held) == n })
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		decide     func(*rig)
		status     int
		want, left string
	}{
		"pass":             {func(r *rig) { r.release(0, nil, false) }, 200, done(3), ""},
		"fail":             {func(r *rig) { r.release(1, faults.Status429.Refusal(), false) }, 429, "injected", "a b"},
		"clear":            {func(r *rig) { r.debugger.ClearBreakpoints() }, 200, done(3), ""},
		"close":            {func(r *rig) { r.debugger.Close() }, 503, "stopping", "a b"},
		"close then clear": {func(r *rig) { r.debugger.Close(); r.debugger.ClearBreakpoints() }, 503, "stopping", "a b"},
		"pass then close":  {func(r *rig) { r.release(0, nil, false); r.debugger.Close() }, 200, done(3), ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.debugger.AddBreakpoint(selecting(t, "op=sweep"))
			version := r.debugger.Version()
			answer := r.start(t.Context(), sweep, `{"connectorName":"c"}`)
			if h := r.held(); h.Call.Op != queue.OpSweep || h.Call.Connector != "c" || r.debugger.Version() == version {
				t.Errorf("held %+v at version %d", h, version)
			}
			// Commands and other requests go on.
			r.push("a")
			r.send("POST "+items+"/b:push", "").is(t, 200, fresh("b"))
			c.decide(r)
			(<-answer).is(t, c.status, c.want)
			equal(t, "ids", ids(t, r.engine), c.left)
			equal(t, "note", r.last().Call.Wire.Note, "held")
			equal(t, "holds", len(r.debugger.State().Held), 0)
		})
	}
}

func TestAClosedDebuggerHoldsNothing(t *testing.T) {
	r := newRig(t)
	r.debugger.AddBreakpoint(selecting(t, "op=sweep"))
	r.debugger.Close()
	r.send(sweep, "").is(t, 503, "stopping")
	holds(t, r.debugger.AwaitHeld(t.Context()), "stopping")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, "AwaitHeld", faults.New().AwaitHeld(ended), context.Canceled)
}

func TestHoldsAreReleasedByNumber(t *testing.T) {
	r := newRig(t)
	r.debugger.AddBreakpoint(selecting(t, "op=push"))
	first := r.start(t.Context(), "POST "+items+"/a:push", "")
	r.awaitHolds(1)
	second := r.start(t.Context(), "POST "+items+"/b:push", "")
	r.awaitHolds(2)
	r.release(2, nil, false)
	(<-second).is(t, 200, fresh("b"))
	_, err := r.debugger.Release(2, nil, false)
	holds(t, err, "request 2 is not held")
	r.release(0, nil, false)
	(<-first).is(t, 200, fresh("a"))
	_, err = r.debugger.Release(0, nil, false)
	holds(t, err, "no request is held")
}

func TestSteppingThroughABatch(t *testing.T) {
	r := newRig(t)
	r.debugger.AddBreakpoint(selecting(t, "id=b"))
	push := func(id string) string { return "POST " + items + "/" + id + ":push" }
	answer := r.start(t.Context(), "POST /batch", batchOf(push("a"), push("b"), push("c"), push("d")), mixed)
	equal(t, "held", r.held().Call.ID, "b")
	r.ok(push("other"), "")
	equal(t, "ids", ids(t, r.engine), "a other")
	r.release(0, nil, true)
	equal(t, "held after a step", r.held().Call.ID, "c")
	r.release(0, faults.Status503.Refusal(), false)
	var statuses []int
	for _, part := range (<-answer).parts(t) {
		statuses = append(statuses, part.status)
	}
	equal(t, "statuses", statuses, []int{200, 200, 503, 200})
	equal(t, "ids", ids(t, r.engine), "a other b d")
}

func TestAClientThatGivesUp(t *testing.T) {
	const remove = "DELETE " + items + "/a?version=MQ&mode=SYNCHRONOUS"
	for name, c := range map[string]struct{ line, body, header string }{
		"alone":          {sweep, "{}", "A: b"},
		"gzipped":        {sweep, zipped("{}"), gzipped},
		"an unread body": {remove, "{}", "A: b"},
		"in a batch":     {"POST /batch", batchOf(sweep, "POST "+items+"/b:push") + "\r\nepilogue", mixed},
	} {
		t.Run(name, func(t *testing.T) {
			logged := make(chan queue.Entry, 2)
			r := newRigWith(t, Options{Log: func(e queue.Entry) { logged <- e }})
			r.push("a")
			r.debugger.AddBreakpoint(selecting(t, "op=sweep,delete"))
			waiting, giveUp := context.WithCancel(t.Context())
			answer := r.start(waiting, c.line, c.body, c.header)
			number := r.held().Number
			giveUp()
			<-answer
			equal(t, "code", cloudsearch.OrZero((<-logged).Refusal).Code, queue.Cancelled)
			_, err := r.debugger.Release(number, nil, false)
			holds(t, err, "may have given up")
			equal(t, "ids", ids(t, r.engine), "a")
		})
	}
}
