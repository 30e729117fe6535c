// Package tui opens the workbench. Its parts are under internal: workbench is the root, and panes has the tabs.
package tui

import (
	"context"
	"errors"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui/internal/workbench"
)

// Options say how the workbench opens.
type Options struct {
	// Listen is an address at which to serve the API meanwhile.
	Listen string
	// Seed is the one that the simulator offers.
	Seed uint64
	// Sample fills the store with the sample repository.
	Sample bool
	// Lesson opens at once, and with Play runs by itself. Course opens the list of lessons.
	Lesson       *lessons.Lesson
	Play, Course bool
}

// CheckTerminal says why the workbench cannot open, or is nil.
func CheckTerminal() error {
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
		return errors.New("the workbench needs a terminal; without one, use indexq run FILE for a script, or indexq serve")
	}
	return nil
}

// Open shows the workbench until the user quits or ctx ends.
func Open(ctx context.Context, a *app.App, o Options) error {
	return workbench.Run(ctx, a, workbench.Options{
		Listen: o.Listen,
		Seed:   o.Seed,
		Sample: o.Sample,
		Course: o.Course,
		Lesson: o.Lesson,
		Play:   o.Play,
	})
}
