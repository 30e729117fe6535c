package panes

import (
	"cmp"
	"fmt"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/model"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/pane"
)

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
	if config.Bug != 0 {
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
