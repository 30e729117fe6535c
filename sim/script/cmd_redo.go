package script

var redoVerb = &verb{
	name: "redo",
	help: "Do again what the last undo took back.",
	parse: func(*args) action {
		return func(x *execution) error { return x.reverse("redo", "Redid", &x.undo.undone, &x.undo.done) }
	},
}
