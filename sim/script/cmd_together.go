package script

var togetherVerb = &verb{
	name:  "together",
	help:  "Play the commands up to the next narration as one step.",
	parse: func(a *args) action { return narrating(a, Cue{Kind: Together}) },
}
