package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/app"
)

type pullCommand struct {
	storeFlag
	URL        string `name:"url" required:"" help:"The API's root. A bearer token is read from INDEXQ_TOKEN."`
	Source     string `required:"" placeholder:"NAME" help:"The data source."`
	Full       bool   `help:"Fetch whole items, 10 a request, instead of brief ones, 1,000 a request."`
	Restart    bool   `help:"Begin with the first page, even if an earlier pull is unfinished."`
	AllowEmpty bool   `help:"Accept a data source that holds no items."`
}

func (c pullCommand) Run(ctx context.Context) error {
	progress := itemProgress{out: os.Stderr}
	pull := transfer.Pull{
		URL:     c.URL,
		Source:  c.Source,
		Token:   os.Getenv("INDEXQ_TOKEN"),
		Full:    c.Full,
		Restart: c.Restart,
		Warn:    printWarning,
		Progress: func(items int, retrying error) {
			if retrying != nil {
				fmt.Fprintln(os.Stderr, "retrying:", text.Safe(retrying.Error()))
				return
			}
			progress.show(items, time.Now())
		},
	}
	return c.withCreated(ctx, func(ctx context.Context, a *app.App) error {
		return c.report(pull.Into(ctx, a.Engine))
	})
}

func (c pullCommand) report(items int, err error) error {
	empty := errors.Is(err, transfer.ErrEmpty)
	switch {
	case empty && !c.AllowEmpty:
		return fmt.Errorf("%w. Check --source and --url, or pass --allow-empty if that is right", err)
	case err != nil && items > 0:
		const format = "the pull is unfinished: %w. The store keeps the %s that came. Run the same command to go on"
		return fmt.Errorf(format, err, text.Count(items, "item"))
	case err != nil && !empty:
		return fmt.Errorf("nothing was imported: %w", err)
	}
	_, err = fmt.Printf("Imported %s.\n", text.Count(items, "item"))
	return err
}
