package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/debugger"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

var faultNames = lowerNames(slices.DeleteFunc(debugger.FaultKinds(), func(kind debugger.FaultKind) bool {
	return kind == debugger.FaultStatus // it is written as its number
}))

var faultVerb = &verb{
	name:     "fault",
	operands: strings.Join(faultNames, "|") + "|STATUS " + debugger.FaultOptions + " | clear",
	help: "Make the HTTP requests that match fail: all of them, N of them, or a seeded share such as rate=0.1. " +
		"With no arguments, list the faults and how often each has fired.",
	traits:   allowedInPast | notInDemos,
	keywords: append(slices.Clip(faultNames), "clear", "for=", "after=", "times=", "rate=", "seed="),
	filters:  filter.Requests,
	parse:    parseFault,
}

func parseFault(a *args) action {
	if len(a.words) == 0 {
		return listFaults
	}
	if a.keyword("clear") {
		return func(x *execution) error {
			clearFaults(x)
			return listFaults(x)
		}
	}
	kind := a.take(max(0, slices.IndexFunc(a.words, func(w word) bool { return w.key == "" }))).whole()
	fault, err := debugger.ParseFault(kind, filterWords(a.takeRest()))
	a.fail(err)
	return func(x *execution) error {
		x.app.Debugger.AddFault(fault)
		return listFaults(x)
	}
}

// clearFaults warns a client of the control route of the faults that never fired. Its requests have no end of a run,
// at which others hear of them.
func clearFaults(x *execution) {
	for _, fault := range x.app.Debugger.State().Faults {
		if x.remote && fault.Hits == 0 {
			x.warn(fmt.Sprintf("the fault %q never fired, so a test that relied on it proved nothing", fault))
		}
	}
	x.app.Debugger.ClearFaults()
}

func listFaults(x *execution) error {
	faults := x.app.Debugger.State().Faults
	x.result.Count = new(len(faults))
	x.say(text.Count(len(faults), "active fault") + ".")
	for _, fault := range faults {
		x.sayf("fault %s  # fired %s", fault, text.Count(fault.Hits, "time"))
	}
	return nil
}
