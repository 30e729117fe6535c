package script

import (
	"context"
	"strings"

	"github.com/indexq/indexq/sim/app"
)

// sampleLife leaves the sample half-way through its second traversal.
const sampleLife = `
traverse
advance 3h
repo lock eng/oncall.md
repo edit eng/roadmap.md
repo edit eng/runbook.md
repo add eng/style.md
repo delete sales/q3.doc
step
step
step
advance 20s
step
step
step
step
connector worker-2
poll queue=B status=modified limit=1
connector
advance 15s
`

// FillWithSample fills an empty App with the sample repository, part-way through its life.
func FillWithSample(ctx context.Context, a *app.App) error {
	commands, err := Parse(strings.NewReader(sampleLife))
	if err != nil {
		return err
	}
	return NewSession(a).Prepare(ctx, commands)
}
