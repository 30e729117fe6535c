package script

import (
	"cmp"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var settingNames = lowerNames(engine.AllSettings())

var setVerb = &verb{
	name:     "set",
	operands: strings.Join(settingNames, "|") + " DURATION | strict on|off",
	help: "Change a setting. Deadlines that are already set do not change. " +
		"strict refuses documents and schemas for faults that otherwise only get a finding.",
	keywords: append(lowerNames(engine.AllSettings()), strictKeyword),
	parse: func(a *args) action {
		if a.keyword(strictKeyword) {
			on := choose(a, "value", a.required("on or off"), []string{"on", "off"}) == "on"
			return calling(engine.StrictCall(on))
		}
		setting := choose(a, "setting", a.required("a setting"), engine.AllSettings())
		return calling(engine.Call{Op: engine.OpSet, Setting: setting, Duration: a.duration(a.required("a duration"))})
	},
	op:     engine.OpSet,
	format: formatSet,
}

const strictKeyword = "strict"

func formatSet(c engine.Call) []string {
	if c.Op == engine.OpStrict {
		return []string{strictKeyword, cmp.Or(c.Payload, "off")}
	}
	return []string{c.Setting.String(), text.Duration(c.Duration)}
}
