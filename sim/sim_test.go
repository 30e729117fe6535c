package sim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/sim/script"
)

func small(strategy Strategy, seed uint64, bug doctor.Mistake) Config {
	c := DefaultConfig()
	c.Strategy, c.Seed, c.Bug, c.Docs, c.Duration = strategy, seed, bug, 40, 24*time.Hour
	return c
}

func run(t *testing.T, c Config) (report Report, repeat string) {
	t.Helper()
	report, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return report, fmt.Sprintf("repeat with: indexq sim --docs 40 --duration 1d --strategy %s --seed %d --bug=%s", c.Strategy, c.Seed, c.Bug)
}

func TestCorrectConnectorsPass(t *testing.T) {
	for _, strategy := range Strategies() {
		crashes := 0
		for seed := range uint64(5) {
			report, repeat := run(t, small(strategy, seed, 0))
			if crashes += report.Crashes; !report.OK || report.Searchable.Count == 0 || report.Deleted.Count == 0 {
				t.Errorf("%+v\n%s", report, repeat)
			}
		}
		if crashes == 0 {
			t.Errorf("nothing of %s ever crashed", strategy)
		}
	}
}

func TestTheSeedDecidesEverything(t *testing.T) {
	for _, strategy := range Strategies() {
		first, _ := run(t, small(strategy, 7, 0))
		again, repeat := run(t, small(strategy, 7, 0))
		if other, _ := run(t, small(strategy, 8, 0)); fmt.Sprint(first) != fmt.Sprint(again) || first.Trace == other.Trace {
			t.Errorf("traces %s, %s and, for another seed, %s\n%s", first.Trace, again.Trace, other.Trace, repeat)
		}
	}
}

func TestTheDoctorNamesEveryBug(t *testing.T) {
	for _, bug := range doctor.Mistakes() {
		for _, strategy := range slices.DeleteFunc(Strategies(), func(s Strategy) bool { return !s.canMake(bug) }) {
			report, repeat := run(t, small(strategy, 1, bug))
			if report.OK || !slices.ContainsFunc(report.Findings, func(f doctor.Finding) bool { return f.Name == bug.String() }) {
				t.Errorf("found %v\n%s", report.Findings, repeat)
			}
		}
	}
}

// failsAtItsEnd reports whether a script is short, and only its last expect fails.
func failsAtItsEnd(t *testing.T, shrunk string) bool {
	commands, err := script.Parse(strings.NewReader(shrunk))
	var failed []int
	if err == nil {
		err = script.WithWorld(t.Context(), engine.Options{}, "", func(ctx context.Context, w *script.World) error {
			return w.NewSession().RunAll(ctx, commands, func(r script.Result) error {
				if r.Failed() {
					failed = append(failed, r.Line)
				}
				return nil
			})
		})
	}
	return err == nil && len(commands) <= 25 && slices.Equal(failed, []int{len(commands)})
}

func TestFailuresShrinkToShortScripts(t *testing.T) {
	for _, bug := range doctor.Mistakes() {
		c := small(AB, 2, bug)
		report, repeat := run(t, c)
		reports := []Report{report}
		if bug == doctor.MassSweep || bug == doctor.NeverSwept {
			report.Findings = nil // as if the doctor had missed it
			reports = append(reports, report)
		}
		for _, failed := range reports {
			if shrunk, err := Shrink(t.Context(), c, failed); err != nil || !failsAtItsEnd(t, shrunk) {
				t.Errorf("%v\n%s\n%s", err, shrunk, repeat)
			}
		}
	}
}

func TestTheOracleCanFail(t *testing.T) {
	violated := func(r Report, check string) bool {
		return slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Check == check })
	}
	for bug, check := range map[doctor.Mistake]string{doctor.MassSweep: "live-deleted", doctor.NeverSwept: "diverged", doctor.Starved: "diverged"} {
		if report, repeat := run(t, small(AB, 1, bug)); !violated(report, check) {
			t.Errorf("%s went unnoticed\n%s", check, repeat)
		}
	}
	s, err := New(small(AB, 1, 0))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.apply(s.workers[0], engine.Call{Op: engine.OpSet, Setting: engine.SettingReservation, Duration: 100 * time.Millisecond})
	if err := s.Advance(t.Context(), time.Hour, 1000); err != nil {
		t.Fatal(err)
	}
	if report, _ := s.Report(); !violated(report, "held-twice") {
		t.Error("reservations that run out under their workers went unnoticed")
	}
}
