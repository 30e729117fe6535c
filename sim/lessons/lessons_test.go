package lessons

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/script"
)

// play makes the same guess at every question, and returns the beats that judge one.
func play(t *testing.T, l Lesson, guess int) (verdicts []Beat) {
	err := script.WithWorld(t.Context(), engine.Options{}, "", func(ctx context.Context, w *script.World) (err error) {
		p := NewPlayer(l, w.NewSession())
		for beat := (Beat{}); !beat.Done && err == nil; {
			if beat, err = p.Step(ctx, guess); beat.Verdict != "" {
				verdicts = append(verdicts, beat)
			}
			if r := beat.Result; r != nil && (r.Failed() || !r.OK && beat.Verdict == "") {
				t.Errorf("%s, line %d: %s", l.Name, r.Line, r.Message)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return verdicts
}

func TestEveryQuestionHasOneRightAnswerAndReasonsForTheRest(t *testing.T) {
	for _, l := range All() {
		questions, right := len(play(t, l, NoGuess)), map[int]int{}
		for guess := range 3 {
			for question, beat := range play(t, l, guess) {
				if strings.HasPrefix(beat.Verdict, "Right") {
					right[question]++
				}
				if beat.Wrong && strings.Count(beat.Verdict, ". ") < 2 {
					t.Errorf("%s gives no reason: %s", l.Name, beat.Verdict)
				}
			}
		}
		for question := range max(questions, 2) {
			if right[question] != 1 {
				t.Errorf("question %d of %s has %d right answers", question+1, l.Name, right[question])
			}
		}
	}
}

func TestFind(t *testing.T) {
	for _, name := range []string{"3", "Hashes", "3-hashes.iq"} {
		if l, err := Find(name); err != nil || l.Title != "Hashes" {
			t.Errorf("%s: %q, %v", name, l.Title, err)
		}
	}
	if _, err := Find("hashs"); err == nil || !strings.Contains(err.Error(), "did you mean hashes") {
		t.Error(err)
	}
}

func TestABrokenLessonIsRefused(t *testing.T) {
	for lesson, want := range map[string]string{
		"# nothing":                         "no commands",
		"ask why\npoll":                     "line 1: the question has no choices",
		"ask why\nchoice no polled":         "line 2: the choices need a command",
		"ask why\nchoice no polled\nsay so": "line 2: the choices need a command",
	} {
		path := filepath.Join(t.TempDir(), "own.iq")
		if _, err := Find(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing file: %v", err)
		}
		if err := os.WriteFile(path, []byte(lesson), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Find(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", lesson, err)
		}
	}
}
