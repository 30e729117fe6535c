package tui

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/script"
)

var rewrite = flag.Bool("rewrite", false, "write the golden screens and the generated docs instead of checking them")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// driver runs the model with no terminal and no timer, each message until all is idle.
type driver struct {
	*model
	t testing.TB
}

func drive(t testing.TB, e *engine.Engine, o Options, width, height int) driver {
	t.Helper()
	m, err := newModel(t.Context(), script.NewWorld(e, nil), o)
	must(t, err)
	d := driver{m, t}
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func start(t testing.TB, o Options) driver {
	t.Helper()
	e, err := engine.Open(engine.Options{})
	must(t, err)
	t.Cleanup(func() {
		_, err := e.Check()
		must(t, err)
		must(t, e.Close())
	})
	return drive(t, e, o, 80, 24)
}

func (d driver) send(msgs ...tea.Msg) {
	d.t.Helper()
	for ; len(msgs) > 0 && !d.quitting; msgs = msgs[1:] {
		for _, cmd := range d.handle(msgs[0]) {
			if cmd != nil {
				msgs = append(msgs, cmd())
			}
		}
		must(d.t, d.failure)
	}
}

var namedKeys = map[string]tea.KeyType{"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "up": tea.KeyUp, "right": tea.KeyRight, "pgdown": tea.KeyPgDown, "pgup": tea.KeyPgUp}

// keys types text, in which <enter> and the like are keys. All arrive at once, as from a fast typist.
func (d driver) keys(typed string) {
	d.t.Helper()
	var msgs []tea.Msg
	for i, part := range strings.Split(strings.ReplaceAll(typed, ">", "<"), "<") {
		if i%2 == 1 {
			msgs = append(msgs, tea.KeyMsg{Type: namedKeys[part]})
		} else if part != "" {
			msgs = append(msgs, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(part)})
		}
	}
	d.send(msgs...)
}

func (d driver) wait(ticks int) {
	for range ticks {
		d.send(tick{})
	}
}

// script runs commands behind the screen's back, and fails the test unless all succeed.
func (d driver) script(lines string) {
	d.t.Helper()
	commands, err := script.Parse(strings.NewReader(lines))
	must(d.t, err)
	must(d.t, d.world.NewSession().Prepare(d.t.Context(), commands))
}

func (d driver) screen() string { return ansi.Strip(d.View()) }

func (d driver) sees(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if !strings.Contains(d.screen(), text) {
			d.t.Fatalf("%q is not on the screen:\n%s", text, d.screen())
		}
	}
}

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *rewrite {
		must(t, os.WriteFile(filepath.FromSlash(path), []byte(got), 0o644))
	}
	if want, _ := os.ReadFile(filepath.FromSlash(path)); got != string(want) {
		t.Errorf("%s is out of date; see how with go test ./tui -rewrite and git diff", path)
	}
}
