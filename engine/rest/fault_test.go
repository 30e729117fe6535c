package rest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

// pushes returns the status with which a push of each id was answered.
func (r *rig) pushes(ids string) (statuses []int) {
	for id := range strings.FieldsSeq(ids) {
		statuses = append(statuses, r.send("POST "+items+"/"+id+":push", "").status)
	}
	return statuses
}

// addFault takes the arguments of the fault command.
func (r *rig) addFault(line string) {
	kind, options, _ := strings.Cut(line, " ")
	f, err := faults.ParseFault(kind, wordsOf(options))
	must(r.t, err)
	r.debugger.AddFault(f)
}

func TestFaultsChooseTheirRequests(t *testing.T) {
	for name, c := range map[string]struct {
		faults   []string
		statuses []int
		ids      string
		left     int
	}{
		"429":         {[]string{"429"}, []int{429, 429, 429}, "", 1},
		"times":       {[]string{"500 times=2"}, []int{500, 500, 200}, "b2", 0},
		"filter":      {[]string{"503 op=push id=b* times=1"}, []int{200, 503, 200}, "a b2", 0},
		"no hit":      {[]string{"503 source=other"}, []int{200, 200, 200}, "a b1 b2", 1},
		"in turn":     {[]string{"429 times=1", "503 times=1"}, []int{429, 503, 200}, "b2", 0},
		"drop":        {[]string{"drop times=1"}, []int{0, 200, 200}, "a b1 b2", 0},
		"other calls": {[]string{"processing times=1", "slow-sweep for=1h times=1"}, []int{200, 200, 200}, "a b1 b2", 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for _, f := range c.faults {
				r.addFault(f)
			}
			equal(t, "statuses", r.pushes("a b1 b2"), c.statuses)
			equal(t, "ids", ids(t, r.engine), c.ids)
			equal(t, "faults left", len(r.debugger.State().Faults), c.left)
			r.debugger.ClearFaults()
			equal(t, "status after clearing", r.pushes("b3"), []int{200})
		})
	}
}

func TestFaultsSpareWhatNamesNoSource(t *testing.T) {
	r := newRigWith(t, Options{Run: echo})
	r.debugger.AddFault(faults.Fault{Kind: faults.Status503})
	for _, line := range []string{"GET /healthz", "POST /token", "POST " + controlPath} {
		equal(t, line, r.send(line, "").status, 200)
	}
}

func TestFaultsInABatch(t *testing.T) {
	r := newRig(t)
	batch := batchOf("POST "+items+"/a:push", "POST "+items+"/b:push")
	r.debugger.AddFault(faults.Fault{Kind: faults.Status503, Times: 1})
	parts := r.send("POST /batch", batch, mixed).parts(t)
	parts[0].is(t, 503, "injected")
	parts[1].is(t, 200, fresh("b"))
	equal(t, "note", r.journal()[0].Call.Wire.Note, "fault 503")
	r.debugger.AddFault(faults.Fault{Kind: faults.Drop, Times: 1})
	equal(t, "status", r.send("POST /batch", batch, mixed).status, 0)
	equal(t, "entries", len(r.journal()), 4)
	equal(t, "ids", ids(t, r.engine), "b a")
}

func TestARateRepeatsWithItsSeed(t *testing.T) {
	r := newRig(t)
	pattern := func(seed uint64) string {
		r.debugger.ClearFaults()
		r.debugger.AddFault(faults.Fault{Kind: faults.Status503, Rate: 0.25, Seed: seed})
		return fmt.Sprint(r.pushes(strings.Repeat("a ", 60)))
	}
	first := pattern(7)
	equal(t, "seed 7 again", pattern(7), first)
	if struck := strings.Count(first, "503"); struck < 7 || struck > 23 || pattern(8) == first {
		t.Errorf("seed 7 struck %d of 60, or seed 8 struck the same ones: %s", struck, first)
	}
}

func TestFailedProcessing(t *testing.T) {
	r := newRig(t)
	r.debugger.AddFault(faults.Fault{Kind: faults.Processing})
	r.run([]step{
		{"POST " + items + "/a:index", indexBody(""), 200, done(1)},
		{"GET " + items + "/a", ``, 200, `{"name":"datasources/s/items/a","queue":"default","version":"MQ==","acl":{},
			"status":{"code":"ERROR","processingErrors":[{"errorMessage":"processing failed"}]}}`},
		{"POST " + items + "/a:index", indexBody(""), 400, "FAILED_PRECONDITION"},
	})
	equal(t, "the last call, as a refused index is not processed", r.last().Call.Op, queue.OpIndex)
}

func TestSlowSweep(t *testing.T) {
	r := newRig(t)
	r.debugger.AddFault(faults.Fault{Kind: faults.SlowSweep, For: time.Hour})
	r.send(sweep, "").is(t, 200, `{"name":"operations/1"}`)
	do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: time.Hour - 1})
	r.send(sweep, "").is(t, 200, `{"name":"operations/3"}`)
	r.send("GET /v1/operations/1", "").is(t, 200, `{"name":"operations/1"}`)
	do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: 1})
	r.send("GET /v1/operations/1", "").is(t, 200, done(1))
	r.send("GET /v1/operations/3", "").is(t, 200, `{"name":"operations/3"}`)
	r.debugger.ClearFaults()
	r.send("GET /v1/operations/3", "").is(t, 200, done(3))
}

