package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
)

// callKey names the calls of one kind for one id, or for none.
type callKey struct {
	kind callKind
	id   string
}

// callKind is the name of a call, as queue.Call.Name gives it.
type callKind string

// The kinds of call that the planning of faults knows by name.
const (
	pushCall   callKind = "push"
	pollCall   callKind = "poll"
	indexCall  callKind = "index"
	deleteCall callKind = "delete"
	sweepCall  callKind = "sweep"
	getCall    callKind = "get"
	tokenCall  callKind = rest.RouteToken
	listCall   callKind = "list"
	uploadCall callKind = "upload"
	// everyCall stands for all kinds of call, in an outage of the whole service.
	everyCall callKind = "all calls"
)

func keyOf(c *queue.Call) callKey { return callKey{kind: callKind(c.Name()), id: c.ID} }

// callStats is what a run did under one callKey.
type callStats struct {
	calls        int
	injected     int // of those, how many a fault refused
	lastInjected time.Time
}

// tally sums up the calls of one run so far. Its times are real times.
type tally struct {
	calls       int // without the requests for a token
	refused     int
	indexed     int
	removed     int
	byKind      map[callKind]int
	byKey       map[callKey]callStats // without the requests that found no route
	rules       queue.Rules
	last        *queue.Entry
	lastRefused *queue.Entry
	givenUp     map[string]*queue.Refusal // of the last poll and the last sweep of each data source, or nil
	lastCall    time.Time
	sentBatch   bool // of several calls

	lastWork     time.Time // of the last call that did more than look
	lastProgress time.Time // of the last call that changed a status, a hold or a document
	progressed   int       // how many calls did that
	idleCalls    int       // how many calls have only looked since then
	unanswered   int       // how many items the run has polled and not answered
	lastOther    time.Time // of the last call that was no empty poll
	emptyPolls   int       // since then

	firstInjected  time.Time
	mostInjected   int // for one callKey
	instantRetries int // refused calls that came back with hardly a pause
	metFault       bool
	sweepsFinishAt []queue.Time
}

// postpone leaves a span of time out of all that is measured from the tally's times.
func (t *tally) postpone(by time.Duration) {
	for _, at := range []*time.Time{&t.lastCall, &t.lastWork, &t.lastProgress, &t.firstInjected} {
		if !at.IsZero() {
			*at = at.Add(min(by, time.Since(*at)))
		}
	}
}

// reachedAPI is false if there was no call, or none found a route.
func (t *tally) reachedAPI() bool { return len(t.byKey) > 0 }

// isIdle reports whether the run has done no work for so long. A connector that holds items may only be slow, and
// ending it would leave their reservations behind, so it gets longer.
func (t *tally) isIdle(now time.Time, idle time.Duration) bool {
	if t.unanswered > 0 {
		idle *= 2
	}
	return t.calls > 0 && now.Sub(t.lastWork) >= idle
}

// hasOnlyEmptyPollsLeft reports whether a connector that polls every second has listed its items and answered them all.
func (t *tally) hasOnlyEmptyPollsLeft(now time.Time) bool {
	polls := 2
	if t.metFault {
		polls += 2 // a retry may be due
	}
	return t.byKind[pushCall] > 0 && t.unanswered <= 0 && t.emptyPolls >= polls &&
		now.Sub(t.lastOther) >= time.Duration(polls-1)*time.Second
}

func newTally(now time.Time) tally {
	return tally{
		byKind: map[callKind]int{}, byKey: map[callKey]callStats{}, givenUp: map[string]*queue.Refusal{},
		lastCall: now, lastWork: now, lastProgress: now,
	}
}

func (t *tally) add(e queue.Entry, now time.Time) {
	t.rules |= e.Rules
	if op := e.Call.Op; op == queue.OpPoll || op == queue.OpSweep {
		t.givenUp[fmt.Sprintf("%s in %s", op, text.Brief(e.Call.Source))] = e.Refusal
	}
	if e.Call.OverHTTP() && keyOf(&e.Call).kind != tokenCall {
		t.count(e, now)
		t.noteActivity(e, now)
	}
}

func (t *tally) count(e queue.Entry, now time.Time) {
	key, wire := keyOf(&e.Call), e.Call.Facts()
	if t.calls == 0 {
		t.lastWork = now // the time that it took to start is no idleness
	}
	t.calls++
	t.byKind[key.kind]++
	t.last, t.lastCall = &e, now
	t.metFault = t.metFault || wire.Fault != ""
	if e.Refusal != nil {
		t.refused++
		t.lastRefused = &e
	} else if e.Call.Op == queue.OpIndex {
		t.indexed++
	} else if removes(&e.Call) {
		t.removed += e.Count
	}
	if wire.UnfinishedUntil != 0 {
		t.sweepsFinishAt = append(t.sweepsFinishAt, wire.UnfinishedUntil)
	}
	if e.Call.Op == queue.OpRequest && wire.Route == "" {
		return
	}
	stats := t.byKey[key]
	stats.calls++
	if wire.Injected {
		const instant = 5 * time.Millisecond
		if now.Sub(stats.lastInjected) < instant {
			t.instantRetries++
		}
		stats.injected++
		stats.lastInjected = now
		t.mostInjected = max(t.mostInjected, stats.injected)
		if t.firstInjected.IsZero() {
			t.firstInjected = now
		}
	}
	t.byKey[key] = stats
}

func (t *tally) noteActivity(e queue.Entry, now time.Time) {
	t.emptyPolls++
	if e.Call.Op != queue.OpPoll || e.Refusal != nil || e.Changed() {
		t.lastOther, t.emptyPolls = now, 0
	}
	for _, c := range e.Changes {
		was, is := c.Before.HoldAt(e.At) == queue.Reserved, c.After.HoldAt(e.At) == queue.Reserved
		if is && !was {
			t.unanswered++
		} else if was && !is {
			t.unanswered--
		}
	}
	if e.Refusal == nil && !e.Changed() {
		t.idleCalls++
		return
	}
	t.lastWork = now
	if slices.ContainsFunc(e.Changes, isProgress) {
		t.lastProgress, t.idleCalls = now, 0
		t.progressed++
	}
}

// isProgress is false for a push that only repeats what the queue knows, or moves the item to another label.
func isProgress(c queue.Change) bool {
	return c.Before.Status != c.After.Status || c.Before.Until != c.After.Until || c.Before.Version != c.After.Version
}

// describeCounts returns text such as "2 poll, 14 push".
func describeCounts(byKind map[callKind]int) string {
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		kinds = append(kinds, text.Number(byKind[kind])+" "+text.Safe(string(kind)))
	}
	return strings.Join(kinds, ", ")
}
