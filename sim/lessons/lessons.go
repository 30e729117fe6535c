// Package lessons holds the course, and plays any script one step at a time.
package lessons

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

//go:embed *.iq
var course embed.FS

// Lesson is a script with a name.
type Lesson struct {
	Name, Title string
	Commands    []script.Command
}

func (l Lesson) String() string { return l.Name }

func newLesson(name string, commands []script.Command) Lesson {
	l := Lesson{Name: name, Title: text.Safe(name), Commands: commands}
	for _, c := range commands {
		if c.Cue != nil && c.Cue.Kind == script.Title {
			l.Title = c.Cue.Text
		}
	}
	return l
}

// All returns the course in order.
func All() (all []Lesson) {
	files, _ := fs.Glob(course, "*.iq")
	for _, file := range files {
		content, _ := course.ReadFile(file)
		commands, err := script.Parse(strings.NewReader(string(content)))
		if err != nil {
			panic(file + ": " + err.Error()) // the tests play every lesson
		}
		_, name, _ := strings.Cut(strings.TrimSuffix(file, ".iq"), "-")
		all = append(all, newLesson(name, commands))
	}
	return all
}

// Read makes a lesson of a script file.
func Read(path string) (Lesson, error) {
	commands, err := script.ParseFile(path)
	return newLesson(path, commands), err
}

// Find returns the lesson with a name or a number, or else the one in that file.
func Find(name string) (Lesson, error) {
	for i, l := range All() {
		if name == fmt.Sprint(i+1) {
			return l, nil
		}
	}
	lesson, err := text.Choose("lesson", name, All())
	if _, statErr := os.Stat(name); err != nil && statErr == nil {
		return Read(name)
	}
	return lesson, err
}
