package cli

import (
	"context"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui"
)

type openCommand struct {
	File string `arg:"" help:"The script."`
	playFlags
}

func (c openCommand) Run(ctx context.Context) error {
	lesson, err := lessons.Read(c.File)
	if err != nil {
		return err
	}
	return c.openLesson(ctx, lesson)
}

// playFlags say how a script or a lesson is shown.
type playFlags struct {
	Play bool `help:"Let it play by itself."`
}

func (f playFlags) openLesson(ctx context.Context, lesson lessons.Lesson) error {
	return liveFlags{}.openWorkbench(ctx, tui.Options{Lesson: &lesson, Play: f.Play, Sample: true, Seed: 1})
}
