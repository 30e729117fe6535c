package engine

import "github.com/indexq/indexq/engine/queue"

// This file carries out the calls that begin and end reservations.

func (t txn) poll() error {
	c := &t.Entry.Call
	limit, rules, refusal := t.Moment().PollLimit(c)
	t.Entry.Rules = rules
	if refusal != nil {
		return refusal
	}
	due, err := t.Due(c.Source, c.Label(), c.Statuses, limit)
	if err != nil {
		return err
	}
	t.Entry.Changes = make([]queue.Change, 0, len(due))
	for _, it := range due {
		reserved, rules := t.Moment().Reserve(it)
		if err := t.changeBy(rules, it, reserved); err != nil {
			return err
		}
	}
	return nil
}

func (t txn) expire() error {
	c := &t.Entry.Call
	if c.ID == "" {
		return t.EachReserved(c.Source, "", t.endReservation)
	}
	it, err := t.Item(c.Source, c.ID)
	if err != nil {
		return err
	}
	if refusal := queue.RequireItem(it); refusal != nil {
		return refusal
	}
	return t.endReservation(it)
}

func (t txn) endReservation(it queue.Item) error {
	released, rules := t.Moment().EndReservation(it)
	if rules == 0 {
		return nil
	}
	return t.changeBy(rules, it, released)
}

func (t txn) advance() error {
	ranOut, rules, refusal := t.Moment().Advance(t.Entry.Call.Duration, t.ReservationsEnding)
	if refusal != nil {
		return refusal
	}
	t.Entry.Shift, t.Entry.Count, t.Entry.Rules = t.Entry.Call.Duration, ranOut, rules
	return nil
}
