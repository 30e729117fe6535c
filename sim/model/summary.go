package model

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/indexq/indexq/engine/text"
)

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
