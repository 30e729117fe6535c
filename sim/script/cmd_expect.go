package script

import (
	"errors"
	"fmt"

	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/filter"
)

var expectVerb = &verb{
	name: "expect",
	operands: "ID FILTER | ID absent | count=N [FILTER] | refused CODE | polled [ID...] | no-refusals [FILTER] | " +
		"finding NAME | healthy | can-read PERSON ID | cannot-read PERSON ID | reads PERSON [ID...] | " +
		"finds PERSON QUERY [ID...]",
	help: "Check an item, a number of items, the last call, that no call was refused, the doctor's verdict, " +
		"or who can read and find what. reads and finds want exactly those ids, in any order. " +
		"If the check fails, the script goes on, and exits with status 1.",
	traits: takesID | silent,
	keywords: []string{
		"absent", "count=", "refused", "polled", "no-refusals", "finding", "healthy",
		"can-read", "cannot-read", "reads", "finds",
	},
	filters: filter.Items,
	parse: func(a *args) action {
		check, ofRefusal := parseExpectation(a)
		a.command.expectsRefusal = ofRefusal
		return func(x *execution) error {
			instead, err := check(x)
			if instead != "" {
				x.failCheck(instead)
			}
			return err
		}
	},
}

// expectation returns what is the case instead, or "" if it holds.
type expectation func(*execution) (instead string, err error)

// parseExpectation takes all the words that are left. It also reports whether they expect a refusal.
func parseExpectation(a *args) (check expectation, ofRefusal bool) {
	if len(a.words) == 0 {
		a.fail(fmt.Errorf("%s needs something to check; usage: %s", a.verb.name, expectUsage()))
		return nil, false
	}
	// An item may be called refused, finding or healthy. A filter follows then, and no name.
	first, alone := a.words[0], len(a.words) == 1
	beforeName := len(a.words) == 2 && a.words[1].key == "" && !a.words[1].is("absent")
	a.take(0)
	switch {
	case first.hasKey("count"):
		return expectCount(a.natural("count", first.value), a.filter(filter.Items)), false
	case first.is("polled"):
		return expectPolled(a.takeRest()), false
	case first.is("no-refusals"):
		return expectNoRefusals(a.filter(filter.Calls)), false
	case first.is("refused") && beforeName:
		return expectRefused(choose(a, "code", a.take(0).value, refusalCodes())), true
	case first.is("refused") && alone:
		a.fail(errors.New("expect refused needs a code, such as NOT_FOUND"))
		return nil, false
	case first.is("finding") && beforeName:
		return expectFinding(choose(a, "finding", a.take(0).value, doctor.Mistakes())), false
	case first.is("healthy") && alone:
		return expectHealthy, false
	}
	// An item may be called reads or finds too. No filter is a person.
	if len(a.words) > 0 && access.IsPerson(a.words[0].whole()) || first.is("can-read") || first.is("cannot-read") {
		if check := parseAccessExpectation(a, first); check != nil {
			return check, false
		}
	}
	present := !a.keyword("absent")
	return expectItem(first.whole(), present, a.filter(filter.Items)), false
}

func expectUsage() string {
	v, _ := findVerb("expect") // naming expectVerb here would be an initialization cycle
	return v.usage()
}
