package tui

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/sim/lessons"
)

func TestGoldenScreens(t *testing.T) {
	for name, scenes := range map[string][]string{
		"queues":    {"", "o<enter>w", "p", "<esc>Gx", "<esc>:push a ty", "<esc>/reserved<enter><enter>", "<esc><esc>[["},
		"traversal": {"2n", "NN", "nnnnnxNn", "ngew", "nnn"},
		"debugger":  {":index eng/design.md<enter>:fault 503 op=poll times=2<enter>4", "<enter>", "<enter>"},
		"simulator": {"5s<tab>mass<tab>", "<enter>NNNNNn", "4"},
		"lesson":    {"L", "2  ", "1"},
	} {
		var got strings.Builder
		d := start(t, Options{Sample: true, Seed: 1})
		for i, keys := range scenes {
			d.keys(keys)
			fmt.Fprintf(&got, "keys: %s\n%s\n\n", keys, d.screen())
			if i == 1 {
				d.send(tea.WindowSizeMsg{Width: 140, Height: 40})
				fmt.Fprintf(&got, "resized\n%s\n\n", d.screen())
				d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
			}
		}
		golden(t, "testdata/"+name+".txt", got.String())
	}
}

func (d driver) fitsAndIsSafe(context string) {
	d.t.Helper()
	// Tests have no terminal, so there is no colour, and no escape is ours.
	lines := strings.Split(d.View(), "\n")
	for _, line := range lines {
		if len(lines) != d.height || ansi.StringWidth(line) != d.width || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			d.t.Fatalf("%s: at %dx%d there are %d lines, and this one: %q\n%s", context, d.width, d.height, len(lines), line, d.screen())
		}
	}
}

func TestRandomKeysNeverBreakTheScreen(t *testing.T) {
	keys := append(strings.Split("1112223345ppooiIeEwxdfrUyy /tsjjkgGnnNbalcuR+:vS[]{}L?=BAXVP", ""), "<enter>", "<enter>", "<enter>", "<enter>", "<esc>", "<esc>", "<esc>", "<tab>", "<right>", "<pgdown>", "<up>")
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Chdir(t.TempDir()) // for what the keys save
			r, d := rand.New(rand.NewPCG(seed, 0)), start(t, Options{Sample: seed > 0})
			if nasty := `"\x1b]0;x\a\u009b2J\u202e\r\n`; seed > 0 {
				d.script(fmt.Sprintf("push %[1]s\" queue=%[1]s\" payload=%[1]s\"\nconnector %[1]s\"\nindex %[1]s\\xff\" version=%[1]s\" hash=%[1]s\" container=%[1]s\"\nrepo add %[1]s\"\n"+
					"push %[2]s queue=%[2]s\npush %[3]s\nsource %[1]s\"\nindex %[1]s\" payload=p\nindex %[1]s\"", nasty, strings.Repeat("日本語🙂", 40), strings.Repeat("long/", 250)))
			}
			for step := range 500 {
				if r.IntN(25) == 0 {
					d.send(tea.WindowSizeMsg{Width: minWidth + r.IntN(141), Height: minHeight + r.IntN(43)})
				}
				d.keys(keys[r.IntN(len(keys))])
				d.wait(r.IntN(2))
				d.fitsAndIsSafe(fmt.Sprint("step ", step))
			}
		})
	}
}

func TestLessonsFitTheSmallScreenAndPlayTheSameTwice(t *testing.T) {
	for _, lesson := range lessons.All() {
		var plays [2]strings.Builder
		for i := range plays {
			d := start(t, Options{Lesson: &lesson, Play: true})
			for shown := 0; shown == 0 || d.lesson.playing; d.wait(1) {
				if beat := d.lesson.beat; beat.Number > shown {
					shown = beat.Number
					fmt.Fprint(&plays[i], d.ticks, d.screen())
					if d.sees(beat.Choices...); strings.Contains(d.screen(), "v shows all") {
						t.Errorf("the text is cut off:\n%s", d.screen())
					}
					if beat.Result == nil {
						d.sees(wrap([]string{beat.Caption}, d.width-4)...)
					}
				}
			}
			d.sees("the end")
		}
		if plays[0].String() != plays[1].String() {
			t.Errorf("%s gives other frames the second time", lesson.Name)
		}
	}
}
