package cli

import (
	"context"
	"os"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/app"
)

type exportCommand struct {
	storeOrServerFlags
	Full bool `help:"Also write deleted ids, uploaded content, checkpoints, schemas, settings, groups and identities."`
}

func (c exportCommand) Run(ctx context.Context) error {
	return c.withStore(ctx, func(_ context.Context, a *app.App) error { return a.Engine.Look(c.export) })
}

func (c exportCommand) export(v *engine.View) error {
	warnings, err := transfer.UnfinishedPulls(v)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		printWarning(warning)
	}
	if c.Full {
		return transfer.ExportFull(os.Stdout, v, printWarning)
	}
	return transfer.Export(os.Stdout, v, printWarning)
}
