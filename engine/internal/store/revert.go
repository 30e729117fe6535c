package store

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// Revert takes calls back by writing their changes in reverse, as a new entry.
// The journal only grows, so a connector may go on working meanwhile, and redo
// is the revert of a revert. It refuses to overwrite what has changed since.
func (t *Txn) Revert() error {
	t.Entry.Stored.LastRevert = t.Entry.Seq
	for _, seq := range slices.Backward(t.Entry.Call.Targets) {
		target, found, err := readEntry(t.store.db, seq)
		if err != nil {
			return err
		}
		if !found {
			return queue.Refusef(queue.FailedPrecondition, "call %d is not in the journal", seq)
		}
		t.Expect(target.Total)
		revertChange := func(c queue.Change) error { return t.revertChange(seq, c) }
		if err := eachChange(t.store.db, target, true, revertChange); err != nil {
			return err
		}
		if err := t.revertNamed(target); err != nil {
			return err
		}
		t.revertWorld(target)
	}
	if now := t.Entry.At.Add(t.Entry.Shift); now <= 0 || now > queue.LastReading {
		return queue.Refusef(queue.FailedPrecondition, "that would take the clock out of its range")
	}
	return nil
}

func (t *Txn) revertChange(seq uint64, c queue.Change) error {
	current, err := t.Item(c.After.Source, c.After.ID)
	if err != nil {
		return err
	}
	if !current.Same(c.After) {
		return queue.Refusef(queue.FailedPrecondition, "%q has changed since call %d", current.ID, seq)
	}
	if document := c.Before.Stored.Document; document != 0 && document != current.Stored.Document {
		// Format 1 did not keep a document that a connector overwrote.
		kept, err := hasKey(t.store.db, documentKey(document))
		if err != nil {
			return err
		}
		if !kept {
			return queue.Refusef(queue.FailedPrecondition, "the document that call %d replaced in %q was not kept",
				seq, current.ID)
		}
	}
	if err := t.record(&current, &c.Before, false); err != nil {
		return err
	}
	t.Entry.Count++
	return nil
}

func (t *Txn) revertNamed(target queue.Entry) error {
	for _, c := range target.Named {
		current, err := t.Named(c.Key)
		if err != nil {
			return err
		}
		if current != c.After {
			name := cmp.Or(c.Key.Name, c.Key.Scope, c.Key.Kind.String())
			return queue.Refusef(queue.FailedPrecondition, "the %s %q has changed since call %d", c.Key.Kind, name, target.Seq)
		}
		if err := t.SetNamed(c.Key, c.Before); err != nil {
			return err
		}
	}
	return nil
}

// revertWorld takes back what target did to the clock, the settings and the
// point from which calls count.
func (t *Txn) revertWorld(target queue.Entry) {
	t.Entry.Shift -= target.Shift
	if before := target.SettingsBefore; before != nil {
		settings := t.Entry.Settings
		for i := range settings {
			if before[i] != target.Settings[i] {
				settings[i] = before[i]
			}
		}
		t.ChangeSettings(settings)
	}
	if target.Stored.LastReset != target.Stored.ResetBefore {
		t.Entry.Stored.LastReset = target.Stored.ResetBefore
	}
}

// Reset removes every item, retained version and named record, except the setting strict.
func (t *Txn) Reset() error {
	t.Entry.Stored.LastReset = t.Entry.Seq
	forget := func(it queue.Item) error {
		blank := queue.Item{Source: it.Source, ID: it.ID}
		if !it.Exists() && it.Retained == "" {
			return nil
		}
		err := t.Change(it, blank)
		if err == nil && it.Exists() {
			t.Entry.Count++
		}
		return err
	}
	return t.Look(func(v *View) error {
		t.Expect(countItems(v.catalog.allChains()))
		for _, space := range [...]byte{spaceDeleted, spaceLine} {
			if err := eachItem(v.snapshot, space, forget); err != nil {
				return err
			}
		}
		return eachKey(v.snapshot, newKey(spaceNamed), func(k, _ []byte) error {
			if key := splitNamedKey(k); key.Kind != queue.NamedStrict {
				return t.SetNamed(key, "")
			}
			return nil
		})
	})
}
