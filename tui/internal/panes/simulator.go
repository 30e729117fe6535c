package panes

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/model"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

// simulator sets a simulation up and plays it. The other panes show its store meanwhile.
type simulator struct {
	config *model.Config // of the last simulation, if any
	speed  int           // an index of simulatorSpeeds
	run    *simulation   // nil unless one is on screen
	// scenario is the one under the cursor, while no simulation is on screen.
	scenario int
}

type simulation struct {
	sim     *model.Sim // for jobs only
	playing bool
	worker  int
	samples []model.Snapshot // for the charts; the last is the present
}

func (s *simulation) now() model.Snapshot { return s.samples[len(s.samples)-1] }

const usualSimulatorSpeed = 2

func newSimulator() *simulator { return &simulator{speed: usualSimulatorSpeed} }

// stride is one step of a simulation: some samples for the charts. Each ends after so many calls or so much time, so
// that work is slow enough to see and sleep is short.
type stride struct {
	samples, calls int
	time           time.Duration
}

var (
	simulatorSpeeds = []stride{
		{samples: 1, calls: 1, time: 5 * time.Minute},
		{samples: 1, calls: 5, time: 10 * time.Minute},
		{samples: 1, calls: 25, time: 30 * time.Minute},
		{samples: 8, calls: 25, time: 30 * time.Minute},
		{samples: 20, calls: 100, time: time.Hour},
	}
	oneHour = stride{samples: 1, calls: math.MaxInt32, time: time.Hour}
)

var crashKey = pane.Key("crash the worker under the cursor", "K")

// Playing implements pane.Player.
func (p *simulator) Playing() bool { return p.run != nil && p.run.playing }

func (p *simulator) Explain(pane.Context) pane.Explanation {
	switch {
	case p.run == nil:
		return pane.Tell("Simulator", scenarios[p.scenario].watchFor,
			"Press A to play it, or enter to set up a run of your own.")
	case !p.run.now().Done:
		return pane.Tell("Simulation", "Press A to play or pause, or n for one step. The other panes now show the "+
			"simulation's store: Traversal draws it. X returns to your own.")
	}
	outcome := "The check passed: no item was held twice, no live document was deleted, and the index equals the " +
		"repository."
	violations := p.run.now().Violations
	if len(violations) > 0 {
		outcome = "The check failed: " + violations[0].Message + "."
	}
	next := "Press 4 for the doctor's findings, enter for another run, or X to leave."
	explanation := pane.Tell("Finished", outcome, next)
	explanation.Bad = len(violations) > 0
	explanation.Pinned = true
	return explanation
}

func (p *simulator) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.Tick:
		if p.Playing() {
			return p.run.step(simulatorSpeeds[p.speed])
		}
	case pane.Simulate:
		return p.playScripted(event)
	case pane.StoreClosed:
		p.run = nil
	case pane.Click:
		if p.run != nil {
			p.run.click(c, event)
		}
	}
	return nil
}

func (p *simulator) Actions(c pane.Context) []pane.Action {
	setUp := func() pane.Msg { return p.form(c) }
	whileRunning := func(act func() pane.Msg) func() pane.Msg {
		if p.run == nil {
			return setUp
		}
		return act
	}
	step := func(by stride) func() pane.Msg {
		return whileRunning(func() pane.Msg { return pane.Batch{pane.ClearExplanation{}, p.run.step(by)} })
	}
	play := func() pane.Msg {
		if p.run == nil {
			return p.playScenario(c, p.scenario)
		}
		return toggle(&p.run.playing)()
	}
	return slices.Concat([]pane.Action{
		pane.On(pane.OpenKey, "set up", setUp).Described("set up a new simulation"),
		pane.On(pane.PlayKey, "play", play),
		pane.On(pane.StepKey, "step", step(simulatorSpeeds[p.speed])).
			Described("take one step, which is a single call at the lowest speed"),
		pane.On(pane.LongStepKey, "hour", step(oneHour)).Described("run for an hour"),
		pane.On(crashKey, "crash", whileRunning(func() pane.Msg { return p.run.crash() })),
		pane.On(pane.FasterKey, "faster", adjust(&p.speed, 1, len(simulatorSpeeds))),
		pane.On(pane.SlowerKey, "", adjust(&p.speed, -1, len(simulatorSpeeds))),
	}, p.scenarioActions(c), pane.Navigation(1, func(by int) pane.Msg {
		if p.run == nil {
			p.scenario = pane.Clamp(p.scenario+by, len(scenarios))
			return pane.ClearExplanation{}
		}
		p.run.worker = pane.Clamp(p.run.worker+by, len(p.run.now().Workers))
		return nil
	}))
}

func defaultConfig(c pane.Context) model.Config {
	config := model.DefaultConfig()
	config.Seed = c.Seed
	return config
}

