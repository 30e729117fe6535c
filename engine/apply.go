package engine

import (
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/store"
	"github.com/indexq/indexq/engine/queue"
)

// txn is a call under way. Its methods find the items that the call concerns, ask the rules what becomes of them, and
// write the answers. They decide no rule themselves. If the store fails, the Txn stops and keeps the error.
type txn struct {
	*store.Txn
	engine *Engine
	call   *queue.Call
}

func (t txn) apply() *queue.Refusal {
	if refusal := t.refusalBeforeRules(); refusal != nil {
		return refusal
	}
	switch c := t.call; c.Op {
	case queue.OpPush, queue.OpIndex, queue.OpDelete, queue.OpFail:
		return t.applyToItem()
	case queue.OpPoll:
		return t.poll()
	case queue.OpSweep:
		return t.sweep()
	case queue.OpUnreserve:
		t.Entry.Rules = queue.L6
		t.EachReserved(c.Source, c.Label(), t.endReservation)
	case queue.OpExpire:
		return t.expire()
	case queue.OpAdvance:
		return t.advance()
	case queue.OpSet:
		t.Set(c.Setting, c.Duration)
	case queue.OpImport:
		return t.importRecords()
	case queue.OpReset:
		t.Reset()
	case queue.OpRevert:
		return t.Revert()
	default:
		return t.ruling().PutNamed()
	}
	return nil
}

// ruling holds only until the next change, which moves the back of the line.
func (t txn) ruling() queue.Ruling {
	return queue.Ruling{Moment: t.Moment(), Store: t, Entry: &t.Entry}
}

// Schema completes what the store's transaction has of queue.Transaction. It spares index calls from decoding the same
// schema again.
func (t txn) Schema(source string) *cloudsearch.Schema {
	const maxSchemas = 100
	stored, schemas := t.Named(queue.NamedKey{Kind: queue.NamedSchema, Scope: source}), t.engine.schemas
	if schemas[stored] == nil {
		if len(schemas) >= maxSchemas {
			clear(schemas)
		}
		schemas[stored] = cloudsearch.ReadSchema(stored)
	}
	return schemas[stored]
}

// refusalBeforeRules lets the history of the item that the call names show the refusal.
func (t txn) refusalBeforeRules() *queue.Refusal {
	op, refusal := t.call.Op, queue.RefusalBeforeRules(t.call)
	if refusal == nil && op == queue.OpIndex {
		refusal = t.ruling().CheckDocument()
	}
	if refusal != nil && (op == queue.OpPush || op == queue.OpIndex || op == queue.OpDelete) {
		if it := t.Item(t.call.Key()); it.Exists() {
			t.Entry.Found = &it
		}
	}
	return refusal
}

func (t txn) applyToItem() *queue.Refusal {
	before := t.Item(t.call.Key())
	after, rules, refusal := t.Moment().Decide(before, t.call)
	t.Entry.Rules = rules
	switch {
	case refusal != nil:
		t.Entry.Found = new(before)
	case t.call.Op == queue.OpIndex:
		t.index(before, after)
		t.provideContainer(after)
	case t.call.Op == queue.OpDelete:
		deleted := after // which spares the other calls from keeping theirs on the heap
		t.Before(func(v *View) { t.remove(v, &deleted, true) })
	default:
		t.Change(before, after)
	}
	return refusal
}

// changeBy is Change for an item that the call counts.
func (t txn) changeBy(rules queue.Rules, before, after queue.Item) {
	t.Change(before, after)
	t.Entry.Rules |= rules
	t.Entry.Count++
}

// index writes the item of an index call with its document, and the failures that follow.
func (t txn) index(before, after queue.Item) {
	var others []queue.Failure
	for _, f := range t.ruling().FindFailures(&before, &after) {
		if f.Item == after.Key() {
			after = t.ruling().Failed(after, f.Error)
		} else {
			others = append(others, f)
		}
	}
	// An entry holds only the last part of its changes, and the call's own item must come first in that. The part
	// also needs room for a new container.
	if len(others)+2 > store.PartSize {
		t.failAll(others)
		t.CommitPart()
		others = nil
		t.Moment().ToBack(&after)
	}
	t.StoreDocument(&after, t.call.Document)
	t.Change(before, after)
	t.failAll(others)
}

func (t txn) failAll(failures []queue.Failure) {
	for _, f := range failures {
		before := t.Item(f.Item)
		t.Change(before, t.ruling().Failed(before, f.Error))
	}
}

