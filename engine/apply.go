package engine

import (
	"github.com/indexq/indexq/engine/internal/store"
	"github.com/indexq/indexq/engine/queue"
)

// txn is a call under way. Its methods find the items that the call concerns, ask the rules what becomes of them, and
// write the answers. They decide no rule themselves.
type txn struct {
	*store.Txn
	engine *Engine
}

// apply carries out the call. A *Refusal is an answer; any other error means that the store failed.
func (t txn) apply() error {
	c := &t.Entry.Call
	if refusal := queue.RefusalBeforeRules(c); refusal != nil {
		return t.refuseBeforeRules(refusal)
	}
	switch c.Op {
	case queue.OpPush, queue.OpDelete, queue.OpFail:
		return t.applyToItem()
	case queue.OpIndex:
		return t.checkAndIndex()
	case queue.OpPoll:
		return t.poll()
	case queue.OpSweep:
		return t.sweep()
	case queue.OpUnreserve:
		t.Entry.Rules = queue.UnreserveRules
		return t.EachReserved(c.Source, c.Label(), t.endReservation)
	case queue.OpExpire:
		return t.expire()
	case queue.OpAdvance:
		return t.advance()
	case queue.OpSet:
		settings := t.Entry.Settings
		settings[c.Setting] = c.Duration
		t.ChangeSettings(settings)
		return nil
	case queue.OpImport:
		return t.importRecords()
	case queue.OpReset:
		return t.Reset()
	case queue.OpRevert:
		return t.Revert()
	}
	return t.putNamed()
}

// answerRead completes the entry of a get or a request. They change nothing, so a refusal goes straight into the entry.
func answerRead(r store.ItemSource, entry *queue.Entry) error {
	c := &entry.Call
	entry.Refusal = queue.RefusalBeforeRules(c)
	if entry.Refusal != nil {
		queue.Clip(c)
	}
	if entry.Refusal != nil || c.Op != queue.OpGet {
		return nil
	}
	it, err := r.Item(c.Source, c.ID)
	entry.Refusal = queue.RequireItem(it)
	if err != nil || entry.Refusal != nil {
		return err
	}
	entry.Found = &it
	entry.Document, err = r.Document(it)
	return err
}

// ruling holds only until the next change, which moves the back of the line.
func (t txn) ruling() queue.Ruling {
	return queue.Ruling{Moment: t.Moment(), Store: t, Entry: &t.Entry}
}

// refuseBeforeRules lets the history of the item that the call names show the refusal.
func (t txn) refuseBeforeRules(refusal *queue.Refusal) error {
	if c := &t.Entry.Call; c.Op == queue.OpPush || c.Op == queue.OpIndex || c.Op == queue.OpDelete {
		it, err := t.Item(c.Source, c.ID)
		if err != nil {
			return err
		}
		if it.Exists() {
			t.Entry.Found = &it
		}
	}
	return refusal
}

func (t txn) applyToItem() error {
	c := &t.Entry.Call
	before, err := t.Item(c.Source, c.ID)
	if err != nil {
		return err
	}
	after, rules, refusal := t.Moment().Decide(before, c)
	t.Entry.Rules = rules
	if refusal != nil {
		t.Entry.Found = new(before)
		return refusal
	}
	switch c.Op {
	case queue.OpIndex:
		return t.index(before, after)
	case queue.OpDelete:
		return t.delete(before, after)
	}
	return t.Change(before, after)
}

// changeBy is Change for an item that the call counts.
func (t txn) changeBy(rules queue.Rules, before, after queue.Item) error {
	if err := t.Change(before, after); err != nil {
		return err
	}
	t.Entry.Rules |= rules
	t.Entry.Count++
	return nil
}

func (t txn) putNamed() error {
	changes, err := t.ruling().NamedChanges()
	if err != nil {
		return err
	}
	for _, change := range changes {
		if err := t.SetNamed(change.Key, change.After); err != nil {
			return err
		}
	}
	return nil
}
