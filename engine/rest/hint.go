package rest

import (
	"sync"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// pollWatcher notices a connector that polls until it gets nothing, and never will: with accepted-hold at 0, each
// item that it answers can be polled again at once (rule L7).
//
// It counts spins, which are polls that return only items that the connector has just answered. Other polls come
// between them, from other threads or while a batch of answers waits to be sent, so those do not reset the count.
// Only a pause in polling does, or a hold.
type pollWatcher struct {
	mu       sync.Mutex
	began    queue.Time // of the current run of polls
	lastPoll queue.Time
	spins    int
}

const (
	pollingPause = 30 * time.Second // ends a run of polls
	spinsForHint = 5
)

func (w *pollWatcher) see(e *queue.Entry) {
	if e.Call.Op != queue.OpPoll || e.Refusal != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if e.At.Sub(w.lastPoll) >= pollingPause {
		w.began = e.At
		w.spins = 0
	}
	w.lastPoll = e.At
	if e.Settings[queue.SettingAcceptedHold] > 0 {
		w.spins = 0
	} else if w.isSpin(e) {
		w.spins++
	}
}

func (w *pollWatcher) isSpin(e *queue.Entry) bool {
	// A poll that leaves out new items is not looking for work, but at what is accepted.
	if len(e.Changes) == 0 || !e.Call.Statuses.Selects(queue.NewItem) {
		return false
	}
	// ACCEPTED is served last, and oldest first.
	first, last := &e.Changes[0].Before, &e.Changes[len(e.Changes)-1].Before
	return first.Status == queue.Accepted && w.began.Sub(last.Since) < pollingPause
}

// Hint returns advice for a connector that cannot finish as things are, or "".
func (s *Server) Hint() string {
	s.polls.mu.Lock()
	defer s.polls.mu.Unlock()
	// The hint ends as soon as the user has followed it, and not only at the next poll.
	if s.polls.spins < spinsForHint || s.engine.Settings()[queue.SettingAcceptedHold] > 0 {
		return ""
	}
	return "A connector keeps polling the ACCEPTED items that it has just answered, and may never get an empty poll. " +
		"Start with --accepted-hold 4h, or run: set accepted-hold 4h (rule L7)."
}
