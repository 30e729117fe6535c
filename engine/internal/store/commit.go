package store

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// This file is the path by which a call reaches the disk.
//
// # Invariants
//
//  1. Calls take effect one at a time, under callMu, in the order of the journal.
//  2. A call has happened if and only if its entry is in the store. The entry is in the call's last batch, with its
//     named records, and Pebble keeps a batch wholly or not at all, and batches in their order.
//  3. Whatever reaches the store before the entry can be taken back from the store alone: each part holds its items
//     as they were. So a refusal, a cancellation and a crash all end in the same rollBack.
//  4. Whatever reaches the store after the entry follows from it. That is so for pending items and for the catalog.
//     Open replays the entries since the catalog was saved, and the journal is never trimmed past that call.
//  5. A view sees the store after a whole call: a Pebble snapshot that lacks no item, and the state of the same call.
//  6. Nothing is reported before Sync has returned. After any failure memory and disk may disagree, so every further
//     call is refused until the store is opened again.
//
// # Stages
//
// Begin. The Txn starts an entry from the state of the last call.
//
// Apply. The caller reads items and hands over what the rules make of them. Each Change goes into the entry, the
// cache and the catalog, and its documents and parent links into the batch. Nobody else can see any of that yet.
// A failure or a cancellation stops the Txn: its walks end, its changes are ignored, and the call ends with that error.
//
// Parts. After PartSize changes the call is large. Its batch is written with those changes as a part, and it goes on
// with an empty one, so that a call of any size is atomic in bounded memory. Views keep a snapshot from before the
// first part, and reads are answered from that (large.go).
//
// Refuse. If apply returns a refusal, the batch is dropped, the parts are rolled back, and the entry starts again with
// only the refusal.
//
// Publish. The entry is written, without waiting for the disk, and the new state replaces the old. The items either
// go with it or stay pending (pending.go). A view that opens meanwhile looks for the entry in its snapshot, and so
// learns which of the two states is its own. Then the follower sees the entry.
//
// Clean up. Now and then the catalog is saved, the journal trimmed (trim.go) and the chains' heads moved (line.go).
//
// Sync. The caller waits for the disk after callMu is free again, so that concurrent calls share one flush.
//
// # Locks
//
// They are taken in the order callMu, pending.mu, mu. Only the first two are held while Pebble may wait for the disk.
//
// # What was turned down
//
// One batch for a call of any size would need no parts and no rollBack, but a sweep of a million items would have to
// fit in memory. A sync under callMu would spare callers the second step, but each would wait for a flush of its own.

// Commit makes a call, which apply carries out, without waiting for the disk. If apply refuses it, all that it did is
// taken back and the entry records the refusal. An error means that the store failed.
func (s *Store) Commit(ctx context.Context, c *queue.Call, apply func(*Txn) *queue.Refusal) (queue.Entry, error) {
	s.callMu.Lock()
	defer s.callMu.Unlock()
	return s.run(ctx, c, apply)
}

// run is Commit for the holder of callMu.
func (s *Store) run(ctx context.Context, c *queue.Call, apply func(*Txn) *queue.Refusal) (_ queue.Entry, err error) {
	if err := s.usable(); err != nil {
		return queue.Entry{}, err
	}
	defer s.catch(&err)
	t := &s.txn
	t.ctx = ctx
	t.begin(c, s.Now())
	if refusal := apply(t); refusal != nil {
		t.fail(refusal)
	}
	changes := t.Entry.Total
	if refusal, refused := errors.AsType[*queue.Refusal](t.Err()); refused {
		t.refuse(refusal)
	}
	t.commit()
	entry := t.Entry
	if err := t.Err(); err != nil {
		return queue.Entry{}, err
	}
	t.fail(s.cleanUpAfter(changes))
	t.endLargeCall()
	return entry, t.Err()
}

const (
	// PartSize is the most changes in one Pebble batch.
	PartSize      = 1000
	maxBatchBytes = 4 << 20 // ends a batch early when its documents are large
)

