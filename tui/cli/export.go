package cli

import (
	"context"
	"os"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/app"
)

type exportCommand struct{ storeOrServerFlags }

func (c exportCommand) Run(ctx context.Context) error {
	return c.withStore(ctx, func(_ context.Context, a *app.App) error {
		return a.Engine.Look(func(v *engine.View) error { return transfer.Export(os.Stdout, v) })
	})
}
