package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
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
	judging := connectorFlags{JSON: c.JSON, Ignore: c.Ignore}
	ignored, err := judging.ignored()
	if err != nil {
		return err
	}
	return c.withStore(ctx, func(_ context.Context, a *app.App) error {
		verdict, err := a.Doctor.VerdictFor(c.Source)
		if err != nil {
			return err
		}
		verdict = verdict.Without(ignored...)
		return cmp.Or(judging.print(verdict), failUnless(verdict.OK))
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
	if c.Limit != nil && *c.Limit < 0 {
		return errors.New("--limit may not be negative")
	}
	return c.withStore(ctx, func(ctx context.Context, a *app.App) error {
		return a.Engine.Look(func(v *engine.View) error {
			comparison := diff.Diff{View: v, Source: c.Source, Path: c.Listing, Store: a.StoreDir, IDColumn: c.IDColumn}
			ok, err := c.print(ctx, comparison)
			return cmp.Or(err, failUnless(ok))
		})
	})
}

func (c diffCommand) print(ctx context.Context, comparison diff.Diff) (ok bool, err error) {
	limit := diff.UsualLimit
	if c.JSON {
		limit = math.MaxInt
	}
	report, err := comparison.Report(ctx, *cmp.Or(c.Limit, &limit))
	if err != nil {
		return false, err
	}
	if c.JSON {
		return report.OK, text.WriteJSON(os.Stdout, report)
	}
	_, err = fmt.Println(strings.Join(report.Lines(), "\n"))
	return report.OK, err
}
