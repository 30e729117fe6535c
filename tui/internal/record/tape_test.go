package record

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/tui/internal/workbench"
)

var (
	addedLine  = regexp.MustCompile("(?m)^Type `add '([ -&(-_a-~]*)'` Enter\n") // printable, but for ' and `
	outputLine = regexp.MustCompile(`(?m)^Output "[\pL\pM\pN._-]+\.gif"\n`)
	timeLimit  = regexp.MustCompile(`@\d+s`)
)

// takeApart returns the script that a tape types, and the tape without it and without what else may vary.
func takeApart(t *testing.T, tape string) (script []string, rest string) {
	t.Helper()
	for _, match := range addedLine.FindAllStringSubmatch(tape, -1) {
		line, err := strconv.Unquote(`"` + strings.ReplaceAll(match[1], `"`, `\"`) + `"`)
		if err != nil {
			t.Fatalf("%s: %v", match[1], err)
		}
		script = append(script, line)
	}
	for _, pattern := range []*regexp.Regexp{addedLine, outputLine, timeLimit} {
		tape = pattern.ReplaceAllString(tape, "")
	}
	return script, tape
}

func TestUsersTextAddsNoCommandToATape(t *testing.T) {
	tapeOf := func(name string, script ...string) string {
		lesson := lessonOf(t, "s.iq", strings.Join(script, "\n"))
		lesson.Name = name
		return string(mustEncode(t, mustRecord(t, lesson, smallest()), formats[".tape"]))
	}
	_, wantRest := takeApart(t, tapeOf("s.iq", "poll"))
	tests := []struct{ name, text string }{
		{"a new line", "a\nOutput other.gif"},
		{"the tape's quotes", "a` Enter Type `b\" Enter"},
		{"the shell's quotes", "it's $(date) !! ; #"},
		{"printf's escapes", `a\nb\c %s`},
		{"a tab and an escape", "a\tb\x1b[2J"},
		{"other scripts", "çalışma বাংলা ❤️"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			word := text.Word(test.text)
			want := []string{"title " + word, "say " + word, "push " + word}
			script, rest := takeApart(t, tapeOf(test.text+".iq", want...))
			if !slices.Equal(script, want) {
				t.Errorf("got a tape that types %q; want %q", script, want)
			}
			if rest != wantRest {
				t.Errorf("got these other lines:\n%s\nwant:\n%s", rest, wantRest)
			}
		})
	}
}

func TestTheWorkbenchShowsWhatATapeWaitsFor(t *testing.T) {
	lesson := lessonOf(t, "demo.iq", demo)
	err := app.With(t.Context(), engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		screen, err := workbench.NewHeadless(ctx, a, workbench.Options{Lesson: &lesson, Play: true}, 80, 24)
		if err != nil {
			return err
		}
		defer screen.Close()
		frames, _, err := screen.Film()
		for _, frame := range frames {
			if shown := ansi.Strip(frame.Screen); !strings.Contains(shown, tapeStart) || strings.Contains(shown, tapeEnd) {
				t.Errorf("got this while it plays:\n%s\nwant %s, and no %s", shown, tapeStart, tapeEnd)
			}
		}
		if shown := ansi.Strip(screen.Screen()); !strings.Contains(shown, tapeEnd) {
			t.Errorf("got this at the end:\n%s\nwant %s", shown, tapeEnd)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
