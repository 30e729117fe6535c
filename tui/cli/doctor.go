package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

type doctorCommand struct {
	storeOrServerFlags
	Source string   `placeholder:"NAME" help:"Fail if this data source has had no calls."`
	JSON   bool     `name:"json" help:"Print one JSON object."`
	Ignore []string `placeholder:"NAME" help:"Leave out these findings."`
}

func (c doctorCommand) Run(ctx context.Context) error {
	var ignored []doctor.Mistake
	for _, name := range c.Ignore {
		mistake, err := text.Choose("finding", name, doctor.Mistakes())
		if err != nil {
			return err
		}
		ignored = append(ignored, mistake)
	}
	return c.withStore(ctx, func(_ context.Context, a *app.App) error {
		verdict, err := a.Doctor.VerdictFor(c.Source)
		if err != nil {
			return err
		}
		verdict = verdict.Without(ignored...)
		if c.JSON {
			err = text.WriteJSON(os.Stdout, verdict)
		} else {
			_, err = fmt.Println(strings.Join(verdict.Lines(), "\n"))
		}
		return cmp.Or(err, failUnless(verdict.OK && !verdict.Empty()))
	})
}
