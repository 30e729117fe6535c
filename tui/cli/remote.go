package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/rest"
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
