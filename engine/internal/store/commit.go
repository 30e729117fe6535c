package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
//
// Parts. After PartSize changes the call is large. Its batch is written with those changes as a part, and it goes on
// with an empty one, so that a call of any size is atomic in bounded memory. Views keep a snapshot from before the
// first part, and reads are answered from that (reads.go).
//
// Refuse. If apply returns a refusal, the batch is dropped, the parts are rolled back, and the entry starts again with
// only the refusal.
//
// Publish. The entry is written, without waiting for the disk, and the new state replaces the old. The items either
// go with it or stay pending (pending.go). A view that opens meanwhile looks for the entry in its snapshot, and so
// learns which of the two states is its own. Then the follower sees the entry.
//
// Clean up. Now and then the catalog is saved and the journal trimmed (trim.go).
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

// Commit makes a call, which apply carries out, without waiting for the disk. If apply returns a *Refusal, all that it
// did is taken back and the entry records the refusal. Any other error means that the store failed.
func (s *Store) Commit(ctx context.Context, c *queue.Call, apply func(*Txn) error) (queue.Entry, error) {
	s.callMu.Lock()
	defer s.callMu.Unlock()
	return s.run(ctx, c, apply)
}

// run is Commit for the holder of callMu.
func (s *Store) run(ctx context.Context, c *queue.Call, apply func(*Txn) error) (entry queue.Entry, err error) {
	if err := s.usable(); err != nil {
		return queue.Entry{}, err
	}
	defer s.catch(&err)
	t := s.begin(ctx, c)
	err = apply(t)
	changes := t.Entry.Total
	if refusal, refused := errors.AsType[*queue.Refusal](err); refused {
		err = t.refuse(refusal)
	}
	if err != nil {
		return queue.Entry{}, err
	}
	if err := t.commit(); err != nil {
		return queue.Entry{}, err
	}
	entry = t.Entry
	if err := s.cleanUpAfter(changes); err != nil {
		return queue.Entry{}, err
	}
	return entry, s.endLargeCall()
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
	// Look gives a view of the store as it was before the call.
	Look func(use func(*View) error) error

	store *Store
	*batch
	ctx          context.Context
	namedChanges map[queue.NamedKey]int // finds a record in Entry.Named
	journalBytes uint64                 // of the call's parts, and of the documents that it retired
}

// begin starts a call. It needs callMu.
func (s *Store) begin(ctx context.Context, c *queue.Call) *Txn {
	s.applyHeadHints()
	t := &s.txn
	t.ctx = ctx
	t.start(c, s.Now())
	return t
}

