package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim"
)

// simPane sets a simulation up and plays it. The other panes show its store meanwhile.
type simPane struct {
	static
	config sim.Config
	speed  int
	run    *simRun
}

type simRun struct {
	sim     *sim.Sim // for jobs only
	playing bool
	worker  int
	now     sim.Snapshot
	past    []sim.Snapshot // for the charts
}

func newSimPane(seed uint64) *simPane {
	p := &simPane{config: sim.DefaultConfig(), speed: 2}
	p.config.Seed = seed
	return p
}

func (*simPane) name() string { return "sim" }

// pace is a step of the simulation: some samples for the charts. Each ends after
// so many calls or so much time, so work is slow enough to see and sleep is short.
type pace struct {
	samples, calls int
	time           time.Duration
}

var simSpeeds = []pace{{1, 1, 5 * time.Minute}, {1, 5, 10 * time.Minute}, {1, 25, 30 * time.Minute}, {8, 25, 30 * time.Minute}, {20, 100, time.Hour}}

func (p *simPane) tick(m *model) {
	if p.run != nil && p.run.playing {
		p.step(m, simSpeeds[p.speed])
	}
}

func (p *simPane) step(m *model, by pace) {
	if !p.run.now.Done {
		p.advance(m, by.samples, func(ctx context.Context, s *sim.Sim) error { return s.Advance(ctx, by.time, by.calls) })
	}
}

func (p *simPane) advance(m *model, samples int, act func(context.Context, *sim.Sim) error) {
	const kept = 2000
	run, s := p.run, m.stage
	m.do(func(ctx context.Context) (func(), error) {
		before := s.world.Engine.Seq()
		var taken []sim.Snapshot
		for now := (sim.Snapshot{}); len(taken) < samples && !now.Done; taken = append(taken, now) {
			err := act(context.WithoutCancel(ctx), run.sim)
			if err == nil {
				now, err = run.sim.Snapshot()
			}
			if err != nil {
				return nil, err
			}
		}
		seq := s.world.Engine.Seq()
		return func() {
			run.now, run.past, s.calm = taken[len(taken)-1], append(run.past[max(0, len(run.past)-kept):], taken...), before
			if run.now.Done {
				run.playing = false
				m.tell("Finished", outcome(run.now)...)
				m.report.seq, m.report.bad = seq, len(run.now.Violations) > 0
			}
		}, nil
	})
}

func outcome(end sim.Snapshot) []string {
	const next = "Press 4 for the doctor's findings, s for another run, or x to leave."
	if len(end.Violations) == 0 {
		return []string{"The check passed: no item was held twice, no live document was deleted, and the index equals the repository.", next}
	}
	return []string{"The check failed: " + end.Violations[0].Message + ".", next}
}

func (p *simPane) setUp(m *model) {
	c := p.config
	bugs := []string{"none"}
	for _, mistake := range doctor.Mistakes() {
		bugs = append(bugs, mistake.String())
	}
	m.overlay = &form{title: "New simulation", submit: func(v []string) error { return p.start(m, v) }, fields: []field{
		choice("strategy", c.Strategy.String(), "ab", "full", "list", "graph"), choice("bug", c.Bug.String(), bugs...),
		choice("faults", c.Faults.String(), "all", "none", "crash", "outage", "listing", "lost-answer", "processing"),
		input("documents", fmt.Sprint(c.Docs)), input("% an hour", fmt.Sprint(c.Churn)), input("workers", fmt.Sprint(c.Workers)), input("seed", fmt.Sprint(c.Seed)),
	}}
}

func (p *simPane) start(m *model, values []string) error {
	c := p.config
	c.Strategy, _ = text.Choose("strategy", values[0], sim.Strategies())
	c.Bug, _ = text.Choose("bug", values[1], doctor.Mistakes())
	c.Faults, _ = sim.ParseFaults(values[2])
	var errs [4]error
	c.Docs, errs[0] = strconv.Atoi(values[3])
	c.Churn, errs[1] = strconv.ParseFloat(values[4], 64)
	c.Workers, errs[2] = strconv.Atoi(values[5])
	c.Seed, errs[3] = strconv.ParseUint(values[6], 10, 64)
	if cmp.Or(errs[:]...) != nil {
		return errors.New("the last four fields take numbers")
	}
	if err := c.Check(); err != nil {
		return err
	}
	m.do(func(context.Context) (func(), error) {
		s, err := sim.New(c)
		if err != nil {
			return nil, err
		}
		now, err := s.Snapshot()
		return func() {
			guest := m.newStage(s.World)
			guest.close = s.Close
			m.enter(guest)
			p.config, p.run = c, &simRun{sim: s, now: now, past: []sim.Snapshot{now}}
			m.tell("Simulation", "Press space to play, or n for one step. Panes 1, 3 and 4 now show the simulation's store; x returns to your own.")
			m.report.keptUntil = 0
		}, err
	})
	return nil
}

func (p *simPane) bindings() []binding {
	whileRunning := func(act func(*model)) func(*model) {
		return func(m *model) {
			if p.run == nil {
				p.setUp(m)
			} else {
				act(m)
			}
		}
	}
	stepping := func(by func() pace) func(*model) {
		return whileRunning(func(m *model) {
			m.report.keptUntil = 0
			p.step(m, by())
		})
	}
	return []binding{
		key("s enter", "set up", "set up a new simulation", p.setUp),
		key("space", "play", "play or pause", whileRunning(func(*model) { p.run.playing = !p.run.playing })),
		key("n right", "step", "make one step: a single call at the lowest speed", stepping(func() pace { return simSpeeds[p.speed] })),
		key("c", "crash", "crash the worker under the cursor", whileRunning(p.crash)),
		key("x", "leave", "end the simulation, and return to your own store", func(m *model) { m.enter(m.home) }),
		key(">", "faster", "play faster", func(*model) { p.speed = min(p.speed+1, len(simSpeeds)-1) }),
		key("<", "", "play slower", func(*model) { p.speed = max(p.speed-1, 0) }),
		key("N", "hour", "run for an hour", stepping(func() pace { return pace{1, math.MaxInt32, time.Hour} })),
		key("down j", "", "next worker", whileRunning(func(*model) { p.run.worker = min(p.run.worker+1, len(p.run.now.Workers)-1) })),
		key("up k", "", "worker before", whileRunning(func(*model) { p.run.worker = max(p.run.worker-1, 0) })),
	}
}

func (p *simPane) crash(m *model) {
	place := p.run.worker
	victim := p.run.now.Workers[place]
	p.advance(m, 1, func(_ context.Context, s *sim.Sim) error {
		if !s.Crash(place) {
			return engine.Refusef(engine.FailedPrecondition, "%s is not running just now", victim.Name)
		}
		return nil
	})
	if place == 0 {
		m.tell("Crash", "The traverser is dead, and its workers with it. In a minute the connector restarts from its checkpoint.")
	} else {
		m.tell("Crash", fmt.Sprintf("%s is dead. The %s that it held stay reserved until the traverser calls unreserve.", victim.Name, text.Count(len(victim.Holds), "item")))
	}
}
