package panes

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/tui/internal/figure"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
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

func (p *simulator) scenarioActions(c pane.Context) (actions []pane.Action) {
	for i, s := range scenarios {
		key := pane.Key("play a scenario: "+strings.ToLower(s.title[:1])+s.title[1:], s.key)
		actions = append(actions, pane.On(key, "", func() pane.Msg { return p.playScenario(c, i) }))
	}
	return actions
}

func (p *simulator) playScenario(c pane.Context, index int) pane.Msg {
	config := defaultConfig(c)
	config.Docs, config.Bug = scenarios[index].docs, scenarios[index].bug
	p.scenario = index
	if config.Docs < figure.MostItems {
		p.speed = 0 // one call at a time
	} else {
		p.speed = usualSimulatorSpeed
	}
	return p.start(config, true)
}

func (p *simulator) scenariosBox(c pane.Context) []string {
	width := c.Width - ui.BoxColumns
	lines := ui.Wrap(width, "Days of a connector's life in seconds: the real queue, a repository that changes, and "+
		"workers that crash. The same seed always gives the same run.", "")
	for i, s := range scenarios {
		line := fmt.Sprint(" ", ui.Accent.Bold(true).Render(strings.ToUpper(s.key)), "  ", s.title)
		lines = append(lines, ui.Row(i == p.scenario, line, width))
	}
	return ui.Box{Title: "Simulator"}.Draw(lines, c.Width, c.Height)
}
