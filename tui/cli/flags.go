package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

// The flags that several subcommands share.

// folder may not be empty, or an unset shell variable would quietly mean none.
type folder string

func (f *folder) UnmarshalText(path []byte) error {
	if len(path) == 0 {
		return errors.New("the folder's name is empty")
	}
	*f = folder(path)
	return nil
}

// storeFlag is for subcommands that make no sense without a store on disk.
type storeFlag struct {
	Data folder `required:"" placeholder:"DIR" help:"The store's folder."`
}

// withExisting opens the store, which must exist.
func (f storeFlag) withExisting(ctx context.Context, use func(context.Context, *app.App) error) error {
	return app.With(ctx, engine.Options{Dir: string(f.Data), MustExist: true}, "", use)
}

type appFlags struct {
	Data folder `placeholder:"DIR" help:"Keep the store in this folder. Without it nothing is saved."`
	Repo folder `placeholder:"DIR" help:"The repository, instead of the sample. indexq only reads it."`
}

type settingFlags struct {
	Reservation  string `placeholder:"4h" help:"How long a poll reserves an item."`
	Backoff      string `placeholder:"1m" help:"How long an item waits after its first repository error."`
	BackoffMax   string `placeholder:"4h" help:"The longest wait after repository errors."`
	AcceptedHold string `placeholder:"0" help:"How long an accepted item is held back from polls."`
	Retention    string `placeholder:"168h" help:"How long a deleted id keeps its version."`
	Strict       bool   `help:"Refuse documents and schemas for faults that otherwise only get a finding."`
}

// commands returns a set command for each flag that was given.
func (f settingFlags) commands() ([]script.Command, error) {
	values := map[queue.Setting]string{
		queue.SettingReservation:  f.Reservation,
		queue.SettingBackoff:      f.Backoff,
		queue.SettingBackoffMax:   f.BackoffMax,
		queue.SettingAcceptedHold: f.AcceptedHold,
		queue.SettingRetention:    f.Retention,
	}
	var commands []script.Command
	for _, setting := range queue.AllSettings() {
		if values[setting] == "" {
			continue
		}
		command, err := script.ParseLine(fmt.Sprintf("set %s %s", setting, text.Word(values[setting])))
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", setting, err)
		}
		commands = append(commands, command)
	}
	if !f.Strict {
		return commands, nil
	}
	strict, err := script.ParseLine("set strict on")
	return append(commands, strict), err
}

// setUpFlags prepare a store before a connector calls it.
type setUpFlags struct {
	Init     string       `placeholder:"FILE" help:"Run this script first, to set faults and breakpoints for example."`
	Settings settingFlags `embed:"" group:"Settings, kept in the store"`
}

// commands returns the settings, and then the script.
func (f setUpFlags) commands() ([]script.Command, error) {
	settings, err := f.Settings.commands()
	if err != nil || f.Init == "" {
		return settings, err
	}
	initial, err := script.ParseFile(f.Init)
	return append(settings, initial...), err
}

type clockKind string

const (
	defaultClock clockKind = ""
	wallClock    clockKind = "wall"
)

// liveFlags are for subcommands that connectors can call.
type liveFlags struct {
	appFlags
	setUpFlags
	Clock clockKind `enum:",wall,manual" default:"" placeholder:"wall|manual" help:"Default: wall when listening."`
}

// with opens the store and sets it up. A signal ends the context that use is given.
func (f liveFlags) with(ctx context.Context, listening bool, use func(context.Context, *app.App) error) error {
	setUp, err := f.commands()
	if err != nil {
		return err
	}
	store := engine.Options{Dir: string(f.Data)}
	if f.Clock == wallClock || f.Clock == defaultClock && listening {
		store.Wall = time.Now
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	return app.With(ctx, store, string(f.Repo), func(ctx context.Context, a *app.App) error {
		if err := script.NewSession(a).Prepare(ctx, setUp); err != nil {
			return err
		}
		return use(ctx, a)
	})
}
