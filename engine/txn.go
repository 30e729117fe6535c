package engine

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

const (
	partSize    = 1000 // changes in one Pebble batch
	recentItems = 8000
)

// txn writes one call: its items, their indexes and counts, and its entry.
//
// Most calls are one batch. A larger one commits its changes in parts, each
// with the journal record that can take it back, and its entry last. Parts
// without an entry are rolled back, at once or when the store is next opened.
// So a call of any size is atomic in bounded memory.
type txn struct {
	e     *Engine
	batch *pebble.Batch
	entry Entry
	// recent holds what this batch and those just before it wrote. A call may
	// so meet an item twice, and the answer to a poll need not read the store.
	recent map[ItemKey]Item

	chains  map[strandID]struct{} // changed since the last batch
	tallies map[tallyID]struct{}
	// namedChanges finds a record in entry.Named.
	namedChanges map[NamedKey]int
	scratch      []byte
	err          error // the first failure to build the batch
}

type strandID struct {
	labelID
	status Status
	chain  uint64
}

type tallyID struct {
	labelID
	until Time
}

func (e *Engine) begin(c Call) *txn {
	t := &e.txn
	if t.chains == nil {
		t.chains, t.tallies, t.recent = map[strandID]struct{}{}, map[tallyID]struct{}{}, map[ItemKey]Item{}
		t.namedChanges = map[NamedKey]int{}
	}
	clear(t.namedChanges)
	clear(t.chains)
	clear(t.tallies)
	t.e, t.batch, t.err = e, e.db.NewBatch(), nil
	t.entry = Entry{Seq: e.seq.Load() + 1, At: e.clock.now(), Call: c, Settings: e.settings,
		DocumentRules: c.DocumentRules & AllDocumentRules,
		lastReset:     e.lastReset, resetBefore: e.lastReset}
	return t
}

// fresh returns a number above every place, chain and document so far.
func (t *txn) fresh() uint64 { return t.e.counter + 1 }

func (t *txn) moment() moment { return moment{t.entry.At, t.entry.Settings, t.fresh()} }

func (t *txn) set(k key, value []byte) { t.err = cmp.Or(t.err, t.batch.Set(k, value, nil)) }
func (t *txn) unset(k key)             { t.err = cmp.Or(t.err, t.batch.Delete(k, nil)) }

func (t *txn) load(source, id string) (Item, error) {
	if it, ok := t.recent[ItemKey{source, id}]; ok {
		return it, nil
	}
	if !t.e.seen.mayHold(ItemKey{source, id}) {
		return Item{Source: source, ID: id}, nil
	}
	return readItem(t.e.db, source, id)
}

// change writes what a rule made of an item, after finding it a chain.
func (t *txn) change(before, after Item) error {
	t.e.counter = max(t.e.counter, after.Place)
	founder := false
	switch {
	case after.Hold == Free:
		after.chain = 0
	case after.Place != before.Place || after.Until != before.Until || after.Hold != before.Hold:
		after.chain = t.e.catalog.label(after.Source, after.Queue).chainFor(&after)
		if founder = after.chain == 0; founder {
			after.chain = t.fresh()
			t.e.counter++
		}
	}
	return t.record(before, after, founder)
}

// record writes after as it is, and journals the change.
func (t *txn) record(before, after Item, founder bool) error {
	if len(t.entry.Changes) == partSize {
		if err := t.commitPart(); err != nil {
			return err
		}
	}
	after.last = ref{t.entry.Seq, t.entry.parts}
	t.entry.Changes = append(t.entry.Changes, Change{before, after})
	t.entry.Total++
	if before.document != 0 && before.document != after.document {
		t.retire(&before)
	}
	t.write(&before, &after, founder)
	return t.err
}

// retire lets go of a document. It normally lives as long as the entry, so that
// the call can be taken back. What a connector overwrites goes at once: a long
// run would otherwise keep every version of every document.
func (t *txn) retire(it *Item) {
	if c := &t.entry.Call; c.Op == OpIndex && c.Wire != nil {
		t.unset(documentKey(it.document))
	} else {
		t.set(garbageKey(t.entry.Seq, it.document), itemKey(spaceItem, it.Source, it.ID))
	}
}

func (t *txn) storeDocument(document []byte) uint64 {
	if len(document) == 0 {
		return 0
	}
	t.e.counter++
	t.set(documentKey(t.e.counter), document)
	return t.e.counter
}

// isGrave reports whether it is what a deleted item leaves, and no blank.
func isGrave(it *Item) bool { return !it.Exists() && it.last != ref{} }

