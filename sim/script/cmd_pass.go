package script

import "github.com/indexq/indexq/engine"

var passVerb = &verb{
	name:     "pass",
	operands: "[N] [step]",
	help:     "Let held request N run, or the oldest. With step, hold the next request too.",
	traits:   allowedInPast | notInDemos,
	keywords: []string{"step"},
	parse: func(a *args) action {
		holdNext := a.lastKeyword("step")
		number := parseHeldNumber(a)
		return releasing("Passed", number, nil, holdNext)
	},
}

// releasing returns an action that lets a held request run, or answers it with a refusal.
func releasing(outcome string, number int, refusal *engine.Refusal, holdNext bool) action {
	return func(x *execution) error {
		held, err := x.app.Debugger.Release(number, refusal, holdNext)
		if err != nil {
			return engine.Refusef(engine.NotFound, "%v", err)
		}
		x.say(outcome + ": " + Format(held.Call))
		return nil
	}
}
