package script

var sayVerb = &verb{
	name:     "say",
	operands: "TEXT",
	help:     "Show a text, as a step of its own.",
	parse:    func(a *args) action { return narrating(a, Cue{Kind: Say, Text: a.required("a text")}) },
}
