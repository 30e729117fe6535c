package script

var undoVerb = &verb{
	name:     "undo",
	operands: "[off|on]",
	help: "Take back the last command that changed something, unless a later call has changed the same items. " +
		"Undo skips the commands between undo off and undo on; a saved demo puts a connector's calls there.",
	keywords: []string{"off", "on"},
	parse: func(a *args) action {
		off := a.keyword("off")
		if !off && !a.keyword("on") {
			return func(x *execution) error { return x.reverse("undo", "Undid", &x.undo.done, &x.undo.undone) }
		}
		a.command.traits |= silent
		return func(x *execution) error {
			x.undo.off.Store(off)
			return nil
		}
	},
}
