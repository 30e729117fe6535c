package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Progress says which lessons are done. Its zero value keeps that in memory only.
type Progress struct {
	path string
	done []string
}

// LoadProgress reads the file lessons-done, beside the settings. If it cannot be read, no lesson counts as done.
func LoadProgress() Progress {
	p := Progress{path: path("lessons-done")}
	content, _ := os.ReadFile(p.path)
	p.done = strings.Fields(string(content))
	return p
}

// Done reports whether a lesson has been finished.
func (p Progress) Done(lesson string) bool { return slices.Contains(p.done, lesson) }

// With returns the progress with one more lesson done.
func (p Progress) With(lesson string) Progress {
	if !p.Done(lesson) {
		p.done = append(slices.Clip(p.done), lesson)
	}
	return p
}

// Save writes the file.
func (p Progress) Save() error {
	if p.path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(p.path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(p.path, []byte(strings.Join(p.done, "\n")+"\n"), 0o644)
}
