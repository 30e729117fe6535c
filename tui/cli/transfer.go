package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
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
		return transfer.ExportFull(os.Stdout, v)
	}
	return transfer.Export(os.Stdout, v, printWarning)
}

type importCommand struct {
	storeFlag
	AllowEmpty bool     `help:"Accept a file that holds no items."`
	Files      []string `arg:"" type:"existingfile" help:"The items, or - for standard input."`
}

// Run stores all of the records or none. A signal takes back what was stored.
func (c importCommand) Run(ctx context.Context) error {
	return c.withCreated(ctx, func(ctx context.Context, a *app.App) error {
		records := transfer.Import{AllowEmpty: c.AllowEmpty, MarkIncomplete: true, Warn: printWarning}.Files(c.Files)
		progress := itemProgress{out: os.Stderr, shownAt: time.Now()} // a quick import shows none
		entry, err := a.Engine.StageContext(ctx, queue.Call{
			Op:       queue.OpImport,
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

// itemProgress prints how many items are done, at most once a second.
type itemProgress struct {
	out     io.Writer
	shownAt time.Time
}

func (p *itemProgress) show(items int, now time.Time) {
	if now.Sub(p.shownAt) < time.Second {
		return
	}
	p.shownAt = now
	fmt.Fprintln(p.out, text.Count(items, "item"), "so far")
}

func printWarning(message string) { fmt.Fprintln(os.Stderr, "warning:", text.Safe(message)) }
