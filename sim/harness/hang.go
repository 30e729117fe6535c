package harness

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// symptoms are what is known of a run besides its calls.
type symptoms struct {
	hint      string // the server's
	heldCalls int
	output    []string // the last lines
	printedAt time.Time
}

// silence is how long a connector may do nothing before that needs explaining.
const silence = 5 * time.Second

var errorWords = regexp.MustCompile(`(?i)error|exception|traceback|panic|fail|retry`)

// printedAnError reports whether the output since the last call looks like an error.
func (s symptoms) printedAnError(t *tally) bool {
	return s.printedAt.After(t.lastCall) && slices.ContainsFunc(s.output, errorWords.MatchString)
}

// diagnose says what a connector was doing when it had to be stopped. It gives no counts, which differ between runs.
func diagnose(t *tally, now time.Time, s symptoms) string {
	isSilent := now.Sub(t.lastCall) >= silence || t.calls <= 1
	switch {
	case s.hint != "":
		return s.hint
	case s.heldCalls > 0:
		return "A breakpoint was holding one of its calls."
	case t.calls == 0 && s.printedAnError(t):
		return "It made no call, and printed what looks like an error. It may be failing and trying again: see its output."
	case t.calls == 0:
		return "It made no call. It may be waiting for input, for its repository or for a schedule, " +
			"or calling another address than INDEXQ_URL."
	case !t.reachedAPI() && t.lastRefused != nil:
		return "None of its requests reached the API. " + t.describeLastRefusal()[0]
	case isSilent && s.printedAnError(t):
		return fmt.Sprintf("After %s it made no more calls, and printed what looks like an error. "+
			"It may be failing and trying again: see its output.", describeCall(t.last))
	case isSilent && t.last.Refusal != nil:
		return fmt.Sprintf("It fell silent after %s was refused with %s. It may be waiting to try again.",
			describeCall(t.last), t.last.Refusal.Code)
	case isSilent:
		return fmt.Sprintf("It fell silent after %s. It may be sleeping until its next traversal, or be blocked. "+
			"Make it exit after one traversal, or give --idle.", describeCall(t.last))
	case t.last.Refusal != nil && t.byKey[keyOf(&t.last.Call)].calls > 2:
		return fmt.Sprintf("It keeps repeating %s, which is refused with %s: %s",
			describeCall(t.last), t.last.Refusal.Code, text.Safe(t.last.Refusal.Message))
	case t.idleCalls > 2*waitingCalls:
		return fmt.Sprintf("It keeps asking and changes nothing: its last call was %s. "+
			"Make it exit when a poll returns no items, or give --idle.", describeCall(t.last))
	}
	if key, repeats := mostRepeated(t); repeats >= 10 {
		return fmt.Sprintf("It keeps working on the same items, as in the %s of %s. "+
			"An item that is requeued, or reported as modified, comes back in the next poll.",
			key.kind, text.Brief(cloudsearch.DisplayID(key.id)))
	}
	return fmt.Sprintf("Its last call was %s. If it only needs more time, raise --timeout. "+
		"If it waits for its next traversal, make it exit after one, or give --idle.", describeCall(t.last))
}

// describeLastRefusal returns one sentence, or none if no call was refused.
func (t *tally) describeLastRefusal() []string {
	e := t.lastRefused
	if e == nil {
		return nil
	}
	return []string{fmt.Sprintf("The last call that was refused is %s, with %s: %s",
		describeCall(e), e.Refusal.Code, text.Safe(e.Refusal.Message))}
}

func describeCall(e *queue.Entry) string {
	switch c := e.Call; {
	case c.Op == queue.OpPoll && e.Refusal == nil && e.Count == 0:
		return "an empty poll of " + text.Brief(c.Label())
	case c.Op == queue.OpPoll || c.Op == queue.OpSweep || c.Op == queue.OpUnreserve:
		return fmt.Sprintf("the %s of %s", c.Name(), text.Brief(c.Label()))
	case c.ID != "":
		return fmt.Sprintf("the %s of %s", c.Name(), text.Brief(cloudsearch.DisplayID(c.ID)))
	case c.Op == queue.OpRequest && c.Facts().Route == "":
		return "the request " + text.Safe(c.Facts().Method) + " " + text.Brief(c.Facts().URL)
	}
	return fmt.Sprintf("the %s request", e.Call.Name())
}

// mostRepeated returns the call for one item that was made most often.
func mostRepeated(t *tally) (most callKey, repeats int) {
	for key, stats := range t.byKey {
		if key.id != "" && (stats.calls > repeats || stats.calls == repeats && key.id < most.id) {
			most, repeats = key, stats.calls
		}
	}
	return most, repeats
}
