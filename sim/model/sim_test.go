package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

func smallConfig(strategy Strategy, seed uint64, bug doctor.Mistake) Config {
	c := DefaultConfig()
	c.Strategy = strategy
	c.Seed = seed
	c.Bug = bug
	c.Docs = 40
	c.Duration = 24 * time.Hour
	return c
}

// mustRun logs how to repeat the run, which shows if the test fails.
func mustRun(t *testing.T, c Config) Report {
	t.Helper()
	t.Logf("repeat with: indexq sim --docs 40 --duration 1d --strategy %s --seed %d --bug=%s", c.Strategy, c.Seed, c.Bug)
	report, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func mustStart(t *testing.T, c Config) *Sim {
	t.Helper()
	s, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestCorrectConnectorsPass(t *testing.T) {
	for _, strategy := range Strategies() {
		t.Run(strategy.String(), func(t *testing.T) {
			crashes := 0
			// Crashes are rare in so small a run, so it goes on past five seeds until it has met one.
			for seed := uint64(0); seed < 5 || crashes == 0 && seed < 30; seed++ {
				report := mustRun(t, smallConfig(strategy, seed, ""))
				crashes += report.Crashes
				if !report.OK || report.Searchable.Count == 0 || report.Deleted.Count == 0 {
					t.Errorf("got %+v; want a run that is OK, with changes and deletions", report)
				}
			}
			if crashes == 0 {
				t.Error("got no crash in 30 runs; want some")
			}
		})
	}
}

func TestTheSeedDecidesEverything(t *testing.T) {
	for _, strategy := range Strategies() {
		t.Run(strategy.String(), func(t *testing.T) {
			first := mustRun(t, smallConfig(strategy, 7, ""))
			if again := mustRun(t, smallConfig(strategy, 7, "")); fmt.Sprint(again) != fmt.Sprint(first) {
				t.Errorf("the second run gave %v; want %v", again, first)
			}
			if other := mustRun(t, smallConfig(strategy, 8, "")); other.Trace == first.Trace {
				t.Errorf("another seed gave the same trace, %s", first.Trace)
			}
		})
	}
}

func TestTheServiceFaultsFire(t *testing.T) {
	c := smallConfig(Full, 1, "")
	c.Docs = 200
	c.Quota = 10
	s := mustStart(t, c)
	if err := s.Advance(t.Context(), c.Duration, 100_000); err != nil {
		t.Fatal(err)
	}
	for _, kind := range []faults.Kind{faults.Quota, faults.Drop, faults.Processing} {
		t.Run(kind.String(), func(t *testing.T) {
			history := s.App.Debugger.History()
			if !slices.ContainsFunc(history, func(f faults.Fault) bool { return f.Kind == kind && f.Hits > 0 }) {
				t.Errorf("got the faults %+v; want a hit of this kind", history)
			}
		})
	}
}

func TestTheDoctorNamesEveryBug(t *testing.T) {
	for _, bug := range Bugs() {
		for _, strategy := range bugs[bug].strategies {
			t.Run(bug.String()+"/"+strategy.String(), func(t *testing.T) {
				report := mustRun(t, smallConfig(strategy, 1, bug))
				named := slices.ContainsFunc(report.Findings, func(f doctor.Finding) bool { return f.Name == bug.String() })
				if report.OK || !named {
					t.Errorf("got the findings %v; want %s among them", report.Findings, bug)
				}
			})
		}
	}
}

// checkShrinks wants a short script in which only the last line fails.
func checkShrinks(t *testing.T, c Config, failed Report) {
	t.Helper()
	shrunk, err := shrink(t.Context(), c, failed)
	if err != nil {
		t.Fatal(err)
	}
	commands, err := script.Parse(strings.NewReader(shrunk))
	if err != nil {
		t.Fatal(err)
	}
	var failedLines []int
	err = app.With(t.Context(), engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		return script.NewSession(a).RunAll(ctx, commands, func(r script.Result) error {
			if r.Failed() {
				failedLines = append(failedLines, r.Line)
			}
			return nil
		})
	})
	if err != nil || len(commands) > 25 || !slices.Equal(failedLines, []int{len(commands)}) {
		t.Errorf("got failures in lines %v (%v); want at most 25 lines, of which the last fails:\n%s",
			failedLines, err, shrunk)
	}
}

func TestFindingsShrinkToShortScripts(t *testing.T) {
	for _, bug := range Bugs() {
		t.Run(bug.String(), func(t *testing.T) {
			c := smallConfig(AB, 2, bug)
			report := mustRun(t, c)
			if bug != doctor.NoBackoff {
				checkShrinks(t, c, report)
			} else if _, err := shrink(t.Context(), c, report); !errors.Is(err, errNotReplayable) {
				t.Errorf("got %v; want the error that a script cannot replay waiting", err)
			}
		})
	}
}

func TestViolationsShrinkToShortScripts(t *testing.T) {
	for _, bug := range []doctor.Mistake{doctor.MassSweep, doctor.NeverSwept} {
		t.Run(bug.String(), func(t *testing.T) {
			c := smallConfig(AB, 2, bug)
			report := mustRun(t, c)
			report.Findings = nil // as if the doctor had missed it
			checkShrinks(t, c, report)
		})
	}
}

func checkViolated(t *testing.T, r Report, check string) {
	t.Helper()
	if !slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Check == check }) {
		t.Errorf("got the violations %v; want %s among them", r.Violations, check)
	}
}

func TestTheOracleNoticesBugs(t *testing.T) {
	tests := []struct {
		bug   doctor.Mistake
		check string
	}{
		{doctor.MassSweep, "live-deleted"},
		{doctor.NeverSwept, "diverged"},
		{doctor.Starved, "diverged"},
	}
	for _, test := range tests {
		t.Run(test.bug.String(), func(t *testing.T) {
			checkViolated(t, mustRun(t, smallConfig(AB, 1, test.bug)), test.check)
		})
	}
}

func TestTheOracleNoticesReservationsThatRunOut(t *testing.T) {
	s := mustStart(t, smallConfig(AB, 1, ""))
	s.apply(queue.Call{Op: queue.OpSet, Setting: queue.SettingReservation, Duration: 100 * time.Millisecond})
	if err := s.Advance(t.Context(), time.Hour, 1000); err != nil {
		t.Fatal(err)
	}
	report, err := s.Report()
	if err != nil {
		t.Fatal(err)
	}
	checkViolated(t, report, "held-twice")
}
