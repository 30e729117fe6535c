package cli

import (
	"context"
	"os"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/script"
)

type exportCommand struct{ storeFlag }

func (c exportCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(_ context.Context, w *script.World) error {
		return w.Engine.Look(func(v *engine.View) error { return rest.Export(os.Stdout, v) })
	})
}
