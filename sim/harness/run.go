package harness

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// ending says why a run ended. Unless it did so by itself, that completes a sentence about the connector.
type ending string

const (
	exited      ending = ""
	killed      ending = "was killed by the fault"
	interrupted ending = "was stopped"
	outOfTime   ending = "passed its time limit, and was killed"
	idled       ending = "was idle"                           // as runSpec.idle allows; a result calls that exited
	endless     ending = "did not end, and was killed"        // it kept working on the same few items
	outlasted   ending = "was still retrying, and was killed" // long into an outage
)

// runSpec describes one run of a connector.
type runSpec struct {
	command   process.Command // its Output, which also gets the server's first hint, may be nil
	timeLimit time.Duration   // 0 for none
	idle      time.Duration   // after so long without work the run counts as ended well; 0 for never
	// endsAtEmptyPolls ends the run sooner than idle does, once its polls show that it has nothing left to do.
	endsAtEmptyPolls bool
	// inTest also ends a run that is endless, or that an outage has not made give up. The store's clock is then a manual
	// one, which the run moves in large steps as real time passes.
	inTest bool
	// oneCallAtATime spares a held call the wait for other threads, unless this run shows some.
	oneCallAtATime bool
	observers      []observer
	// onReversedBatch, if set, has each batch of several calls run from last to first, and hears of it.
	onReversedBatch func()
	// onLongOutage is called, again and again, while the connector waits in an outage. It may be nil.
	onLongOutage func()
	// onProgress, if set, says that a person watches. It hears of the run now and then, with a diagnosis if the run
	// seems to hang. No time counts while a breakpoint holds a call.
	onProgress func(t *tally, diagnosis string)
}

// runResult is what came of it.
type runResult struct {
	ending    ending
	exit      process.Exit
	tally     tally
	output    []string // its last lines
	diagnosis string   // why it did not end, if it did not
}

func (r runResult) endedWell() bool { return r.ending == exited && r.exit.Status == 0 }

func (r runResult) howItEnded() string { return cmp.Or(string(r.ending), r.exit.String()) }

// observer hears of each call of a run, one at a time. If it returns a function, the answer is held until the
// connector's other threads are idle and that function has run.
type observer func(queue.Entry) (whileHeld func())

// run is a connector at work.
type run struct {
	spec    runSpec
	server  *server
	process *process.Process // nil if it could not be started
	ready   chan struct{}    // closed once process is set
	started time.Time
	killed  atomic.Bool
	hint    string
	output  output
	clock   clockMover

	mu    sync.Mutex // guards the rest
	tally tally
	ended bool
}

// run runs a connector to its end. An error means that it could not be started, or that the store failed.
func (s *server) run(ctx context.Context, spec runSpec) (result runResult, err error) {
	r := &run{spec: spec, server: s, ready: make(chan struct{}), started: time.Now(), tally: newTally(time.Now())}
	r.output.amongCalls, r.output.lastCall = &s.app.Output, s.app.Engine.Seq()
	spec.command.Output = io.MultiWriter(&r.output, cmp.Or(spec.command.Output, io.Discard))
	s.current.Store(r)
	defer s.current.Store(nil)
	s.app.Debugger.OnKill(r.killAtFault)
	defer s.app.Debugger.OnKill(nil)
	r.process, err = s.workspace.Start(spec.command)
	close(r.ready)
	if err != nil {
		return result, err
	}

	result.ending, err = r.watch(ctx)
	stoppedAt := time.Now()
	if result.ending == interrupted || result.ending == idled {
		r.process.Stop()
	}
	result.exit = r.process.Kill()
	if result.ending == idled {
		result.ending, result.exit = exited, process.Exit{}
	}
	r.output.endLine()
	s.drain()
	r.look(func(t *tally) { result.tally, r.ended = *t, true })
	result.output = r.output.lines(outputLines)
	r.noteHint()
	if result.ending != exited && result.ending != killed {
		result.diagnosis = r.diagnose(&result.tally, stoppedAt)
	}
	return result, err
}

// look lets use read and change the tally, which it must not keep.
func (r *run) look(use func(*tally)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended {
		use(&r.tally)
	}
}

// beforeAnswer runs on the goroutine that serves a call.
func (r *run) beforeAnswer(e queue.Entry) {
	<-r.ready
	if r.process != nil {
		r.process.Flush() // what the connector printed before the call is in the pipe by now
	}
	r.output.noteCall(e.Seq)
	var whileHeld []func()
	r.look(func(t *tally) {
		t.add(e, time.Now())
		for _, observe := range r.spec.observers {
			if act := observe(e); act != nil {
				whileHeld = append(whileHeld, act)
			}
		}
	})
	for _, act := range whileHeld {
		r.awaitIdle()
		act()
	}
}