// Txn is the call under way. Its methods read the store with the call's changes so far, and add to those.
type Txn struct {
	// Entry is the call's record so far. The caller adds the rules that fire, and the counts.
	Entry queue.Entry

	*batch
	store        *Store
	ctx          context.Context
	namedChanges map[queue.NamedKey]int // finds a record in Entry.Named
	journalBytes uint64                 // of the call's parts, and of the documents that it retired
}

func (t *Txn) begin(c *queue.Call, now queue.Time) {
	state, last := t.store.state.Load(), t.store.last
	clear(t.namedChanges)
	t.journalBytes = 0
	t.Entry = queue.Entry{
		Seq:           state.Seq + 1,
		At:            now,
		Call:          *c,
		DocumentRules: c.DocumentRules,
		Settings:      state.Settings,
	}
	t.Entry.Stored = queue.EntryStorage{LastReset: last.LastReset, ResetBefore: last.LastReset}
	t.Entry.Stored.LastRevert = last.LastRevert
}

// Moment is what the rules may know just now. It puts the back of the line above every place, chain and
// document number so far.
func (t *Txn) Moment() queue.Moment {
	s := t.store
	return queue.Moment{Now: t.Entry.At, Settings: t.Entry.Settings, Back: s.counter + 1, Reversed: s.reversed}
}

func (t *Txn) nextNumber() uint64 {
	t.store.counter++
	return t.store.counter
}

// Before gives use a view of the store as it was before the call. Its walks end when the Txn stops.
func (t *Txn) Before(use func(*View)) {
	t.fail(t.store.lookInCall(func(v *View) error {
		v.err = t.err
		use(v)
		return nil
	}))
}

// Item returns what is known of an id, with what the call has made of it so far.
func (t *Txn) Item(id queue.ItemKey) queue.Item {
	if cached := t.store.cache.items[id]; cached != nil {
		return *cached
	}
	if !t.store.cache.written.mayHold(spaceItem, id) {
		return queue.Item{Source: id.Source, ID: id.ID}
	}
	return t.storedItem(id)
}

// Named returns the value of a record, with what the call has made of it so far.
func (t *Txn) Named(key queue.NamedKey) string {
	if i, changed := t.namedChanges[key]; changed {
		return t.Entry.Named[i].After
	}
	return t.storedNamed(key)
}

// SetNamed changes a record. The store gets the change with the call's entry,
// so rolling back the parts of a large call need not know of named records.
func (t *Txn) SetNamed(key queue.NamedKey, value string) {
	if _, changed := t.namedChanges[key]; !changed {
		t.namedChanges[key] = len(t.Entry.Named)
		t.Entry.Named = append(t.Entry.Named, queue.NamedChange{Key: key, Before: t.storedNamed(key)})
	}
	t.Entry.Named[t.namedChanges[key]].After = value
}

// Set changes a setting.
func (t *Txn) Set(setting queue.Setting, value time.Duration) {
	if t.Entry.SettingsBefore == nil {
		t.Entry.SettingsBefore = new(t.Entry.Settings)
	}
	t.Entry.Settings[setting] = value
}

// Change writes what a rule made of an item, after finding it a chain.
func (t *Txn) Change(before, after queue.Item) {
	t.store.counter = max(t.store.counter, after.Place)
	startsChain := false
	switch {
	case after.Hold == queue.Free:
		after.Stored.Chain = 0
	case after.Place != before.Place || after.Until != before.Until || after.Hold != before.Hold:
		after.Stored.Chain = t.store.catalog.chainFor(&after)
		if after.Stored.Chain == 0 {
			after.Stored.Chain, startsChain = t.nextNumber(), true
		}
	}
	t.record(&before, &after, startsChain)
}

