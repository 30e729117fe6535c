package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/indexq/indexq/engine/doctor"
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
	strategies := []Strategy{s.Strategy}
	if s.Compare {
		strategies = Strategies()
	}
	if s.Seeds < 1 || s.Compare && s.Bug != 0 {
		return false, errors.New("a study needs at least one seed, and compares only connectors without a bug")
	}
	var reports []Report
	failures := 0
	for i := range s.Seeds * len(strategies) {
		c := s.Config
		c.Seed, c.Strategy = s.Seed+uint64(i/len(strategies)), strategies[i%len(strategies)]
		report, err := Run(ctx, c)
		if err == nil && s.JSON {
			err = text.WriteJSON(s.Out, report)
		}
		if reports = append(reports, report); err == nil && !report.OK {
			if failures++; failures == 1 && s.Shrink != "" {
				err = s.saveShrunk(ctx, c, report)
			}
		}
		if err != nil {
			return false, err
		}
		if done := len(reports); s.Seeds > 1 && done%max(1, s.Seeds*len(strategies)/20) == 0 {
			fmt.Fprintf(s.Progress, "%d of %d runs, %d failed\n", done, s.Seeds*len(strategies), failures)
		}
	}
	if !s.JSON {
		_, err = io.WriteString(s.Out, s.summary(reports, failures))
	}
	return failures == 0, err
}

func (s Study) saveShrunk(ctx context.Context, c Config, failed Report) error {
	shrunk, err := Shrink(ctx, c, failed)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(s.Shrink, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(shrunk)
	fmt.Fprintf(s.Progress, "shrunk to %d lines; step through them with: indexq open %s\n", strings.Count(shrunk, "\n"), text.Word(s.Shrink))
	return cmp.Or(err, file.Close())
}

func (s Study) summary(reports []Report, failures int) string {
	var out strings.Builder
	quota := "no quota"
	if s.Quota > 0 {
		quota = text.Count(s.Quota, "call") + " a second"
	}
	fmt.Fprintf(&out, "%s, %v%% changing an hour for %s; a traversal every %s; %s; faults: %s.\n\n",
		text.Count(s.Docs, "document"), s.Churn, text.Duration(s.Duration), text.Duration(s.Interval), quota, s.Faults)
	seconds := func(n float64) string { return text.Rough(time.Duration(n) * time.Second) }
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if s.Seeds == 1 || s.Compare {
		fmt.Fprintln(table, "\t\t\t\tuntil searchable\tuntil deleted\t\nseed\tstrategy\tcalls\tre-indexed\tmedian / worst\tmedian / worst\t")
		for _, r := range reports {
			fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s / %s\t%s / %s\t\n", r.Seed, r.Strategy, text.Number(r.Calls), text.Number(r.Reindexed),
				seconds(r.Searchable.Median), seconds(r.Searchable.Worst), seconds(r.Deleted.Median), seconds(r.Deleted.Worst))
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	for _, r := range reports {
		if r.OK {
			continue
		}
		fmt.Fprintf(&out, "Seed %d of %s FAILED.\n", r.Seed, r.Strategy)
		for _, v := range r.Violations {
			fmt.Fprintf(&out, "%s (%s): %s\n", v.Check, text.Count(v.Count, "time"), v.Message)
		}
		fmt.Fprintf(&out, "%s\n\n", strings.Join(doctor.Lines(r.Findings), "\n"))
	}
	switch {
	case failures == 0:
		fmt.Fprintf(&out, "%s passed: no item held twice, no live document deleted, the index equals the repository, no findings.\n", text.Count(len(reports), "run"))
	case s.Shrink == "":
		fmt.Fprintf(&out, "%d of %s failed. Add --shrink FILE for a short script that shows why.\n", failures, text.Count(len(reports), "run"))
	}
	return out.String()
}
