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

// waiting describes a connector that asks and changes nothing.
type waiting struct {
	length         time.Duration
	afterFault     bool
	progressed     int // as in tally
	sweepsFinishAt []queue.Time
}

func (t *tally) waiting(now time.Time) (waiting, bool) {
	w := waiting{
		length:         now.Sub(t.lastProgress),
		afterFault:     t.struck,
		progressed:     t.progressed,
		sweepsFinishAt: t.sweepsFinishAt,
	}
	return w, t.idleCalls >= waitingCalls && w.length >= waitingTime
}

// timeSkipper moves the clock for a connector that waits.
type timeSkipper struct {
	server *server

	// The deadlines in the store, as they were when tally.progressed was scannedAt-1.
	scannedAt    int
	backoffs     []queue.Time
	reservations []queue.Time
}

func (s *timeSkipper) skip(w waiting) error {
	if s.scannedAt != w.progressed+1 {
		s.scannedAt = w.progressed + 1
		if err := s.server.app.Engine.Look(s.scan); err != nil {
			return err
		}
	}
	now := s.server.app.Engine.Now()
	deadline := nextDeadline(now, w, s.backoffs, s.reservations)
	if deadline == 0 {
		return nil
	}
	return s.server.advance(deadline.Sub(now))
}

// scan leaves out the holds of accepted items: a connector that polls until it gets nothing relies on them to end.
func (s *timeSkipper) scan(v *engine.View) error {
	s.backoffs, s.reservations = nil, nil
	for _, source := range v.Sources() {
		err := v.Each(engine.Scan{Source: source}, func(it queue.Item) bool {
			switch it.HoldAt(v.Now) {
			case queue.Backoff:
				s.backoffs = append(s.backoffs, it.Until)
			case queue.Reserved:
				s.reservations = append(s.reservations, it.Until)
			}
			return true
		})
		if err != nil {
			return err
		}
	}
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
	if err == nil && s.onEntry != nil {
		s.onEntry(entry)
	}
	return err
}

// passEveryWait moves the clock past every reservation, backoff and hold that a run can have begun.
func (s *server) passEveryWait() error {
	var settings queue.Settings
	err := s.app.Engine.Look(func(v *engine.View) error {
		settings = v.Settings
		return nil
	})
	if err != nil {
		return err
	}
	return s.advance(time.Minute + max(
		settings[queue.SettingReservation],
		settings[queue.SettingBackoffMax],
		settings[queue.SettingAcceptedHold],
	))
}
