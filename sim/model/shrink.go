package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/script"
)

// failure is what a shrunk script has to show.
type failure struct {
	ids         []string // the items whose calls are kept
	expectation string   // fails at the end of the script
	// describe tells the failure as a store shows it, and returns "" if it does not.
	describe func(*app.App) (string, error)
}

var errNotReplayable = errors.New("this failure cannot be shrunk to a script: it depends on something that a " +
	"script does not replay, such as the pace of retries")

// shrink repeats a run that is not OK up to its failure, and returns a short
// script with the same failure, whose last expect does not hold.
func shrink(ctx context.Context, c Config, failed Report) (_ string, err error) {
	s, err := New(c)
	if err != nil {
		return "", err
	}
	defer func() { err = cmp.Or(err, s.Close()) }()
	var f failure
	if len(failed.Findings) == 0 {
		f, err = s.runToViolation(ctx, failed.Violations[0])
	} else {
		planted := slices.IndexFunc(failed.Findings, func(f doctor.Finding) bool { return f.Name == failed.Bug })
		f, err = s.runToFinding(ctx, failed.Findings[max(planted, 0)].Name)
	}
	var commands []script.Command
	var description string // of the last commands that showed the failure
	shows := func(commands []script.Command) (bool, error) {
		shown, err := f.replay(ctx, commands)
		description = cmp.Or(shown, description)
		return shown != "", err
	}
	// The fewer items a failure needs, the fewer calls there are to try without.
	for items, shown := 1, false; !shown && err == nil; items *= 4 {
		commands, err = s.recordCalls(ctx, f.ids[:min(items, len(f.ids))])
		if err == nil {
			shown, err = shows(commands)
		}
		if !shown && items >= len(f.ids) {
			err = cmp.Or(err, errNotReplayable)
		}
	}
	if err != nil {
		return "", err
	}
	commands, err = diff.Shrinker[script.Command]{Fails: shows, Replace: keepOnlyTime}.Shrink(commands)
	lines := []string{
		"title " + text.Word(fmt.Sprintf("Seed %d of the %s connector, shrunk", c.Seed, c.Strategy)),
		"say " + text.Word(description),
	}
	for _, command := range commands {
		lines = append(lines, command.Text)
	}
	return strings.Join(append(lines, f.expectation, ""), "\n"), err
}

// recordCalls returns the commands that replay what has happened to some items, without their expects.
func (s *Sim) recordCalls(ctx context.Context, ids []string) ([]script.Command, error) {
	var recording strings.Builder
	focus := script.Focus{Source: Source, IDs: append(slices.Clone(ids), root), Misses: true}
	err := s.App.Engine.Look(func(v *engine.View) error {
		_, err := script.Record(ctx, &recording, v, focus)
		return err
	})
	if err != nil {
		return nil, err
	}
	commands, err := script.Parse(strings.NewReader(recording.String()))
	return slices.DeleteFunc(commands, func(c script.Command) bool { return c.Verb == "expect" }), err
}

func (s *Sim) runToFinding(ctx context.Context, name string) (failure, error) {
	const callsBetweenLooks = 50
	const enoughForAMassSweep = 30
	finding, err := findingIn(s.App, name)
	for finding.Name == "" && !s.done && err == nil {
		err = s.Advance(ctx, forever, callsBetweenLooks)
		if err == nil {
			finding, err = findingIn(s.App, name)
		}
	}
	describe := func(a *app.App) (string, error) {
		finding, err := findingIn(a, name)
		return finding.Message, err
	}
	return failure{finding.Items[:min(len(finding.Items), enoughForAMassSweep)], "expect healthy", describe}, err
}

// findingIn returns the zero Finding if there is none of that name.
func findingIn(a *app.App, name string) (doctor.Finding, error) {
	findings, err := a.Doctor.Findings()
	if i := slices.IndexFunc(findings, func(f doctor.Finding) bool { return f.Name == name }); i >= 0 {
		return findings[i], err
	}
	return doctor.Finding{}, err
}

// runToViolation asks only that the item ends as it did. A script has no repository to show more.
func (s *Sim) runToViolation(ctx context.Context, v Violation) (failure, error) {
	calls := int(v.Call) - s.report.Calls
	if v.Check == diverged {
		calls++ // the comparison comes after the last call
	}
	if err := s.Advance(ctx, forever, calls); err != nil {
		return failure{}, err
	}
	f := failure{ids: []string{v.ID}, expectation: "expect " + v.ID + " absent"}
	if d := s.repository.get(v.ID); !d.gone {
		f.expectation = fmt.Sprintf("expect %s status=accepted hash=%s", v.ID, d.hash())
	}
	want, err := finalStateOf(s.App, v.ID)
	f.describe = func(a *app.App) (string, error) {
		if got, err := finalStateOf(a, v.ID); got != want || err != nil {
			return "", err
		}
		return "In the full run, " + v.Message + ".", nil
	}
	return f, err
}

type finalState struct {
	status  queue.Status
	label   string
	hashes  queue.Hashes
	deleted bool
}

func finalStateOf(a *app.App, id string) (finalState, error) {
	it, err := itemIn(a, id)
	return finalState{status: it.Status, label: it.Queue, hashes: it.Hashes, deleted: it.Retained != ""}, err
}

// keepOnlyTime replaces cut, and an advance just before it, with one advance of the same length.
func keepOnlyTime(before, cut, after []script.Command) []script.Command {
	if last := len(before) - 1; last >= 0 && before[last].Verb == "advance" {
		cut = slices.Concat(before[last:], cut)
		before = before[:last]
	}
	var total time.Duration
	for _, c := range cut {
		if length, found := strings.CutPrefix(c.Text, "advance "); found {
			d, _ := text.ParseDuration(length) // the command has been parsed
			total += d
		}
	}
	advance, err := script.ParseLine("advance " + text.Duration(total))
	if err != nil || total == 0 {
		return nil
	}
	return slices.Concat(before, []script.Command{advance}, after)
}

// replay runs commands on a new store, and describes the failure if they show it.
func (f failure) replay(ctx context.Context, commands []script.Command) (description string, err error) {
	err = app.With(ctx, engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		if err := script.NewSession(a).RunAll(ctx, commands, func(script.Result) error { return nil }); err != nil {
			return err
		}
		description, err = f.describe(a)
		return err
	})
	return description, err
}
