package engine

import "cmp"

// Work is the progress of a large call.
type Work struct {
	Op          Op
	Done, Total int // items; Total is 0 where it is not known beforehand
}

// largeCall is a call under way that may take more than one batch. It lasts until
// the follower has seen it and the store has cleaned up after it. Engine.mu guards it.
type largeCall struct {
	Work
	seq       uint64
	before    *sharedSnapshot // what views see until the call commits; nil from then on
	cancelled bool
	reads     []*Entry // answered meanwhile, to be journalled after it
}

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
		e.large = &largeCall{Work: Work{Op: t.entry.Call.Op, Total: total}, seq: t.entry.Seq, before: e.newSnapshot()}
		close(e.largeBegan)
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
