package cli

import (
	"context"

	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui"
)

type workbenchCommand struct {
	liveFlags
	Listen string `placeholder:"ADDR" help:"Also serve the indexing API here, as in ${address}."`
	Seed   uint64 `default:"1" help:"The seed that the simulator starts with."`
}

func (c workbenchCommand) Run(ctx context.Context) error {
	hasOwnItems := c.Data != "" || c.Repo != "" || c.Listen != "" || c.Init != ""
	return c.openWorkbench(ctx, tui.Options{Listen: c.Listen, Seed: c.Seed, Sample: !hasOwnItems})
}

func (f liveFlags) openWorkbench(ctx context.Context, options tui.Options) error {
	if err := tui.CheckTerminal(); err != nil {
		return err
	}
	return f.with(ctx, options.Listen != "", func(ctx context.Context, a *app.App) error {
		return tui.Run(ctx, (*script.World)(a), options)
	})
}
