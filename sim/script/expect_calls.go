package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

func refusalCodes() (codes []engine.Code) {
	for code := engine.InvalidArgument; code.Valid(); code++ {
		codes = append(codes, code)
	}
	return codes
}

func expectRefused(want engine.Code) expectation {
	return func(x *execution) (string, error) {
		switch last := x.lastCall; {
		case last == nil:
			return "no call came before", nil
		case last.OK:
			return "the call before succeeded", nil
		case last.Error != want.String():
			return "the call before was refused with " + last.Error, nil
		}
		return "", nil
	}
}

func expectPolled(want []word) expectation {
	return func(x *execution) (string, error) {
		if x.lastCall == nil || x.lastCall.op != engine.OpPoll {
			return "the call before was not a successful poll", nil
		}
		got := x.lastCall.Items
		if slices.EqualFunc(got, want, func(it Item, id word) bool { return cloudsearch.SameID(it.ID, id.whole()) }) {
			return "", nil
		}
		var ids []string
		for _, it := range got {
			ids = append(ids, explain.ID(it.ID))
		}
		return "the poll returned " + cmp.Or(strings.Join(ids, " "), "nothing"), nil
	}
}

// expectNoRefusals covers the calls of everybody, in all data sources, since the last reset.
func expectNoRefusals(f filter.Filter) expectation {
	return func(x *execution) (string, error) {
		// The doctor's count includes the calls that the journal has dropped.
		verdict, err := x.app.Doctor.Verdict()
		if err != nil {
			return "", err
		}
		found, err := findRefusals(x, f)
		switch {
		case err != nil:
			return "", err
		case found.selectedRefusals > 0:
			return fmt.Sprintf("%s of %s refused; the first is %s",
				text.Number(found.selectedRefusals), text.Count(found.selected, "call"), explain.Line(found.first)), nil
		case found.trimmed && verdict.Examined.Refusals > found.refusalsSeenByDoctor:
			return fmt.Sprintf("there were refusals (%s in all) among the calls that the journal no longer holds",
				text.Number(verdict.Examined.Refusals)), nil
		case found.trimmed && len(verdict.Missed) > 0:
			return "some calls can no longer be checked: " + verdict.Missed[0], nil
		}
		x.sayf("Checked %s in the journal: none was refused.", text.Count(found.selected, "call"))
		return "", nil
	}
}

// refusalCount is what the journal holds since the last reset.
type refusalCount struct {
	selected, selectedRefusals int
	first                      engine.Entry // of the selected refusals
	// refusalsSeenByDoctor counts the refusals in a data source, whether selected or not.
	refusalsSeenByDoctor int
	trimmed              bool
}

func findRefusals(x *execution, f filter.Filter) (found refusalCount, err error) {
	err = x.look(func(v *engine.View) error {
		found.trimmed = v.FirstSeq > v.LastReset+1
		return eachCallSinceReset(x.ctx, v, func(e engine.Entry) bool {
			refused := e.Refusal != nil
			if refused && e.Call.Op.HasSource() {
				found.refusalsSeenByDoctor++
			}
			if !f.Call(e) {
				return true
			}
			found.selected++
			if refused {
				found.selectedRefusals++
				found.first = e
			}
			return true
		})
	})
	return found, err
}
