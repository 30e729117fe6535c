package cli

import (
	"context"
	"errors"
	"math"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
)

type doctorCommand struct {
	storeOrServerFlags
	Source string   `placeholder:"NAME" help:"Fail if this data source has had no calls."`
	JSON   bool     `name:"json" help:"Print one JSON object."`
	Ignore []string `placeholder:"NAME" help:"Leave out these findings."`
}

func (c doctorCommand) Run(ctx context.Context) error {
	ignored, err := chooseFindings(c.Ignore)
	if err != nil {
		return err
	}
	return c.withStore(ctx, func(_ context.Context, a *app.App) error {
		verdict, err := a.Doctor.VerdictFor(c.Source)
		if err != nil {
			return err
		}
		verdict = verdict.Without(ignored...)
		return printVerdict(verdict, c.JSON, verdict.OK)
	})
}

type diffCommand struct {
	Listing string `arg:"" help:"A folder, or a file: one id a line, CSV, JSON Lines or an export. - is standard input."`
	storeOrServerFlags
	Source   string `placeholder:"NAME" help:"The data source. It is needed only if several have items."`
	IDColumn string `name:"id-column" placeholder:"NAME" help:"The column or key of the listing that holds the id."`
	JSON     bool   `name:"json" help:"Print one JSON object."`
	Limit    *int   `placeholder:"N" help:"List this many differences of each kind. Default: 20, or all with --json."`
}

func (c diffCommand) Run(ctx context.Context) error {
	limit := diff.UsualLimit
	switch {
	case c.Limit != nil && *c.Limit < 0:
		return errors.New("--limit may not be negative")
	case c.Limit != nil:
		limit = *c.Limit
	case c.JSON:
		limit = math.MaxInt
	}
	return c.withStore(ctx, func(ctx context.Context, a *app.App) error {
		return a.Engine.Look(func(v *engine.View) error {
			comparison := diff.Diff{View: v, Source: c.Source, Path: c.Listing, Store: a.StoreDir, IDColumn: c.IDColumn}
			report, err := comparison.Report(ctx, limit)
			if err != nil {
				return err
			}
			return printVerdict(report, c.JSON, report.OK)
		})
	})
}
