package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim"
)

// simPane sets a simulation up and plays it. The other panes show its store meanwhile.
type simPane struct {
	config sim.Config
	speed  int
	run    *simRun
}

type simRun struct {
	sim     *sim.Sim // for jobs only
	playing bool
	worker  int
	now     sim.Snapshot
	past    []sim.Snapshot // one for each step
}

func newSimPane(seed uint64) *simPane {
	p := &simPane{config: sim.DefaultConfig(), speed: 2}
	p.config.Seed = seed
	return p
}

func (*simPane) name() string { return "sim" }

func (*simPane) reader(*model) reading {
	return func(*look) (func(), error) { return func() {}, nil }
}

// A step ends after so many calls or so much time, so work is slow enough to see and sleep is short.
var simSpeeds = []struct {
	calls int
	time  time.Duration
}{{1, 5 * time.Minute}, {5, 10 * time.Minute}, {25, 30 * time.Minute}, {200, 2 * time.Hour}, {2000, 24 * time.Hour}}

func (p *simPane) tick(m *model) {
	if p.run != nil && p.run.playing {
		p.step(m)
	}
}

func (p *simPane) step(m *model) {
	speed := simSpeeds[p.speed]
	p.advance(m, func(ctx context.Context, s *sim.Sim) error { return s.Advance(ctx, speed.time, speed.calls) })
}

func (p *simPane) advance(m *model, act func(context.Context, *sim.Sim) error) {
	const kept = 300
	run, s := p.run, m.stage
	m.do(func(ctx context.Context) (func(), error) {
		before := s.world.Engine.Seq()
		if err := act(context.WithoutCancel(ctx), run.sim); err != nil {
			return nil, err
		}
		now, err := run.sim.Snapshot()
		return func() {
			run.now, run.past, s.calm = now, append(run.past[max(0, len(run.past)-kept):], now), before
			run.playing = run.playing && !now.Done
		}, err
	})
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
			p.config, p.run = c, &simRun{sim: s, now: now}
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
	return []binding{
		key("s enter", "set up", "set up a new simulation", p.setUp),
		key("space", "play", "play or pause", whileRunning(func(*model) { p.run.playing = !p.run.playing })),
		key("n right", "step", "make one step: a single call at the lowest speed", whileRunning(p.step)),
		key("N", "hour", "run for an hour", whileRunning(func(m *model) {
			p.advance(m, func(ctx context.Context, s *sim.Sim) error { return s.Advance(ctx, time.Hour, 1<<30) })
		})),
		key(">", "faster", "play faster", func(*model) { p.speed = min(p.speed+1, len(simSpeeds)-1) }),
		key("<", "", "play slower", func(*model) { p.speed = max(p.speed-1, 0) }),
		key("c", "crash", "crash the worker under the cursor", whileRunning(p.crash)),
		key("x", "leave", "end the simulation, and return to your own store", func(m *model) { m.enter(m.home) }),
		key("down j", "", "next worker", whileRunning(func(*model) { p.run.worker = min(p.run.worker+1, len(p.run.now.Workers)-1) })),
		key("up k", "", "worker before", whileRunning(func(*model) { p.run.worker = max(p.run.worker-1, 0) })),
	}
}

func (p *simPane) crash(m *model) {
	place := p.run.worker
	victim := p.run.now.Workers[place]
	p.advance(m, func(_ context.Context, s *sim.Sim) error {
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