func TestFailedOperation(t *testing.T) {
	const failed = `{"name":"operations/%d","done":true,` +
		`"error":{"code":13,"message":"the operation failed (injected by indexq)"}}`
	r := newRig(t)
	do(t, r.engine, queue.Call{Op: queue.OpPush, Source: "s", ID: "a"})
	r.debugger.AddFault(faults.Fault{Kind: faults.FailedOperation, Times: 1})
	r.debugger.AddFault(faults.Fault{Kind: faults.FailedOperation, For: time.Hour})
	r.send(sweep, "").is(t, 200, fmt.Sprintf(failed, 2))
	equal(t, "items removed", r.last().Count, 0)
	r.send(sweep, "").is(t, 200, `{"name":"operations/3"}`)
	r.send("GET /v1/operations/3", "").is(t, 200, `{"name":"operations/3"}`)
	do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: time.Hour})
	r.send("GET /v1/operations/3", "").is(t, 200, fmt.Sprintf(failed, 3))
}

func TestLateWrite(t *testing.T) {
	r := newRig(t)
	r.addFault("late-write for=1h")
	index := func(id, mode, version string) response {
		return r.send("POST "+items+"/"+id+":index", `{"mode":"`+mode+`","item":{"version":"`+version+`","acl":{}}}`)
	}
	index("a", "ASYNCHRONOUS", "MQ==").is(t, 200, `{"name":"operations/1"}`)
	index("b", "ASYNCHRONOUS", "MQ==").is(t, 200, `{"name":"operations/2"}`)
	index("b", "SYNCHRONOUS", "Mg==").is(t, 200, done(3))
	r.send("GET /v1/operations/1", "").is(t, 200, `{"name":"operations/1"}`)
	equal(t, "ids before the hour is over", ids(t, r.engine), "b")

	do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: time.Hour})
	r.send("GET /v1/operations/1", "").is(t, 200, done(1))
	holds(t, r.ok("GET /v1/operations/2", ""), `"error":{"code":9`)
	equal(t, "ids after it", ids(t, r.engine), "b a")

	r.ok("DELETE "+items+"/a?mode=ASYNCHRONOUS&version=Mg==", "")
	equal(t, "ids after a late delete", ids(t, r.engine), "b a")
	r.debugger.Close()
	equal(t, "ids once the server has stopped", ids(t, r.engine), "b")
}

func TestAStaleDeleteHasProductionsWords(t *testing.T) {
	r := newRig(t)
	do(t, r.engine, queue.Call{Op: queue.OpIndex, Source: "s", ID: "a", Version: "2"})
	got := r.send("DELETE "+items+"/a?mode=SYNCHRONOUS&version=MQ==", "")
	holds(t, got.body, `"code":400,"message":"Stale version number specified.","status":"FAILED_PRECONDITION"`)
	holds(t, r.last().Refusal, `version "1" is below`)
}

func TestQuota(t *testing.T) {
	r := newRig(t)
	r.debugger.AddFault(faults.Fault{Kind: faults.Quota})
	for range 2 {
		equal(t, "statuses", fmt.Sprint(r.pushes(strings.Repeat("a ", 102))), "["+strings.Repeat("200 ", 100)+"429 429]")
		do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: time.Second})
	}
}

func TestFaultsAsText(t *testing.T) {
	equal(t, "bare", faults.Fault{Kind: faults.Drop}.String(), "drop")
	equal(
		t,
		"full",
		faults.Fault{
			Kind:   faults.Delay,
			Filter: selecting(t, "op=poll"),
			For:    time.Minute,
			Times:  2,
			Rate:   0.5,
			Seed:   3,
		}.String(),
		"delay op=poll for=1m times=2 rate=0.5 seed=3",
	)
}

func TestAnyStatus(t *testing.T) {
	for status, want := range map[int]string{
		400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 409: "ABORTED", 418: "UNKNOWN", 502: "BAD_GATEWAY",
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			r := newRig(t)
			r.debugger.AddFault(faults.Fault{Kind: faults.Refusal, Status: status})
			r.send("POST "+items+"/a:push", "").is(t, status, want)
			journalled, _ := Answer(r.last())
			equal(t, "the status in the journal", journalled, status)
			equal(t, "injected", r.last().Call.Wire.Injected, true)
		})
	}
}

func TestAKillEndsItsBatch(t *testing.T) {
	for kind, want := range map[faults.Kind]string{faults.KillBefore: "a", faults.KillAfter: "a b"} {
		t.Run(kind.String(), func(t *testing.T) {
			r := newRig(t)
			atKill := make(chan string, 1)
			r.debugger.OnKill(func() { atKill <- ids(t, r.engine) })
			r.debugger.AddFault(faults.Fault{Kind: kind, Select: func(c *queue.Call) bool { return c.ID == "b" }})
			batch := batchOf("POST "+items+"/a:push", "POST "+items+"/b:push", "POST "+items+"/c:push")
			equal(t, "status", r.send("POST /batch", batch, mixed).status, 0)
			equal(t, "ids at the kill", <-atKill, want)
			equal(t, "ids", ids(t, r.engine), want)
		})
	}
}
