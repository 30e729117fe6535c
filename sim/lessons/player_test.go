package lessons

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

// outline writes what a beat shows, in a few words.
func outline(b Beat) string {
	var parts []string
	add := func(present bool, values ...any) {
		if present {
			parts = append(parts, fmt.Sprint(values...))
		}
	}
	add(b.Pane != "", "pane ", b.Pane)
	add(b.Picture != nil, "picture ", b.Picture)
	add(b.Caption != "", "caption ", b.Caption)
	add(b.Choices != nil, "choices ", b.Choices)
	add(b.Earlier != nil, "after ", b.Earlier)
	if b.Result != nil {
		parts = append(parts, b.Result.Command)
	}
	add(b.Simulation != nil, "simulation ", b.Simulation)
	add(b.Verdict != "", b.Verdict)
	add(b.Pause > 0, "pause ", b.Pause)
	add(b.Speed != 1, "speed ", b.Speed)
	return strings.Join(parts, ", ")
}

func TestSteps(t *testing.T) {
	for _, c := range []struct {
		name, script string
		want         []string
	}{
		{"say is a step", "say hi; poll", []string{"caption hi", "caption hi, poll"}},
		{"a no-break space is a space", "say \"a\u00a0b\"", []string{"caption a b"}},
		{"caption is none", "caption hi; poll; caption; poll", []string{"caption hi, poll", "poll"}},
		{"a pause lengthens the step before", "poll; pause; pause 1s; poll", []string{"poll, pause 3s", "poll"}},
		{"a pause shows a pane", "poll; show simulator; pause 1s", []string{"poll", "pane sim, pause 1s"}},
		{"speed lasts", "poll; speed 2; poll; poll", []string{"poll", "poll, speed 2", "poll, speed 2"}},
		{"a picture lasts one step", "picture x; say hi; say ho", []string{"picture [x], caption hi", "caption ho"}},
		{"a simulation is a step", "simulate strategy=ab docs=9; poll", []string{"simulation &{ab   9 0}", "poll"}},
		{"together ends at a cue", "together; push a; poll; pause 1s; poll",
			[]string{"after [push a], poll, pause 1s", "poll"}},
		{"silent commands take no step", "source s; poll; expect polled; connector c; poll", []string{"poll", "poll"}},
		{"a failed expect stays on screen", "together; expect count=1; poll", []string{"expect count=1"}},
		{"a question", "ask q; choice a polled; choice b count=1; poll",
			[]string{"caption q, choices [a b]", "poll, Right: a."}},
		{"a wrong answer", "ask q; pause 1s; choice a count=1 because=No.; choice b polled; poll",
			[]string{"caption q, choices [a b], pause 1s", "poll, Not quite. The answer: b. No."}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, beat := range play(t, parse(t, strings.ReplaceAll(c.script, ";", "\n")), engine.Options{}, 0) {
				got = append(got, outline(beat))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestEveryCaptionIsSeen(t *testing.T) {
	var got []string
	lesson := parse(t, "caption one\ncaption two\npush a\ncaption three\nsay four")
	for _, beat := range play(t, lesson, engine.Options{}, NoGuess) {
		got = append(got, beat.Caption)
	}
	if want := []string{"one", "two", "three", "four"}; !slices.Equal(got, want) {
		t.Errorf("got the captions %q, want %q", got, want)
	}
}

func TestAnAudienceSeesTheStartBeforeTheFirstCommand(t *testing.T) {
	err := app.With(t.Context(), engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		p := NewPlayer(parse(t, "caption one\npush a"), script.NewSession(a))
		p.OpensStill = true
		beat, err := p.Step(ctx, NoGuess)
		if beat.Result != nil || beat.Coming != (Preview{Caption: "one", Command: "push a"}) {
			t.Errorf("the first beat is %+v", beat)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
