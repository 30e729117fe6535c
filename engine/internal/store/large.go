package store

import (
	"context"

	"github.com/indexq/indexq/engine/queue"
)

// This file is what goes on beside a large call: progress, cancellation and reads.

// Work is the progress of a large call.
type Work struct {
	Op          queue.Op
	Done, Total int // items; Total is 0 where it is not known beforehand
}

// largeCall is a call under way that may take more than one batch. It lasts until
// the follower has seen it and the store has cleaned up after it. Store.mu guards it.
type largeCall struct {
	Work
	seq    uint64
	before *sharedSnapshot // what views see until the call commits; nil from then on
	cancel context.CancelFunc
	reads  []queue.Entry // answered meanwhile, to be journalled after it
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
		s.large.cancel()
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
	t.fail(s.writePending())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large == nil {
		s.large = &largeCall{Work: Work{Op: t.Entry.Call.Op, Total: total}, seq: t.Entry.Seq, before: s.newSnapshot()}
		t.ctx, s.large.cancel = context.WithCancel(t.ctx)
		close(s.largeBegan)
	}
}

// reportProgress stops the Txn if the call has been cancelled.
func (t *Txn) reportProgress() {
	s, c := t.store, &t.Entry.Call
	s.mu.Lock()
	s.large.Done = t.Entry.Count
	if s.large.Total > 0 {
		s.large.Total = max(s.large.Total, s.large.Done)
	}
	work := s.large.Work
	s.mu.Unlock()
	if c.Progress != nil {
		c.Progress(work.Done, work.Total)
	}
	if t.ctx.Err() != nil {
		// Refuse keeps a replay of the journal from making the call after all.
		c.Refuse = queue.Refusef(queue.Cancelled, "the %s was cancelled, and nothing has changed", c.Op)
		t.fail(c.Refuse)
	}
}

// Gets and requests change nothing, but they are calls, and so are journalled.
// During a large call they are answered from a view, and journalled after it.

// maxWaitingReads bounds largeCall.reads. Further reads wait for the call to end.
// It is well below the journal's bound, so that they cannot push the call out of it.
const maxWaitingReads = defaultJournalCalls / 2

// CommitRead is Commit for a get or a request.
func (s *Store) CommitRead(ctx context.Context, c *queue.Call) (queue.Entry, error) {
	for !s.callMu.TryLock() {
		s.mu.Lock()
		large, began := s.large, s.largeBegan
		if large != nil && len(large.reads) == maxWaitingReads {
			large, began = nil, nil
		}
		s.mu.Unlock()
		if large != nil {
			if entry, answered, err := s.readDuring(large, c); answered || err != nil {
				return entry, err
			}
		} else if s.lockCallsUnless(began) {
			break
		}
	}
	defer s.callMu.Unlock()
	return s.run(ctx, c, func(t *Txn) *queue.Refusal {
		t.answerRead(&t.Entry, t.Item)
		return nil
	})
}

// answerRead completes the entry of a get or a request. There is nothing to take back, so it holds any refusal.
func (r reader) answerRead(entry *queue.Entry, item func(queue.ItemKey) queue.Item) {
	entry.AnswerRead(item)
	if entry.Found != nil {
		entry.Document, _ = r.Document(*entry.Found) // r keeps the error
	}
}

// lockCallsUnless waits for callMu, and reports false if giveUp is closed first.
func (s *Store) lockCallsUnless(giveUp <-chan struct{}) bool {
	locked := make(chan struct{})
	go func() {
		s.callMu.Lock()
		select {
		case locked <- struct{}{}:
		case <-giveUp:
			s.callMu.Unlock()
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
func (s *Store) readDuring(large *largeCall, c *queue.Call) (entry queue.Entry, answered bool, err error) {
	err = s.Look(func(v *View) error {
		entry = queue.Entry{At: v.Now, Call: *c, Settings: v.Settings, DocumentRules: c.DocumentRules}
		v.answerRead(&entry, v.item)
		return nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil || s.large != large || len(large.reads) == maxWaitingReads {
		return queue.Entry{}, false, err
	}
	entry.Seq = large.seq + 1 + uint64(len(large.reads))
	large.reads = append(large.reads, queue.Entry{Call: entry.Call, Refusal: entry.Refusal, Found: entry.Found})
	return entry, true, nil
}

// endLargeCall journals the reads that were answered during the call that has just been made, if it was large.
func (t *Txn) endLargeCall() {
	s := t.store
	for journalled := 0; s.large != nil && t.Err() == nil; journalled++ {
		if read := s.nextReadOrEnd(journalled); read != nil {
			t.begin(&read.Call, s.Now())
			t.Entry.Refusal, t.Entry.Found = read.Refusal, read.Found
			t.commit()
		}
	}
}

// nextReadOrEnd returns the read after so many. If there is none, the large call is over.
func (s *Store) nextReadOrEnd(journalled int) *queue.Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if journalled < len(s.large.reads) {
		return &s.large.reads[journalled]
	}
	s.large.cancel()
	s.large, s.largeBegan = nil, make(chan struct{})
	return nil
}
