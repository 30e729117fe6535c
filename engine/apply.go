package engine

import (
	"cmp"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// This file finds the items that a call concerns, asks rules.go what becomes of
// them, and writes the answers. It decides no rule itself.

// apply carries out the call. A *Refusal is an answer; any other error means
// that the store failed.
func (t *txn) apply() error {
	c := &t.entry.Call
	if refusal := refusalBeforeRules(c); refusal != nil {
		return t.refuseBeforeRules(refusal)
	}
	switch c.Op {
	case OpPush, OpDelete, OpFail:
		return t.applyToItem()
	case OpIndex:
		return t.checkAndIndex()
	case OpGet:
		return t.get()
	case OpPoll:
		return t.poll()
	case OpSweep:
		return t.sweep()
	case OpUnreserve:
		t.entry.Rules = unreserveRules
		return t.endReservations([]string{c.Label()})
	case OpExpire:
		return t.expire()
	case OpAdvance:
		return t.advance(c.Duration)
	case OpSet:
		t.changeSetting(c.Setting, c.Duration)
	case OpCheckpoint, OpTraversal, OpStrict:
		return t.setNamed(c.namedRecord())
	case OpSchema:
		return t.putSchema()
	case OpMember:
		return t.putMember()
	case OpIdentity:
		return t.putIdentity()
	case OpImport:
		return t.importRecords()
	case OpReset:
		return t.reset()
	case OpRevert:
		return t.revert()
	case OpRequest:
	}
	return nil
}

// refusalBeforeRules returns the refusal of a call that no rule gets to see.
func refusalBeforeRules(c *Call) *Refusal { return cmp.Or(c.Refuse, checkLimits(c)) }

// refuseBeforeRules lets the history of the item that the call names show the refusal.
func (t *txn) refuseBeforeRules(refusal *Refusal) error {
	if c := &t.entry.Call; c.Op == OpPush || c.Op == OpIndex || c.Op == OpDelete {
		it, err := t.load(c.Source, c.ID)
		if err != nil {
			return err
		}
		if it.Exists() {
			t.entry.Found = &it
		}
	}
	return refusal
}

func (t *txn) checkAndIndex() error {
	err := t.checkDocument()
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return t.refuseBeforeRules(refusal)
	}
	if err != nil {
		return err
	}
	return t.applyToItem()
}

func (t *txn) applyToItem() error {
	c := &t.entry.Call
	before, err := t.load(c.Source, c.ID)
	if err != nil {
		return err
	}
	after, rules, refusal := t.moment().decide(before, c)
	t.entry.Rules = rules
	if refusal != nil {
		t.entry.Found = new(before)
		return refusal
	}
	switch c.Op {
	case OpIndex:
		return t.index(before, after)
	case OpDelete:
		return t.delete(before, after)
	}
	return t.change(before, after)
}

// changeBy is change for an item that the call counts.
func (t *txn) changeBy(rules Rules, before, after Item) error {
	if err := t.change(before, after); err != nil {
		return err
	}
	t.entry.Rules |= rules
	t.entry.Count++
	return nil
}

func (t *txn) get() error {
	it, err := t.load(t.entry.Call.Source, t.entry.Call.ID)
	if err != nil {
		return err
	}
	return answerGet(t.e.db, &t.entry, it)
}

// answerGet completes the entry of a get that found it. A get changes nothing, so
// its refusal goes straight into the entry.
func answerGet(r pebble.Reader, entry *Entry, it Item) (err error) {
	entry.Refusal = requireItem(it)
	if entry.Refusal != nil {
		return nil
	}
	entry.Found = &it
	entry.Document, err = readDocument(r, it)
	return err
}

func (t *txn) index(before, after Item) error {
	if err := t.writeIndexed(before, after); err != nil || after.Container == "" {
		return err
	}
	container, err := t.load(after.Source, after.Container)
	if err != nil {
		return err
	}
	created, rules := t.moment().provideContainer(container, after.Queue)
	if rules == 0 {
		return nil
	}
	t.entry.Rules |= rules
	return t.change(container, created)
}

func (t *txn) delete(root, gone Item) error {
	return t.withView(func(v *View) error {
		if err := t.countHidden(v); err != nil {
			return err
		}
		return eachDeleted(v.snapshot, root, func(it Item, contained bool) error {
			if contained {
				return t.removeAlong(it, true)
			}
			return t.changeBy(0, root, gone)
		})
	})
}

