// Package tui is the workbench: a Bubble Tea program over a script.World.
package tui

import (
	"cmp"
	"context"
	"errors"
	"os"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/term"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	_ "github.com/indexq/indexq/tui/quiet" // must be initialised before Bubble Tea
)

// Options say how the workbench opens.
type Options struct {
	// Listen is an address at which to serve the API meanwhile.
	Listen string
	// Seed is the one that the simulator offers.
	Seed uint64
	// Sample fills the world with the sample repository.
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

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, w *script.World, o Options) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m, err := newModel(ctx, w, o)
	if err != nil {
		return err
	}
	if o.Listen != "" {
		listener, warning, listenErr := rest.Listen(o.Listen)
		if listenErr != nil {
			return listenErr
		}
		m.server = rest.NewServer(w.Engine, rest.Options{Debugger: w.Debugger, Run: w.Control})
		m.url, m.warning = "http://"+listener.Addr().String(), warning
		m.welcome()
		served := make(chan error, 1)
		go func() { served <- m.server.Serve(ctx, listener) }()
		defer func() {
			cancel()
			err = cmp.Or(err, <-served)
		}()
	}
	_, err = tea.NewProgram(m, tea.WithAltScreen(), tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return m.failure
	}
	return cmp.Or(m.failure, err)
}
