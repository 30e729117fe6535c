package cli

import (
	"context"
	"fmt"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/workbench"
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
	Play  bool    `help:"Let it play by itself."`
	Speed float64 `default:"1" help:"How fast it plays: 2 is twice the reading pace."`
	Exit  bool    `help:"Play it, and quit at the end."`
}

func (f playFlags) openLesson(ctx context.Context, lesson lessons.Lesson) error {
	if inRange := f.Speed >= script.SlowestSpeed && f.Speed <= script.FastestSpeed; !inRange {
		return fmt.Errorf("--speed must be from %g to %g", script.SlowestSpeed, script.FastestSpeed)
	}
	return liveFlags{}.openWorkbench(ctx, workbench.Options{
		Lesson: &lesson,
		Play:   f.Play || f.Exit,
		Speed:  f.Speed,
		Exit:   f.Exit,
		Sample: true,
		Seed:   1,
	})
}
