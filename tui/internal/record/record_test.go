package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui/internal/workbench"
)

func smallest() Options {
	return Options{Size: Size{workbench.MinWidth, workbench.MinHeight}, Theme: Themes()[0], Speed: 1, FontSize: 16}
}

func lessonOf(t testing.TB, name, content string) lessons.Lesson {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	lesson, err := lessons.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return lesson
}

func mustRecord(t testing.TB, lesson lessons.Lesson, options Options) *Recording {
	t.Helper()
	r, err := New(t.Context(), lesson, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mustEncode(t testing.TB, r *Recording, format Format) []byte {
	t.Helper()
	content, err := format.encode(r, t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return content
}

const demo = `say "A new id is a NEW_ITEM."
push plan.md hash=1
poll
show calls
index plan.md hash=1
expect plan.md status=accepted
history plan.md
`

func TestTheSameScriptGivesTheSameBytes(t *testing.T) {
	first := mustRecord(t, lessonOf(t, "demo.iq", demo), smallest())
	for name, value := range map[string]string{"NO_COLOR": "1", "TERM": "dumb", "TZ": "Asia/Dhaka", "CI": "true"} {
		t.Setenv(name, value)
	}
	second := mustRecord(t, lessonOf(t, "demo.iq", demo), smallest()) // in another folder
	for name, format := range formats {
		t.Run(name, func(t *testing.T) {
			if a, b := mustEncode(t, first, format), mustEncode(t, second, format); !bytes.Equal(a, b) {
				t.Errorf("got %d bytes, and then %d that differ; want the same", len(a), len(b))
			}
		})
	}
}

func TestACastPlaysInATerminal(t *testing.T) {
	options := smallest()
	options.Size = Size{80, 24}
	r := mustRecord(t, lessonOf(t, "demo.iq", demo), options)
	lines := json.NewDecoder(bytes.NewReader(mustEncode(t, r, formats[".cast"])))
	var header castHeader
	if err := lines.Decode(&header); err != nil || header.Version != 2 || header.Width != 80 || header.Height != 24 {
		t.Fatalf("got the header %+v, %v; want version 2 at 80x24", header, err)
	}
	terminal := vt.NewEmulator(header.Width, header.Height)
	var screens strings.Builder
	at := -1.0
	for lines.More() {
		before := at
		var kind, output string
		if err := lines.Decode(&[]any{&at, &kind, &output}); err != nil || kind != "o" || at <= before {
			t.Fatalf("got an event %q at %v after %v, %v; want output at a later time", kind, at, before, err)
		}
		fmt.Fprint(terminal, output)
		screens.WriteString(terminal.String())
	}
	if at != header.Duration {
		t.Errorf("got the last event at %v; want it at the duration, %v", at, header.Duration)
	}
	for _, want := range []string{"A new id is a NEW_ITEM.", ":poll", "ACCEPTED", ":history plan.md"} {
		if !strings.Contains(screens.String(), want) {
			t.Errorf("got no screen with %q; the last is:\n%s", want, terminal.String())
		}
	}
}

func TestAGIFLoopsAndLastsAsLongAsTheRecording(t *testing.T) {
	r := mustRecord(t, lessonOf(t, "demo.iq", demo), smallest())
	g := decodeGIF(t, r)
	var length time.Duration
	for _, delay := range g.Delay {
		length += time.Duration(delay) * timeStep
	}
	if length != r.Length() || len(g.Image) < 5 || g.LoopCount != 0 {
		t.Errorf("got %d frames in %v, loop count %d; want at least 5 in %v, for ever",
			len(g.Image), length, g.LoopCount, r.Length())
	}
}

func TestAtSpeed(t *testing.T) {
	tests := []struct {
		name  string
		speed float64
		want  string
	}{
		{"as played", 1, "a 100ms, b 100ms, c 100ms, d 1s, e 100ms, "},
		{"slower", 0.5, "a 200ms, b 200ms, c 200ms, d 2s, e 200ms, "},
		{"rounding does not add up", 3, "a 30ms, b 40ms, c 30ms, d 330ms, e 40ms, "},
		{"short frames go, but not the last", 16, "c 20ms, d 60ms, e 20ms, "},
	}
	var frames []workbench.Frame
	for i, tenths := range []time.Duration{1, 1, 1, 10, 1} {
		frames = append(frames, workbench.Frame{Screen: "abcde"[i : i+1], Duration: tenths * time.Second / 10})
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got strings.Builder
			for _, frame := range atSpeed(frames, test.speed) {
				fmt.Fprintf(&got, "%s %v, ", frame.Screen, frame.Duration)
			}
			if got.String() != test.want {
				t.Errorf("got %q; want %q", got.String(), test.want)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	tests := []struct{ name, script, lines string }{
		{"none", demo, "[]"},
		{"a refusal is a result", "delete nothing", "[]"},
		{"in the last line", "push a\nexpect a absent", "[2]"},
		{"in the first line", "expect count=1\npush a", "[1]"},
		{"in several steps", "push a\nexpect a absent\npush b\nexpect b absent\npoll", "[2 4]"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var lines []int
			for _, failure := range mustRecord(t, lessonOf(t, "s.iq", test.script), smallest()).Failures {
				lines = append(lines, failure.Line)
			}
			if got := fmt.Sprint(lines); got != test.lines {
				t.Errorf("got failures in the lines %s; want %s", got, test.lines)
			}
		})
	}
}

func TestNewRefuses(t *testing.T) {
	tests := []struct {
		name, script string
		change       func(*Options)
		want         string
	}{
		{"a narrow screen", "poll", func(o *Options) { o.Size.Columns-- }, "the size must be between"},
		{"a huge screen", "poll", func(o *Options) { o.Size.Rows = 1 << 20 }, "the size must be between"},
		{"no speed", "poll", func(o *Options) { o.Speed = 0 }, "the speed must be between"},
		{"a speed that is no number", "poll", func(o *Options) { o.Speed = math.NaN() }, "the speed must be between"},
		{"a huge font", "poll", func(o *Options) { o.FontSize = 500 }, "the font size must be between"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			options := smallest()
			test.change(&options)
			_, err := New(t.Context(), lessonOf(t, "s.iq", test.script), options)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v; want an error with %q", err, test.want)
			}
		})
	}
}

func TestSaveLeavesNothingHalfWritten(t *testing.T) {
	r := mustRecord(t, lessonOf(t, "demo.iq", demo), smallest())
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	tests := []struct {
		name, path string
		ctx        context.Context
		replaces   bool
	}{
		{"an old file is replaced", "old.gif", t.Context(), true},
		{"interrupted", "old.gif", interrupted, false},
		{"a folder is in the way", "folder.gif", t.Context(), false},
		{"no such folder", "absent/new.gif", t.Context(), false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			written := formats[".gif"].File.Write("old.gif", []byte("old"))
			if err := errors.Join(written, os.Mkdir("folder.gif", 0o700)); err != nil {
				t.Fatal(err)
			}
			old, _ := os.ReadFile("old.gif")
			_, err := r.Save(test.ctx, test.path, formats[".gif"])
			content, _ := os.ReadFile("old.gif")
			files, _ := filepath.Glob("*")
			if (err == nil) != test.replaces || bytes.Equal(content, old) == test.replaces || len(files) != 2 {
				t.Errorf("got %v, the files %v, and %.6q in old.gif; want replaced=%v and no other file",
					err, files, content, test.replaces)
			}
		})
	}
}

func TestTheDemoInTheDocsHolds(t *testing.T) {
	content, scriptErr := os.ReadFile("../../../docs/recording.iq")
	page, pageErr := os.ReadFile("../../../docs/recording.md")
	if err := errors.Join(scriptErr, pageErr); err != nil || !bytes.Contains(page, content) {
		t.Errorf("got %v, or a page with another script; want recording.md to show recording.iq", err)
	}
	if failures := mustRecord(t, lessonOf(t, "s.iq", string(content)), smallest()).Failures; len(failures) > 0 {
		t.Errorf("got the failures %+v; want none", failures)
	}
}

// BenchmarkRecord reports how many times faster than real time the first lesson becomes a GIF.
func BenchmarkRecord(b *testing.B) {
	options := smallest()
	options.Size = Size{100, 30}
	var length time.Duration
	for b.Loop() {
		r := mustRecord(b, lessons.All()[0], options)
		b.ReportMetric(float64(len(mustEncode(b, r, formats[".gif"]))), "bytes")
		length += r.Length()
	}
	b.ReportMetric(float64(length)/float64(b.Elapsed()), "x-real-time")
}

func TestADurationIsMetOrExplained(t *testing.T) {
	options := smallest()
	options.Present = true
	for _, length := range []time.Duration{40 * time.Second, 2 * time.Minute} {
		options.Duration = length
		r := mustRecord(t, lessons.Story(), options)
		if off := (r.Length() - length).Abs(); off > 50*time.Millisecond {
			t.Errorf("it lasts %v, want %v", r.Length(), length)
		}
		for _, p := range passagesOf(r.frames) {
			if reading := time.Duration(len(p[0].Caption)) * timePerLetter; lengthOf(p) < reading-50*time.Millisecond {
				t.Errorf("%q is up for %v, want %v", p[0].Caption, lengthOf(p), reading)
			}
		}
	}
	options.Duration = 25 * time.Second
	_, err := New(t.Context(), lessons.Story(), options)
	if !strings.Contains(fmt.Sprint(err), "words from its captions") {
		t.Errorf("got %v, want the number of words to cut", err)
	}
}

func TestAnInterruptionAtTheStartLeavesNoRecording(t *testing.T) {
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for _, script := range []string{demo, "push a\npoll", "expect count=0\ntraverse"} {
		if _, err := New(interrupted, lessonOf(t, "demo.iq", script), smallest()); !errors.Is(err, context.Canceled) {
			t.Errorf("got the error %v for %q; want that it was cancelled", err, script)
		}
	}
}
