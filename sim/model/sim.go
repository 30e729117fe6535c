package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"math/rand/v2"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
)

// Sim is one run. Its methods are for one goroutine; its App is for any.
type Sim struct {
	App *app.App

	scheduler
	config     Config
	bug        bug
	random     *rand.Rand
	repository *repository
	outageEnds time.Duration
	done       bool
	err        error

	// The connector.
	workers          []*worker // the traverser first
	saved            checkpoint
	needsUnreserve   bool // items may be reserved that no worker holds
	lastVersion      int
	traversalStarted time.Duration

	report                        Report // with the counts and the violations so far
	untilSearchable, untilDeleted delayTimer
	troubleFreeTraversals         int
	requeues                      map[string]int // by id, for the bug endless-requeue
	fingerprint                   hash.Hash
}

// New sets a run up. Close it after use.
func New(c Config) (*Sim, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	stream := func(n uint64) *rand.Rand { return rand.New(rand.NewPCG(c.Seed, n)) }
	s := &Sim{
		config:      c,
		bug:         bugs[c.Bug],
		random:      stream(1),
		saved:       checkpoint{label: firstLabel},
		requeues:    map[string]int{},
		fingerprint: sha256.New(),
	}
	store, err := engine.Open(engine.Options{Wall: s.wallTime})
	if err != nil {
		return nil, err
	}
	s.App = app.New(store)
	s.untilSearchable.since, s.untilDeleted.since = map[string]time.Duration{}, map[string]time.Duration{}
	s.repository = newRepository(stream(2), c.Docs, s.noteChange)
	s.workers = []*worker{{sim: s, name: "traverser"}}
	for i := range c.Workers {
		s.workers = append(s.workers, &worker{sim: s, name: fmt.Sprint("worker-", i+1)})
	}
	if c.Strategy == List || c.Strategy == Graph {
		s.apply(queue.Call{Op: queue.OpSet, Setting: queue.SettingAcceptedHold, Duration: c.Interval})
	}
	s.startConnector(0)
	s.startTrouble(stream(3), stream(4))
	return s, s.err
}

func (s *Sim) startConnector(delay time.Duration) {
	traverser := s.workers[0]
	traverser.doing = "start"
	run := func(*task) { traverser.run(&s.saved) }
	traverser.task = s.start(delay, run, traverser.quit)
}

func (s *Sim) between(least, most time.Duration) time.Duration {
	return least + time.Duration(s.random.Int64N(int64(most-least)))
}

func (s *Sim) traversalFinished() {
	const lastEffects = 10 * time.Minute // of an outage, a failure or a folder's deletion
	s.report.Traversals++
	if s.traversalStarted >= s.config.Duration+lastEffects {
		s.troubleFreeTraversals++
	}
	if s.bug.forgetsLabel {
		s.saved.label = firstLabel
	}
}

// finished is true after two traversals without trouble: one moves what is live off the label that the other
// sweeps. A connector that cannot keep up must not run for ever, so there is a time limit too.
func (s *Sim) finished() bool {
	limit := s.config.Duration + 10*s.config.Interval + time.Duration(s.config.Docs)*time.Minute
	return s.troubleFreeTraversals == 2 || s.now > limit
}

// Advance runs for so much virtual time, or until it has made so many calls.
func (s *Sim) Advance(ctx context.Context, d time.Duration, calls int) error {
	deadline := s.now + d
	lastCall := s.report.Calls + calls
	for s.err == nil && !s.done && s.report.Calls < lastCall {
		before := s.report.Calls
		if !s.next(deadline) {
			break
		}
		// Crashes come with work, not with time, or they would hit only sleeping workers.
		if s.report.Calls > before && s.happens(crashes, 0.3/float64(s.config.Docs+200)) {
			s.Crash(s.random.IntN(len(s.workers)))
		}
		s.err = cmp.Or(s.err, ctx.Err())
		if s.finished() {
			s.done = true
			s.err = cmp.Or(s.err, s.App.Engine.Look(func(v *engine.View) error { return s.checkIndex(ctx, v) }))
		}
	}
	return s.err
}

// Close ends the run and drops its store.
func (s *Sim) Close() error {
	s.killWorkers()
	for len(s.waiting) > 0 {
		s.kill(s.waiting[0])
	}
	return s.App.Engine.Close()
}
