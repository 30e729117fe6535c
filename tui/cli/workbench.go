package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"

	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/workbench"
)

type workbenchCommand struct {
	liveFlags
	Listen string `placeholder:"ADDR" help:"Also serve the indexing API here, as in ${address}."`
	proxyFlag
	startFlags
	watchFlag
	Seed    uint64   `default:"1" help:"The seed that the simulator starts with."`
	Command []string `arg:"" optional:"" passthrough:"partial" help:"Your connector, after --. Keys run and test it."`
}

// nameWorkbench spells out the default subcommand before a connector, or kong would take "-- test" for indexq test.
func nameWorkbench(args []string) []string {
	if slices.Contains(args, "--") && strings.HasPrefix(args[0], "-") {
		return append([]string{"workbench"}, args...)
	}
	return args
}

// Validate keeps a mistyped subcommand from being taken for a connector.
func (c workbenchCommand) Validate() error {
	if len(c.Command) > 0 && c.Command[0] != "--" {
		return fmt.Errorf("unexpected argument %s", c.Command[0])
	}
	return nil
}

func (c workbenchCommand) Run(ctx context.Context) (err error) {
	options := workbench.Options{Listen: c.Listen, Seed: c.Seed}
	if len(c.Command) > 0 {
		// The test gets the settings, but not --init, whose faults and breakpoints are for runs by hand.
		settings, settingsErr := c.Settings.commands()
		connector, err := c.connector(c.Command, harness.Options{Watch: c.Watch, SetUp: settings})
		if err := cmp.Or(err, settingsErr); err != nil {
			return err
		}
		c.Repo = orInheritedRepository(c.Repo)
		options.Listen, options.Connector = cmp.Or(c.Listen, anyLocalPort), &connector
	} else if len(c.Watch) > 0 || c.SDK || c.Idle != 0 {
		return errors.New("--watch, --sdk and --idle need a connector, after --")
	}
	if c.Proxy != "" && (c.Listen == "" || len(c.Command) > 0) {
		return errors.New("--proxy needs --listen, and is not for a connector given after --, which gets its own")
	}
	options.Proxy, err = c.startProxy()
	if err != nil {
		return err
	}
	options.Sample = c.Data == "" && c.Repo == "" && c.Init == "" && options.Listen == ""
	return c.openWorkbench(ctx, options)
}

const anyLocalPort = "127.0.0.1:0"

func (f liveFlags) openWorkbench(ctx context.Context, options workbench.Options) error {
	if options.Connector != nil {
		if _, err := exec.LookPath(options.Connector.Command[0]); err != nil {
			return fmt.Errorf("the connector cannot start: %w", err)
		}
	}
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
		return errors.New("the workbench needs a terminal; without one, use indexq run FILE for a script, or indexq serve")
	}
	return f.with(ctx, options.Listen != "", func(ctx context.Context, a *app.App) error {
		return workbench.Run(ctx, a, options)
	})
}

type learnCommand struct {
	Lesson string `arg:"" optional:"" help:"A lesson's number or name, or a file with your own."`
	playFlags
}

func (c learnCommand) Run(ctx context.Context) error {
	if c.Lesson == "" && !c.Play && !c.Exit {
		return liveFlags{}.openWorkbench(ctx, workbench.Options{Course: true, Sample: true, Seed: 1, Present: c.Present})
	}
	lesson, err := lessons.Find(cmp.Or(c.Lesson, lessons.All()[0].Name))
	if err != nil {
		return err
	}
	return c.openLesson(ctx, lesson)
}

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
	presentFlag
}

type presentFlag struct {
	Present bool `help:"For an audience: the caption on top, each command as it is typed, and no tabs or keys."`
}

func (f playFlags) openLesson(ctx context.Context, lesson lessons.Lesson) error {
	if inRange := f.Speed >= script.SlowestSpeed && f.Speed <= script.FastestSpeed; !inRange {
		return fmt.Errorf("--speed must be from %g to %g", script.SlowestSpeed, script.FastestSpeed)
	}
	return liveFlags{}.openWorkbench(ctx, workbench.Options{
		Lesson:  &lesson,
		Play:    f.Play || f.Exit,
		Speed:   f.Speed,
		Exit:    f.Exit,
		Present: f.Present,
		Sample:  true,
		Seed:    1,
	})
}