// record writes after as it is, and journals the change.
func (t *Txn) record(before, after *queue.Item, startsChain bool) {
	if len(t.Entry.Changes) == PartSize {
		t.CommitPart()
	}
	if t.Err() != nil {
		return
	}
	after.Stored.Last = queue.Ref{Seq: t.Entry.Seq, Part: t.Entry.Stored.Parts}
	t.Entry.Changes = append(t.Entry.Changes, queue.Change{Before: *before, After: *after})
	t.Entry.Total++
	if before.HasDocument() && before.Stored.Document != after.Stored.Document {
		// The document stays for as long as the entry, so that the call can be shown and taken back.
		t.set(retiredKey(t.Entry.Seq, before.Stored.Document), itemKey(spaceItem, before.Key()))
		t.journalBytes += uint64(before.Stored.DocumentSize)
	}
	t.replaceLinks(before, after)
	t.store.cache.put(after)
	t.store.heads.note(before)
	t.fail(t.store.catalog.replace(before, after, startsChain))
}

// StoreDocument gives it a document, unless that is empty. The change to it must follow in the same part.
func (t *Txn) StoreDocument(it *queue.Item, document []byte) {
	if len(document) > 0 {
		it.Stored.Document, it.Stored.DocumentSize = t.nextNumber(), len(document)
		t.set(documentKey(it.Stored.Document), document)
	}
}

// IsFull reports whether the part should end before a change that brings a document.
func (t *Txn) IsFull() bool {
	return len(t.Entry.Changes) == PartSize || t.writes.Len() > maxBatchBytes
}

// CommitPart writes the changes so far as a part, if there are any.
func (t *Txn) CommitPart() {
	if len(t.Entry.Changes) == 0 || t.Err() != nil {
		return
	}
	t.BecomeLarge(0)
	part := t.encode(func(c *codec) { c.partRecord(&t.Entry.Changes) })
	t.set(partKey(queue.Ref{Seq: t.Entry.Seq, Part: t.Entry.Stored.Parts}), part)
	t.journalBytes += uint64(len(part))
	t.Entry.Stored.Parts++
	t.replaceItems(t.Entry.Changes)
	t.Entry.Changes = t.Entry.Changes[:0]
	t.applyBatch()
	t.reportProgress()
}

// applyBatch may leave items pending only while the cache is not full.
func (t *Txn) applyBatch() {
	t.apply()
	t.fail(t.store.Err())
	if len(t.store.cache.items) > cachedItems {
		clear(t.store.cache.items)
	}
}

// refuse takes back what the call has done, and leaves an entry that records the refusal.
func (t *Txn) refuse(refusal *queue.Refusal) {
	s, tried := t.store, t.Entry
	*t.err = nil
	t.writes.Reset()
	if tried.Total > 0 {
		s.catalog = s.cloneCatalog(s.state.Load().catalog)
		t.fail(s.rollBack())
	}
	s.counter = s.last.Counter
	queue.Clip(&tried.Call)
	t.begin(&tried.Call, tried.At)
	t.Entry.Refusal, t.Entry.Found = refusal, tried.Found
	t.Entry.Rules, t.Entry.DocumentRules = tried.Rules, tried.DocumentRules
	for _, mark := range itemsToWrite(&t.Entry) {
		s.cache.put(&mark.After)
	}
}

// rollBack takes back the parts that lack their entry. It reads nothing from
// memory, so it serves after a refusal and after a crash alike.
func (s *Store) rollBack() error {
	b := newBatch(s.db)
	b.fail(s.writePending())
	clear(s.cache.items)
	for part, record := range b.unfinishedParts(s.Seq()) {
		for _, change := range slices.Backward(decode(b.reader, record, (*codec).partRecord)) {
			b.replaceItem(&change.After, &change.Before)
			b.replaceLinks(&change.After, &change.Before)
			// Numbers above the last entry's counter were made by this call.
			if change.After.Stored.Document > s.last.Counter {
				b.unset(documentKey(change.After.Stored.Document))
			}
			if change.Before.HasDocument() {
				b.unset(retiredKey(s.Seq()+1, change.Before.Stored.Document))
			}
		}
		b.unset(part)
		b.apply()
	}
	return b.finish()
}

// unfinishedParts yields, last first, the parts that follow the newest entry.
func (r reader) unfinishedParts(newest uint64) iter.Seq2[[]byte, []byte] {
	parts := newKey(spacePart).number(newest + 1)
	return r.between(parts, prefixEnd(parts), true)
}

