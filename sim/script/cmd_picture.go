package script

var pictureVerb = &verb{
	name:     "picture",
	operands: "TEXT",
	help:     "Add a line to a picture, which the next say shows in place of the pane. Spaces are kept.",
	parse:    func(a *args) action { return narrating(a, Cue{Kind: Picture, Text: a.required("a text")}) },
}
