package explain

import (
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// guess is a part of a rule on which Google's documents are silent, or disagree.
type guess struct {
	rule engine.Rules
	// decided reports whether the call, which the rule applied to, could have ended otherwise under another guess.
	decided func(e engine.Entry) bool
	what    string
}

var guesses = []guess{
	{engine.P4, succeeded, "that a pushed hash leaves a NEW_ITEM as it is"},
	{engine.P7, hadErrors, "that NOT_MODIFIED clears an item's errors"},
	{engine.P8, startedBackoff, "how long an item waits after an error"},
	{engine.P9, refused, "that requeuing an item that is not reserved is refused"},
	{engine.P12, hadPayload, "what a push does to the payload that an item already has"},
	{engine.P14, wasWaiting, "what a push does to an item's wait"},
	{engine.L1, returnedJustAccepted, "that a poll can return an item so soon after it was accepted"},
	{engine.L2, limitOutOfRange, "what a poll does with a limit below 0 or above 100"},
	{engine.L5, returnedSeveral, "that an item keeps its place in line when its reservation runs out"},
	{engine.L7, succeeded, "that an accepted item is held back from polls"},
	{engine.I3, refusedAsStale, "which error code a version that is too low gets"},
	{engine.I4, succeeded, "which label a container gets when it is created this way"},
	{engine.I4, refused, "that an item cannot be its own container"},
	{engine.I5, wasHeld, "that a processing failure ends an item's reservation or wait"},
	{engine.D1, deletedWithSameVersion, "that a delete may use the item's current version"},
	{engine.D4, namedNoLabel, "that a sweep that names no label means default"},
	{engine.D5, isSweep, "that a sweep also removes what the swept items contain"},
}

// Guesses returns a warning for each guess of indexq's that decided the result of a call. Most calls have none.
func Guesses(e engine.Entry) (warnings []string) {
	for _, g := range guesses {
		if e.Rules.Has(g.rule) && g.decided(e) {
			warnings = append(warnings, "Google's service may differ: indexq guesses "+g.what+".")
		}
	}
	return warnings
}

func refused(e engine.Entry) bool   { return e.Refusal != nil }
func succeeded(e engine.Entry) bool { return e.Refusal == nil }

// firstChange is the change to the item that a call names. It is blank for a call that changed nothing.
func firstChange(e engine.Entry) engine.Change {
	if len(e.Changes) == 0 {
		return engine.Change{}
	}
	return e.Changes[0]
}

func hadErrors(e engine.Entry) bool {
	before := firstChange(e).Before
	return len(before.Errors) > 0 || before.ProcessingError != ""
}

func startedBackoff(e engine.Entry) bool { return firstChange(e).After.Hold == engine.Backoff }

func hadPayload(e engine.Entry) bool {
	stored := firstChange(e).Before.Payload
	return stored != "" && stored != e.Call.Payload
}

func wasHeld(e engine.Entry) bool { return firstChange(e).Before.HoldAt(e.At) != engine.Free }

func wasWaiting(e engine.Entry) bool {
	return wasHeld(e) && firstChange(e).Before.Hold != engine.Reserved
}

func returnedJustAccepted(e engine.Entry) bool {
	const holdInGooglesSample = 4 * time.Hour // see rule L7
	if len(e.Changes) == 0 {
		return false
	}
	youngest := e.Changes[len(e.Changes)-1].Before
	return youngest.Status == engine.Accepted && e.At.Sub(youngest.Since) < holdInGooglesSample
}

func limitOutOfRange(e engine.Entry) bool {
	return e.Call.Limit < 0 || e.Call.Limit > queue.MaxPollLimit
}

func returnedSeveral(e engine.Entry) bool { return e.Call.Op == engine.OpPoll && e.Count > 1 }

func refusedAsStale(e engine.Entry) bool {
	return refused(e) && e.Refusal.Code == engine.FailedPrecondition
}

func deletedWithSameVersion(e engine.Entry) bool {
	return succeeded(e) && e.Call.Version == firstChange(e).Before.Guard(e.At)
}

func namedNoLabel(e engine.Entry) bool { return e.Call.Queue == "" }

func isSweep(e engine.Entry) bool { return e.Call.Op == engine.OpSweep }

// Grades lists rules by how sure we are of them, as in "P3, P10 documented · P14 assumed".
func Grades(rules []engine.Rule) string {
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
