package harness

import (
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
)

func TestAHangIsDiagnosed(t *testing.T) {
	entry := func(op queue.Op, id string, changes int, refusal *queue.Refusal) queue.Entry {
		call := queue.Call{Op: op, Source: "demo", ID: id, Wire: &queue.Wire{Method: "POST"}}
		return queue.Entry{Call: call, Total: changes, Refusal: refusal}
	}
	tests := []struct {
		name    string
		call    queue.Entry
		times   int
		silence time.Duration
		want    string
	}{
		{"no call", queue.Entry{}, 0, time.Minute, "It made no call."},
		{"asleep", entry(queue.OpSweep, "", 1, nil), 2, time.Minute, "It fell silent after the sweep of default."},
		{"retrying", entry(queue.OpDelete, "a%20b", 0, queue.Refusef(queue.NotFound, "gone")), 9, 0,
			`It keeps repeating the delete of "a b", which is refused with NOT_FOUND: gone`},
		{"polling", entry(queue.OpPoll, "", 0, nil), 9, 0, "its last call was an empty poll of default."},
		{"requeueing", entry(queue.OpPush, "a", 1, nil), 20, 0, "the same items, as in the push of a."},
		{"slow", entry(queue.OpIndex, "a", 1, nil), 2, 0, "raise --timeout"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			tally := newTally(time.Now())
			for range test.times {
				tally.add(test.call, time.Now())
			}
			got := diagnose(&tally, tally.lastCall.Add(test.silence), symptoms{})
			if !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWhenARunIsGivenUp(t *testing.T) {
	start := time.Now()
	tests := []struct {
		name    string
		tally   tally
		elapsed time.Duration
		want    ending
	}{
		{"at work", tally{progressed: 50}, 30 * time.Second, exited},
		{"past the limit", tally{}, time.Minute, outOfTime},
		{"a few slow retries", tally{mostInjected: 6, firstInjected: start}, 30 * time.Second, exited},
		{"many quick retries", tally{mostInjected: 300, firstInjected: start}, 3 * time.Second, exited},
		{"retries without end", tally{mostInjected: 300, firstInjected: start}, 10 * time.Second, outlasted},
		{"work without end", tally{progressed: 5000}, 10 * time.Second, endless},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := run{spec: runSpec{timeLimit: time.Minute, inTest: true}, started: start}
			if got := r.limitPassed(&test.tally, start.Add(test.elapsed)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAConnectorThatThrowsIsNotSaidToSleep(t *testing.T) {
	tally := newTally(time.Now())
	tally.add(queue.Entry{Call: queue.Call{Op: queue.OpPoll, Wire: &queue.Wire{Method: "POST"}}}, time.Now())
	cases := map[time.Duration]string{time.Second: "failing and trying again", -time.Second: "sleeping"}
	for printedAfter, want := range cases {
		s := symptoms{output: []string{"KeyError: 'items'"}, printedAt: tally.lastCall.Add(printedAfter)}
		if got := diagnose(&tally, tally.lastCall.Add(time.Minute), s); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoTimeCountsWhileAPersonHoldsACall(t *testing.T) {
	a := &app.App{Debugger: faults.New()}
	r := &run{server: &server{app: a}, tally: newTally(time.Now()), started: time.Now().Add(-time.Hour)}
	r.spec = runSpec{timeLimit: time.Minute, onProgress: func(*tally, string) {}}
	limit := func() ending { return r.limitPassed(&r.tally, time.Now()) }
	if r.reportProgress(time.Hour) || limit() != outOfTime {
		t.Fatal("an hour with nothing held did not pass the limit")
	}
	a.Debugger.HoldIf(func(*queue.Call) bool { return true })
	go a.Debugger.Intercept(t.Context(), &queue.Call{}, func() queue.Time { return 0 })
	if err := a.Debugger.AwaitHeld(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !r.reportProgress(time.Hour) || limit() != exited {
		t.Error("an hour at a breakpoint passed the limit")
	}
}
