package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/diff"
)

// The simulator keeps no model of the index. It asks the store what is there, and package diff how that differs from
// the repository, as indexq diff and indexq test do.

// Violation is a check of the simulator that failed.
type Violation struct {
	// Check is held-twice, live-deleted or diverged.
	Check string `json:"check"`
	// ID, Call and Message describe the first of the Count failures.
	ID      string `json:"id"`
	Call    uint64 `json:"call"`
	Count   int    `json:"count"`
	Message string `json:"message"`
}

const (
	heldTwice   = "held-twice"
	liveDeleted = "live-deleted"
	diverged    = "diverged"
)

func (s *Sim) violate(check, id string, call uint64, format string, args ...any) {
	if i := slices.IndexFunc(s.report.Violations, func(v Violation) bool { return v.Check == check }); i >= 0 {
		s.report.Violations[i].Count++
		return
	}
	s.report.Violations = append(s.report.Violations, Violation{check, id, call, 1, fmt.Sprintf(format, args...)})
}

// holder returns the worker that has polled an item and not answered for it, or nil.
func (s *Sim) holder(id string) *worker {
	for _, w := range s.workers {
		if slices.Contains(w.holds, id) {
			return w
		}
	}
	return nil
}

func (w *worker) release(id string) {
	w.holds = slices.DeleteFunc(w.holds, func(held string) bool { return held == id })
}

func (s *Sim) checkPoll(w *worker, poll queue.Entry) {
	for _, c := range poll.Changes {
		id := c.After.ID
		if other := s.holder(id); other != nil {
			s.violate(heldTwice, id, poll.Seq, "%s was handed to %s while %s held it", id, w.name, other.name)
			other.release(id)
		}
		w.holds = append(w.holds, id)
	}
}

func (s *Sim) checkRemovals(e queue.Entry) error {
	removed, err := diff.Removed(s.App.Engine, e)
	for _, it := range removed {
		if w := s.holder(it.ID); w != nil {
			w.release(it.ID)
		}
		s.untilDeleted.end(it.ID, s.now)
		if !s.repository.get(it.ID).gone {
			s.violate(liveDeleted, it.ID, e.Seq,
				"the %s in call %d removed %s, which the repository still had", e.Call.Op, e.Seq, it.ID)
			s.untilSearchable.begin(it.ID, s.now)
		}
	}
	return err
}

var divergences = map[diff.Kind]string{
	diff.Missing: "%s is in the repository, but is not searchable",
	diff.Extra:   "%s is searchable, but is not in the repository",
	diff.Stale:   "the index does not have the current content of %s",
}

func (s *Sim) checkIndex(ctx context.Context, v *engine.View) error {
	var truth []diff.Entry
	for id, d := range s.repository.documents {
		truth = append(truth, diff.Entry{ID: id, Fields: map[string]string{diff.TextField: d.Text}})
	}
	report := func(d diff.Difference) { s.violate(diverged, d.ID, v.Seq, divergences[d.Kind], d.ID) }
	_, err := diff.Compare(ctx, diff.Index(v, Source), diff.Of(truth), diff.Options{FailedIsStale: true}, report)
	return err
}
