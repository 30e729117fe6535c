package engine

// commit writes the entry and shows the call to views and to the follower.
func (t *txn) commit() error {
	before, err := t.writeAndPublish()
	if err != nil {
		return err
	}
	if before != nil {
		before.release()
	}
	if follower := t.e.follower.Load(); follower != nil {
		return (*follower).Observe(&t.entry, t.withView)
	}
	return nil
}

// writeAndPublish makes the call the newest one. For a large call it returns the snapshot that views used meanwhile.
func (t *txn) writeAndPublish() (before *sharedSnapshot, err error) {
	e, entry := t.e, &t.entry
	next := &state{
		seq:       entry.Seq,
		firstSeq:  e.state.firstSeq,
		lastReset: entry.lastReset,
		settings:  entry.Settings,
		catalog:   e.catalog.clone(),
		shift:     entry.Shift,
	}
	e.pending.mu.Lock()
	defer e.pending.mu.Unlock()
	hasRoom := len(e.pending.changes) < maxPendingItems && !e.cache.isFull()

	e.mu.Lock()
	keepPending := hasRoom && e.large == nil && entry.Seq > e.directUntil
	e.hasPending = e.hasPending || keepPending
	e.committing = next
	entry.skew = e.clock.skewAfter(entry.Shift)
	e.mu.Unlock()

	if keepPending {
		e.pending.add(entry.itemsToWrite())
	} else {
		e.pending.moveTo(t.batch)
		t.writeItems(entry.itemsToWrite())
	}
	if err := t.writeEntry(); err != nil {
		return nil, err
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.large != nil {
		before, e.large.before = e.large.before, nil
		e.large.Done = max(e.large.Done, entry.Count)
	}
	e.state, e.committing = next, nil
	e.hasPending = len(e.pending.changes) > 0
	e.clock.shift(entry.Shift)
	e.seq.Store(entry.Seq)
	return before, nil
}

// writeEntry completes the call's last batch, and applies it.
func (t *txn) writeEntry() error {
	e, entry := t.e, &t.entry
	entry.counter, entry.offset = e.counter, e.journal.bytes+t.journalBytes
	entry.Call.Document, entry.Call.typed = nil, nil
	entry.Call.Records, entry.Call.Progress = nil, nil
	t.writeNamed()
	size := t.setCoded(journalKey(entry.Seq), func(c *codec) { c.entryRecord(entry) })
	if err := t.applyBatch(); err != nil {
		return err
	}
	e.journal.bytes = entry.offset + size
	e.savedCounter, e.lastRevert = e.counter, entry.lastRevert
	e.unsaved.toReplay += 1 + entry.Total
	return nil
}

// itemsToWrite returns the changes that go with the entry, and not with an earlier part.
func (e *Entry) itemsToWrite() []Change {
	if e.Refusal != nil {
		return e.refusalMarks()
	}
	return e.Changes
}

// refusalMarks returns the change, if any, that makes the history of an item lead through a call that it refused.
func (e *Entry) refusalMarks() []Change {
	if e.Refusal == nil || e.Found == nil || !e.Found.Exists() && !e.Found.isDeleted() {
		return nil
	}
	marked := *e.Found
	marked.last = ref{seq: e.Seq}
	return []Change{{*e.Found, marked}}
}
