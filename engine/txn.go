package engine

import (
	"context"
	"slices"
)

const (
	partSize      = 1000    // changes in one Pebble batch
	maxBatchBytes = 4 << 20 // ends a batch early when its documents are large
)

// txn writes one call: its items, their indexes, and its entry.
//
// Most calls are one batch. A larger one commits its changes in parts, each
// with the journal record that can take it back, and its entry last. Parts
// without an entry are rolled back, at once or when the store is next opened.
// So a call of any size is atomic in bounded memory.
type txn struct {
	e *Engine
	*batch
	withView func(use func(*View) error) error // Engine.lookInCall, bound once

	ctx          context.Context
	entry        Entry
	namedChanges map[NamedKey]int // finds a record in entry.Named
	journalBytes uint64           // of the call's parts, and of the documents that it retired
}

// begin starts a call. It needs callMu.
func (e *Engine) begin(ctx context.Context, c *Call) *txn {
	e.applyHeadHints()
	t := &e.txn
	t.ctx = ctx
	t.start(c, e.Now())
	return t
}

func (t *txn) start(c *Call, now Time) {
	state := t.e.state
	clear(t.namedChanges)
	t.journalBytes = 0
	t.entry = Entry{
		Seq:           state.seq + 1,
		At:            now,
		Call:          *c,
		DocumentRules: c.DocumentRules,
		Settings:      state.settings,
		lastReset:     state.lastReset,
		resetBefore:   state.lastReset,
		lastRevert:    t.e.lastRevert,
	}
}

// moment puts the back of the line above every place, chain and document number so far.
func (t *txn) moment() moment {
	return moment{now: t.entry.At, settings: t.entry.Settings, back: t.e.counter + 1, reversed: t.e.reversed}
}

func (t *txn) nextNumber() uint64 {
	t.e.counter++
	return t.e.counter
}

// load returns what is known of an id, with what the call has made of it so far.
func (t *txn) load(source, id string) (Item, error) {
	if it, known := t.e.cache.item(ItemKey{source, id}); known {
		return it, nil
	}
	return readItem(t.e.db, source, id)
}

// change writes what a rule made of an item, after finding it a chain.
func (t *txn) change(before, after Item) error {
	t.e.counter = max(t.e.counter, after.Place)
	startsChain := false
	switch {
	case after.Hold == Free:
		after.chain = 0
	case after.Place != before.Place || after.Until != before.Until || after.Hold != before.Hold:
		after.chain = t.e.catalog.chainFor(&after)
		if after.chain == 0 {
			after.chain, startsChain = t.nextNumber(), true
		}
	}
	return t.record(&before, &after, startsChain)
}

// record writes after as it is, and journals the change.
func (t *txn) record(before, after *Item, startsChain bool) error {
	if len(t.entry.Changes) == partSize {
		if err := t.commitPart(); err != nil {
			return err
		}
	}
	after.last = ref{t.entry.Seq, t.entry.parts}
	t.entry.Changes = append(t.entry.Changes, Change{*before, *after})
	t.entry.Total++
	if before.document != 0 && before.document != after.document {
		t.retireDocument(before)
	}
	t.writeParents(before, after)
	t.e.cache.putItem(after)
	return t.e.recount(before, after, startsChain)
}

// storeDocument gives it a document. The change to it must follow in the same part.
func (t *txn) storeDocument(it *Item, document []byte) {
	it.document, it.documentSize = 0, len(document)
	if len(document) > 0 {
		it.document = t.nextNumber()
		t.set(documentKey(it.document), document)
	}
}

// retireDocument keeps the document that an item loses for as long as the call's
// entry, so that the call can be shown and taken back. It counts as part of the journal.
func (t *txn) retireDocument(it *Item) {
	t.set(retiredKey(t.entry.Seq, it.document), itemKey(spaceItem, it.Source, it.ID))
	t.journalBytes += uint64(it.documentSize)
}

func (t *txn) commitPart() error {
	t.becomeLarge(0)
	k := partKey(ref{t.entry.Seq, t.entry.parts})
	t.journalBytes += t.setCoded(k, func(c *codec) { c.partRecord(&t.entry.Changes) })
	t.entry.parts++
	t.writeItems(t.entry.Changes)
	t.entry.Changes = t.entry.Changes[:0]
	if err := t.applyBatch(); err != nil {
		return err
	}
	return t.reportProgress()
}

func (t *txn) writeItems(changes []Change) {
	for i := range changes {
		t.items.replace(&changes[i].Before, &changes[i].After)
	}
}

func (t *txn) applyBatch() error {
	if err := t.batch.apply(); err != nil {
		return err
	}
	t.e.cache.shrink()
	return t.e.Err()
}

// refuse takes back what the call has done, and leaves an entry that records the refusal.
func (t *txn) refuse(refusal *Refusal) error {
	e, tried := t.e, t.entry
	t.writes.Reset()
	if tried.Total > 0 {
		e.catalog = e.cloneCatalog(e.state.catalog)
		if err := e.rollBack(); err != nil {
			return err
		}
	}
	e.counter = e.savedCounter
	clip(&tried.Call)
	t.start(&tried.Call, tried.At)
	t.entry.Refusal, t.entry.Found = refusal, tried.Found
	t.entry.Rules, t.entry.DocumentRules = tried.Rules, tried.DocumentRules
	for _, mark := range t.entry.refusalMarks() {
		e.cache.putItem(&mark.After)
	}
	return nil
}

// rollBack takes back the parts that lack their entry. It reads nothing from
// memory, so it serves after a refusal and after a crash alike.
func (e *Engine) rollBack() error {
	if err := e.writePending(); err != nil {
		return err
	}
	e.cache.forgetItems()
	b := newBatch(e.db)
	err := e.eachUnfinishedPart(func(part key, changes []Change) error {
		for _, change := range slices.Backward(changes) {
			b.items.replace(&change.After, &change.Before)
			b.writeParents(&change.After, &change.Before)
			e.cache.addParents(&change.Before)
			// Numbers above the last entry's counter were made by this call.
			if change.After.document > e.savedCounter {
				b.unset(documentKey(change.After.document))
			}
			if change.Before.document != 0 {
				b.unset(retiredKey(e.Seq()+1, change.Before.document))
			}
		}
		b.unset(part)
		return b.apply()
	})
	if err != nil {
		return err
	}
	return b.finish()
}

// eachUnfinishedPart visits, last first, the parts that follow the newest entry.
func (e *Engine) eachUnfinishedPart(visit func(part key, changes []Change) error) error {
	parts := newKey(spacePart).number(e.Seq() + 1)
	return walk(e.db, parts, prefixEnd(parts), true, func(k, value []byte) error {
		changes, err := decodePart(value)
		if err != nil {
			return err
		}
		return visit(k, changes)
	})
}
