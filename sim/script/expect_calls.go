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
		found, err := findRefusals(x, f)
		if err != nil {
			return "", err
		}
		if found.refusals > 0 {
			return fmt.Sprintf("%s of %s refused; the first is %s",
				text.Number(found.refusals), text.Count(found.calls, "call"), explain.Line(found.first)), nil
		}
		if !found.relevant && !found.trimmed {
			return "there is nothing to check: the journal has no such call to a data source since the last reset", nil
		}
		x.sayf("None of %s in the journal was refused.", text.Count(found.calls, "call"))
		if found.trimmed {
			return refusalsBeforeJournal(x)
		}
		return "", nil
	}
}

// refusalCount describes the calls that a filter selects from the journal.
type refusalCount struct {
	calls, refusals int
	first           engine.Entry // of the refusals
	relevant        bool         // one of them is more than a setting or a move of the clock, or the filter asked for those
	trimmed         bool         // the journal has dropped calls since the last reset
}

func findRefusals(x *execution, f filter.Filter) (found refusalCount, err error) {
	err = x.look(func(v *engine.View) error {
		found.trimmed = trimmedSinceReset(v)
		return eachCallSinceReset(x.ctx, v, func(e engine.Entry) bool {
			if !f.Call(e) {
				return true
			}
			found.calls++
			found.relevant = found.relevant || e.Call.Op.HasSource() || e.Call.OverHTTP() || f.String() != ""
			if e.Refusal != nil {
				found.refusals++
				found.first = e
			}
			return true
		})
	})
	return found, err
}

// refusalsBeforeJournal asks the doctor, who counts every call, and cannot say which of them a filter selects.
func refusalsBeforeJournal(x *execution) (instead string, err error) {
	verdict, err := x.app.Doctor.Verdict()
	switch {
	case err != nil:
		return "", err
	case verdict.Examined.Refusals > 0:
		return fmt.Sprintf("the doctor has counted %s, and the journal no longer holds all the calls to check",
			text.Count(verdict.Examined.Refusals, "refusal")), nil
	case len(verdict.Missed) > 0:
		return "some calls can no longer be checked: " + verdict.Missed[0], nil
	}
	x.say("Nor was any of the older calls, which the doctor has counted.")
	return "", nil
}
