package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/model"
)

type simCommand struct {
	Seed        uint64  `default:"1" help:"The seed, which decides everything."`
	Seeds       int     `default:"1" help:"Run this many seeds, from --seed on."`
	Strategy    string  `default:"ab" help:"The connector: ab, full, list or graph."`
	Compare     bool    `help:"Run every strategy on the same changes, and say which fits."`
	Docs        int     `default:"200" help:"How many files the repository starts with."`
	Churn       float64 `default:"2" help:"The percentage of them that changes in an hour."`
	Duration    string  `default:"2d" help:"How long changes and faults go on."`
	Interval    string  `default:"4h" help:"The pause between full traversals."`
	Incremental string  `default:"30m" help:"The pause between incremental passes; 0 for none."`
	Workers     int     `default:"4" help:"How many workers fetch and index."`
	Quota       int     `default:"100" help:"Calls allowed in a second; 0 for no limit."`
	Faults      string  `default:"all" help:"all, none, or some of crash,outage,listing,lost-answer,processing."`
	Bug         string  `placeholder:"NAME" help:"Plant the mistake that has this finding's name."`
	Shrink      string  `placeholder:"FILE" help:"Write the first failure to this new file, as a short script."`
	JSON        bool    `name:"json" help:"Print one JSON object a line for each run."`
}

func (c simCommand) Run(ctx context.Context) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	study := model.Study{
		Config:   config,
		Seeds:    c.Seeds,
		Compare:  c.Compare,
		JSON:     c.JSON,
		Shrink:   c.Shrink,
		Out:      os.Stdout,
		Progress: os.Stderr,
	}
	passed, err := study.Run(ctx)
	return cmp.Or(err, failUnless(passed))
}

func (c simCommand) config() (model.Config, error) {
	config := model.Config{Seed: c.Seed, Docs: c.Docs, Churn: c.Churn, Workers: c.Workers, Quota: c.Quota}
	var strategyErr, faultsErr, durationErr, intervalErr, incrementalErr, bugErr error
	config.Strategy, strategyErr = text.Choose("strategy", c.Strategy, model.Strategies())
	config.Faults, faultsErr = model.ParseFaults(c.Faults)
	config.Duration, durationErr = text.ParseDuration(c.Duration)
	config.Interval, intervalErr = text.ParseDuration(c.Interval)
	config.Incremental, incrementalErr = text.ParseDuration(c.Incremental)
	if c.Bug != "" {
		config.Bug, bugErr = text.Choose("bug", c.Bug, model.Bugs())
	}
	return config, cmp.Or(strategyErr, faultsErr, durationErr, intervalErr, incrementalErr, bugErr)
}
