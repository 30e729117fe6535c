package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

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
		items, calls := text.Count(census.Items, "item"), text.Count(census.Calls, "call")
		_, err = fmt.Printf("Copied the store to %q and checked the copy: %s and %s.\n", c.To, items, calls)
		return err
	})
}

func (c copyCommand) write(ctx context.Context) error {
	if c.URL != "" {
		// The state is read first. One that is newer than the store would make the connector skip work.
		state, err := rest.RemoteConnectorState(ctx, c.URL)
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
	err = cmp.Or(os.Mkdir(to, 0o700), os.CopyFS(to, state))
	if err == nil {
		return nil
	}
	written, _ := os.ReadDir(string(c.To))
	for _, file := range written {
		err = errors.Join(err, os.RemoveAll(filepath.Join(string(c.To), file.Name())))
	}
	return fmt.Errorf("cannot copy the connector's state: %w", err)
}
