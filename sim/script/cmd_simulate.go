package script

// Simulation holds the options of the command simulate, as indexq sim takes them. An empty one has its default.
type Simulation struct {
	Strategy, Bug, Faults string
	Docs                  int
	Seed                  uint64
}

var simulateVerb = &verb{
	name: "simulate",
	options: []option{
		{name: "strategy", value: "S"},
		{name: "bug", value: "NAME"},
		{name: "faults", value: "F,F"},
		{name: "docs", value: "N"},
		{name: "seed", value: "N"},
	},
	help: "Play a simulation to its end in the Sim pane. The panes show its store until the next command that is no " +
		"narration. The options are those of indexq sim.",
	parse: func(a *args) action {
		return narrating(a, Cue{Kind: Simulate, Simulation: &Simulation{
			Strategy: a.option("strategy"),
			Bug:      a.option("bug"),
			Faults:   a.option("faults"),
			Docs:     a.natural("docs", a.option("docs")),
			Seed:     uint64(a.natural("seed", a.option("seed"))),
		}})
	},
}
