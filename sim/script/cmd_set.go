package script

import (
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var settingNames = lowerNames(engine.AllSettings())

var setVerb = &verb{
	name:     "set",
	operands: strings.Join(settingNames, "|") + " DURATION",
	help:     "Change a setting. Deadlines that are already set do not change.",
	keywords: settingNames,
	parse: func(a *args) action {
		setting := choose(a, "setting", a.required("a setting"), engine.AllSettings())
		return calling(engine.Call{Op: engine.OpSet, Setting: setting, Duration: a.duration(a.required("a duration"))})
	},
	op:     engine.OpSet,
	format: func(c engine.Call) []string { return []string{c.Setting.String(), text.Duration(c.Duration)} },
}