func (t *txn) sweep() error {
	c := &t.entry.Call
	label := labelID{c.Source, c.Label()}
	rules, takesContained, refusal := t.moment().sweep(c)
	t.entry.Rules = rules
	if refusal != nil {
		return refusal
	}
	return t.withView(func(v *View) error {
		t.entry.Among = v.Total(c.Source)
		t.expect(countItems(v.catalog.chainsOfLabel(label)))
		if err := t.countHidden(v); err != nil {
			return err
		}
		return eachSwept(v.snapshot, v.catalog, label, func(it Item, contained bool) error {
			if contained && !takesContained {
				return nil
			}
			return t.removeAlong(it, contained)
		})
	})
}

func (t *txn) removeAlong(it Item, contained bool) error {
	gone, rules := t.moment().removeAlong(it, contained)
	return t.changeBy(rules, it, gone)
}

func (t *txn) poll() error {
	c := &t.entry.Call
	limit, rules, refusal := t.moment().pollLimit(c)
	t.entry.Rules = rules
	if refusal != nil {
		return refusal
	}
	due, err := t.due(labelID{c.Source, c.Label()}, c.Statuses, limit)
	if err != nil {
		return err
	}
	t.entry.Changes = make([]Change, 0, len(due))
	for _, it := range due {
		reserved, rules := t.moment().reserve(it)
		if err := t.changeBy(rules, it, reserved); err != nil {
			return err
		}
	}
	return nil
}

func (t *txn) expire() error {
	c := &t.entry.Call
	if c.ID == "" {
		return t.endReservations(t.e.catalog.labelsOf(c.Source))
	}
	it, err := t.load(c.Source, c.ID)
	if err != nil {
		return err
	}
	if refusal := requireItem(it); refusal != nil {
		return refusal
	}
	return t.endReservation(it)
}

func (t *txn) endReservations(labels []string) error {
	mayBeReserved := func(run chainRun) bool { return run.reserved && run.latest > t.entry.At }
	return t.withView(func(v *View) error {
		for _, name := range labels {
			chains := v.catalog.chainsOfLabel(labelID{t.entry.Call.Source, name})
			if err := eachInPollOrder(v.snapshot, selectRuns(chains, mayBeReserved), t.endReservation); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *txn) endReservation(it Item) error {
	released, rules := t.moment().endReservation(it)
	if rules == 0 {
		return nil
	}
	return t.changeBy(rules, it, released)
}

func (t *txn) advance(d time.Duration) error {
	now := t.entry.At
	if d > lastReading.Sub(now) {
		return Refusef(InvalidArgument, "the clock stops at the year %d", lastReading.UTC().Year())
	}
	t.entry.Shift = d
	t.entry.Count = t.e.catalog.reservationsEnding(now, now.Add(d))
	t.entry.Rules = advanceRules(t.entry.Count)
	return nil
}

func (t *txn) changeSetting(setting Setting, value time.Duration) {
	settings := t.entry.Settings
	settings[setting] = value
	t.changeSettings(settings)
}

func (t *txn) changeSettings(settings Settings) {
	if t.entry.SettingsBefore == nil {
		t.entry.SettingsBefore = new(t.entry.Settings)
	}
	t.entry.Settings = settings
}

func (t *txn) reset() error {
	t.entry.lastReset = t.entry.Seq
	forget := func(it Item) error {
		blank := Item{Source: it.Source, ID: it.ID}
		switch {
		case it.Exists():
			return t.changeBy(0, it, blank)
		case it.Retained != "":
			return t.change(it, blank)
		}
		return nil
	}
	return t.withView(func(v *View) error {
		t.expect(countItems(v.catalog.allChains()))
		for _, space := range [...]byte{spaceDeleted, spaceLine} {
			if err := eachItem(v.snapshot, space, forget); err != nil {
				return err
			}
		}
		return eachKey(v.snapshot, newKey(spaceNamed), func(k, _ []byte) error {
			if key := splitNamedKey(k); key.Kind != NamedStrict {
				return t.setNamed(key, "")
			}
			return nil
		})
	})
}
