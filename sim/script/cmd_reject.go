package script

import (
	"cmp"

	"github.com/indexq/indexq/engine/debugger"
)

var rejectionKinds = []debugger.FaultKind{debugger.Fault429, debugger.Fault500, debugger.Fault503}

var rejectVerb = &verb{
	name:     "reject",
	operands: "[N]",
	options:  []option{{name: "code", choices: lowerNames(rejectionKinds)}},
	help:     "Answer held request N, or the oldest, with an error and do not run it. The code is 503 unless given.",
	traits:   allowedInPast | notInDemos,
	parse: func(a *args) action {
		refusal := choose(a, "code", cmp.Or(a.option("code"), "503"), rejectionKinds).Refusal()
		return releasing("Failed with "+refusal.Code.String(), parseHeldNumber(a), refusal, false)
	},
}
