package script

import "github.com/indexq/indexq/engine"

var traversalStateVerb = &verb{
	name:     "traversal-state",
	operands: "NAME VALUE",
	help: "Set a value that the built-in traversal keeps in the store. The one named traversal is the label to fill " +
		"next. An empty value removes it.",
	parse: func(a *args) action {
		return calling(engine.Call{Op: engine.OpTraversal, ID: a.required("a name"), Payload: a.required("a value")})
	},
	op:     engine.OpTraversal,
	format: formatNameAndValue,
}
