package explain

import (
	"strings"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// guess is a part of a rule on which Google's documents are silent, or disagree.
type guess struct {
	rule queue.Rules
	// decided reports whether the call, which the rule applied to, could have ended otherwise under another guess.
	decided func(e queue.Entry) bool
	what    string
}

var guesses = []guess{
	{queue.P4, succeeded, "that a pushed hash leaves a NEW_ITEM as it is"},
	{queue.P7, hadErrors, "that NOT_MODIFIED clears an item's errors"},
	{queue.P8, startedBackoff, "how long an item waits after an error"},
	{queue.P9, refused, "that requeuing an item that is not reserved is refused"},
	{queue.P12, hadPayload, "what a push does to the payload that an item already has"},
	{queue.P14, wasWaiting, "what a push does to an item's wait"},
	{queue.L1, returnedJustAccepted, "that a poll can return an item so soon after it was accepted"},
	{queue.L2, limitOutOfRange, "what a poll does with a limit below 0 or above 100"},
	{queue.L5, returnedSeveral, "that an item keeps its place in line when its reservation runs out"},
	{queue.L7, succeeded, "that an accepted item is held back from polls"},
	{queue.I3, refusedAsStale, "which error code a version that is too low gets"},
	{queue.I4, succeeded, "which label a container gets when it is created this way"},
	{queue.I4, refused, "that an item cannot be its own container"},
	{queue.I5, wasHeld, "that a processing failure ends an item's reservation or wait"},
	{queue.D1, deletedWithSameVersion, "that a delete may use the item's current version"},
	{queue.D4, namedNoLabel, "that a sweep that names no label means default"},
	{queue.D5, isSweep, "that a sweep also removes what the swept items contain"},
}

// Guesses returns a warning for each guess of indexq's that decided the result of a call. Most calls have none.
func Guesses(e queue.Entry) (warnings []string) {
	for _, g := range guesses {
		if e.Rules.Has(g.rule) && g.decided(e) {
			warnings = append(warnings, "Google's service may differ: indexq guesses "+g.what+".")
		}
	}
	return warnings
}

func refused(e queue.Entry) bool   { return e.Refusal != nil }
func succeeded(e queue.Entry) bool { return e.Refusal == nil }

// firstChange is the change to the item that a call names. It is blank for a call that changed nothing.
func firstChange(e queue.Entry) queue.Change {
	if len(e.Changes) == 0 {
		return queue.Change{}
	}
	return e.Changes[0]
}

func hadErrors(e queue.Entry) bool {
	before := firstChange(e).Before
	return len(before.Errors) > 0 || before.ProcessingError != ""
}

func startedBackoff(e queue.Entry) bool { return firstChange(e).After.Hold == queue.Backoff }

func hadPayload(e queue.Entry) bool {
	stored := firstChange(e).Before.Payload
	return stored != "" && stored != e.Call.Payload
}

func wasHeld(e queue.Entry) bool { return firstChange(e).Before.HoldAt(e.At) != queue.Free }

func wasWaiting(e queue.Entry) bool {
	return wasHeld(e) && firstChange(e).Before.Hold != queue.Reserved
}

func returnedJustAccepted(e queue.Entry) bool {
	const holdInGooglesSample = 4 * time.Hour // see rule L7
	if len(e.Changes) == 0 {
		return false
	}
	youngest := e.Changes[len(e.Changes)-1].Before
	return youngest.Status == queue.Accepted && e.At.Sub(youngest.Since) < holdInGooglesSample
}

func limitOutOfRange(e queue.Entry) bool {
	return e.Call.Limit < 0 || e.Call.Limit > queue.MaxPollLimit
}

func returnedSeveral(e queue.Entry) bool { return e.Call.Op == queue.OpPoll && e.Count > 1 }

func refusedAsStale(e queue.Entry) bool {
	return refused(e) && e.Refusal.Code == queue.FailedPrecondition
}

func deletedWithSameVersion(e queue.Entry) bool {
	return succeeded(e) && e.Call.Version == firstChange(e).Before.Guard(e.At)
}

func namedNoLabel(e queue.Entry) bool { return e.Call.Queue == "" }

func isSweep(e queue.Entry) bool { return e.Call.Op == queue.OpSweep }

// Grades lists rules by how sure we are of them, as in "P3, P10 documented · P14 assumed".
func Grades(rules []queue.Rule) string {
	var grades []string
	ids := map[string][]string{}
	for _, rule := range rules {
		if ids[rule.Evidence] == nil {
			grades = append(grades, rule.Evidence)
		}
		ids[rule.Evidence] = append(ids[rule.Evidence], rule.ID)
	}
	for i, grade := range grades {
		grades[i] = strings.Join(ids[grade], ", ") + " " + grade
	}
	return strings.Join(grades, " · ")
}
