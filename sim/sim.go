package sim

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/script"
)

var epoch = time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC)

// Sim is one run. Its methods are for one goroutine; its World is for any.
type Sim struct {
	World *script.World

	scheduler
	config     Config
	engine     *engine.Engine
	clock      atomic.Int64 // the scheduler's, for the engine to read
	random     *rand.Rand
	repository *repository
	oracle     oracle
	err        error

	// The connector.
	workers  []*worker
	saved    checkpoint
	strays   bool // items may be reserved that no worker holds
	versions int

	outageEnds, second, began time.Duration
	callsThisSecond, calls    int
	traversals, calmOnes      int
	crashes                   int
	done                      bool
	fingerprint               hash.Hash
	scratch                   []byte
}

// New sets a run up. Close it after use.
func New(c Config) (*Sim, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	stream := func(n uint64) *rand.Rand { return rand.New(rand.NewPCG(c.Seed, n)) }
	s := &Sim{config: c, random: stream(1), saved: checkpoint{label: "A"}, fingerprint: sha256.New()}
	var err error
	if s.engine, err = engine.Open(engine.Options{Wall: func() time.Time { return epoch.Add(time.Duration(s.clock.Load())) }}); err != nil {
		return nil, err
	}
	s.World = script.NewWorld(s.engine, nil)
	s.oracle = oracle{sim: s, holders: map[string]*worker{}, searchable: map[string]string{},
		stale: map[string]time.Duration{}, undeleted: map[string]time.Duration{}}
	s.repository = newRepository(stream(2), c.Docs, s.oracle.repositoryChanged)
	s.workers = []*worker{{sim: s, name: "traverser"}}
	for i := range c.Workers {
		s.workers = append(s.workers, &worker{sim: s, name: fmt.Sprint("worker-", i+1)})
	}
	if c.Strategy == List || c.Strategy == Graph {
		s.apply(s.workers[0], engine.Call{Op: engine.OpSet, Setting: engine.SettingAcceptedHold, Duration: c.Interval})
	}
	s.boot(0)
	s.startTrouble(stream(3), stream(4))
	return s, s.err
}

func (s *Sim) boot(delay time.Duration) {
	traverser := s.workers[0]
	traverser.doing = "start"
	traverser.task = s.start(delay, func(*task) { traverser.run(connectors[s.config.Strategy], &s.saved) }, traverser.quit)
}

// startTrouble starts the changes, the outages and the crashes.
func (s *Sim) startTrouble(changes, outages *rand.Rand) {
	every := func(random *rand.Rand, mean time.Duration, act func(*task)) {
		s.start(0, func(t *task) {
			for {
				if s.sleep(t, time.Duration(random.ExpFloat64()*float64(mean))+1); s.calm() {
					return
				}
				act(t)
			}
		}, nil)
	}
	if s.config.Churn > 0 {
		perHour := max(2, s.config.Churn/100*float64(s.config.Docs))
		every(changes, time.Duration(float64(time.Hour)/perHour), func(t *task) {
			s.repository.change(func(d time.Duration) { s.sleep(t, d) })
		})
	}
	if s.config.Faults&Outages != 0 {
		every(outages, 5*time.Hour, func(t *task) {
			s.outageEnds = s.now + time.Minute + time.Duration(outages.Int64N(int64(9*time.Minute)))
			s.sleep(t, 2*time.Hour)
		})
	}
}

func (s *Sim) between(least, most time.Duration) time.Duration {
	return least + time.Duration(s.random.Int64N(int64(most-least)))
}

// calm reports whether changes and faults have stopped.
func (s *Sim) calm() bool { return s.now >= s.config.Duration }

// traversed ends the run after two traversals in calm: one to move what is
// live off the label that the other sweeps.
func (s *Sim) traversed(saved *checkpoint) {
	const lastEffects = 10 * time.Minute // of an outage, a failure or a folder's deletion
	s.traversals++
	if s.bugInCheckpoint(saved); s.began >= s.config.Duration+lastEffects {
		s.calmOnes++
	}
}

// Crash kills a worker by its place in Snapshot.Workers, if it is running. With
// the traverser, the whole connector dies and restarts from its checkpoint.
func (s *Sim) Crash(place int) bool {
	if s.done || place >= len(s.workers) || s.workers[place].task == nil {
		return false
	}
	s.crashes++
	s.kill(s.workers[place].task)
	if place == 0 {
		s.killAll()
		s.boot(time.Minute)
	}
	return true
}

func (s *Sim) killAll() {
	for _, w := range s.workers {
		if w.task != nil {
			s.kill(w.task)
		}
	}
}

// Advance runs for so much virtual time, or until it has made so many calls.
func (s *Sim) Advance(ctx context.Context, d time.Duration, calls int) error {
	const doctorEvery = 20_000 // calls, well within what the journal keeps
	deadline, enough := s.now+d, s.calls+calls
	// A connector that cannot keep up must not run for ever.
	giveUp := s.config.Duration + 10*s.config.Interval + time.Duration(s.config.Docs)*time.Minute
	for s.err == nil && !s.done && s.calls < enough {
		before := s.calls
		if last := len(s.waiting) - 1; last >= 0 {
			s.clock.Store(int64(min(deadline, s.waiting[last].wake)))
		}
		if !s.next(deadline) {
			s.now = deadline
			break
		}
		// Crashes come with work, not with time, or they would hit only sleepers.
		if s.calls > before && s.strikes(Crashes, 0.3/float64(s.config.Docs+200)) {
			s.Crash(s.random.IntN(len(s.workers)))
		}
		if s.calls/doctorEvery != before/doctorEvery {
			_, err := s.World.Doctor.Findings()
			s.err = cmp.Or(s.err, err, ctx.Err())
		}
		if s.done = s.calmOnes == 2 || s.now > giveUp; s.done {
			s.err = cmp.Or(s.err, s.engine.Look(s.oracle.compare))
		}
	}
	return s.err
}

// Close ends the run and drops its store.
func (s *Sim) Close() error {
	for s.killAll(); len(s.waiting) > 0; {
		s.kill(s.waiting[0])
	}
	return s.engine.Close()
}
