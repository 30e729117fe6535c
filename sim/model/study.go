package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/text"
)

// Study is one or more runs, and what to print about them.
type Study struct {
	Config
	Seeds   int  // how many, from Config.Seed on
	Compare bool // every strategy instead of Config.Strategy
	JSON    bool
	// Shrink names a new file for the first failure's shrunk script.
	Shrink        string
	Out, Progress io.Writer
}

// Run reports whether every run was OK.
func (s Study) Run(ctx context.Context) (ok bool, err error) {
	if s.Seeds < 1 {
		return false, errors.New("seeds must be at least 1")
	}
	if s.Compare && s.Bug != "" {
		return false, errors.New("only correct connectors can be compared: leave out --bug or --compare")
	}
	strategies := []Strategy{s.Strategy}
	if s.Compare {
		strategies = Strategies()
	}
	runs := s.Seeds * len(strategies)
	var reports []Report
	failures := 0
	for i := range runs {
		c := s.Config
		c.Seed += uint64(i / len(strategies))
		c.Strategy = strategies[i%len(strategies)]
		report, err := s.runOne(ctx, c, failures == 0 && s.Shrink != "")
		if err != nil {
			return false, err
		}
		reports = append(reports, report)
		if !report.OK {
			failures++
		}
		if s.Seeds > 1 && len(reports)%max(1, runs/20) == 0 {
			fmt.Fprintf(s.Progress, "%d of %d runs, %d failed\n", len(reports), runs, failures)
		}
	}
	if !s.JSON {
		_, err = io.WriteString(s.Out, s.summary(reports, failures))
	}
	return failures == 0, err
}

func (s Study) runOne(ctx context.Context, c Config, shrinkFailure bool) (Report, error) {
	report, err := Run(ctx, c)
	if err == nil && s.JSON {
		err = text.WriteJSON(s.Out, report)
	}
	if err == nil && !report.OK && shrinkFailure {
		err = s.saveShrunk(ctx, c, report)
	}
	return report, err
}

func (s Study) saveShrunk(ctx context.Context, c Config, failed Report) error {
	shrunk, err := Shrink(ctx, c, failed)
	if errors.Is(err, errNotReplayable) {
		fmt.Fprintf(s.Progress, "%s was not written, because %v.\n", text.Word(s.Shrink), err)
		return nil
	}
	if err != nil {
		return err
	}
	if err := outfile.Create(s.Shrink, []byte(shrunk)); err != nil {
		return err
	}
	fmt.Fprintf(s.Progress, "Shrunk to %d lines. Step through them with: indexq open %s\n",
		strings.Count(shrunk, "\n"), text.ShellWord(s.Shrink))
	return nil
}
