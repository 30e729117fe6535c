package doctor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
)

// NoBackoff is a call that is retried without waiting.
const NoBackoff Mistake = 23

var noBackoffCheck = check{
	mistake: NoBackoff,
	about: Description{
		Name:     "no-backoff",
		Sign:     "A call that got 429 or 503 is repeated ten times within a second of real time.",
		Harm:     "The retries use up the quota and prolong the overload, and they run out before it has passed.",
		Fix:      "Wait before each retry, twice as long each time and with some randomness.",
		Innocent: "several workers made the same call at once, and each of them does wait",
	},
	newState: stateOf[noBackoff],
}

const (
	repeatsToReport = 10
	repeatWindow    = time.Second
	// Many workers that each wait also make a burst of equal polls. What tells them from one worker that does not
	// wait is the pause that follows the burst, so a burst of polls counts only if it is very long or has no pause.
	pollRepeatsToReport = 200
	shortestPause       = 50 * time.Millisecond
)

type noBackoff struct {
	// Runs holds the calls whose latest try got 429 or 503.
	Runs table[retryKey, retryRun]
	// PruneAt is the size at which Runs is next cleared of calls that were given up.
	PruneAt int
}

// retryKey is equal for a call and its repeats.
type retryKey struct {
	Op                   engine.Op
	Connector, ID, Label string
	URL                  string // of a request that concerns no item
}

// retryRun is the tries of one call within the latest repeatWindow.
type retryRun struct {
	Tries  []retry
	Code   engine.Code
	Paused bool // between any two tries since the first
}

type retry struct {
	Seq     uint64
	Arrived time.Duration // since 1970
}

func (s *noBackoff) succeeded(c *call) {
	if len(s.Runs) > 0 {
		s.tried(c, false)
	}
}

func (s *noBackoff) refused(c *call) {
	s.tried(c, c.Refusal.Code == engine.ResourceExhausted || c.Refusal.Code == engine.Unavailable)
}

func (s *noBackoff) tried(c *call, mustWait bool) {
	wire := c.Call.Wire
	if wire == nil || wire.Arrived.IsZero() {
		return
	}
	key := retryKey{Op: c.Call.Op, Connector: c.Call.Connector, ID: c.Call.ID, Label: c.Call.Queue}
	if key.Op == engine.OpRequest {
		key.URL = wire.URL
	}
	run, repeated := s.Runs[key]
	if !repeated && !mustWait {
		return
	}
	now := time.Duration(wire.Arrived.UnixNano())
	run.add(retry{c.Seq, now})
	if mustWait {
		run.Code = c.Refusal.Code
	}
	if run.isTooFast(key.Op, !mustWait) {
		run.tell(key, c.report)
		run.Tries = run.Tries[len(run.Tries)-1:]
	}
	if !mustWait {
		delete(s.Runs, key)
		return
	}
	s.prune(now)
	s.Runs.put(c, key, run)
}

func (run *retryRun) add(try retry) {
	if len(run.Tries) > 0 && try.Arrived-run.Tries[len(run.Tries)-1].Arrived >= shortestPause {
		run.Paused = true
	}
	run.Tries = slices.DeleteFunc(run.Tries, func(old retry) bool { return try.Arrived-old.Arrived > repeatWindow })
	run.Tries = append(run.Tries, try)
}

func (run *retryRun) isTooFast(op engine.Op, ended bool) bool {
	repeats := len(run.Tries) - 1
	if op == engine.OpPoll && (run.Paused || !ended) {
		return repeats >= pollRepeatsToReport
	}
	return repeats >= repeatsToReport
}

func (run *retryRun) tell(key retryKey, report func(occurrence, string, ...any)) {
	calls := make([]uint64, len(run.Tries))
	for i, try := range run.Tries {
		calls[i] = try.Seq
	}
	took := run.Tries[len(calls)-1].Arrived - run.Tries[0].Arrived
	report(occurrence{id: key.ID, calls: calls}, "The %s in call %d got %s, and was repeated %s times within %s ms.",
		key.Op, calls[0], run.Code, len(calls)-1, int(took.Milliseconds())+1)
}

func (s *noBackoff) prune(now time.Duration) {
	if len(s.Runs) < s.PruneAt {
		return
	}
	maps.DeleteFunc(s.Runs, func(key retryKey, run retryRun) bool {
		return key.Op != engine.OpPoll && now-run.Tries[len(run.Tries)-1].Arrived > repeatWindow
	})
	s.PruneAt = 2*len(s.Runs) + 100
}

// review reports the bursts of polls that the connector has given up on.
func (s *noBackoff) review(r *review) error {
	var keys []retryKey
	for key, run := range s.Runs {
		if run.isTooFast(key.Op, true) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b retryKey) int { return cmp.Compare(s.Runs[a].Tries[0].Seq, s.Runs[b].Tries[0].Seq) })
	for _, key := range keys {
		run := s.Runs[key]
		run.tell(key, r.report)
	}
	return nil
}
