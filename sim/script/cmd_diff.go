package script

import (
	"cmp"
	"errors"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/diff"
)

var diffVerb = &verb{
	name:     "diff",
	operands: "FILE",
	help: "Compare the data source with a listing of the repository: a folder, one id a line, CSV, JSON Lines or an " +
		"export. A difference fails the script, as a failed expect does.",
	traits: printsList | readsFile,
	parse: func(a *args) action {
		path := a.required("a file or a folder")
		if path == noFile {
			a.fail(errors.New("the command diff needs a file or a folder; to read standard input, use indexq diff -"))
		}
		return func(x *execution) error { return compareWithListing(x, path) }
	},
}

// differencesKept bounds each list of a Result's Diff, which is held in memory.
const differencesKept = 10_000

func compareWithListing(x *execution, path string) error {
	if err := x.requireFiles(); err != nil {
		return err
	}
	return x.look(func(v *engine.View) error {
		comparison := diff.Diff{View: v, Source: x.source, Path: path, Store: x.app.StoreDir}
		report, err := comparison.Report(x.ctx, differencesKept)
		if err != nil {
			return cmp.Or[error](x.ctx.Err(), engine.Refusef(engine.InvalidArgument, "cannot compare: %v", err))
		}
		x.result.Diff = report
		lines := report.First(diff.UsualLimit).Lines()
		if report.OK {
			x.say(lines...)
		} else {
			x.failCheck(lines[0])
			x.say(lines[1:]...)
		}
		return nil
	})
}