func (p *simulator) form(c pane.Context) *dialog.Form {
	config := defaultConfig(c)
	if p.config != nil {
		config = *p.config
	}
	bugs := append([]dialog.Option[doctor.Mistake]{{Name: "none"}}, dialog.Options(model.Bugs()...)...)
	return dialog.NewForm("New simulation", func() (pane.Msg, error) { return p.start(config, false), config.Check() },
		dialog.Choice("strategy", &config.Strategy, dialog.Options(model.Strategies()...)),
		dialog.Choice("bug", &config.Bug, bugs),
		dialog.Choice("faults", &config.Faults, dialog.Options(model.FaultChoices()...)),
		dialog.Number("documents", &config.Docs),
		dialog.Number("% changed/hour", &config.Churn),
		dialog.Number("workers", &config.Workers),
		dialog.Number("seed", &config.Seed),
	)
}

func (p *simulator) start(config model.Config, playing bool) pane.Job {
	return func(context.Context) (pane.Msg, error) {
		s, err := model.New(config)
		if err != nil {
			return nil, err
		}
		now, err := s.Snapshot()
		s.ShowRepository()
		return pane.Batch{
			pane.EnterSimulation{App: s.App, Close: s.Close, Owner: p, Command: simulateCommand(config)},
			pane.Apply(func() pane.Msg {
				p.config = &config
				p.run = &simulation{sim: s, playing: playing, samples: []model.Snapshot{now}}
				return nil
			}),
		}, err
	}
}

func (s *simulation) step(by stride) pane.Msg {
	if s.now().Done {
		s.playing = false
		return nil
	}
	return s.sample(by.samples, func(ctx context.Context) error { return s.sim.Advance(ctx, by.time, by.calls) })
}

// sample acts on the simulation some times, and takes a sample after each.
func (s *simulation) sample(times int, act func(context.Context) error) pane.Job {
	const samplesKept = 2000
	return func(ctx context.Context) (pane.Msg, error) {
		before := s.sim.App.Engine.Seq()
		var taken []model.Snapshot
		for done := false; len(taken) < times && !done; {
			// A step that was cut short would spoil the run's repeatability.
			if err := act(context.WithoutCancel(ctx)); err != nil {
				return nil, err
			}
			now, err := s.sim.Snapshot()
			if err != nil {
				return nil, err
			}
			taken, done = append(taken, now), now.Done
		}
		s.sim.ShowRepository()
		return pane.Apply(func() pane.Msg {
			s.samples = append(s.samples[max(0, len(s.samples)-samplesKept):], taken...)
			s.playing = s.playing && !s.now().Done
			return pane.Highlight(before)
		}), nil
	}
}

func (s *simulation) crash() pane.Msg {
	place := s.worker
	victim := s.now().Workers[place]
	report := pane.Tell("Crash", fmt.Sprintf(
		"%s is dead. The %s that it held stay reserved until the traverser calls unreserve.",
		victim.Name, text.Count(len(victim.Holds), "item")))
	if place == 0 {
		report = pane.Tell("Crash",
			"The traverser is dead, and its workers with it. In a minute the connector restarts from its checkpoint.")
	}
	return pane.Batch{report, s.sample(1, func(context.Context) error {
		if !s.sim.Crash(place) {
			return queue.Refusef(queue.FailedPrecondition, "%s is not running just now", victim.Name)
		}
		return nil
	})}
}

// SimulationConfig returns the run that a simulate command asks for.
func SimulationConfig(options script.Simulation) (config model.Config, err error) {
	config = model.DefaultConfig()
	config.Docs = cmp.Or(options.Docs, config.Docs)
	config.Seed = cmp.Or(options.Seed, config.Seed)
	var strategyErr, bugErr, faultsErr error
	if options.Strategy != "" {
		config.Strategy, strategyErr = text.Choose("strategy", options.Strategy, model.Strategies())
	}
	if options.Bug != "" {
		config.Bug, bugErr = text.Choose("bug", options.Bug, model.Bugs())
	}
	if options.Faults != "" {
		config.Faults, faultsErr = model.ParseFaults(options.Faults)
	}
	return config, cmp.Or(strategyErr, bugErr, faultsErr, config.Check())
}

// simulateCommand repeats a run in a saved demo. The command has no options for the churn and the workers.
func simulateCommand(config model.Config) string {
	command := fmt.Sprintf("simulate strategy=%s faults=%s docs=%d seed=%d",
		config.Strategy, config.Faults, config.Docs, config.Seed)
	if config.Bug != "" {
		command += pane.Option("bug", config.Bug.String())
	}
	return command
}

// playScripted plays a run from its start, fast enough for a demo.
func (p *simulator) playScripted(event pane.Simulate) pane.Msg {
	config, err := SimulationConfig(event.Options)
	if err != nil {
		return pane.Problem("simulate", err)
	}
	p.speed = len(simulatorSpeeds) - 2
	if event.Speed >= 2 {
		p.speed++
	}
	return p.start(config, true)
}

// Available implements pane.Optional. Whoever has attached a connector has no use for a model of one.
func (p *simulator) Available(c pane.Context) bool { return c.Connector == nil }
