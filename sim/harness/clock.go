package harness

import (
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// When a connector is seen to wait for the store's clock, the clock jumps to the next deadline.
// A connector counts as waiting when it keeps asking and nothing changes.
const (
	waitingCalls = 2
	waitingTime  = 100 * time.Millisecond

	// A reservation may belong to a slow worker, and ending it would make a correct connector look careless. So the
	// clock passes one only after a longer wait. That is shorter after a fault, which may have lost a poll's answer.
	reservationPatience           = 10 * time.Second
	reservationPatienceAfterFault = time.Second
)

// waiting describes a connector that asks and changes nothing. Its length is 0 for one that does not wait.
type waiting struct {
	length         time.Duration
	afterFault     bool
	progressed     int // as in tally
	sweepsFinishAt []queue.Time
}

func (t *tally) waiting(now time.Time) waiting {
	if t.idleCalls < waitingCalls || now.Sub(t.lastProgress) < waitingTime {
		return waiting{}
	}
	return waiting{now.Sub(t.lastProgress), t.metFault, t.progressed, t.sweepsFinishAt}
}

// clockMover is what a run keeps in order to move the store's clock.
type clockMover struct {
	// followed is how much real time the clock has been moved by.
	followed time.Duration
	// The deadlines in the store, as they were when tally.progressed was scannedAt-1.
	scannedAt              int
	backoffs, reservations []queue.Time
}

func (r *run) moveClock(w waiting) error {
	const step = 10 * time.Second // which keeps a record free of many small ones
	c, store := &r.clock, r.server.app.Engine
	if r.spec.inTest && time.Since(r.started) >= c.followed+step {
		c.followed += step
		return r.server.advance(step)
	}
	if w.length == 0 {
		return nil
	}
	if c.scannedAt != w.progressed+1 {
		c.scannedAt = w.progressed + 1
		if err := store.Look(c.scan); err != nil {
			return err
		}
	}
	now := store.Now()
	if deadline := nextDeadline(now, w, c.backoffs, c.reservations); deadline != 0 {
		return r.server.advance(deadline.Sub(now))
	}
	return nil
}

// scan leaves out the holds of accepted items: a connector that polls until it gets nothing relies on them to end.
func (c *clockMover) scan(v *engine.View) error {
	c.backoffs, c.reservations = nil, nil
	eachItem(v, func(it queue.Item) {
		switch it.HoldAt(v.Now) {
		case queue.Backoff:
			c.backoffs = append(c.backoffs, it.Until)
		case queue.Reserved:
			c.reservations = append(c.reservations, it.Until)
		}
	})
	return nil
}

// nextDeadline returns where the clock should jump to, or 0.
func nextDeadline(now queue.Time, w waiting, backoffs, reservations []queue.Time) queue.Time {
	next := earliestAfter(now, slices.Concat(backoffs, w.sweepsFinishAt))
	reservation := earliestAfter(now, reservations)
	if reservation == 0 || next != 0 && next < reservation {
		return next
	}
	if w.length >= reservationPatience || w.afterFault && w.length >= reservationPatienceAfterFault {
		return reservation
	}
	return 0
}

func earliestAfter(now queue.Time, times []queue.Time) (earliest queue.Time) {
	for _, t := range times {
		if t > now && (earliest == 0 || t < earliest) {
			earliest = t
		}
	}
	return earliest
}

func (s *server) advance(d time.Duration) error {
	entry, err := s.app.Engine.Do(queue.Call{Op: queue.OpAdvance, Connector: "indexq", Duration: d})
	if entry.Refusal != nil {
		return entry.Refusal
	}
	if err == nil {
		s.onEntry(entry)
	}
	return err
}

// passEveryWait moves the clock past every reservation, backoff and hold that a run can have begun.
func (s *server) passEveryWait() error {
	settings := s.app.Engine.Settings()
	return s.advance(time.Minute + max(
		settings[queue.SettingReservation],
		settings[queue.SettingBackoffMax],
		settings[queue.SettingAcceptedHold],
	))
}
