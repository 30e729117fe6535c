package explain

import (
	"strings"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// Guesses returns a warning for each guess of indexq's that decided the result of a call. Most calls have none.
//
// A guess is a part of a rule on which Google's documents are silent, or disagree. It has decided if the rule applied,
// and the call could have ended otherwise under another guess.
func Guesses(e queue.Entry) (warnings []string) {
	guess := func(rule queue.Rules, decided bool, what string) {
		if e.Rules.Has(rule) && decided {
			warnings = append(warnings, "Google's service may differ: indexq guesses "+what+".")
		}
	}
	var before, after, youngest queue.Item // the first two are the item that the call names
	if len(e.Changes) > 0 {
		before, after, youngest = e.Changes[0].Before, e.Changes[0].After, e.Changes[len(e.Changes)-1].Before
	}
	const holdInGooglesSample = 4 * time.Hour // see rule L7
	c, refused, wasHeld := e.Call, e.Refusal != nil, before.HoldAt(e.At) != queue.Free

	guess(queue.P4, !refused, "that a pushed hash leaves a NEW_ITEM as it is")
	guess(queue.P7, len(before.Errors) > 0 || before.ProcessingError != "", "that NOT_MODIFIED clears an item's errors")
	guess(queue.P8, after.Hold == queue.Backoff, "how long an item waits after an error")
	guess(queue.P9, refused, "that requeuing an item that is not reserved is refused")
	guess(queue.P12, before.Payload != "" && before.Payload != c.Payload,
		"what a push does to the payload that an item already has")
	guess(queue.P14, wasHeld && before.Hold != queue.Reserved, "what a push does to an item's wait")
	guess(queue.L1, youngest.Status == queue.Accepted && e.At.Sub(youngest.Since) < holdInGooglesSample,
		"that a poll can return an item so soon after it was accepted")
	guess(queue.L2, c.Limit < 0 || c.Limit > queue.MaxPollLimit, "what a poll does with a limit below 0 or above 100")
	guess(queue.L5, c.Op == queue.OpPoll && e.Count > 1,
		"that an item keeps its place in line when its reservation runs out")
	guess(queue.L7, !refused, "that an accepted item is held back from polls")
	guess(queue.I3, refused && e.Refusal.Code == queue.FailedPrecondition,
		"which error code a version that is too low gets")
	guess(queue.I4, !refused, "which label a container gets when it is created this way")
	guess(queue.I4, refused, "that an item cannot be its own container")
	guess(queue.I5, wasHeld, "that a processing failure ends an item's reservation or wait")
	guess(queue.D1, !refused && c.Version == before.Guard(e.At), "that a delete may use the item's current version")
	guess(queue.D4, c.Queue == "", "that a sweep that names no label means default")
	guess(queue.D5, c.Op == queue.OpSweep, "that a sweep also removes what the swept items contain")
	return warnings
}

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
