package sim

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
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

// failure is what a shrunk script has to show.
type failure struct {
	ids         []string
	expectation string // fails at the end of the script
	// story tells the failure as a world shows it, and is "" if it does not.
	story func(*script.World) (string, error)
}

// Shrink repeats a run that is not OK up to its failure, and returns a short
// script with the same failure, whose last expect does not hold.
func Shrink(ctx context.Context, c Config, failed Report) (string, error) {
	s, err := New(c)
	if err != nil {
		return "", err
	}
	f, err := s.runToFailure(ctx, failed)
	var recording strings.Builder
	if err == nil {
		err = s.engine.Look(func(v *engine.View) error {
			_, err := script.Record(ctx, &recording, v, script.Focus{Source: Source, IDs: f.ids, Misses: true})
			return err
		})
	}
	if err = cmp.Or(err, s.Close()); err != nil {
		return "", err
	}
	commands, err := script.Parse(strings.NewReader(recording.String()))
	commands = slices.DeleteFunc(commands, func(c script.Command) bool { return c.Verb == "expect" || c.Verb == "connector" })
	if err == nil {
		commands, err = f.minimize(ctx, commands)
	}
	if err != nil {
		return "", err
	}
	story, err := f.storyOf(ctx, commands)
	lines := []string{"title " + text.Word(fmt.Sprintf("Seed %d of the %s connector, shrunk", c.Seed, c.Strategy)), "say " + text.Word(story)}
	for _, command := range commands {
		lines = append(lines, command.Text)
	}
	return strings.Join(append(lines, f.expectation, ""), "\n"), err
}

func (s *Sim) runToFailure(ctx context.Context, failed Report) (failure, error) {
	if failed.OK {
		return failure{}, errors.New("the run did not fail")
	}
	if len(failed.Findings) == 0 {
		v := failed.Violations[0]
		calls := int(v.Call) - s.calls
		if v.Check == "diverged" {
			calls++ // the comparison comes after the last call
		}
		if err := s.Advance(ctx, forever, calls); err != nil {
			return failure{}, err
		}
		return s.failureOf(v)
	}
	planted := slices.IndexFunc(failed.Findings, func(f doctor.Finding) bool { return f.Name == failed.Bug })
	name := failed.Findings[max(planted, 0)].Name
	for {
		finding, found, err := findingIn(s.World, name)
		if found || err != nil || s.done {
			const enoughForAMassSweep = 30
			ids := finding.Items[:min(len(finding.Items), enoughForAMassSweep)]
			return failure{append(ids, root), "expect healthy", func(w *script.World) (string, error) {
				finding, _, err := findingIn(w, name)
				return finding.Message, err
			}}, err
		}
		if err := s.Advance(ctx, forever, 50); err != nil {
			return failure{}, err
		}
	}
}

func findingIn(w *script.World, name string) (doctor.Finding, bool, error) {
	findings, err := w.Doctor.Findings()
	if i := slices.IndexFunc(findings, func(f doctor.Finding) bool { return f.Name == name }); i >= 0 {
		return findings[i], true, err
	}
	return doctor.Finding{}, false, err
}

// failureOf wants the item to end as it did. A script has no repository to show more.
func (s *Sim) failureOf(v Violation) (failure, error) {
	ending := func(w *script.World) (state string, err error) {
		err = w.Engine.Look(func(view *engine.View) error {
			it, err := view.Item(Source, v.ID)
			state = fmt.Sprint(it.Status, it.Queue, it.Hashes, it.Retained != "")
			return err
		})
		return state, err
	}
	want, err := ending(s.World)
	expectation := "expect " + v.ID + " absent"
	if d, live := s.repository.documents[v.ID]; live {
		expectation = fmt.Sprintf("expect %s status=accepted hash=%s", v.ID, d.hash())
	}
	return failure{[]string{v.ID}, expectation, func(w *script.World) (string, error) {
		if got, err := ending(w); got != want || err != nil {
			return "", err
		}
		return "In the full run, " + v.Message + ".", nil
	}}, err
}

// minimize drops ever smaller runs of commands for as long as the failure shows.
func (f failure) minimize(ctx context.Context, commands []script.Command) ([]script.Command, error) {
	if story, err := f.storyOf(ctx, commands); err != nil || story == "" {
		return nil, cmp.Or(err, errors.New("the failure does not show in the calls that the journal has kept"))
	}
	for size := len(commands) / 2; size > 0; {
		length := len(commands)
		for i := 0; i < len(commands); {
			shorter := waysToCut(commands[:i], commands[i:min(i+size, len(commands))], commands[min(i+size, len(commands)):])
			for _, candidate := range shorter {
				story, err := f.storyOf(ctx, candidate)
				if err != nil {
					return nil, err
				}
				if story != "" {
					commands, i = candidate, i-size
					break
				}
			}
			i = max(0, i+size)
		}
		if size > 1 || len(commands) == length {
			size /= 2
		}
	}
	return commands, nil
}

// waysToCut offers the script without cut, and then with only the time that cut lets pass.
func waysToCut(before, cut, after []script.Command) [][]script.Command {
	candidates := [][]script.Command{slices.Concat(before, after)}
	if last := len(before) - 1; last >= 0 && before[last].Verb == "advance" {
		before, cut = before[:last], slices.Concat(before[last:], cut)
	}
	var total time.Duration
	for _, c := range cut {
		if length, found := strings.CutPrefix(c.Text, "advance "); found {
			d, _ := text.ParseDuration(length)
			total += d
		}
	}
	if advance, err := script.ParseLine("advance " + text.Duration(total)); err == nil && total > 0 && len(cut) > 1 {
		candidates = append(candidates, slices.Concat(before, []script.Command{advance}, after))
	}
	return candidates
}

func (f failure) storyOf(ctx context.Context, commands []script.Command) (story string, err error) {
	err = script.WithWorld(ctx, engine.Options{}, "", func(ctx context.Context, w *script.World) error {
		if err := w.NewSession().RunAll(ctx, commands, func(script.Result) error { return nil }); err != nil {
			return err
		}
		story, err = f.story(w)
		return err
	})
	return story, err
}
