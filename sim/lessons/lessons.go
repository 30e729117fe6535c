// Package lessons holds the course, and plays any script one step at a time.
package lessons

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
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
	// Number is the lesson's place in the course, which begins with 0.
	Number int
}

func (l Lesson) String() string { return l.Name }

func newLesson(name string, commands []script.Command) Lesson {
	l := Lesson{Name: name, Title: text.Safe(name), Commands: commands}
	for _, c := range commands {
		if c.IsCue(script.Title) {
			l.Title = c.Cue.Text
		}
	}
	return l
}

// Captions lists all that the lesson says and asks.
func (l Lesson) Captions() (captions []string) {
	for _, c := range l.Commands {
		if c.IsCue(script.Caption, script.Say, script.Ask) {
			captions = append(captions, c.Cue.Text)
		}
	}
	return captions
}

// UsesSample reports whether any command concerns the sample repository.
func (l Lesson) UsesSample() bool {
	return slices.ContainsFunc(l.Commands, script.Command.UsesRepository)
}

func embedded(name, file string) Lesson {
	content, _ := course.ReadFile(file)
	commands, err := script.Parse(bytes.NewReader(content))
	if err != nil {
		panic(file + ": " + err.Error()) // the tests play every lesson
	}
	return newLesson(name, commands)
}

// Story tells of the whole queue in a minute. It asks no questions, and is no part of the course.
func Story() Lesson { return embedded("story", "story.iq") }

// All returns the course in order. Each lesson is a file NUMBER-NAME.iq.
func All() (all []Lesson) {
	files, _ := fs.Glob(course, "*-*.iq")
	for _, file := range files {
		number, name, _ := strings.Cut(strings.TrimSuffix(file, ".iq"), "-")
		lesson := embedded(name, file)
		lesson.Number, _ = strconv.Atoi(number)
		lesson.InCourse = true
		all = append(all, lesson)
	}
	slices.SortFunc(all, func(a, b Lesson) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

// Read makes a lesson of a script file. It refuses one with a question that nobody could get right, or wrong.
func Read(path string) (Lesson, error) {
	commands, err := script.ParseFile(path)
	if err != nil {
		return Lesson{}, err
	}
	if len(commands) == 0 {
		return Lesson{}, fmt.Errorf("%s: it has no commands", path)
	}
	broken, err := CheckQuiz(context.Background(), commands)
	if err != nil {
		return Lesson{}, fmt.Errorf("%s: %w", path, err)
	}
	for _, question := range broken {
		if !question.playable() {
			return Lesson{}, fmt.Errorf("%s: %w", path, question)
		}
	}
	return newLesson(path, commands), nil
}

// Find returns the lesson with a name or a number, or else the one in that file.
func Find(name string) (Lesson, error) {
	all := All()
	for _, l := range all {
		if name == strconv.Itoa(l.Number) {
			return l, nil
		}
	}
	lesson, err := text.Choose("lesson", name, append(all, Story()))
	if err == nil {
		return lesson, nil
	}
	if _, statErr := os.Stat(name); statErr == nil || strings.ContainsAny(name, "./") {
		return Read(name)
	}
	return Lesson{}, err
}