func (t txn) provideContainer(child queue.Item) {
	if child.Container == "" {
		return
	}
	container := t.Item(queue.ItemKey{Source: child.Source, ID: child.Container})
	if created, rules := t.Moment().ProvideContainer(container, child.Queue); rules != 0 {
		t.Entry.Rules |= rules
		t.Change(container, created)
	}
}

func (t txn) poll() *queue.Refusal {
	limit, rules, refusal := t.Moment().PollLimit(t.call)
	t.Entry.Rules = rules
	if refusal != nil {
		return refusal
	}
	due := t.TakeDue(t.call.Source, t.call.Label(), t.call.Statuses, limit)
	t.Entry.Changes = make([]queue.Change, 0, len(due))
	for _, it := range due {
		reserved, rules := t.Moment().Reserve(it)
		t.changeBy(rules, it, reserved)
	}
	return nil
}

func (t txn) expire() *queue.Refusal {
	if t.call.ID == "" {
		t.EachReserved(t.call.Source, "", t.endReservation)
		return nil
	}
	it := t.Item(t.call.Key())
	t.endReservation(it)
	return queue.RequireItem(it)
}

func (t txn) endReservation(it queue.Item) {
	if released, rules := t.Moment().EndReservation(it); rules != 0 {
		t.changeBy(rules, it, released)
	}
}

func (t txn) advance() (refusal *queue.Refusal) {
	t.Entry.Shift = t.call.Duration
	t.Entry.Count, t.Entry.Rules, refusal = t.Moment().Advance(t.call.Duration, t.ReservationsEnding)
	return refusal
}

func (t txn) sweep() *queue.Refusal {
	rules, takesContained, refusal := t.Moment().Sweep(t.call)
	t.Entry.Rules = rules
	if refusal == nil {
		t.Before(func(v *View) {
			t.Entry.Among = v.Total(t.call.Source)
			t.Expect(v.CountsOf(t.call.Source, t.call.Label()).Total())
			t.remove(v, nil, takesContained)
		})
	}
	return refusal
}

// remove takes what a delete or a sweep finds in v, the store before the call. For a delete, deleted is what its own
// item leaves.
func (t txn) remove(v *View, deleted *queue.Item, takesContained bool) {
	t.Entry.Hidden = v.WouldHide(t.call)
	if t.Entry.Hidden > 0 {
		t.Entry.DocumentRules |= queue.A8
	}
	// The Txn keeps the error.
	_ = v.EachRemoved(*t.call, func(it queue.Item, contained bool) bool {
		if deleted != nil && !contained {
			t.changeBy(0, it, *deleted)
		} else if takesContained || !contained {
			gone, rules := t.Moment().RemoveAlong(it, contained)
			t.changeBy(rules, it, gone)
		}
		return true
	})
}

func (t txn) importRecords() *queue.Refusal {
	if t.call.Records == nil {
		return nil
	}
	// The records may be slow to come, so reads must not wait even for the first.
	t.BecomeLarge(0)
	for record, err := range t.call.Records {
		if err != nil {
			return queue.Refusef(queue.InvalidArgument, "%v", err)
		}
		if refusal := record.Check(t.Entry.Count + 1); refusal != nil {
			return refusal
		}
		t.importRecord(record)
		if t.IsFull() {
			t.CommitPart()
		}
		if t.Err() != nil {
			break
		}
	}
	return nil
}

func (t txn) importRecord(record queue.Record) {
	switch {
	case record.Named != nil && record.Named.Key.Kind == queue.NamedIdentity:
		t.CommitPart() // the documents so far may be indexed again, and only those of a part can be read
		t.ruling().MapIdentity(record.Named.Key.Name, record.Named.After)
	case record.Named != nil:
		t.SetNamed(record.Named.Key, record.Named.After)
	case record.Settings != nil:
		for _, setting := range queue.AllSettings() {
			t.Set(setting, record.Settings[setting])
		}
	case record.IndexedAgain != nil:
		it := t.Item(*record.IndexedAgain)
		if document, _ := t.Document(it); document != nil { // the Txn keeps the error
			again := it
			t.StoreDocument(&again, document)
			t.Change(it, again)
		}
	default:
		before := t.Item(record.Item.Key())
		after, document := t.Moment().Import(before, record)
		t.StoreDocument(&after, document)
		t.changeBy(0, before, after)
	}
}
