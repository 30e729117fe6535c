package cli

import (
	"cmp"
	"context"

	"github.com/indexq/indexq/sim/app"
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
		return cmp.Or(judging.print(verdict), failUnless(verdict.OK && !verdict.Empty()))
	})
}
