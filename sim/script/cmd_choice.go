package script

var choiceVerb = &verb{
	name:     "choice",
	operands: "TEXT EXPECTATION",
	options:  []option{{name: "because", value: "TEXT"}},
	help: "Offer an answer. It is right if EXPECTATION, written as after expect, holds once the next command has run. " +
		"A learner who picks a wrong answer is shown its because=.",
	parse: func(a *args) action {
		cue := Cue{Kind: Choice, Text: a.required("a text"), Because: a.option("because")}
		cue.check, _ = parseExpectation(a)
		return narrating(a, cue)
	},
}
