package store

import (
	"context"

	"github.com/indexq/indexq/engine/queue"
)

// Gets and requests change nothing, but they are calls, and so are journalled.
// During a large call they are answered from a view, and journalled after it.

// maxWaitingReads bounds largeCall.reads. Further reads wait for the call to end.
// It is well below the journal's bound, so that they cannot push the call out of it.
const maxWaitingReads = defaultJournalCalls / 2

// ItemSource is what a read is answered from: a Txn or a View.
type ItemSource interface {
	Item(source, id string) (queue.Item, error)
	Document(it queue.Item) ([]byte, error)
}

// Document returns what was indexed with an item before the call, or nil.
func (t *Txn) Document(it queue.Item) ([]byte, error) { return readDocument(t.store.db, it) }

// CommitRead is Commit for a call that changes nothing. answer completes its entry, refusal included.
func (s *Store) CommitRead(
	ctx context.Context, c *queue.Call, answer func(ItemSource, *queue.Entry) error,
) (queue.Entry, error) {
	for !s.callMu.TryLock() {
		s.mu.Lock()
		large, began := s.large, s.largeBegan
		isFull := large != nil && len(large.reads) == maxWaitingReads
		s.mu.Unlock()
		if large != nil && !isFull {
			if entry, answered, err := s.readDuring(large, c, answer); answered || err != nil {
				return entry, err
			}
			continue
		}
		if isFull {
			began = nil
		}
		if s.lockCallsUnless(began) {
			break
		}
	}
	defer s.callMu.Unlock()
	return s.run(ctx, c, func(t *Txn) error { return answer(t, &t.Entry) })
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
func (s *Store) readDuring(
	large *largeCall, c *queue.Call, answer func(ItemSource, *queue.Entry) error,
) (entry queue.Entry, answered bool, err error) {
	err = s.Look(func(v *View) error {
		entry = queue.Entry{At: v.Now, Call: *c, Settings: v.Settings, DocumentRules: c.DocumentRules}
		return answer(v, &entry)
	})
	if err != nil {
		return queue.Entry{}, false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large != large || len(large.reads) == maxWaitingReads {
		return queue.Entry{}, false, nil
	}
	entry.Seq = large.seq + 1 + uint64(len(large.reads))
	waiting := entry
	waiting.Document = nil
	large.reads = append(large.reads, &waiting)
	return entry, true, nil
}

// endLargeCall journals the reads that were answered during the call that has just been made, if it was large.
func (s *Store) endLargeCall() error {
	if s.large == nil {
		return nil
	}
	for journalled := 0; ; journalled++ {
		read := s.nextReadOrEnd(journalled)
		if read == nil {
			return nil
		}
		t := s.begin(context.Background(), &read.Call)
		t.Entry.Refusal, t.Entry.Found = read.Refusal, read.Found
		if err := t.commit(); err != nil {
			return err
		}
	}
}

// nextReadOrEnd returns the read after so many. If there is none, the large call is over.
func (s *Store) nextReadOrEnd(journalled int) *queue.Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if journalled < len(s.large.reads) {
		return s.large.reads[journalled]
	}
	s.large, s.largeBegan = nil, make(chan struct{})
	return nil
}
