package panes

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/model"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/figure"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// simulator sets a simulation up. In the workspace of that simulation, it plays it.
type simulator struct {
	base
	*choices
	sim     *model.Sim // for jobs only
	playing bool
	worker  int              // under the cursor
	samples []model.Snapshot // for the charts; the last is the present
}

// choices outlast a simulation.
type choices struct {
	config   *model.Config // of the last simulation, if any
	speed    int           // an index of simulatorSpeeds
	scenario int           // under the cursor
}

func (p *simulator) latest() model.Snapshot { return p.samples[len(p.samples)-1] }

// stride is one step of a simulation: some samples for the charts. Each ends after so many calls or so much time, so
// that work is slow enough to see and sleep is short.
type stride struct {
	samples, calls int
	time           time.Duration
}

const usualSimulatorSpeed = 2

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

// scenario is a simulation that is ready to play.
type scenario struct {
	key, title, watchFor string
	docs                 int
	bug                  doctor.Mistake
}

var scenarios = []scenario{
	{
		key: "f5", title: "A correct connector lives through crashes and outages", docs: 200,
		watchFor: "Work piles up at each traversal and each outage, and the index always catches up.",
	},
	{
		key: "f6", title: "A listing breaks off, and the sweep takes live documents", docs: 200, bug: doctor.MassSweep,
		watchFor: "The stale documents jump when a traversal sweeps what it never reached.",
	},
	{
		key: "f7", title: "Hashes never match, so every traversal indexes everything", docs: 200, bug: doctor.HashChurn,
		watchFor: "Every traversal makes a wall of MODIFIED items, although few documents have changed.",
	},
	{
		key: "f8", title: "A repository so small that the Traversal pane draws all of it", docs: 8,
		watchFor: "Switch to the Traversal pane while it plays, to see each item change its label.",
	},
}

func (p *simulator) explanation() describe.Explanation {
	switch {
	case !p.Simulated:
		return describe.Tell("Simulator", scenarios[p.scenario].watchFor,
			"Press A to play it, or enter to set up a run of your own.")
	case !p.latest().Done:
		return describe.Tell("Simulation", "Press A to play or pause, or n for one step. The other panes now show the "+
			"simulation's store: Traversal draws it. X returns to your own.")
	}
	outcome := "The check passed: no item was held twice, no live document was deleted, and the index equals the " +
		"repository."
	violations := p.latest().Violations
	if len(violations) > 0 {
		outcome = "The check failed: " + violations[0].Message + "."
	}
	e := describe.Tell("Finished", outcome, "Press 4 for the doctor's findings, enter for another run, or X to leave.")
	e.Bad = len(violations) > 0
	return e.Pin()
}

func (p *simulator) Actions() []keys.Action {
	// Until there is a simulation, its keys set one up.
	play, step, hour, crash := func() { p.playScenario(p.scenario) }, p.form, p.form, p.form
	moves := p.explainedMoves(1, func(by int) { p.scenario = ui.Clamp(p.scenario+by, len(scenarios)) })
	if p.Simulated {
		play, step, hour, crash = toggle(&p.playing), p.stepper(simulatorSpeeds[p.speed]), p.stepper(oneHour), p.crash
		moves = keys.Moves(1, func(by int) { p.worker = ui.Clamp(p.worker+by, len(p.latest().Workers)) })
	}
	actions := []keys.Action{
		keys.Open.On("set up", p.form).Described("set up a new simulation"),
		keys.Play.On("play", play),
		keys.Step.On("step", step).Described("take one step, which is a single call at the lowest speed"),
		keys.LongStep.On("hour", hour).Described("run for an hour"),
		keys.On("K", "crash", "crash the worker under the cursor", crash),
		keys.Faster.On("faster", adjust(&p.speed, 1, len(simulatorSpeeds))),
		keys.Slower.On("", adjust(&p.speed, -1, len(simulatorSpeeds))),
	}
	for i, s := range scenarios {
		meaning := "play a scenario: " + strings.ToLower(s.title[:1]) + s.title[1:]
		actions = append(actions, keys.On(s.key, "", meaning, func() { p.playScenario(i) }))
	}
	return append(actions, moves...)
}

func (p *simulator) defaultConfig() model.Config {
	config := model.DefaultConfig()
	config.Seed = p.Seed
	return config
}

