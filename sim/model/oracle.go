package model

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/diff"
)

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

// oracle judges a run by the repository and by which worker was given which item. It knows none of the queue's rules.
type oracle struct {
	sim        *Sim
	holders    map[string]*worker
	searchable map[string]bool
	// staleSince and deletedSince say since when the index has been wrong about an id.
	staleSince, deletedSince map[string]time.Duration

	violations                    []Violation
	reindexed                     int
	untilSearchable, untilDeleted []time.Duration
}

func newOracle(s *Sim) oracle {
	return oracle{
		sim:          s,
		holders:      map[string]*worker{},
		searchable:   map[string]bool{},
		staleSince:   map[string]time.Duration{},
		deletedSince: map[string]time.Duration{},
	}
}

func (o *oracle) violate(check, id string, call uint64, format string, args ...any) {
	if i := slices.IndexFunc(o.violations, func(v Violation) bool { return v.Check == check }); i >= 0 {
		o.violations[i].Count++
		return
	}
	o.violations = append(o.violations, Violation{
		Check:   check,
		ID:      id,
		Call:    call,
		Count:   1,
		Message: fmt.Sprintf(format, args...),
	})
}

func (o *oracle) repositoryChanged(id string, deleted bool) {
	if deleted {
		delete(o.staleSince, id)
		if o.searchable[id] {
			o.deletedSince[id] = o.sim.now
		}
	} else if _, already := o.staleSince[id]; !already {
		o.staleSince[id] = o.sim.now
	}
}

func (o *oracle) release(id string) {
	if w := o.holders[id]; w != nil {
		w.holds = slices.DeleteFunc(w.holds, func(held string) bool { return held == id })
		delete(o.holders, id)
	}
}

func (o *oracle) polled(w *worker, poll queue.Entry) {
	for _, c := range poll.Changes {
		id := c.After.ID
		if other := o.holders[id]; other != nil {
			o.violate(heldTwice, id, poll.Seq, "%s was handed to %s while %s held it", id, w.name, other.name)
			o.release(id)
		}
		o.holders[id] = w
		w.holds = append(w.holds, id)
	}
}

func (o *oracle) indexed(sent document) {
	id := sent.id
	if o.searchable[id] {
		o.reindexed++
	}
	o.searchable[id] = true
	d, exists := o.sim.repository.get(id)
	if _, noted := o.deletedSince[id]; !exists && !noted {
		o.deletedSince[id] = o.sim.now
	}
	since, stale := o.staleSince[id]
	if !stale || d != sent {
		return
	}
	delete(o.staleSince, id)
	if since > 0 { // the first documents are no changes
		o.untilSearchable = append(o.untilSearchable, o.sim.now-since)
	}
}

func (o *oracle) removed(id string, by queue.Entry) {
	o.release(id)
	delete(o.searchable, id)
	if since, deleted := o.deletedSince[id]; deleted {
		delete(o.deletedSince, id)
		o.untilDeleted = append(o.untilDeleted, o.sim.now-since)
	}
	if _, live := o.sim.repository.get(id); live {
		o.violate(liveDeleted, id, by.Seq,
			"the %s in call %d removed %s, which the repository still had", by.Call.Op, by.Seq, id)
		o.repositoryChanged(id, false)
	}
}

var divergences = map[diff.Kind]string{
	diff.Missing: "%s is in the repository, but is not searchable",
	diff.Extra:   "%s is searchable, but is not in the repository",
	diff.Stale:   "the index does not have the current content of %s",
}

// compare checks what the store really holds against the repository.
func (o *oracle) compare(ctx context.Context, v *engine.View) error {
	truth := diff.OfTree(o.sim.repository.documents)
	report := func(d diff.Difference) { o.violate(diverged, d.ID, v.Seq, divergences[d.Kind], d.ID) }
	_, err := diff.Compare(ctx, diff.Index(v, Source), truth, diff.Options{FailedIsStale: true}, report)
	return err
}
