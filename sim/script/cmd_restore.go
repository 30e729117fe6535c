package script

import (
	"iter"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/transfer"
)

var restoreVerb = &verb{
	name:     "restore",
	operands: "JSON",
	help: "Put one item into the store, given as a line of indexq export. A saved script uses this for an item that " +
		"was imported, or is older than the journal.",
	parse: func(a *args) action {
		line := a.required("an item")
		records := func() iter.Seq2[engine.Record, error] {
			return transfer.Import{AllowEmpty: true, Exact: true}.Records(strings.NewReader(line))
		}
		for _, err := range records() {
			a.fail(err)
		}
		return func(x *execution) error { return x.call(engine.Call{Op: engine.OpImport, Records: records()}) }
	},
}
