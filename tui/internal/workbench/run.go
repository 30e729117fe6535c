// Package workbench is the root of the screen. It routes keys to the pane in front, and carries out what the panes
// ask for. It also draws what surrounds them: the tabs, the banners, the explanation and the line of keys.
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
	Present bool
}

// endpoint is the API that the workbench serves. Its zero value serves nothing.
type endpoint struct {
	hint    func() string
	url     string
	exposed bool // it listens beyond loopback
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
	m.terminal = terminal{out: os.Stdout, mouse: settings.Mouse}
	m.course.progress = config.LoadProgress()
	if options.Listen != "" {
		stop, serveErr := m.serve(ctx, a, options)
		if serveErr != nil {
			return serveErr
		}
		defer func() { err = cmp.Or(err, stop()) }()
	}
	program := tea.NewProgram(m, tea.WithAltScreen(), tea.WithContext(ctx), tea.WithoutSignalHandler())
	if m.attached.connector != nil {
		go forwardChanges(ctx, m.attached.connector, program)
	}
	_, err = program.Run()
	if options.OnExit != nil {
		options.OnExit(m.attached.connector.Status())
	}
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return m.failure
	}
	return cmp.Or(m.failure, err)
}

func (m *model) serve(ctx context.Context, a *app.App, options Options) (stop func() error, err error) {
	listener, warning, err := rest.Listen(options.Listen)
	if err != nil {
		return nil, err
	}
	m.endpoint = endpoint{url: "http://" + listener.Addr().String(), exposed: warning != ""}
	if options.Connector != nil {
		connector, err := harness.Attach(a, listener, *options.Connector)
		if err != nil {
			return nil, err
		}
		m.attached.connector, m.endpoint.hint = connector, connector.Hint
		if options.Test {
			connector.Test()
		}
		return connector.Close, nil
	}
	server := script.NewServer(a, rest.Options{Proxy: options.Proxy})
	m.endpoint.hint = server.Hint
	ctx, cancel := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener) }()
	return func() error {
		cancel()
		return <-served
	}, nil
}
