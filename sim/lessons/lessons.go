// Package lessons holds the course, and plays any script one step at a time.
package lessons

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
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
	InCourse    bool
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
		lesson := newLesson(name, commands)
		lesson.InCourse = true
		all = append(all, lesson)
	}
	return all
}

// Read makes a lesson of a script file.
func Read(path string) (Lesson, error) {
	commands, err := script.ParseFile(path)
	if err != nil {
		return Lesson{}, err
	}
	if err := checkQuestions(commands); err != nil {
		return Lesson{}, fmt.Errorf("%s: %w", path, err)
	}
	return newLesson(path, commands), nil
}

// checkQuestions wants something to play, and each question followed by choices and then a command.
func checkQuestions(commands []script.Command) error {
	if len(commands) == 0 {
		return errors.New("it has no commands")
	}
	steps := slices.DeleteFunc(slices.Clone(commands), func(c script.Command) bool { return silent(c) || c.Verb == "show" || c.Verb == "together" })
	for i, c := range steps {
		last := i == len(steps)-1
		switch {
		case c.Verb == "ask" && (last || steps[i+1].Verb != "choice"):
			return fmt.Errorf("line %d: the question has no choices", c.Line)
		case c.Verb == "choice" && (last || steps[i+1].Cue != nil && steps[i+1].Verb != "choice"):
			return fmt.Errorf("line %d: the choices need a command after them, for the question to be about", c.Line)
		}
	}
	return nil
}

// Find returns the lesson with a name or a number, or else the one in that file.
func Find(name string) (Lesson, error) {
	for i, l := range All() {
		if name == fmt.Sprint(i+1) {
			return l, nil
		}
	}
	lesson, err := text.Choose("lesson", name, All())
	if _, statErr := os.Stat(name); err != nil && (statErr == nil || strings.ContainsAny(name, "./")) {
		return Read(name)
	}
	return lesson, err
}
