package script

var askVerb = &verb{
	name:     "ask",
	operands: "TEXT",
	help:     "Ask the learner to predict what the next command does. The choices follow.",
	parse:    func(a *args) action { return narrating(a, Cue{Kind: Ask, Text: a.required("a text")}) },
}
