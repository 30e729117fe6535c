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
	storeFlag
	JSON   bool     `name:"json" help:"Print one JSON object."`
	Ignore []string `placeholder:"NAME" help:"Leave out these findings."`
}

func (c doctorCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(_ context.Context, a *app.App) error {
		for _, name := range c.Ignore {
			mistake, err := text.Choose("finding", name, doctor.Mistakes())
			if err != nil {
				return err
			}
			a.Doctor.Ignore(mistake, true)
		}
		findings, err := a.Doctor.Findings()
		if err != nil {
			return err
		}
		if c.JSON {
			err = text.WriteJSON(os.Stdout, map[string][]doctor.Finding{"findings": findings})
		} else {
			_, err = fmt.Println(strings.Join(doctor.Lines(findings), "\n"))
		}
		return cmp.Or(err, failUnless(len(findings) == 0))
	})
}
