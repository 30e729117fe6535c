package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryAssumedRuleHasAGuess(t *testing.T) {
	var guessed Rules
	for _, g := range Guesses() {
		guessed |= g.Rule
	}
	for _, rule := range AllRules.List() {
		unsure := strings.Contains(rule.Evidence, "assumed") || strings.Contains(rule.Evidence, "disagree")
		if got := slices.Contains(guessed.IDs(), rule.ID); got != unsure {
			t.Errorf("%s is %q, and has a guess: %t", rule.ID, rule.Evidence, got)
		}
	}
}

func TestAReversedGuessChangesItsRule(t *testing.T) {
	push := Call{Op: OpPush, ID: "a"}
	index := Call{Op: OpIndex, ID: "a", Version: "1", Queue: "A"}
	child := Call{Op: OpIndex, ID: "b", Version: "1", Queue: "B", Container: "a"}
	typed := func(pushType PushType) Call { return Call{Op: OpPush, ID: "a", Type: pushType} }
	refused := func(e Entry) bool { return e.Refusal != nil }
	after := func(test func(Item) bool) func(Entry) bool {
		return func(e Entry) bool { return test(e.Changes[len(e.Changes)-1].After) }
	}
	moved := func(e Entry) bool { return e.Changes[0].After.Place != e.Changes[0].Before.Place }
	tests := map[Rules]struct {
		calls []Call
		// other reports whether the last call shows the other behaviour.
		other func(Entry) bool
	}{
		P4: {[]Call{push, {Op: OpPush, ID: "a", Hashes: Hashes{Content: "1"}}},
			after(func(it Item) bool { return it.Status == Modified })},
		P7: {[]Call{typed(PushRepositoryError), typed(PushNotModified)},
			after(func(it Item) bool { return it.Failures == 1 })},
		P8: {[]Call{typed(PushRepositoryError)},
			after(func(it Item) bool { return it.Until.Sub(it.Since) == DefaultSettings()[SettingBackoffMax] })},
		P9:  {[]Call{push, typed(PushRequeue)}, func(e Entry) bool { return !refused(e) }},
		P12: {[]Call{{Op: OpPush, ID: "a", Payload: "p"}, push}, after(func(it Item) bool { return it.Payload == "" })},
		P14: {[]Call{push, push}, moved},
		L2:  {[]Call{{Op: OpPoll, Limit: 101}}, refused},
		L5:  {[]Call{push, {Op: OpPush, ID: "b"}, {Op: OpPoll}}, moved},
		L7:  {[]Call{index}, after(func(it Item) bool { return it.Hold == AcceptedHold })},
		I3:  {[]Call{index, index}, func(e Entry) bool { return e.Refusal.Code == Aborted }},
		I4:  {[]Call{child}, after(func(it Item) bool { return it.Queue == "B" })},
		I5:  {[]Call{index, {Op: OpFail, ID: "a"}}, after(func(it Item) bool { return it.Hold == Backoff })},
		D2:  {[]Call{index, {Op: OpDelete, ID: "a", Version: "1"}}, refused},
		D3:  {[]Call{index, {Op: OpSweep, Queue: "A"}}, after(func(it Item) bool { return it.Retained == "" })},
		D4:  {[]Call{{Op: OpSweep}}, refused},
		D5:  {[]Call{index, child, {Op: OpSweep, Queue: "A"}}, func(e Entry) bool { return e.Count == 1 }},
	}
	for _, guess := range Guesses() {
		t.Run(guess.Rule.IDs()[0], func(t *testing.T) {
			test := tests[guess.Rule]
			for _, reversed := range []Rules{0, guess.Rule} {
				last, fired := lastEntryOf(t, open(t, Options{Reversed: reversed}), test.calls)
				if got, want := test.other(last), reversed != 0; got != want {
					t.Errorf("reversed: %t, and behaves the other way: %t", want, got)
				}
				if reversed == 0 && !fired.Has(guess.After) {
					t.Errorf("the rules %v fired, and none of %v", fired.IDs(), guess.After.IDs())
				}
			}
		})
	}
}

func lastEntryOf(t *testing.T, e *Engine, calls []Call) (last Entry, fired Rules) {
	for _, c := range calls {
		c.Source = source
		entry, err := e.Do(c)
		must(t, err)
		last = entry
		fired |= entry.Rules
	}
	return last, fired
}
