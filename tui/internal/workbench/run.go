// Package workbench is the root of the screen. It hands out the keys, plays lessons and follows the connector. It also
// draws what surrounds the pane in front: the tabs, the banners, the explanation and the line of keys.
package workbench

import (
	"cmp"
	"context"
	"errors"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/config"
	_ "github.com/indexq/indexq/tui/quiet" // must be initialised before Bubble Tea
)

// Options say how the workbench opens.
type Options struct {
	// Listen is an address at which to serve the API meanwhile.
	Listen string
	// Connector, if set, is a command that keys run against that API, and test. It needs Listen.
	Connector *harness.Options
	// Test starts its test at once. OnExit, if set, hears how that stood when the user quit.
	Test   bool
	OnExit func(harness.Status)
	// Proxy lets that API answer for Google's host names. An attached connector brings its own.
	Proxy *rest.Credentials
	// Seed is the one that the simulator offers.
	Seed uint64
	// Sample fills the store with the sample repository.
	Sample bool
	// Course opens the list of lessons.
	Course bool
	// Motion lets the drawing move. Run takes it from the user's settings.
	Motion bool

	// Lesson opens at once, and with Play runs by itself.
	Lesson *lessons.Lesson
	Play   bool
	// Speed is 1 for a comfortable reading pace, and so is 0.
	Speed float64
	// Exit ends the program when the lesson has played to its end.
	Exit bool
	// Present lays a lesson out for an audience.
	Present   bool
	showsKeys bool // even then
}

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, a *app.App, options Options) (err error) {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	settings.ApplyColors()
	options.Motion = settings.Motion
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m, err := newModel(ctx, a, options)
	if err != nil {
		return err
	}
	m.Terminal, m.lessonsDone, m.savesLessons = os.Stdout, config.LessonsDone(), true
	if settings.Mouse {
		m.mouse = tea.EnableMouseCellMotion
	}
	if options.Course {
		m.showLessons()
	}
	if options.Listen != "" {
		stop, serveErr := m.serve(ctx, a, options)
		if serveErr != nil {
			return serveErr
		}
		defer func() { err = cmp.Or(err, stop()) }()
	}
	program := tea.NewProgram(m, tea.WithAltScreen(), tea.WithContext(ctx), tea.WithoutSignalHandler())
	if m.Own.Connector != nil {
		go forwardChanges(ctx, m.Own.Connector, program)
	}
	_, err = program.Run()
	if options.OnExit != nil {
		options.OnExit(m.Own.Connector.Status())
	}
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return m.Failure
	}
	return cmp.Or(m.Failure, err)
}

func (m *model) serve(ctx context.Context, a *app.App, options Options) (stop func() error, err error) {
	listener, warning, err := rest.Listen(options.Listen)
	if err != nil {
		return nil, err
	}
	m.Own.URL, m.exposed = "http://"+listener.Addr().String(), warning != ""
	if options.Connector != nil {
		connector, err := harness.Attach(a, listener, *options.Connector)
		if err != nil {
			return nil, err
		}
		m.Own.Connector, m.Own.ServerHint = connector, connector.Hint
		if options.Test {
			connector.Test()
		}
		return connector.Close, nil
	}
	server := script.NewServer(a, rest.Options{Proxy: options.Proxy})
	m.Own.ServerHint = server.Hint
	ctx, cancel := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener) }()
	return func() error {
		cancel()
		return <-served
	}, nil
}
