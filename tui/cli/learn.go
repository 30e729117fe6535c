package cli

import (
	"cmp"
	"context"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui/internal/workbench"
)

type learnCommand struct {
	Lesson string `arg:"" optional:"" help:"A lesson's number or name, or a file with your own."`
	playFlags
}

func (c learnCommand) Run(ctx context.Context) error {
	if c.Lesson == "" && !c.Play && !c.Exit {
		return liveFlags{}.openWorkbench(ctx, workbench.Options{Course: true, Sample: true, Seed: 1})
	}
	lesson, err := lessons.Find(cmp.Or(c.Lesson, lessons.All()[0].Name))
	if err != nil {
		return err
	}
	return c.openLesson(ctx, lesson)
}
