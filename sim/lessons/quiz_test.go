package lessons

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

func TestABrokenLessonIsRefused(t *testing.T) {
	for _, c := range []struct{ name, lesson, want string }{
		{"empty", "# nothing", "no commands"},
		{"no choices", "ask why\npoll", "line 1: the question has no choices"},
		{"a question at the end", "poll\nask why", "line 2: the question has no choices"},
		{"choices at the end", "ask why\nchoice no polled", "line 2: the choices need a command"},
		{"choices before narration", "ask why\nchoice no polled\nsay so", "line 2: the choices need a command"},
		{"choices before an expect", "ask why\nchoice no polled\nexpect count=0", "line 2: the choices need a command"},
		{"no question", "poll\nchoice no polled\npoll", "line 2: the choice has no question"},
		{"one choice", "ask why\nchoice no polled\npoll", "line 1: the question has only one choice"},
		{"ten choices", "ask why\n" + strings.Repeat("choice no polled\n", 10) + "poll", "line 11: a question can have"},
		{"none right", "poll\nask why\nchoice a polled a\nchoice b polled b\npoll", "line 2: 0 of the question's 2"},
		{"all right", "ask why\nchoice a polled\nchoice b count=0\npoll", "line 1: 2 of the question's 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "own.iq")
			if err := os.WriteFile(path, []byte(c.lesson), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := Find(path); !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestCheckQuizFindsTwoRightAnswersAndWritesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved.iq")
	l := parse(t, "ask why\nchoice a polled\nchoice b count=0\nchoice c count=1\npoll\nsave "+text.Word(path))
	broken, err := CheckQuiz(t.Context(), l.Commands)
	want := QuizError{Line: 1, Right: 2, Choices: 3}
	if err != nil || len(broken) != 1 || *broken[0] != want {
		t.Errorf("got %v, %v; want %v", broken, err, &want)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the check wrote a file")
	}
}

// FuzzLesson plays whatever passes the check of the order. Each step must use up a command, and
// each question must be judged.
func FuzzLesson(f *testing.F) {
	for _, file := range []string{"0-ideas.iq", "6-deletions.iq", "8-bugs.iq"} {
		content, _ := course.ReadFile(file)
		f.Add(string(content))
	}
	f.Add("ask a\npause\nchoice b polled\nshow calls\ntogether\npoll\nundo off\nspeed 2\nsimulate\ncaption")
	f.Fuzz(func(t *testing.T, source string) {
		commands, err := script.Parse(strings.NewReader(source))
		commands = slices.DeleteFunc(commands, func(c script.Command) bool {
			return c.Verb == "held" || c.Verb == "diff" // these use files, or wait
		})
		if err != nil || len(commands) == 0 || checkOrder(commands) != nil {
			return
		}
		beats := play(t, newLesson("fuzz", commands), engine.Options{}, 0)
		asked := 0
		for _, beat := range beats {
			asked += min(len(beat.Choices), 1)
		}
		if answered := beats[len(beats)-1].Asked; len(beats) > len(commands) || answered != asked {
			t.Errorf("got %d steps for %d commands, and %d answers to %d questions",
				len(beats), len(commands), answered, asked)
		}
	})
}
