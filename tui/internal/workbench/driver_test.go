package workbench

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// driver is a Headless whose errors fail the test.
type driver struct {
	*Headless
	app *app.App
	t   testing.TB
}

func newApp(t testing.TB) *app.App {
	t.Helper()
	e, err := engine.Open(engine.Options{})
	must(t, err)
	t.Cleanup(func() {
		_, err := e.Check()
		must(t, err)
		must(t, e.Close())
	})
	return app.New(e)
}

func drive(t testing.TB, a *app.App, options Options) driver {
	t.Helper()
	h, err := NewHeadless(t.Context(), a, options, 80, 24)
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return driver{Headless: h, app: a, t: t}
}

func start(t testing.TB, options Options) driver {
	t.Helper()
	return drive(t, newApp(t), options)
}

// withItems has item-000, item-001 and so on under the label A.
func withItems(t testing.TB, n int) driver {
	d := start(t, Options{})
	for i := range n {
		d.script(fmt.Sprintf("push item-%03d queue=A", i))
	}
	d.wait(1)
	return d
}

func parse(t testing.TB, lines string) []script.Command {
	t.Helper()
	commands, err := script.Parse(strings.NewReader(lines))
	must(t, err)
	return commands
}

func lessonOf(t testing.TB, lines string) *lessons.Lesson {
	return &lessons.Lesson{Name: "test", Title: "test", Commands: parse(t, lines)}
}

// keys types text, in which <enter> and the like are keys. All arrive at once, as from a fast typist.
func (d driver) keys(typed string) {
	d.t.Helper()
	must(d.t, d.Type(typed))
}

func (d driver) resize(width, height int) {
	d.t.Helper()
	must(d.t, d.send(tea.WindowSizeMsg{Width: width, Height: height}))
}

func (d driver) wait(ticks int) {
	d.t.Helper()
	for range ticks {
		must(d.t, d.send(tick{}))
	}
}

// script runs commands beside the screen, as a connector would, and fails the test unless all succeed.
func (d driver) script(lines string) {
	d.t.Helper()
	must(d.t, script.NewSession(d.app).Prepare(d.t.Context(), parse(d.t, lines)))
}

func (d driver) screen() string { return ansi.Strip(d.Screen()) }

func (d driver) sees(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if !strings.Contains(d.screen(), text) {
			d.t.Fatalf("want %q on the screen, got:\n%s", text, d.screen())
		}
	}
}

func (d driver) doesNotSee(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if strings.Contains(d.screen(), text) {
			d.t.Fatalf("want no %q on the screen, got:\n%s", text, d.screen())
		}
	}
}

// cursorOn looks for a text in a row that has the cursor.
func (d driver) cursorOn(text string) {
	d.t.Helper()
	if !regexp.MustCompile(`(?m)^│ ▸[^│]*` + regexp.QuoteMeta(text)).MatchString(d.screen()) {
		d.t.Fatalf("want the cursor on %q, got:\n%s", text, d.screen())
	}
}

// itemRows counts the rows of withItems in the table.
func (d driver) itemRows() int {
	return len(regexp.MustCompile(`item-\d+ +A `).FindAllString(d.screen(), -1))
}

var namedKeyOrRune = regexp.MustCompile(`(?s)<[a-z][a-z0-9+]+>|.`)

// Type presses keys. A key's name in angle brackets, as in "o<enter>" or "<ctrl+d>", stands for that key.
func (h *Headless) Type(keys string) error {
	var msgs []tea.Msg
	for _, written := range namedKeyOrRune.FindAllString(keys, -1) {
		pressed, err := parseKey(written)
		if err != nil {
			return err
		}
		msgs = append(msgs, pressed)
	}
	return h.send(msgs...)
}

func parseKey(written string) (tea.KeyMsg, error) {
	if runes := []rune(written); len(runes) == 1 {
		return tea.KeyMsg{Type: tea.KeyRunes, Runes: runes}, nil
	}
	for named := tea.KeyF20; named <= tea.KeyBackspace; named++ {
		if "<"+named.String()+">" == written {
			return tea.KeyMsg{Type: named}, nil
		}
	}
	return tea.KeyMsg{}, fmt.Errorf("there is no key %s", written)
}
