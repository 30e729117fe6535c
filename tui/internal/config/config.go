// Package config reads the user's settings, and remembers which lessons are done.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Settings are the contents of config.json.
type Settings struct {
	Mouse  bool              `json:"mouse"`
	Motion bool              `json:"motion"`
	Colors map[string]string `json:"colors"`
}

var styles = map[string]*ui.Style{
	"accent":  &ui.Accent,
	"bad":     &ui.Bad,
	"good":    &ui.Good,
	"new":     &ui.New,
	"warning": &ui.Warning,
}

var colorPattern = regexp.MustCompile(`^(#[[:xdigit:]]{3}|#[[:xdigit:]]{6}|1?\d?\d|2[0-4]\d|25[0-5])$`)

// path is empty for a user who has no folder for configuration.
func path(name string) string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "indexq", name)
}

// Load reads indexq/config.json in the user's folder for configuration. Without that file it returns the defaults.
func Load() (Settings, error) {
	settings := Settings{Mouse: true, Motion: true}
	file, err := os.Open(path("config.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	}
	if err != nil {
		return settings, err
	}
	defer file.Close()
	if err := settings.read(file); err != nil {
		return settings, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return settings, nil
}

func (s *Settings) read(r io.Reader) error {
	decoder := json.NewDecoder(text.Decode(r))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(s); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	colors := map[string]string{}
	for _, written := range slices.Sorted(maps.Keys(s.Colors)) {
		name, err := text.Choose("colour", written, slices.Sorted(maps.Keys(styles)))
		if err != nil {
			return err
		}
		colors[name] = s.Colors[written]
		if !colorPattern.MatchString(colors[name]) {
			return fmt.Errorf(`the colour %s is %q: write "#rrggbb", or a number from "0" to "255"`, name, colors[name])
		}
	}
	s.Colors = colors
	return nil
}

// ApplyColors changes the styles of the whole program.
func (s Settings) ApplyColors() {
	for name, color := range s.Colors {
		styles[name].Color = lipgloss.Color(color)
	}
}

// LessonsDone lists the names in the file lessons-done, beside the settings. If it cannot be read, there are none.
func LessonsDone() []string {
	content, _ := os.ReadFile(path("lessons-done"))
	return strings.Fields(string(content))
}

// SaveLessonDone adds to that file. It keeps the lessons that another window has finished meanwhile.
func SaveLessonDone(lesson string) error {
	file, done := path("lessons-done"), LessonsDone()
	if file == "" || slices.Contains(done, lesson) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return outfile.Replace(file, []byte(strings.Join(append(done, lesson), "\n")+"\n"))
}
