package script

import (
	"context"
	"strings"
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

// FillWithSample fills an empty world with the sample repository, part-way through its life.
func (w *World) FillWithSample(ctx context.Context) error {
	commands, err := Parse(strings.NewReader(sampleLife))
	if err != nil {
		return err
	}
	return w.NewSession().Prepare(ctx, commands)
}
