package cli

import (
	"context"
	"fmt"
	"io"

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
		return rest.CopyRemote(ctx, c.URL, string(c.To))
	}
	return c.withStore(ctx, func(ctx context.Context, a *app.App) error {
		in, out := io.Pipe()
		defer in.Close()
		go func() { out.CloseWithError(a.Engine.WriteCopy(ctx, out)) }()
		return engine.ReadCopy(string(c.To), in)
	})
}
