package script

var titleVerb = &verb{
	name:     "title",
	operands: "TEXT",
	help:     "Give a lesson or a demo its title.",
	parse:    func(a *args) action { return narrating(a, Cue{Kind: Title, Text: a.required("a text")}) },
}