func (t *Txn) start(c *queue.Call, now queue.Time) {
	state := t.store.state
	clear(t.namedChanges)
	t.journalBytes = 0
	t.Entry = queue.Entry{
		Seq:           state.seq + 1,
		At:            now,
		Call:          *c,
		DocumentRules: c.DocumentRules,
		Settings:      state.settings,
		Stored: queue.EntryStorage{
			LastReset:   state.lastReset,
			ResetBefore: state.lastReset,
			LastRevert:  t.store.lastRevert,
		},
	}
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

// Item returns what is known of an id, with what the call has made of it so far.
func (t *Txn) Item(source, id string) (queue.Item, error) {
	if it, known := t.store.cache.item(queue.ItemKey{Source: source, ID: id}); known {
		return it, nil
	}
	return readItem(t.store.db, source, id)
}

// Named returns the value of a record, with what the call has made of it so far.
func (t *Txn) Named(key queue.NamedKey) (string, error) {
	if i, changed := t.namedChanges[key]; changed {
		return t.Entry.Named[i].After, nil
	}
	if value, cached := t.store.cache.named[key]; cached {
		return value, nil
	}
	value, err := readText(t.store.db, namedKey(key))
	if err == nil && (key.Kind == queue.NamedSchema || key.Kind == queue.NamedStrict) {
		t.store.cache.named[key] = value
	}
	return value, err
}

// SetNamed changes a record. The store gets the change with the call's entry,
// so rolling back the parts of a large call need not know of named records.
func (t *Txn) SetNamed(key queue.NamedKey, value string) error {
	if i, changed := t.namedChanges[key]; changed {
		t.Entry.Named[i].After = value
		return nil
	}
	before, err := t.Named(key)
	if err != nil {
		return err
	}
	t.namedChanges[key] = len(t.Entry.Named)
	t.Entry.Named = append(t.Entry.Named, queue.NamedChange{Key: key, Before: before, After: value})
	return nil
}

// ChangeSettings replaces the settings.
func (t *Txn) ChangeSettings(settings queue.Settings) {
	if t.Entry.SettingsBefore == nil {
		t.Entry.SettingsBefore = new(t.Entry.Settings)
	}
	t.Entry.Settings = settings
}

// Change writes what a rule made of an item, after finding it a chain.
func (t *Txn) Change(before, after queue.Item) error {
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
	return t.record(&before, &after, startsChain)
}

// record writes after as it is, and journals the change.
func (t *Txn) record(before, after *queue.Item, startsChain bool) error {
	if len(t.Entry.Changes) == PartSize {
		if err := t.CommitPart(); err != nil {
			return err
		}
	}
	after.Stored.Last = queue.Ref{Seq: t.Entry.Seq, Part: t.Entry.Stored.Parts}
	t.Entry.Changes = append(t.Entry.Changes, queue.Change{Before: *before, After: *after})
	t.Entry.Total++
	if before.Stored.Document != 0 && before.Stored.Document != after.Stored.Document {
		t.retireDocument(before)
	}
	t.writeParents(before, after)
	t.store.cache.putItem(after)
	return t.store.recount(before, after, startsChain)
}

// StoreDocument gives it a document, unless that is empty. The change to it must follow in the same part.
func (t *Txn) StoreDocument(it *queue.Item, document []byte) {
	if len(document) > 0 {
		it.Stored.Document, it.Stored.DocumentSize = t.nextNumber(), len(document)
		t.set(documentKey(it.Stored.Document), document)
	}
}

// retireDocument keeps the document that an item loses for as long as the call's
// entry, so that the call can be shown and taken back. It counts as part of the journal.
func (t *Txn) retireDocument(it *queue.Item) {
	t.set(retiredKey(t.Entry.Seq, it.Stored.Document), itemKey(spaceItem, it.Source, it.ID))
	t.journalBytes += uint64(it.Stored.DocumentSize)
}

// Work is the progress of a large call.
type Work struct {
	Op          queue.Op
	Done, Total int // items; Total is 0 where it is not known beforehand
}

// largeCall is a call under way that may take more than one batch. It lasts until
// the follower has seen it and the store has cleaned up after it. Store.mu guards it.
type largeCall struct {
	Work
	seq       uint64
	before    *sharedSnapshot // what views see until the call commits; nil from then on
	cancelled bool
	reads     []*queue.Entry // answered meanwhile, to be journalled after it
}

// Busy returns the progress of the large call that is under way, if there is one.
func (s *Store) Busy() (work Work, busy bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large == nil {
		return Work{}, false
	}
	return s.large.Work, true
}

// CancelWork cancels the large call that is under way, if there is one, as the
// end of its context would. A call in its last thousand items still succeeds.
func (s *Store) CancelWork() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large != nil {
		s.large.cancelled = true
	}
}

// Expect says how many items the call will change, as far as that is known.
func (t *Txn) Expect(total int) {
	if total > PartSize {
		t.BecomeLarge(total)
	}
}

// BecomeLarge lets reads go on beside the call. It must come before the call's first batch.
func (t *Txn) BecomeLarge(total int) {
	s := t.store
	t.err = cmp.Or(t.err, s.writePending())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large == nil {
		s.large = &largeCall{Work: Work{Op: t.Entry.Call.Op, Total: total}, seq: t.Entry.Seq, before: s.newSnapshot()}
		close(s.largeBegan)
	}
}

