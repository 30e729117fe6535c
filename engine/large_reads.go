package engine

import "context"

// Gets and requests change nothing, but they are calls, and so are journalled.
// During a large call they are answered from a view, and journalled after it.

// maxWaitingReads bounds largeCall.reads. Further reads wait for the call to end.
// It is well below the journal's bound, so that they cannot push the call out of it.
const maxWaitingReads = defaultJournalCalls / 2

// read makes a get or a request.
func (e *Engine) read(ctx context.Context, c *Call) (Entry, error) {
	for !e.callMu.TryLock() {
		e.mu.Lock()
		large, began := e.large, e.largeBegan
		isFull := large != nil && len(large.reads) == maxWaitingReads
		e.mu.Unlock()
		if large != nil && !isFull {
			if entry, answered, err := e.readDuring(large, c); answered || err != nil {
				return entry, err
			}
			continue
		}
		if isFull {
			began = nil
		}
		if e.lockCallsUnless(began) {
			break
		}
	}
	defer e.callMu.Unlock()
	return e.run(ctx, c)
}

// lockCallsUnless waits for callMu, and reports false if giveUp is closed first.
func (e *Engine) lockCallsUnless(giveUp <-chan struct{}) bool {
	locked := make(chan struct{})
	go func() {
		e.callMu.Lock()
		select {
		case locked <- struct{}{}:
		case <-giveUp:
			e.callMu.Unlock()
		}
	}()
	select {
	case <-locked:
		return true
	case <-giveUp:
		return false
	}
}

// readDuring answers a read, unless the large call ends first. The entry follows
// that call's in the journal, and is not on disk until then.
func (e *Engine) readDuring(large *largeCall, c *Call) (entry Entry, answered bool, err error) {
	err = e.Look(func(v *View) error {
		entry = Entry{At: v.Now, Call: *c, Settings: v.Settings, DocumentRules: c.DocumentRules}
		return v.answerRead(&entry)
	})
	if err != nil {
		return Entry{}, false, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.large != large || len(large.reads) == maxWaitingReads {
		return Entry{}, false, nil
	}
	entry.Seq = large.seq + 1 + uint64(len(large.reads))
	waiting := entry
	waiting.Document = nil
	large.reads = append(large.reads, &waiting)
	return entry, true, nil
}

func (v *View) answerRead(entry *Entry) error {
	c := &entry.Call
	entry.Refusal = refusalBeforeRules(c)
	if entry.Refusal != nil {
		clip(c)
		return nil
	}
	if c.Op != OpGet {
		return nil
	}
	it, err := v.Item(c.Source, c.ID)
	if err != nil {
		return err
	}
	return answerGet(v.snapshot, entry, it)
}

// endLargeCall journals the reads that were answered during the call that has just been made, if it was large.
func (e *Engine) endLargeCall() error {
	if e.large == nil {
		return nil
	}
	for journalled := 0; ; journalled++ {
		read := e.nextReadOrEnd(journalled)
		if read == nil {
			return nil
		}
		t := e.begin(context.Background(), &read.Call)
		t.entry.Refusal, t.entry.Found = read.Refusal, read.Found
		if err := t.commit(); err != nil {
			return err
		}
	}
}

// nextReadOrEnd returns the read after so many. If there is none, the large call is over.
func (e *Engine) nextReadOrEnd(journalled int) *Entry {
	e.mu.Lock()
	defer e.mu.Unlock()
	if journalled < len(e.large.reads) {
		return e.large.reads[journalled]
	}
	e.large, e.largeBegan = nil, make(chan struct{})
	return nil
}
