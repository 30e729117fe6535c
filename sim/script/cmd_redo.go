package script

var redoVerb = &verb{
	name:  "redo",
	help:  "Do again what the last undo took back.",
	parse: func(*args) action { return redo },
}

func redo(x *execution) error {
	command, err := x.reverse("redo", &x.undo.undone, &x.undo.done)
	if err == nil {
		x.say("Redid: " + command)
	}
	return err
}
