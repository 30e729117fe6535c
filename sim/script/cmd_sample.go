package script

import (
	"context"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
)

var sampleVerb = &verb{
	name: "sample",
	help: "Fill an empty store as the workbench does at its start: with the sample repository, half-way through its " +
		"second traversal.",
	parse: func(*args) action { return fillWithSample },
}

const sampleScript = `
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
	commands, err := Parse(strings.NewReader(sampleScript))
	if err != nil {
		return err
	}
	first := a.Engine.Seq() + 1
	err = NewSession(a).Prepare(ctx, commands)
	a.SetSampleCalls(app.CallRange{First: first, Last: a.Engine.Seq()})
	return err
}

func fillWithSample(x *execution) error {
	x.unrepeatable = true // a demo finds the sample's calls through the App
	x.keepsUndoHistory = true
	err := x.look(func(v *engine.View) error {
		if x.app.Folder != nil || len(v.Sources()) > 0 {
			return engine.Refusef(engine.FailedPrecondition, "sample needs an empty store, and no --repo")
		}
		return nil
	})
	if err != nil {
		return err
	}
	x.app.ResetMemory()
	x.undo = undoHistory{}
	x.say("The sample repository is indexed, and its second traversal is under way.")
	return FillWithSample(x.ctx, x.app)
}
