package lessons

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

// play makes the same guess at every question, and returns every beat.
func play(t testing.TB, l Lesson, store engine.Options, guess int) (beats []Beat) {
	t.Helper()
	err := app.With(t.Context(), store, "", func(ctx context.Context, a *app.App) error {
		p := NewPlayer(l, script.NewSession(a))
		for {
			beat, err := p.Step(ctx, guess)
			beats = append(beats, beat)
			if err != nil || beat.Done {
				return err
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return beats
}

func judged(beats []Beat) []Beat {
	return slices.DeleteFunc(beats, func(b Beat) bool { return b.Verdict == "" })
}

func parse(t testing.TB, source string) Lesson {
	t.Helper()
	commands, err := script.Parse(strings.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	return newLesson("test", commands)
}

func TestEveryQuestionHasOneRightAnswerAndReasonsForTheRest(t *testing.T) {
	for _, l := range All() {
		t.Run(l.Name, func(t *testing.T) {
			beats := play(t, l, engine.Options{}, NoGuess)
			for _, beat := range beats {
				if r := beat.Result; r != nil && (r.Failed() || !r.OK && beat.Verdict == "") {
					t.Errorf("line %d: got %s, want success", r.Line, r.Message)
				}
			}
			right := rightGuesses(t, l)
			for question := range max(len(judged(beats)), 2) {
				if right[question] != 1 {
					t.Errorf("question %d has %d right answers, want 1", question+1, right[question])
				}
			}
		})
	}
}

// rightGuesses counts the right answers of each question, and checks that each wrong one is given a reason.
func rightGuesses(t *testing.T, l Lesson) map[int]int {
	right := map[int]int{}
	for guess := range 4 {
		for question, beat := range judged(play(t, l, engine.Options{}, guess)) {
			if strings.HasPrefix(beat.Verdict, "Right") {
				right[question]++
			}
			if beat.Wrong && strings.Count(beat.Verdict, ". ") < 2 {
				t.Errorf("got %q, want a reason after the answer", beat.Verdict)
			}
		}
	}
	return right
}

func TestNoAnswerDependsOnAnAssumedRule(t *testing.T) {
	answers := func(t *testing.T, l Lesson, reversed queue.Rules) (verdicts []string) {
		for _, beat := range judged(play(t, l, engine.Options{Reversed: reversed}, NoGuess)) {
			verdicts = append(verdicts, beat.Verdict)
		}
		return verdicts
	}
	for _, l := range All() {
		t.Run(l.Name, func(t *testing.T) {
			want := answers(t, l, 0)
			for _, guess := range queue.Guesses() {
				if got := answers(t, l, guess.Rule); !slices.Equal(got, want) {
					t.Errorf("if %s: got %q, want %q", guess.Other, got, want)
				}
			}
		})
	}
}

func TestTheStoryShowsWhatItSays(t *testing.T) {
	for _, beat := range play(t, Story(), engine.Options{}, NoGuess) {
		if r := beat.Result; r != nil && (!r.OK || r.Failed()) {
			t.Errorf("line %d: got %s, want success", r.Line, r.Message)
		}
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ name, wantTitle, wantErr string }{
		{name: "0", wantTitle: "The ideas"},
		{name: "1", wantTitle: "Labels and statuses"},
		{name: "3", wantTitle: "Hashes"},
		{name: "Hashes", wantTitle: "Hashes"},
		{name: "3-hashes.iq", wantTitle: "Hashes"},
		{name: "hashs", wantErr: "did you mean hashes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l, err := Find(c.name)
			if l.Title != c.wantTitle || !strings.Contains(fmt.Sprint(err), c.wantErr) {
				t.Errorf("got %q, %v; want %q, %q", l.Title, err, c.wantTitle, c.wantErr)
			}
		})
	}
	if _, err := Find(filepath.Join(t.TempDir(), "own.iq")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v, want fs.ErrNotExist", err)
	}
}

// This lesson dates from when the traversal kept its label in a checkpoint.
func TestALessonMayRemoveTheTraversalsCheckpoint(t *testing.T) {
	l := parse(t, `traverse
		checkpoint traversal ""
		repo delete wiki/intro.md
		ask "Is it removed?"
		choice yes wiki/intro.md absent
		choice no wiki/intro.md queue=A
		traverse`)
	if got, want := judged(play(t, l, engine.Options{}, 1))[0].Verdict, "Right: no."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
