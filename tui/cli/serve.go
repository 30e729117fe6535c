package cli

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

type serveCommand struct {
	liveFlags
	Listen string `default:"${address}" placeholder:"ADDR" help:"Listen here (${address}). Port 0 picks a free one."`
	Quiet  bool   `help:"Do not log each call."`
}

func (c serveCommand) Run(ctx context.Context) error {
	listener, warning, err := rest.Listen(c.Listen)
	if err != nil {
		return err
	}
	return c.with(ctx, true, func(ctx context.Context, a *app.App) error {
		var server *rest.Server
		var hinted sync.Once
		logCall := func(entry engine.Entry) {
			if !c.Quiet {
				fmt.Fprintln(os.Stderr, explain.Line(entry))
			}
			if hint := server.Hint(); hint != "" {
				hinted.Do(func() { fmt.Fprintln(os.Stderr, "hint:", hint) })
			}
		}
		server = script.NewServer(a, rest.Options{Log: logCall})
		if warning != "" {
			fmt.Fprintln(os.Stderr, warning)
		}
		fmt.Printf("listening on http://%s\n", listener.Addr())
		return server.Serve(ctx, listener)
	})
}
