package engine

import (
	"cmp"
	"context"
)

// Work is the progress of a large call.
type Work struct {
	Op          Op
	Done, Total int // items; Total is 0 where it is not known beforehand
}

// largeCall is a call under way that may take more than one batch. Until it
// ends, views and reads see the store as it was before. Engine.mu guards it.
type largeCall struct {
	Work
	before    *sharedSnapshot
	cancelled bool
	reads     []Entry // answered meanwhile, and still to be journalled
}

// maxWaitingReads bounds largeCall.reads. Further reads wait for the call to end.
const maxWaitingReads = 10_000

// Busy returns the progress of the large call that is under way, if there is one.
func (e *Engine) Busy() (work Work, busy bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.large == nil {
		return Work{}, false
	}
	return e.large.Work, true
}

// CancelWork cancels the large call that is under way, if there is one, as the
// end of its context would. A call in its last thousand items still succeeds.
func (e *Engine) CancelWork() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.large != nil {
		e.large.cancelled = true
	}
}

// expect says how many items the call will change, as far as that is known.
func (t *txn) expect(total int) {
	if total > partSize {
		t.becomeLarge(total)
	}
}

// becomeLarge must come before the call's first batch.
func (t *txn) becomeLarge(total int) {
	e := t.e
	t.err = cmp.Or(t.err, e.writePending())
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.large == nil {
		e.large = &largeCall{Work: Work{Op: t.entry.Call.Op, Total: total}, before: e.newSnapshot()}
	}
}

// reportProgress returns a refusal if the call has been cancelled.
func (t *txn) reportProgress() error {
	e := t.e
	e.mu.Lock()
	e.large.Done = t.entry.Count
	if e.large.Total > 0 {
		e.large.Total = max(e.large.Total, e.large.Done)
	}
	work := e.large.Work
	e.mu.Unlock()

	c := &t.entry.Call
	if c.Progress != nil {
		c.Progress(work.Done, work.Total)
	}
	e.mu.Lock()
	cancelled := e.large.cancelled
	e.mu.Unlock()
	if !cancelled && t.ctx.Err() == nil {
		return nil
	}
	// Refuse keeps a replay of the journal from making the call after all.
	c.Refuse = Refusef(Cancelled, "the %s was cancelled, and nothing has changed", c.Op)
	return c.Refuse
}

// readDuringLargeCall answers a get or a request from the store as it was before
// the large call under way, if there is one. The entry follows that call's in
// the journal, and is not on disk until then.
func (e *Engine) readDuringLargeCall(c Call) (entry Entry, answered bool, err error) {
	e.mu.Lock()
	large := e.large
	e.mu.Unlock()
	if large == nil {
		return Entry{}, false, nil
	}
	err = e.Look(func(v *View) error {
		entry = Entry{At: v.Now, Call: c, Settings: v.Settings, DocumentRules: c.DocumentRules}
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
	entry.Seq = e.state.seq + 2 + uint64(len(large.reads))
	waiting := entry
	waiting.Document = nil
	large.reads = append(large.reads, waiting)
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

// journalReads journals what readDuringLargeCall has answered.
func (e *Engine) journalReads(reads []Entry) error {
	for _, read := range reads {
		t := e.begin(context.Background(), read.Call)
		t.entry.Refusal, t.entry.Found = read.Refusal, read.Found
		if _, err := t.commit(); err != nil {
			return err
		}
	}
	return nil
}