// commit writes the entry and shows the call to views and to the follower, unless the Txn has stopped.
func (t *Txn) commit() {
	if t.Err() != nil {
		return
	}
	if before := t.writeAndPublish(); before != nil {
		before.release()
	}
	if follower := t.store.follower.Load(); follower != nil && t.Err() == nil {
		t.fail((*follower).Observe(&t.Entry, t.store.lookInCall))
	}
}

// writeAndPublish makes the call the newest one. For a large call it returns the snapshot that views used meanwhile.
func (t *Txn) writeAndPublish() (before *sharedSnapshot) {
	s, entry := t.store, &t.Entry
	next := &state{
		Seq:       entry.Seq,
		FirstSeq:  s.state.Load().FirstSeq,
		LastReset: entry.Stored.LastReset,
		Settings:  entry.Settings,
		catalog:   s.catalog.clone(),
		shift:     entry.Shift,
	}
	s.pending.mu.Lock()
	defer s.pending.mu.Unlock()
	hasRoom := len(s.pending.changes) < maxPendingItems && len(s.cache.items) <= cachedItems

	s.mu.Lock()
	keepPending := hasRoom && s.large == nil && entry.Seq > s.directUntil
	s.hasPending = s.hasPending || keepPending
	s.committing = next
	entry.Stored.Skew = s.clock.skewAfter(entry.Shift)
	s.mu.Unlock()

	if keepPending {
		s.pending.add(itemsToWrite(entry))
	} else {
		s.pending.moveTo(t.batch)
		t.replaceItems(itemsToWrite(entry))
	}
	t.writeEntry()
	if t.Err() != nil {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large != nil {
		before, s.large.before = s.large.before, nil
		s.large.Done = max(s.large.Done, entry.Count)
	}
	s.state.Store(next)
	s.committing = nil
	s.hasPending = len(s.pending.changes) > 0
	s.clock.shift(entry.Shift)
	return before
}

// writeEntry completes the call's last batch, and applies it.
func (t *Txn) writeEntry() {
	s, entry := t.store, &t.Entry
	entry.Stored.Counter, entry.Stored.Offset = s.counter, s.journal.bytes+t.journalBytes
	entry.Call = entry.Call.Journalled()
	for _, change := range entry.Named {
		if change.After == "" {
			t.unset(namedKey(change.Key))
		} else {
			t.set(namedKey(change.Key), []byte(change.After))
		}
	}
	record := t.encode(func(c *codec) { c.entryRecord(entry) })
	t.set(journalKey(entry.Seq), record)
	t.applyBatch()
	s.last, s.journal.bytes = entry.Stored, entry.Stored.Offset+uint64(len(record))
	s.toReplay += 1 + entry.Total
}

// itemsToWrite returns the changes that go with the entry, and not with an earlier part. For a refusal that is the
// change, if any, that makes the history of its item lead through it.
func itemsToWrite(e *queue.Entry) []queue.Change {
	if e.Refusal == nil || e.Found == nil || !e.Found.Exists() && !isDeleted(e.Found) {
		return e.Changes
	}
	marked := *e.Found
	marked.Stored.Last = queue.Ref{Seq: e.Seq}
	return []queue.Change{{Before: *e.Found, After: marked}}
}

// cleanUpAfter is the work between calls, after one that wrote so many changes.
func (s *Store) cleanUpAfter(changes int) error {
	if s.toReplay >= saveCatalogAfter {
		if err := s.saveCatalog(); err != nil {
			return err
		}
	}
	if err := s.coverTombstones(changes); err != nil {
		return err
	}
	if err := s.trim(); err != nil {
		return err
	}
	return s.moveHeads() // last, since the others may have written the pending items
}

// Sync waits until every call so far is on disk. It runs outside the lock, so
// concurrent callers share one flush.
func (s *Store) Sync() error {
	if !s.durable {
		return nil
	}
	return s.whileOpen(func() (err error) {
		defer s.catch(&err)
		return syncLog(s.db)
	})
}
