package workbench

import (
	"context"
	"fmt"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/config"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
)

// course is the list of lessons, with those that are done.
type course struct{ progress config.Progress }

// menu puts the cursor on the first lesson that is not done.
func (c *course) menu(options Options) *dialog.Menu {
	all := lessons.All()
	menu := &dialog.Menu{Title: "Lessons, of two or three minutes each", First: all[0].Number}
	paused := pace{presenting: options.Present, typing: options.Motion}
	done := 0
	for i, lesson := range all {
		entry := dialog.Entry{Text: "  " + lesson.Title, Msg: startLesson(lesson, paused)}
		if c.progress.Done(lesson.Name) {
			entry.Text = "✓ " + lesson.Title
			if done == i {
				menu.Cursor = i + 1
			}
			done++
		}
		menu.Entries = append(menu.Entries, entry)
	}
	menu.Cursor %= len(menu.Entries)
	menu.Note = fmt.Sprintf("%d of %d done", done, len(menu.Entries))
	return menu
}

var storyKey = pane.Key("play the story of the queue, in one minute", "M")

func (m *model) playStory() pane.Msg {
	return startLesson(lessons.Story(), pace{playing: true, presenting: true, typing: m.options.Motion, showsKeys: true})
}

func (c *course) markDone(lesson lessons.Lesson) pane.Job {
	c.progress = c.progress.With(lesson.Name)
	progress := c.progress
	return func(context.Context) (pane.Msg, error) {
		if err := progress.Save(); err != nil {
			return pane.Problem("This lesson could not be noted as done", err), nil
		}
		return nil, nil
	}
}

// CheckScript refuses, before it plays, a script that shows a pane or runs a simulation that does not exist.
func CheckScript(lesson lessons.Lesson) error {
	if err := script.CheckPanes(lesson.Commands, panes.Names()); err != nil {
		return fmt.Errorf("%s: %w", lesson.Name, err)
	}
	for _, command := range lesson.Commands {
		if command.Cue == nil || command.Cue.Kind != script.Simulate {
			continue
		}
		if _, err := panes.SimulationConfig(*command.Cue.Simulation); err != nil {
			return fmt.Errorf("%s: line %d: %w", lesson.Name, command.Line, err)
		}
	}
	return nil
}

// noteForDemo puts a cue in the user's own session, from which save-demo writes what was done by hand.
func (m *model) noteForDemo(cue string) pane.Msg {
	if m.lesson != nil {
		return nil
	}
	return m.own().runQuietly(cue)
}

func (m *model) showPane(name string) pane.Msg {
	w := m.current
	before := w.front
	if problem := w.show(name); w.front == before {
		return problem
	}
	return m.noteForDemo(pane.Command("show", w.tab().Name()))
}

func (w *workspace) savePrompt() pane.Msg {
	return pane.Job(func(context.Context) (pane.Msg, error) {
		return pane.Prompt(pane.Command("save-demo", w.session.DemoPath())), nil
	})
}
