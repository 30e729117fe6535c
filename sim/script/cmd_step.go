package script

import (
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
)

var stepVerb = &verb{
	name:     "step",
	operands: "[phase|stop]",
	help: "Make the traversal's next call. With phase, make all the calls of its current phase. " +
		"With stop, skip the remaining pushes, as a connector does whose listing breaks off unnoticed.",
	keywords: []string{"phase", "stop"},
	parse: func(a *args) action {
		extent, given := a.optional()
		if !given {
			return stepping(func(_, _ traverse.State) bool { return false })
		}
		if choose(a, "step", extent, a.verb.keywords) == "phase" {
			return stepping(inFirstPhase)
		}
		return traversing(stopPushing)
	},
}

// inFirstPhase counts the listing as part of the pushes.
func inFirstPhase(first, now traverse.State) bool {
	if first.Phase == traverse.Idle {
		return now.Phase == traverse.Push
	}
	return first.SamePhase(now)
}

func stopPushing(x *execution, _ traverse.Stepper, s traverse.State) (traverse.State, error) {
	next, err := s.StopEarly()
	if err == nil {
		x.sayf("Stopped with %s not pushed. The traversal goes on as if it had seen everything.",
			text.Count(len(s.Listing)-s.Pushed, "document"))
	}
	return next, err
}
