package workbench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui/internal/ui"
)

var rewrite = flag.Bool("rewrite", false, "write the golden screens instead of checking them")

func TestGoldenScreens(t *testing.T) {
	cases := []struct {
		name string
		keys []string // a screen follows each, and the second is also shown large
	}{
		{"queues", []string{
			"", "o<enter>w", "p", "<esc>Gx", "<esc>:push a ty", "<esc>/reserved<enter><enter>", "<esc><esc>[[",
		}},
		{"traversal", []string{"2n", "NN", "nnnnn%Nn", "ngmO", "nnn"}},
		{"debugger", []string{":index eng/design.md<enter>:fault 503 op=poll times=2<enter>4", "<enter>", "<enter>"}},
		{"simulator", []string{"5<enter><tab>mass<tab>", "<enter>NNNNNn", "4"}},
		{"lesson", []string{"L", "2  ", "1"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var got strings.Builder
			d := start(t, Options{Sample: true, Seed: 1})
			for i, keys := range c.keys {
				d.keys(keys)
				fmt.Fprintf(&got, "keys: %s\n%s\n\n", keys, d.screen())
				if i == 1 {
					d.resize(140, 40)
					fmt.Fprintf(&got, "resized\n%s\n\n", d.screen())
					d.resize(80, 24)
				}
			}
			path := "testdata/" + c.name + ".txt"
			if *rewrite {
				must(t, os.WriteFile(path, []byte(got.String()), 0o644))
			}
			if want, _ := os.ReadFile(path); got.String() != string(want) {
				t.Errorf("%s is out of date; see how with go test ./tui/internal/workbench -rewrite and git diff", path)
			}
		})
	}
}

// ownEscapes are the styles and the column moves that the workbench writes itself.
var ownEscapes = regexp.MustCompile(`\x1b\[[0-9;]*[mGX]`)

func (d driver) fitsAndIsSafe(context string) {
	d.t.Helper()
	size := d.model.size
	lines := strings.Split(ownEscapes.ReplaceAllString(d.Screen(), ""), "\n")
	for _, line := range lines {
		unsafe := strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) })
		if len(lines) != size.Height || ansi.StringWidth(line) != size.Width || unsafe {
			d.t.Fatalf("%s: at %dx%d there are %d lines, and this one: %q\n%s",
				context, size.Width, size.Height, len(lines), line, d.screen())
		}
	}
}

// hostileText puts escape sequences, wide letters and very long names wherever a user's text can go.
var hostileText = fmt.Sprintf(`
push %[1]s" queue=%[1]s" payload=%[1]s"
connector %[1]s"
index %[1]s\xff" version=%[1]s" hash=%[1]s" container=%[1]s"
repo add %[1]s"
push %[2]s queue=%[2]s
push %[3]s
source %[1]s"
index %[1]s" payload=p
index %[1]s"`, `"\x1b]0;x\a\u009b2J\u202e\r\n`, strings.Repeat("日本語🙂", 40), strings.Repeat("long/", 250))

// everyKey lists the keys of the help, but for those that end the program. Keys that close a dialog come often.
func everyKey() (keys []string) {
	for _, group := range KeyGroups() {
		for _, action := range group.Actions {
			name := strings.Fields(action.Names)[0]
			if name == "space" {
				name = " "
			} else if len([]rune(name)) > 1 {
				name = "<" + name + ">"
			}
			if name != "q" && name != "<ctrl+z>" {
				keys = append(keys, name)
			}
		}
	}
	return slices.Concat(keys, slices.Repeat([]string{"<enter>", "<esc>", "y", "1", "2", "3"}, 3))
}

func TestRandomKeysNeverBreakTheScreen(t *testing.T) {
	keys := everyKey()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Chdir(t.TempDir()) // for what the keys save
			random := rand.New(rand.NewPCG(seed, 0))
			d := start(t, Options{Sample: seed > 0, Motion: seed%2 == 1})
			if seed > 0 {
				d.script(hostileText)
			}
			for step := range 500 {
				if random.IntN(25) == 0 {
					d.resize(MinWidth+random.IntN(141), MinHeight+random.IntN(43))
				}
				d.keys(keys[random.IntN(len(keys))])
				d.wait(random.IntN(2))
				d.fitsAndIsSafe(fmt.Sprint("step ", step))
			}
		})
	}
}

// playWhole returns the first screen of every beat, with its time, and checks that nothing on it is cut off.
func playWhole(t *testing.T, lesson lessons.Lesson) string {
	var screens strings.Builder
	d := start(t, Options{Lesson: &lesson, Play: true})
	for shown := 0; shown == 0 || d.model.lesson.Play; d.wait(1) {
		beat := d.model.lesson.beat
		if beat.Number == shown {
			continue
		}
		shown = beat.Number
		fmt.Fprint(&screens, d.model.Work.Ticks, d.screen())
		d.sees(beat.Choices...)
		d.doesNotSee("v shows all")
		if beat.Result == nil {
			d.sees(ui.Wrap(d.model.size.Width-ui.BoxColumns, beat.Caption)...)
		}
	}
	d.sees("the end")
	return screens.String()
}

func TestLessonsFitTheSmallScreenAndPlayTheSameTwice(t *testing.T) {
	for _, lesson := range lessons.All() {
		t.Run(lesson.Name, func(t *testing.T) {
			if first, second := playWhole(t, lesson), playWhole(t, lesson); first != second {
				t.Errorf("the second play gives:\n%s\nwant the first:\n%s", second, first)
			}
		})
	}
}
