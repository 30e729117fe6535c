package cli

import (
	"context"
	"fmt"
	"iter"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/app"
)

type importCommand struct {
	storeFlag
	Files []string `arg:"" type:"existingfile" help:"The items, or - for standard input."`
}

func (c importCommand) Run(ctx context.Context) error {
	return c.importRecords(ctx, rest.RecordsOf(c.Files))
}

// importRecords creates the store if need be, and stores all of the records or none.
func (f storeFlag) importRecords(ctx context.Context, records iter.Seq2[engine.Record, error]) error {
	store := engine.Options{Dir: string(f.Data)}
	return app.With(ctx, store, "", func(_ context.Context, a *app.App) error {
		entry, err := a.Engine.Do(engine.Call{Op: engine.OpImport, Records: records})
		if err != nil {
			return err
		}
		if entry.Refusal != nil {
			return fmt.Errorf("nothing was imported: %w", entry.Refusal)
		}
		_, err = fmt.Println(explain.Call(entry))
		return err
	})
}