func (p *simulator) playScenario(index int) {
	config := p.defaultConfig()
	config.Docs, config.Bug = scenarios[index].docs, scenarios[index].bug
	p.scenario, p.speed = index, usualSimulatorSpeed
	if config.Docs < figure.MostItems {
		p.speed = 0 // one call at a time
	}
	p.begin(config, true)
}

func (p *simulator) form() {
	config := *cmp.Or(p.config, new(p.defaultConfig()))
	submit := func() error {
		err := config.Check()
		if err == nil {
			p.begin(config, false)
		}
		return err
	}
	p.Dialog = &dialog.Form{Title: "New simulation", Submit: submit, Fields: []dialog.Field{
		dialog.Choice("strategy", &config.Strategy, "", model.Strategies()...),
		dialog.Choice("bug", &config.Bug, "none", append([]doctor.Mistake{""}, model.Bugs()...)...),
		dialog.Choice("faults", &config.Faults, "", model.FaultChoices()...),
		dialog.Number("documents", &config.Docs),
		dialog.Number("% changed/hour", &config.Churn),
		dialog.Number("workers", &config.Workers),
		dialog.Number("seed", &config.Seed),
	}}
}

// begin puts a simulation on screen, in place of any other.
func (p *simulator) begin(config model.Config, playing bool) {
	p.Start(jobs.Short, func(context.Context) (func(), error) {
		s, err := model.New(config)
		if err != nil {
			return nil, err
		}
		first, err := s.Snapshot()
		s.ShowRepository()
		return func() {
			p.config = &config
			w := p.NewWorkspace(s.App)
			w.Simulated, w.InLesson, w.Presenting, w.Front, w.Close = true, p.InLesson, p.Presenting, Sim, s.Close
			samples := []model.Snapshot{first}
			w.simulator = simulator{base: base{w}, choices: p.choices, sim: s, playing: playing, samples: samples}
			p.LeaveSimulation()
			p.Enter(w)
			// The command has no options for the churn and the workers.
			p.noteForDemo(fmt.Sprintf("simulate strategy=%s faults=%s docs=%d seed=%d%s",
				config.Strategy, config.Faults, config.Docs, config.Seed, option("bug", config.Bug.String())))
		}, err
	})
}

func (p *simulator) stepper(by stride) func() {
	return func() {
		p.Panel.Clear()
		p.step(by)
	}
}

func (p *simulator) step(by stride) {
	if p.latest().Done {
		p.playing = false
		return
	}
	p.sample(by.samples, func(ctx context.Context) error { return p.sim.Advance(ctx, by.time, by.calls) })
}

// sample acts on the simulation some times, and takes a sample after each.
func (p *simulator) sample(times int, act func(context.Context) error) {
	const samplesKept = 2000
	p.Start(jobs.Short, func(ctx context.Context) (func(), error) {
		before := p.App.Engine.Seq()
		var taken []model.Snapshot
		for done := false; len(taken) < times && !done; {
			// A step that was cut short would spoil the run's repeatability.
			if err := act(context.WithoutCancel(ctx)); err != nil {
				return nil, err
			}
			now, err := p.sim.Snapshot()
			if err != nil {
				return nil, err
			}
			taken, done = append(taken, now), now.Done
		}
		p.sim.ShowRepository()
		return func() {
			p.samples = append(p.samples[max(0, len(p.samples)-samplesKept):], taken...)
			p.playing, p.highlightAfter = p.playing && !p.latest().Done, before
		}, nil
	})
}

func (p *simulator) crash() {
	place, victim := p.worker, p.latest().Workers[p.worker]
	report := fmt.Sprintf("%s is dead. The %s that it held stay reserved until the traverser calls unreserve.",
		victim.Name, text.Count(len(victim.Holds), "item"))
	if place == 0 {
		report = "The traverser is dead, and its workers with it. In a minute the connector restarts from its checkpoint."
	}
	p.Tell("Crash", report)
	p.sample(1, func(context.Context) error {
		if !p.sim.Crash(place) {
			return queue.Refusef(queue.FailedPrecondition, "%s is not running just now", victim.Name)
		}
		return nil
	})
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

// Simulate plays a simulation to its end, fast enough for a demo that plays at a speed.
func (w *Workspace) Simulate(options script.Simulation, speed float64) {
	config, err := SimulationConfig(options)
	if err != nil {
		w.Explain(describe.Problem("simulate", err))
		return
	}
	w.simulator.speed = len(simulatorSpeeds) - 2
	if speed >= 2 {
		w.simulator.speed++
	}
	w.simulator.begin(config, true)
}
