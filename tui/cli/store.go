package cli

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

// storeOrServerFlags are for subcommands that only read a store, and so can read one that a running indexq holds.
type storeOrServerFlags struct {
	Data folder `xor:"store" placeholder:"DIR" help:"The store's folder."`
	URL  string `xor:"store" name:"url" placeholder:"URL" help:"The address of a running indexq, in place of --data."`
}

// withStore opens the store, which must exist. With --url that is a temporary copy of the server's store, as it was
// after one call.
func (f storeOrServerFlags) withStore(ctx context.Context, use func(context.Context, *app.App) error) error {
	if f.Data != "" {
		return storeFlag{f.Data}.withExisting(ctx, use)
	}
	if f.URL == "" {
		return errors.New("give the store's folder with --data DIR, or the address of a running indexq with --url URL")
	}
	dir, err := os.MkdirTemp("", "indexq-copy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	// No signal may end the program before the copy is removed.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := untilSignal(ctx)
	defer stop()
	if err := rest.CopyRemote(ctx, f.URL, dir); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- storeFlag{folder(dir)}.withExisting(ctx, use) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// adviseURL adds to the error for a store in use how to reach that store.
func adviseURL(err error) error {
	if !errors.Is(err, engine.ErrInUse) {
		return err
	}
	const advice = "Stop that process, or, if it serves the store, use --url http://HOST:PORT in place of --data " +
		"(with doctor, diff, export, save, copy or run)"
	return fmt.Errorf("%w. %s", err, advice)
}

type checkCommand struct{ storeFlag }

func (c checkCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(_ context.Context, a *app.App) error {
		census, err := a.Engine.Check()
		if err != nil {
			fmt.Fprintln(os.Stderr, "the store is damaged:", text.Safe(err.Error()))
			return errBadVerdict
		}
		return printCensus("The store is sound", census.Items, census.Calls)
	})
}

func printCensus(outcome string, items, calls int) error {
	_, err := fmt.Printf("%s: %s and %s.\n", outcome, text.Count(items, "item"), text.Count(calls, "call"))
	return err
}

type copyCommand struct {
	storeOrServerFlags
	To folder `arg:"" help:"The folder of the copy. It must be missing or empty."`
}

func (c copyCommand) Run(ctx context.Context) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	if err := c.write(ctx); err != nil {
		return err
	}
	return storeFlag{c.To}.withExisting(ctx, func(_ context.Context, a *app.App) error {
		census, err := a.Engine.Check()
		if err != nil {
			return fmt.Errorf("the copy in %q is damaged, and so the original may be too: %w", c.To, err)
		}
		return printCensus(fmt.Sprintf("Copied the store to %q and checked the copy", c.To), census.Items, census.Calls)
	})
}

func (c copyCommand) write(ctx context.Context) error {
	if c.URL != "" {
		// The state is read first. One that is newer than the store would make the connector skip work.
		state, err := rest.RemoteConnectorState(ctx, c.URL)
		if errors.Is(err, zip.ErrFormat) {
			return errors.New("the server does not send the connector's state: is it an earlier version of indexq?")
		}
		if err != nil {
			return fmt.Errorf("cannot copy the connector's state: %w", err)
		}
		if err := rest.CopyRemote(ctx, c.URL, string(c.To)); err != nil {
			return err
		}
		return c.addConnectorState(state)
	}
	return c.withStore(ctx, func(ctx context.Context, a *app.App) error {
		in, out := io.Pipe()
		defer in.Close()
		go func() { out.CloseWithError(a.Engine.WriteCopy(ctx, out)) }()
		if err := engine.ReadCopy(string(c.To), in); err != nil {
			return err
		}
		return c.addConnectorState(os.DirFS(app.ConnectorState(a.StoreDir)))
	})
}

// addConnectorState empties the copy if it fails, since a store without the state would mislead the next exec.
func (c copyCommand) addConnectorState(state fs.FS) error {
	files, err := fs.ReadDir(state, ".")
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(files) == 0 {
		return nil
	}
	to := app.ConnectorState(string(c.To))
	err = app.CopyConnectorState(to, state)
	if err == nil {
		return nil
	}
	written, _ := os.ReadDir(string(c.To))
	for _, file := range written {
		err = errors.Join(err, os.RemoveAll(filepath.Join(string(c.To), file.Name())))
	}
	return fmt.Errorf("cannot copy the connector's state: %w", err)
}
