package engine

import (
	"cmp"
	"slices"
)

// revert takes calls back by writing their changes in reverse, as a new entry.
// The journal only grows, so a connector may go on working meanwhile, and redo
// is the revert of a revert. It refuses to overwrite what has changed since.
func (t *txn) revert() error {
	t.entry.lastRevert = t.entry.Seq
	for _, seq := range slices.Backward(t.entry.Call.Targets) {
		target, found, err := readEntry(t.e.db, seq)
		if err != nil {
			return err
		}
		if !found {
			return Refusef(FailedPrecondition, "call %d is not in the journal", seq)
		}
		t.expect(target.Total)
		revertChange := func(c Change) error { return t.revertChange(seq, c) }
		if err := eachChange(t.e.db, target, true, revertChange); err != nil {
			return err
		}
		if err := t.revertNamed(target); err != nil {
			return err
		}
		t.revertWorld(target)
	}
	if now := t.entry.At.Add(t.entry.Shift); now <= 0 || now > lastReading {
		return Refusef(FailedPrecondition, "that would take the clock out of its range")
	}
	return nil
}

func (t *txn) revertChange(seq uint64, c Change) error {
	current, err := t.load(c.After.Source, c.After.ID)
	if err != nil {
		return err
	}
	if !current.Same(c.After) {
		return Refusef(FailedPrecondition, "%q has changed since call %d", current.ID, seq)
	}
	if document := c.Before.document; document != 0 && document != current.document {
		// Format 1 did not keep a document that a connector overwrote.
		kept, err := hasKey(t.e.db, documentKey(document))
		if err != nil {
			return err
		}
		if !kept {
			return Refusef(FailedPrecondition, "the document that call %d replaced in %q was not kept", seq, current.ID)
		}
	}
	if err := t.record(&current, &c.Before, false); err != nil {
		return err
	}
	t.entry.Count++
	return nil
}

func (t *txn) revertNamed(target Entry) error {
	for _, c := range target.Named {
		current, err := t.named(c.Key)
		if err != nil {
			return err
		}
		if current != c.After {
			name := cmp.Or(c.Key.Name, c.Key.Scope, c.Key.Kind.String())
			return Refusef(FailedPrecondition, "the %s %q has changed since call %d", c.Key.Kind, name, target.Seq)
		}
		if err := t.setNamed(c.Key, c.Before); err != nil {
			return err
		}
	}
	return nil
}

// revertWorld takes back what target did to the clock, the settings and the
// point from which calls count.
func (t *txn) revertWorld(target Entry) {
	t.entry.Shift -= target.Shift
	if before := target.SettingsBefore; before != nil {
		settings := t.entry.Settings
		for i := range settings {
			if before[i] != target.Settings[i] {
				settings[i] = before[i]
			}
		}
		t.changeSettings(settings)
	}
	if target.lastReset != target.resetBefore {
		t.entry.lastReset = target.resetBefore
	}
}
