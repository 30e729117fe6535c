package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

type checkCommand struct{ storeFlag }

func (c checkCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(_ context.Context, a *app.App) error {
		census, err := a.Engine.Check()
		if err != nil {
			fmt.Fprintln(os.Stderr, "the store is damaged:", text.Safe(err.Error()))
			return errBadVerdict
		}
		items, calls := text.Count(census.Items, "item"), text.Count(census.Calls, "call")
		_, err = fmt.Printf("The store is sound: %s and %s.\n", items, calls)
		return err
	})
}
