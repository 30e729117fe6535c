package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/app"
)

type importCommand struct {
	storeFlag
	AllowEmpty bool     `help:"Accept a file that holds no items."`
	Files      []string `arg:"" type:"existingfile" help:"The items, or - for standard input."`
}

// Run stores all of the records or none. A signal takes back what was stored.
func (c importCommand) Run(ctx context.Context) error {
	return c.withCreated(ctx, func(ctx context.Context, a *app.App) error {
		records := transfer.Import{AllowEmpty: c.AllowEmpty, Warn: printWarning}.Files(c.Files)
		progress := itemProgress{out: os.Stderr, shownAt: time.Now()} // a quick import shows none
		entry, err := a.Engine.StageContext(ctx, engine.Call{
			Op:       engine.OpImport,
			Records:  transfer.ReadAhead(ctx, records),
			Progress: func(done, _ int) { progress.show(done, time.Now()) },
		})
		err = cmp.Or(err, a.Engine.Sync())
		switch {
		case err != nil:
			return err
		case entry.Refusal != nil && ctx.Err() != nil:
			return errors.New("the import was interrupted, and nothing was imported")
		case entry.Refusal != nil:
			return fmt.Errorf("nothing was imported: %w", entry.Refusal)
		}
		_, err = fmt.Println(explain.Call(entry))
		return err
	})
}

// withCreated opens the store, and creates it if need be. A signal ends the context that use is given.
func (f storeFlag) withCreated(ctx context.Context, use func(context.Context, *app.App) error) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	return app.With(ctx, engine.Options{Dir: string(f.Data)}, "", use)
}
