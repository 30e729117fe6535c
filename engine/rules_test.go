package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

func TestAReversedGuessChangesItsRule(t *testing.T) {
	push := queue.Call{Op: queue.OpPush, ID: "a"}
	index := queue.Call{Op: queue.OpIndex, ID: "a", Version: "1", Queue: "A"}
	child := queue.Call{Op: queue.OpIndex, ID: "b", Version: "1", Queue: "B", Container: "a"}
	typed := func(pushType queue.PushType) queue.Call { return queue.Call{Op: queue.OpPush, ID: "a", Type: pushType} }
	refused := func(e queue.Entry) bool { return e.Refusal != nil }
	after := func(test func(queue.Item) bool) func(queue.Entry) bool {
		return func(e queue.Entry) bool { return test(e.Changes[len(e.Changes)-1].After) }
	}
	moved := func(e queue.Entry) bool { return e.Changes[0].After.Place != e.Changes[0].Before.Place }
	tests := map[queue.Rules]struct {
		calls []queue.Call
		// other reports whether the last call shows the other behaviour.
		other func(queue.Entry) bool
	}{
		queue.P4: {[]queue.Call{push, {Op: queue.OpPush, ID: "a", Hashes: queue.Hashes{Content: "1"}}},
			after(func(it queue.Item) bool { return it.Status == queue.Modified })},
		queue.P7: {[]queue.Call{typed(queue.PushRepositoryError), typed(queue.PushNotModified)},
			after(func(it queue.Item) bool { return it.Failures == 1 })},
		queue.P8: {[]queue.Call{typed(queue.PushRepositoryError)},
			after(func(it queue.Item) bool {
				return it.Until.Sub(it.Since) == queue.DefaultSettings()[queue.SettingBackoffMax]
			})},
		queue.P9: {[]queue.Call{push, typed(queue.PushRequeue)}, func(e queue.Entry) bool { return !refused(e) }},
		queue.P12: {[]queue.Call{{Op: queue.OpPush, ID: "a", Payload: "p"}, push},
			after(func(it queue.Item) bool { return it.Payload == "" })},
		queue.P14: {[]queue.Call{push, push}, moved},
		queue.L2:  {[]queue.Call{{Op: queue.OpPoll, Limit: 101}}, refused},
		queue.L5:  {[]queue.Call{push, {Op: queue.OpPush, ID: "b"}, {Op: queue.OpPoll}}, moved},
		queue.L7:  {[]queue.Call{index}, after(func(it queue.Item) bool { return it.Hold == queue.AcceptedHold })},
		queue.I3:  {[]queue.Call{index, index}, func(e queue.Entry) bool { return e.Refusal.Code == queue.Aborted }},
		queue.I4:  {[]queue.Call{child}, after(func(it queue.Item) bool { return it.Queue == "B" })},
		queue.I5: {[]queue.Call{index, {Op: queue.OpFail, ID: "a"}},
			after(func(it queue.Item) bool { return it.Hold == queue.Backoff })},
		queue.D2: {[]queue.Call{index, {Op: queue.OpDelete, ID: "a", Version: "1"}}, refused},
		queue.D3: {[]queue.Call{index, {Op: queue.OpSweep, Queue: "A"}},
			after(func(it queue.Item) bool { return it.Retained == "" })},
		queue.D4: {[]queue.Call{{Op: queue.OpSweep}}, refused},
		queue.D5: {[]queue.Call{index, child, {Op: queue.OpSweep, Queue: "A"}},
			func(e queue.Entry) bool { return e.Count == 1 }},
	}
	for _, guess := range queue.Guesses() {
		t.Run(guess.Rule.IDs()[0], func(t *testing.T) {
			test := tests[guess.Rule]
			for _, reversed := range []queue.Rules{0, guess.Rule} {
				last, fired := lastEntryOf(t, reversed, test.calls)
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

func lastEntryOf(t *testing.T, reversed queue.Rules, calls []queue.Call) (last queue.Entry, fired queue.Rules) {
	e, err := engine.Open(engine.Options{Reversed: reversed})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	for _, c := range calls {
		c.Source = documentSource
		entry, err := e.Do(c)
		if err != nil {
			t.Fatal(err)
		}
		last = entry
		fired |= entry.Rules
	}
	return last, fired
}

func TestLimits(t *testing.T) {
	const nameSize = 1536 - len("datasources/demo/items/")
	for _, limit := range []struct {
		op    queue.Op
		field string
		size  int
		set   func(*queue.Call, string)
	}{
		{queue.OpPush, "item name", nameSize, func(c *queue.Call, s string) { c.ID = s }},
		{queue.OpIndex, "container name", nameSize, func(c *queue.Call, s string) { c.Container = s }},
		{queue.OpPush, "queue", 512, func(c *queue.Call, s string) { c.Queue = s }},
		{queue.OpSweep, "queue", 512, func(c *queue.Call, s string) { c.Queue = s }},
		{queue.OpUnreserve, "queue", 512, func(c *queue.Call, s string) { c.Queue = s }},
		{queue.OpPoll, "queue", 100, func(c *queue.Call, s string) { c.Queue = s }},
		{queue.OpIndex, "queue", 100, func(c *queue.Call, s string) { c.Queue = s }},
		{queue.OpPush, "payload", 8192, func(c *queue.Call, s string) { c.Payload = s }},
		{queue.OpIndex, "payload", 10000, func(c *queue.Call, s string) { c.Payload = s }},
		{queue.OpPush, "hash", 2048, func(c *queue.Call, s string) { c.Hashes.Data = s }},
		{queue.OpIndex, "version", 1024, func(c *queue.Call, s string) { c.Version = s }},
		{queue.OpPush, "error message", 8192, func(c *queue.Call, s string) {
			c.Type, c.Error = queue.PushRepositoryError, &queue.RepositoryError{Message: s}
		}},
	} {
		t.Run(fmt.Sprint(limit.op, " ", limit.field), func(t *testing.T) {
			letter := "é"
			if limit.field == "payload" || limit.field == "version" {
				letter = "e"
			}
			c := queue.Call{Op: limit.op, ID: "a", Version: "1"}
			limit.set(&c, strings.Repeat(letter, limit.size+1))
			entry, _ := lastEntryOf(t, 0, []queue.Call{c})
			if r := entry.Refusal; r == nil || r.Code != queue.InvalidArgument || !strings.Contains(r.Message, limit.field) {
				t.Errorf("got the refusal %v, want INVALID_ARGUMENT that names the field", r)
			}
			limit.set(&c, strings.Repeat(letter, limit.size))
			if entry, _ := lastEntryOf(t, 0, []queue.Call{c}); entry.Refusal != nil {
				t.Errorf("at the limit, got the refusal %v", entry.Refusal)
			}
		})
	}
}