// awaitIdle returns once a connector that may have threads has done no work for a moment.
func (r *run) awaitIdle() {
	const idle, longest = 150 * time.Millisecond, 2 * time.Second
	if r.spec.oneCallAtATime && !r.server.listener.overlapped.Load() {
		return
	}
	for start, wait := time.Now(), idle; wait > 0 && time.Since(start) < longest; {
		time.Sleep(wait)
		wait = 0
		r.look(func(t *tally) { wait = idle - time.Since(t.lastWork) })
	}
}

// watch returns when the connector has ended, or should be ended.
func (r *run) watch(ctx context.Context) (ending, error) {
	ticker := time.NewTicker(waitingTime / 2)
	defer ticker.Stop()
	for lastLook := time.Now(); ; lastLook = time.Now() {
		select {
		case <-r.process.Done():
			if r.killed.Load() {
				return killed, nil
			}
			return exited, nil
		case <-ctx.Done():
			return interrupted, nil
		case <-ticker.C:
		}
		r.noteHint()
		if r.spec.onProgress != nil && r.reportProgress(time.Since(lastLook)) {
			continue
		}
		var limit ending
		var w waiting
		var inLongOutage bool
		r.look(func(t *tally) {
			now := time.Now()
			limit, w = r.limitPassed(t, now), t.waiting(now)
			inLongOutage = t.mostInjected > 1 && now.Sub(t.firstInjected) > time.Second
		})
		if inLongOutage && r.spec.onLongOutage != nil {
			r.spec.onLongOutage()
		}
		if limit != exited {
			return limit, nil
		}
		if err := r.moveClock(w); err != nil {
			return interrupted, err
		}
	}
}

// reportProgress also reports whether a call is held. The time since the last look then does not count.
func (r *run) reportProgress(sinceLastLook time.Duration) (held bool) {
	held = len(r.server.app.Debugger.State().Held) > 0
	r.look(func(t *tally) {
		if held {
			r.started = r.started.Add(sinceLastLook)
			t.postpone(sinceLastLook)
		}
		diagnosis := ""
		if now := time.Now(); !held && now.Sub(t.lastProgress) >= silence {
			diagnosis = r.diagnose(t, now)
		}
		r.spec.onProgress(t, diagnosis)
	})
	return held
}

func (r *run) diagnose(t *tally, now time.Time) string {
	lines, printedAt := r.output.lines(outputLines), r.output.lastWrite()
	return diagnose(t, now, symptoms{r.hint, len(r.server.app.Debugger.State().Held), lines, printedAt})
}

func (r *run) noteHint() {
	if r.hint != "" {
		return
	}
	r.hint = r.server.rest.Hint()
	if r.hint != "" && r.spec.command.Output != nil {
		fmt.Fprintln(r.spec.command.Output, "indexq: hint:", r.hint)
	}
}

// limitPassed returns the limit that the run has passed, or exited for none.
func (r *run) limitPassed(t *tally, now time.Time) ending {
	const (
		// No connector that is going to give up tries one call so often and for so long.
		sensibleTries     = 25
		sensibleRetryTime = 6 * time.Second
		// Nor does one that is going to finish change each item so often and for so long.
		sensibleChanges  = 100
		sensibleLoopTime = 10 * time.Second
		// Fewer changes tell as much once the server has seen it poll in a circle.
		sensibleChangesAfterHint = 5
	)
	elapsed, inOutage := now.Sub(r.started), now.Sub(t.firstInjected)
	changes := t.progressed / (len(t.byKey) + 1)
	switch {
	case r.spec.timeLimit > 0 && elapsed >= r.spec.timeLimit:
		return outOfTime
	case r.spec.idle > 0 && t.isIdle(now, r.spec.idle), r.spec.endsAtEmptyPolls && t.hasOnlyEmptyPollsLeft(now):
		return idled
	case !r.spec.inTest:
	case t.mostInjected >= sensibleTries && inOutage >= sensibleRetryTime:
		return outlasted
	case elapsed >= sensibleLoopTime && (changes >= sensibleChanges ||
		r.hint != "" && changes >= sensibleChangesAfterHint):
		return endless
	}
	return exited
}

// killAtFault holds the call that a fault has hit, and kills the connector once its other threads have stopped working.
// A kill at once would cut them off at a different point each time.
func (r *run) killAtFault() {
	<-r.ready
	if r.process == nil {
		return
	}
	r.awaitIdle()
	r.killed.Store(true)
	r.process.Kill()
}
