package store

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// Revert takes calls back by writing their changes in reverse, as a new entry.
// The journal only grows, so a connector may go on working meanwhile, and redo
// is the revert of a revert. It refuses to overwrite what has changed since.
func (t *Txn) Revert() *queue.Refusal {
	t.Entry.Stored.LastRevert = t.Entry.Seq
	for _, seq := range slices.Backward(t.Entry.Call.Targets) {
		target, found := t.entry(seq)
		if !found {
			return queue.Refusef(queue.FailedPrecondition, "call %d is not in the journal", seq)
		}
		t.Expect(target.Total)
		if refusal := cmp.Or(t.revertItems(&target), t.revertNamed(&target)); refusal != nil {
			return refusal
		}
		t.revertWorld(&target)
	}
	if now := t.Entry.At.Add(t.Entry.Shift); now <= 0 || now > queue.LastReading {
		return queue.Refusef(queue.FailedPrecondition, "that would take the clock out of its range")
	}
	return nil
}

func (t *Txn) revertItems(target *queue.Entry) *queue.Refusal {
	for c := range t.changes(target, true) {
		current := t.Item(c.After.Key())
		if !current.Same(c.After) {
			return queue.Refusef(queue.FailedPrecondition, "%q has changed since call %d", current.ID, target.Seq)
		}
		// Format 1 did not keep a document that a connector overwrote.
		document := c.Before.Stored.Document
		if document != 0 && document != current.Stored.Document && !t.has(documentKey(document)) {
			return queue.Refusef(queue.FailedPrecondition, "the document that call %d replaced in %q was not kept",
				target.Seq, current.ID)
		}
		t.record(&current, &c.Before, false)
		t.Entry.Count++
	}
	return nil
}

func (t *Txn) revertNamed(target *queue.Entry) *queue.Refusal {
	for _, c := range target.Named {
		if t.Named(c.Key) != c.After {
			name := cmp.Or(c.Key.Name, c.Key.Scope, c.Key.Kind.String())
			return queue.Refusef(queue.FailedPrecondition, "the %s %q has changed since call %d", c.Key.Kind, name, target.Seq)
		}
		t.SetNamed(c.Key, c.Before)
	}
	return nil
}

// revertWorld takes back what target did to the clock, the settings and the
// point from which calls count.
func (t *Txn) revertWorld(target *queue.Entry) {
	t.Entry.Shift -= target.Shift
	if target.SettingsBefore != nil {
		for _, setting := range queue.AllSettings() {
			value := t.Entry.Settings[setting]
			if before := target.SettingsBefore[setting]; before != target.Settings[setting] {
				value = before
			}
			t.Set(setting, value)
		}
	}
	if target.Stored.LastReset != target.Stored.ResetBefore {
		t.Entry.Stored.LastReset = target.Stored.ResetBefore
	}
}

// Reset removes every item, retained version and named record, except the setting strict.
func (t *Txn) Reset() {
	t.Entry.Stored.LastReset = t.Entry.Seq
	t.Before(func(v *View) {
		t.Expect(v.catalog.items())
		for it := range v.itemsIn(spaceDeleted) {
			if it.Retained != "" {
				t.Change(it, queue.Item{Source: it.Source, ID: it.ID})
			}
		}
		for it := range v.itemsIn(spaceLine) {
			t.Change(it, queue.Item{Source: it.Source, ID: it.ID})
			t.Entry.Count++
		}
		for k := range v.under(newKey(spaceNamed)) {
			if key := splitNamedKey(k); key.Kind != queue.NamedStrict {
				t.SetNamed(key, "")
			}
		}
	})
}
