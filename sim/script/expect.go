package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// expectation returns what is the case instead, or "" if it holds.
type expectation func(*running) (instead string, err error)

func expect(a *args) action {
	check := parseExpectation(a)
	return func(r *running) error {
		instead, err := check(r)
		if instead != "" {
			r.result.OK, r.result.Error, r.result.Message = false, expectFailed, instead
			r.say("FAILED: " + instead)
		}
		return err
	}
}

func parseExpectation(a *args) expectation {
	// An item may be called refused or finding: then a filter follows.
	named := len(a.words) == 2 && a.words[1].key == "" && !a.words[1].is("absent")
	switch {
	case len(a.words) == 0:
		a.fail(errors.New("expect needs something to check: " + a.verb.Usage()))
		return nil
	case sameKey(a.words[0].key, "count"):
		return expectCount(a.natural("count", a.take(0).value), a.filter(filter.Items))
	case a.keyword("polled"):
		var ids []string
		for len(a.words) > 0 {
			ids = append(ids, a.take(0).whole())
		}
		return expectPolled(ids)
	case named && a.keyword("refused"):
		return expectRefused(choose(a, "code", a.take(0).value,
			[]engine.Code{engine.InvalidArgument, engine.NotFound, engine.FailedPrecondition, engine.PermissionDenied, engine.Unavailable}))
	case named && a.keyword("finding"):
		return expectFinding(choose(a, "finding", a.take(0).value, doctor.Mistakes()).String())
	case len(a.words) == 1 && a.keyword("healthy"):
		return expectFinding("")
	case len(a.words) == 1 && a.keyword("refused"):
		a.fail(errors.New("expect refused needs a code, such as NOT_FOUND"))
		return nil
	}
	id := a.take(0).whole()
	return expectItem(id, !a.keyword("absent"), a.filter(filter.Items))
}

func expectItem(id string, present bool, f filter.Filter) expectation {
	return func(r *running) (instead string, err error) {
		err = r.look(func(v *engine.View) error {
			it, err := v.Item(r.source, id)
			switch misses := f.Misses(it, v.Now); {
			case present && !it.Exists():
				instead = text.Brief(id) + " is absent"
			case !present && it.Exists():
				instead = fmt.Sprintf("%s is %s under %s", text.Brief(id), it.Status, text.Brief(it.Queue))
			case len(misses) > 0:
				instead = text.Brief(id) + " has " + strings.Join(misses, " ")
			}
			return err
		})
		return instead, err
	}
}

func expectCount(want int, f filter.Filter) expectation {
	return func(r *running) (string, error) {
		count := 0
		if err := r.eachMatch(f, engine.PollOrder, func(engine.Item, engine.Time) { count++ }); err != nil || count == want {
			return "", err
		}
		return fmt.Sprintf("the count is %d", count), nil
	}
}

func expectRefused(want engine.Code) expectation {
	return func(r *running) (string, error) {
		switch last := r.lastCall; {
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

func expectPolled(want []string) expectation {
	return func(r *running) (string, error) {
		if r.lastCall == nil || r.lastCall.op != engine.OpPoll {
			return "the call before was no successful poll", nil
		}
		var got, words []string
		for _, it := range r.lastCall.Items {
			got, words = append(got, it.ID), append(words, text.Word(it.ID))
		}
		switch {
		case slices.Equal(got, want):
			return "", nil
		case len(got) == 0:
			return "the poll returned nothing", nil
		}
		return "the poll returned " + strings.Join(words, " "), nil
	}
}

// expectFinding wants no finding at all if the name is empty.
func expectFinding(want string) expectation {
	return func(r *running) (string, error) {
		findings, err := r.app.Doctor.Findings()
		var names []string
		for _, f := range findings {
			names = append(names, f.Name)
		}
		switch {
		case slices.Contains(names, want) || want == "" && len(names) == 0:
			return "", err
		case len(names) == 0:
			return "the doctor finds nothing", err
		}
		return "the doctor finds " + strings.Join(names, ", "), err
	}
}