// CommitPartIfFull ends a part between two changes, for a call whose next change brings a document. That has to be in
// the same part as its change.
func (t *Txn) CommitPartIfFull() error {
	if len(t.Entry.Changes) < PartSize && t.writes.Len() <= maxBatchBytes {
		return nil
	}
	return t.CommitPart()
}

// CommitPart writes the changes so far as a part.
func (t *Txn) CommitPart() error {
	t.BecomeLarge(0)
	k := partKey(queue.Ref{Seq: t.Entry.Seq, Part: t.Entry.Stored.Parts})
	t.journalBytes += t.setCoded(k, func(c *codec) { c.partRecord(&t.Entry.Changes) })
	t.Entry.Stored.Parts++
	t.writeItems(t.Entry.Changes)
	t.Entry.Changes = t.Entry.Changes[:0]
	if err := t.applyBatch(); err != nil {
		return err
	}
	return t.reportProgress()
}

func (t *Txn) writeItems(changes []queue.Change) {
	for i := range changes {
		t.items.replace(&changes[i].Before, &changes[i].After)
	}
}

func (t *Txn) applyBatch() error {
	if err := t.apply(); err != nil {
		return err
	}
	t.store.cache.shrink()
	return t.store.Err()
}

// reportProgress returns a refusal if the call has been cancelled.
func (t *Txn) reportProgress() error {
	s := t.store
	s.mu.Lock()
	s.large.Done = t.Entry.Count
	if s.large.Total > 0 {
		s.large.Total = max(s.large.Total, s.large.Done)
	}
	work := s.large.Work
	s.mu.Unlock()

	c := &t.Entry.Call
	if c.Progress != nil {
		c.Progress(work.Done, work.Total)
	}
	s.mu.Lock()
	cancelled := s.large.cancelled
	s.mu.Unlock()
	if !cancelled && t.ctx.Err() == nil {
		return nil
	}
	// Refuse keeps a replay of the journal from making the call after all.
	c.Refuse = queue.Refusef(queue.Cancelled, "the %s was cancelled, and nothing has changed", c.Op)
	return c.Refuse
}

// refuse takes back what the call has done, and leaves an entry that records the refusal.
func (t *Txn) refuse(refusal *queue.Refusal) error {
	s, tried := t.store, t.Entry
	t.writes.Reset()
	if tried.Total > 0 {
		s.catalog = s.cloneCatalog(s.state.catalog)
		if err := s.rollBack(); err != nil {
			return err
		}
	}
	s.counter = s.savedCounter
	queue.Clip(&tried.Call)
	t.start(&tried.Call, tried.At)
	t.Entry.Refusal, t.Entry.Found = refusal, tried.Found
	t.Entry.Rules, t.Entry.DocumentRules = tried.Rules, tried.DocumentRules
	for _, mark := range refusalMarks(&t.Entry) {
		s.cache.putItem(&mark.After)
	}
	return nil
}

