package script

import (
	"strings"

	"github.com/indexq/indexq/engine"
)

var pollVerb = &verb{
	name: "poll",
	options: []option{
		queueOption,
		{name: "limit", value: "N"},
		{name: "status", value: "S,S", choices: lowerNames(engine.Statuses())},
	},
	help:   "Return and reserve the most urgent items of a label.",
	traits: printsItems,
	parse: func(a *args) action {
		return calling(engine.Call{
			Op:       engine.OpPoll,
			Queue:    a.option("queue"),
			Limit:    a.number("limit", a.option("limit")),
			Statuses: parseStatuses(a, a.option("status")),
		})
	},
	op: engine.OpPoll,
	format: func(c engine.Call) []string {
		words := []string{formatOption("queue", c.Queue), formatNumber("limit", c.Limit)}
		if c.Statuses != 0 {
			words = append(words, formatOption("status", strings.ToLower(c.Statuses.String())))
		}
		return words
	},
}

func parseStatuses(a *args, list string) (statuses engine.StatusSet) {
	all := false
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		if sameName(name, "code-unspecified") {
			all = true
		} else {
			statuses = statuses.With(choose(a, "status", name, engine.Statuses()))
		}
	}
	if all {
		return 0
	}
	return statuses
}
