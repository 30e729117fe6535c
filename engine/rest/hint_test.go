package rest

import (
	"testing"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

func TestSpinHint(t *testing.T) {
	for name, c := range map[string]struct {
		poll        string
		hold, pause time.Duration
		hint        bool
	}{
		"spinning":             {poll: `{}`, hint: true},
		"with a hold":          {poll: `{}`, hold: time.Second, pause: time.Second},
		"once in a while":      {poll: `{}`, pause: time.Minute},
		"asking for ACCEPTED":  {poll: `{"statusCodes":["ACCEPTED"]}`},
		"leaving out ACCEPTED": {poll: `{"statusCodes":["NEW_ITEM"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			do(t, r.engine, queue.Call{Op: queue.OpSet, Setting: queue.SettingAcceptedHold, Duration: c.hold})
			r.push("a")
			for range 5 {
				equal(t, "early hint", r.Hint(), "")
				r.ok("POST "+items+"/a:push", `{"item":{"type":"NOT_MODIFIED"}}`)
				do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: c.pause})
				r.ok("POST "+items+":poll", c.poll)
			}
			equal(t, "hint", r.Hint() != "", c.hint)
			if c.hint {
				holds(t, r.Hint(), "--accepted-hold 4h")
				do(t, r.engine, queue.Call{Op: queue.OpSet, Setting: queue.SettingAcceptedHold, Duration: time.Hour})
				equal(t, "hint before the next poll", r.Hint(), "")
				r.send("POST "+items+":poll", "").is(t, 200, `{}`)
				equal(t, "hint once the hold is set", r.Hint(), "")
			}
		})
	}
}

// The SDK polls from several threads, and sends its answers in batches, so most of its polls get nothing.
func TestTheHintSurvivesEmptyPolls(t *testing.T) {
	r := newRig(t)
	r.push("a")
	for range spinsForHint {
		r.ok("POST "+items+"/a:push", `{"item":{"type":"NOT_MODIFIED"}}`)
		do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: 20 * time.Second})
		holds(t, r.ok("POST "+items+":poll", ""), "ACCEPTED")
		do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: 20 * time.Second})
		r.send("POST "+items+":poll", "").is(t, 200, `{}`)
	}
	holds(t, r.Hint(), "--accepted-hold 4h")
}