// rollBack takes back the parts that lack their entry. It reads nothing from
// memory, so it serves after a refusal and after a crash alike.
func (s *Store) rollBack() error {
	if err := s.writePending(); err != nil {
		return err
	}
	s.cache.forgetItems()
	b := newBatch(s.db)
	err := s.eachUnfinishedPart(func(part key, changes []queue.Change) error {
		for _, change := range slices.Backward(changes) {
			b.items.replace(&change.After, &change.Before)
			b.writeParents(&change.After, &change.Before)
			s.cache.addParents(&change.Before)
			// Numbers above the last entry's counter were made by this call.
			if change.After.Stored.Document > s.savedCounter {
				b.unset(documentKey(change.After.Stored.Document))
			}
			if change.Before.Stored.Document != 0 {
				b.unset(retiredKey(s.Seq()+1, change.Before.Stored.Document))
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
func (s *Store) eachUnfinishedPart(visit func(part key, changes []queue.Change) error) error {
	parts := newKey(spacePart).number(s.Seq() + 1)
	return walk(s.db, parts, prefixEnd(parts), true, func(k, value []byte) error {
		changes, err := decodePart(value)
		if err != nil {
			return err
		}
		return visit(k, changes)
	})
}

// commit writes the entry and shows the call to views and to the follower.
func (t *Txn) commit() error {
	before, err := t.writeAndPublish()
	if err != nil {
		return err
	}
	if before != nil {
		before.release()
	}
	if follower := t.store.follower.Load(); follower != nil {
		return (*follower).Observe(&t.Entry, t.Look)
	}
	return nil
}

// writeAndPublish makes the call the newest one. For a large call it returns the snapshot that views used meanwhile.
func (t *Txn) writeAndPublish() (before *sharedSnapshot, err error) {
	s, entry := t.store, &t.Entry
	next := &state{
		seq:       entry.Seq,
		firstSeq:  s.state.firstSeq,
		lastReset: entry.Stored.LastReset,
		settings:  entry.Settings,
		catalog:   s.catalog.clone(),
		shift:     entry.Shift,
	}
	s.pending.mu.Lock()
	defer s.pending.mu.Unlock()
	hasRoom := len(s.pending.changes) < maxPendingItems && !s.cache.isFull()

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
		t.writeItems(itemsToWrite(entry))
	}
	if err := t.writeEntry(); err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large != nil {
		before, s.large.before = s.large.before, nil
		s.large.Done = max(s.large.Done, entry.Count)
	}
	s.state, s.committing = next, nil
	s.hasPending = len(s.pending.changes) > 0
	s.clock.shift(entry.Shift)
	s.seq.Store(entry.Seq)
	return before, nil
}

// writeEntry completes the call's last batch, and applies it.
func (t *Txn) writeEntry() error {
	s, entry := t.store, &t.Entry
	entry.Stored.Counter, entry.Stored.Offset = s.counter, s.journal.bytes+t.journalBytes
	entry.Call = entry.Call.Journalled()
	t.writeNamed()
	size := t.setCoded(journalKey(entry.Seq), func(c *codec) { c.entryRecord(entry) })
	if err := t.applyBatch(); err != nil {
		return err
	}
	s.journal.bytes = entry.Stored.Offset + size
	s.savedCounter, s.lastRevert = s.counter, entry.Stored.LastRevert
	s.unsaved.toReplay += 1 + entry.Total
	return nil
}

// writeNamed adds the call's named records to the batch.
func (t *Txn) writeNamed() {
	for _, change := range t.Entry.Named {
		delete(t.store.cache.named, change.Key)
		if change.After == "" {
			t.unset(namedKey(change.Key))
		} else {
			t.set(namedKey(change.Key), []byte(change.After))
		}
	}
}

// itemsToWrite returns the changes that go with the entry, and not with an earlier part.
func itemsToWrite(e *queue.Entry) []queue.Change {
	if e.Refusal != nil {
		return refusalMarks(e)
	}
	return e.Changes
}

// refusalMarks returns the change, if any, that makes the history of an item lead through a call that it refused.
func refusalMarks(e *queue.Entry) []queue.Change {
	if e.Refusal == nil || e.Found == nil || !e.Found.Exists() && !isDeleted(e.Found) {
		return nil
	}
	marked := *e.Found
	marked.Stored.Last = queue.Ref{Seq: e.Seq}
	return []queue.Change{{Before: *e.Found, After: marked}}
}

// cleanUpAfter is the work between calls, after one that wrote so many changes.
func (s *Store) cleanUpAfter(changes int) error {
	if s.unsaved.toReplay >= saveCatalogAfter {
		if err := s.saveCatalog(); err != nil {
			return err
		}
	}
	if err := s.coverTombstones(changes); err != nil {
		return err
	}
	return s.trim()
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
