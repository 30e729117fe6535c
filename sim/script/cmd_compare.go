package script

import (
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

var compareVerb = &verb{
	name:     "compare",
	operands: "FROM [TO]",
	help:     "Show how the items changed between the calls numbered FROM and TO. TO is the newest unless given.",
	traits:   printsList | allowedInPast,
	parse: func(a *args) action {
		from := uint64(a.natural("FROM", a.required("the number of a call")))
		written, given := a.optional()
		to := uint64(a.natural("TO", written))
		return func(x *execution) error {
			return x.look(func(v *engine.View) error {
				if given {
					return showComparison(x, v, from, to)
				}
				return showComparison(x, v, from, v.Seq)
			})
		}
	},
}

func showComparison(x *execution, v *engine.View, from, to uint64) error {
	changes, err := v.Compare(x.ctx, from, to)
	if err != nil {
		return err
	}
	x.result.Count = new(len(changes))
	var byKind [explain.Relabelled + 1][]engine.Change
	for kind := range byKind {
		for _, c := range changes {
			if explain.Difference(kind).Shows(c) {
				byKind[kind] = append(byKind[kind], c)
			}
		}
	}
	x.sayf("From call %d to call %d: %d added, %d changed, %d relabelled, %d removed.", from, to,
		len(byKind[explain.Added]), len(byKind[explain.Changed]),
		len(byKind[explain.Relabelled]), len(byKind[explain.Removed]))
	for kind, ofKind := range byKind {
		if err := showDifferences(x, v, explain.Difference(kind), ofKind); err != nil {
			return err
		}
	}
	return nil
}

func showDifferences(x *execution, v *engine.View, kind explain.Difference, changes []engine.Change) error {
	const shown = 500
	for _, c := range changes[:min(len(changes), shown)] {
		row := fmt.Sprintf("%-10s  %s: %s", kind, text.Brief(c.After.Source), explain.Change(c))
		if kind != explain.Changed {
			x.say(row)
			continue
		}
		x.say(row + explain.Fields(c))
		fields, err := explain.DocumentChanges(v, c)
		if err != nil {
			return err
		}
		for _, field := range fields {
			x.sayf("%-10s    %s", "", field)
		}
	}
	if more := len(changes) - shown; more > 0 {
		x.sayf("%-10s  and %s more", kind, text.Number(more))
	}
	return nil
}
