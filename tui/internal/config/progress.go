package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/outfile"
)

// Progress says which lessons are done. Its zero value keeps that in memory only.
type Progress struct {
	path string
	done []string
}

// LoadProgress reads the file lessons-done, beside the settings. If it cannot be read, no lesson counts as done.
func LoadProgress() Progress { return readProgress(path("lessons-done")) }

func readProgress(path string) Progress {
	content, _ := os.ReadFile(path)
	return Progress{path: path, done: strings.Fields(string(content))}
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

// Save writes the file, and keeps the lessons that another window has finished since it was read.
func (p Progress) Save() error {
	if p.path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(p.path), 0o700); err != nil {
		return err
	}
	for _, lesson := range readProgress(p.path).done {
		p = p.With(lesson)
	}
	return outfile.Replace(p.path, []byte(strings.Join(p.done, "\n")+"\n"))
}
