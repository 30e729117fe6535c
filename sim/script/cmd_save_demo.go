package script

import (
	"cmp"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/text"
)

var saveDemoVerb = &verb{
	name:     "save-demo",
	operands: "FILE",
	help: "Write what you have done so far to a new file, as a script for indexq record or indexq open --play. " +
		"It holds your commands, captions and changes of pane, and the calls of any connector.",
	traits: allowedInPast | writesFile | notInDemos,
	parse: func(a *args) action {
		path := a.required("a file")
		return func(x *execution) error { return saveDemo(x, path) }
	},
}

func saveDemo(x *execution, path string) error {
	if err := x.requireWriting(path); err != nil {
		return err
	}
	var saved strings.Builder
	err := x.look(func(v *engine.View) error { return writeDemo(x, v, &saved) })
	if err == nil {
		err = outfile.Create(path, []byte(saved.String()))
	}
	if err != nil {
		return cmp.Or[error](x.ctx.Err(), cannotSave(err))
	}
	x.unsaved.calls.Store(false)
	x.unsaved.notes.Store(false)
	x.sayf("Saved. Play it with: indexq open --play %s, or render it with: indexq record %[1]s -o demo.gif",
		text.Word(path))
	return nil
}
