package workbench

import (
	"context"
	"fmt"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui/internal/config"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

// course is the list of lessons, with those that are done.
type course struct{ progress config.Progress }

// menu puts the cursor on the first lesson that is not done.
func (c *course) menu() *dialog.Menu {
	all := lessons.All()
	menu := &dialog.Menu{Title: "Lessons, of two or three minutes each", First: all[0].Number}
	done := 0
	for i, lesson := range all {
		entry := dialog.Entry{Text: "  " + lesson.Title, Msg: startLesson(lesson, pace{})}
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
