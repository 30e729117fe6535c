package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"

	"github.com/indexq/indexq/tui/internal/ui"
)

// useEmptyHome sets what os.UserConfigDir reads on each system.
func useEmptyHome(t *testing.T) {
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
}

func writeConfig(t *testing.T, content string) {
	useEmptyHome(t)
	if err := os.MkdirAll(filepath.Dir(path("config.json")), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path("config.json"), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestLoad(t *testing.T) {
	cases := []struct {
		name, content string
		mouse         bool
		accent        string
		problem       string
	}{
		{name: "empty", mouse: true},
		{name: "both settings", content: `{"mouse": false, "colors": {"accent": "#ff8800"}}`, accent: "#ff8800"},
		{name: "BOM and CRLF", content: "\ufeff{\r\n\"Colors\": {\"Accent\": \"33\"}}\r\n", mouse: true, accent: "33"},
		{name: "unknown setting", content: `{"colours": {}}`, problem: `unknown field "colours"`},
		{name: "unknown colour", content: `{"colors": {"acent": "1"}}`, problem: "did you mean accent"},
		{name: "bad value", content: `{"colors": {"bad": "256"}}`, problem: `the colour bad is "256"`},
		{name: "no JSON", content: "mouse = false", problem: "config.json: invalid character"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			writeConfig(t, c.content)
			got, err := Load()
			switch {
			case c.problem != "":
				if err == nil || !strings.Contains(err.Error(), c.problem) {
					t.Errorf("got the error %v, want one with %q", err, c.problem)
				}
			case err != nil || got.Mouse != c.mouse || got.Colors["accent"] != c.accent:
				t.Errorf("got %+v and %v, want mouse %v and accent %q", got, err, c.mouse, c.accent)
			}
		})
	}
}

func TestApplyColors(t *testing.T) {
	before := ui.Accent
	t.Cleanup(func() { ui.Accent = before })
	Settings{Colors: map[string]string{"accent": "33"}}.ApplyColors()
	if got := ui.Accent.Color; got != lipgloss.Color("33") {
		t.Errorf("the accent is %v, want 33", got)
	}
}

func TestProgressIsKept(t *testing.T) {
	useEmptyHome(t)
	if err := SaveLessonDone("labels"); err != nil {
		t.Fatal(err)
	}
	if got := LessonsDone(); !slices.Equal(got, []string{"labels"}) {
		t.Errorf("got %v as done, want only labels", got)
	}
}

func TestProgressFromTwoWindowsIsKept(t *testing.T) {
	useEmptyHome(t)
	if err := errors.Join(SaveLessonDone("labels"), SaveLessonDone("hashes"), SaveLessonDone("labels")); err != nil {
		t.Fatal(err)
	}
	if got := LessonsDone(); !slices.Equal(got, []string{"labels", "hashes"}) {
		t.Errorf("got %v as done, want labels and hashes", got)
	}
}