// write replaces before with after in the items, the indexes and the counts.
func (t *txn) write(before, after *Item, founder bool) {
	t.recent[after.Key()] = *after
	if !before.Exists() {
		t.e.seen.add(after.Key())
	}
	moved := before.Status != after.Status || before.Queue != after.Queue || before.chain != after.chain ||
		before.Place != after.Place || before.Until != after.Until
	// Adding comes first: removing could empty, and so close, the chain that
	// after was given.
	if moved && after.Exists() {
		t.e.catalog.add(after, founder, t.entry.Seq)
		t.touch(after)
	}
	if moved && before.Exists() {
		t.err = cmp.Or(t.err, t.e.catalog.remove(before))
		t.touch(before)
		t.unset(lineKey(before))
	}
	if isGrave(before) && !isGrave(after) {
		t.unset(itemKey(spaceGrave, before.Source, before.ID))
	}
	if before.Exists() && !after.Exists() {
		t.unset(itemKey(spaceItem, before.Source, before.ID))
	}
	switch t.scratch = encodeItem(t.scratch[:0], after); {
	case after.Exists():
		k := lineKey(after)
		if t.set(k, t.scratch); moved {
			t.set(itemKey(spaceItem, after.Source, after.ID), k[len(linesOf(after.Source)):])
		}
	case isGrave(after):
		t.set(itemKey(spaceGrave, after.Source, after.ID), t.scratch)
	}
	if before.Container != after.Container {
		if before.Container != "" {
			t.unset(childKey(before.Source, before.Container, before.ID))
		}
		if after.Container != "" {
			t.set(childKey(after.Source, after.Container, after.ID), nil)
		}
	}
	if before.ACLParent != after.ACLParent {
		if before.ACLParent != (ItemKey{}) {
			t.unset(aclChildKey(before))
		}
		if after.ACLParent != (ItemKey{}) {
			t.set(aclChildKey(after), nil)
		}
	}
}

func (t *txn) touch(it *Item) {
	id := labelID{it.Source, it.Queue}
	t.chains[strandID{id, it.Status, it.chain}] = struct{}{}
	if it.Hold == Reserved {
		t.tallies[tallyID{id, it.Until}] = struct{}{}
	}
}

// writeCatalog adds the chains and tallies that changed to the batch.
func (t *txn) writeCatalog() {
	var emptied label
	for id := range t.chains {
		k := chainKey(spaceChain, id.source, id.label, id.status, id.chain)
		if ch := cmp.Or(t.e.catalog[id.labelID], &emptied).chain(id.status, id.chain); ch != nil {
			t.setCoded(k, func(c *codec) { c.chain(ch) })
		} else {
			t.unset(k)
		}
	}
	for id := range t.tallies {
		k, l := tallyKey(id.source, id.label, id.until), cmp.Or(t.e.catalog[id.labelID], &emptied)
		if i, found := l.findTally(id.until); found {
			t.setCoded(k, func(c *codec) { number(c, &l.tallies[i].count) })
		} else {
			t.unset(k)
		}
	}
	clear(t.chains)
	clear(t.tallies)
}

// setCoded returns the size of the value.
func (t *txn) setCoded(k key, layout func(*codec)) uint64 {
	c := codec{buf: t.scratch[:0]}
	layout(&c)
	t.scratch = c.buf
	t.set(k, c.buf)
	return uint64(len(c.buf))
}

// setRecord is setCoded for a record that begins with its format.
func (t *txn) setRecord(k key, layout func(*codec)) uint64 {
	return t.setCoded(k, func(c *codec) {
		c.buf = append(c.buf, recordTag)
		layout(c)
	})
}

func (t *txn) commitPart() error {
	k := partKey(ref{t.entry.Seq, t.entry.parts})
	t.e.journalBytes += t.setRecord(k, func(c *codec) { c.changes(&t.entry.Changes, &Item{}) })
	t.entry.parts++
	t.entry.Changes = t.entry.Changes[:0]
	return t.commitBatch()
}

// commitBatch applies the batch without waiting for the disk, and starts another.
func (t *txn) commitBatch() error {
	if t.writeCatalog(); t.err != nil {
		return t.err
	}
	if err := t.e.db.Apply(t.batch, pebble.NoSync); err != nil {
		return err
	}
	if t.batch.Reset(); len(t.recent) > recentItems {
		clear(t.recent)
	}
	return t.e.Err()
}

// rollBack takes back, last first, the parts that lack their entry. It reads
// nothing from memory, so it serves after a refusal and after a crash alike.
func (e *Engine) rollBack() (err error) {
	if e.catalog, err = loadCatalog(e.db, e.seq.Load()+1); err != nil {
		return err
	}
	t := e.begin(Call{})
	clear(t.recent)
	seq := t.entry.Seq
	err = walk(e.db, partKey(ref{seq: seq}), partKey(ref{seq: seq + 1}), true, func(k, value []byte) error {
		changes, err := decodePart(value)
		if err != nil {
			return err
		}
		for _, change := range slices.Backward(changes) {
			t.write(&change.After, &change.Before, false)
			// Numbers above the last entry's counter were made by this call.
			if document := change.After.document; document > e.committedCounter {
				t.unset(documentKey(document))
			} else if document != 0 && document != change.Before.document {
				t.retire(&change.After)
			}
			if change.Before.document != 0 {
				t.unset(garbageKey(seq, change.Before.document))
			}
		}
		t.unset(k)
		return t.commitBatch()
	})
	return cmp.Or(err, t.batch.Close())
}
