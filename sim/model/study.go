package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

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
	shrunk, err := shrink(ctx, c, failed)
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

// summary is what a study prints for people.
func (s Study) summary(reports []Report, failures int) string {
	var out strings.Builder
	quota := "no quota"
	if s.Quota > 0 {
		quota = text.Count(s.Quota, "call") + " a second"
	}
	fmt.Fprintf(&out, "%s, %v%% changing an hour for %s; a traversal every %s; %s; faults: %s.\n\n",
		text.Count(s.Docs, "document"), s.Churn, text.Duration(s.Duration), text.Duration(s.Interval), quota, s.Faults)
	if s.Seeds == 1 || s.Compare {
		writeTable(&out, reports)
	}
	for _, r := range reports {
		if !r.OK {
			writeFailure(&out, r)
		}
	}
	runs := text.Count(len(reports), "run")
	switch {
	case failures == 0:
		fmt.Fprintf(&out, "%s passed: no item held twice, no live document deleted, "+
			"the index equals the repository, no findings.\n", runs)
	case s.Shrink == "":
		fmt.Fprintf(&out, "%d of %s failed. Add --shrink FILE for a short script that shows why.\n", failures, runs)
	}
	if s.Compare {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(advise(reports), "\n"))
	}
	return out.String()
}

func roughSeconds(seconds float64) string { return text.Rough(time.Duration(seconds) * time.Second) }

func writeTable(out io.Writer, reports []Report) {
	delays := func(d Delays) string {
		if d.Count == 0 {
			return "none to measure"
		}
		return roughSeconds(d.Median) + " / " + roughSeconds(d.Worst)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\t\t\t\t\tuntil searchable\tuntil deleted")
	fmt.Fprintln(table, "seed\tstrategy\tcalls\tfetches\tre-indexed\tmedian / worst\tmedian / worst")
	for _, r := range reports {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\t%s\n", r.Seed, r.Strategy, text.Number(r.Calls),
			text.Number(r.Fetches), text.Number(r.Reindexed), delays(r.Searchable), delays(r.Deleted))
	}
	fmt.Fprintln(table)
	_ = table.Flush() // out is in memory
}

func writeFailure(out io.Writer, r Report) {
	fmt.Fprintf(out, "Seed %d of %s FAILED.\n", r.Seed, r.Strategy)
	for _, v := range r.Violations {
		fmt.Fprintf(out, "%s (%s): %s\n", v.Check, text.Count(v.Count, "time"), v.Message)
	}
	for _, finding := range r.Findings {
		fmt.Fprintln(out, strings.Join(finding.Lines(), "\n"))
	}
	fmt.Fprintln(out)
}
