package script

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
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

func expectItem(id string, present bool, f filter.Filter) expectation {
	return func(x *execution) (instead string, err error) {
		err = x.lookAtItem(id, func(v *engine.View, it queue.Item) (err error) {
			name := explain.ID(it.ID)
			if present && !it.Exists() {
				instead = name + " is absent"
			} else if !present && it.Exists() {
				instead = fmt.Sprintf("%s is %s under %s", name, it.Status, text.Brief(it.Queue))
			} else if misses := f.Misses(it, v.Now); len(misses) > 0 {
				instead = name + " has " + strings.Join(misses, " ")
			} else if it.LastCall() == 0 {
				instead, err = describeUnknownSource(x, v, false)
			}
			return err
		})
		return instead, err
	}
}

func expectCount(want int, f filter.Filter) expectation {
	return func(x *execution) (instead string, err error) {
		count := 0
		err = x.eachMatch(f, engine.PollOrder, func(queue.Item, queue.Time) { count++ })
		if err != nil || count != want {
			return fmt.Sprintf("the count is %d", count), err
		}
		err = x.look(func(v *engine.View) (err error) {
			instead, err = describeUnknownSource(x, v, f.Empty())
			return err
		})
		return instead, err
	}
}

// describeUnknownSource is "" if the data source has an item, or has ever had a call. Otherwise its name, or that of
// the store, is probably mistyped. With storeMayBeNew, it is also "" if no other data source is in use.
func describeUnknownSource(x *execution, v *engine.View, storeMayBeNew bool) (instead string, err error) {
	known := v.Total(x.source) > 0
	if !known {
		err = v.Entries(v.Seq, 0, func(e queue.Entry) bool {
			known = e.Call.Source == x.source || changesSource(e, x.source)
			return !known
		})
	}
	if known || err != nil {
		return "", err
	}
	verdict, err := x.app.Doctor.Verdict() // it also knows the calls that the journal has dropped
	used := verdict.Examined.Sources
	switch {
	case err != nil || slices.Contains(used, x.source) || len(used) == 0 && storeMayBeNew:
		return "", err
	case len(used) > 0 && len(v.Sources()) == 0:
		return "there is nothing to check. " + verdict.For(x.source).WrongSource, nil
	}
	return nothingToCheck(v, x.source, "has no items, and the journal has no call to it"), nil
}

// needingItems fails a check that holds only because the data source has had no item since the last reset.
func needingItems(check expectation) expectation {
	return func(x *execution) (instead string, err error) {
		err = x.look(func(v *engine.View) (err error) {
			hadItems := v.Total(x.source) > 0
			if !hadItems {
				err = eachCallSinceReset(x.ctx, v, func(e queue.Entry) bool {
					hadItems = changesSource(e, x.source)
					return !hadItems
				})
			}
			if !hadItems {
				instead = nothingToCheck(v, x.source, "has no items")
			}
			return err
		})
		if instead != "" || err != nil {
			return instead, err
		}
		return check(x)
	}
}

func changesSource(e queue.Entry, source string) bool {
	return slices.ContainsFunc(e.Changes, func(c queue.Change) bool { return c.After.Source == source })
}

func nothingToCheck(v *engine.View, source, reason string) string {
	sentence := fmt.Sprintf("there is nothing to check: the data source %s %s", text.Brief(source), reason)
	if others := v.Sources(); len(others) > 0 {
		sentence += "; the items are in " + text.List(others, len(others))
	}
	return sentence
}

func refusalCodes() (codes []queue.Code) {
	for code := queue.InvalidArgument; code.Valid(); code++ {
		codes = append(codes, code)
	}
	return codes
}

func expectRefused(want queue.Code) expectation {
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
		if x.lastCall == nil || x.lastCall.op != queue.OpPoll {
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
	first           queue.Entry // of the refusals
	relevant        bool        // one is more than a setting or a move of the clock, or the filter asks for those
	trimmed         bool        // the journal has dropped calls since the last reset
}

func findRefusals(x *execution, f filter.Filter) (found refusalCount, err error) {
	err = x.look(func(v *engine.View) error {
		found.trimmed = trimmedSinceReset(v)
		return eachCallSinceReset(x.ctx, v, func(e queue.Entry) bool {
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

func expectFinding(want doctor.Mistake) expectation {
	return func(x *execution) (string, error) {
		findings, err := x.app.Doctor.Findings()
		if slices.Contains(findingNames(findings), want.String()) {
			return "", err
		}
		return describeFindings(findings), err
	}
}

// expectHealthy shows the whole verdict also when it holds, since that says what could not be judged.
func expectHealthy(x *execution) (string, error) {
	verdict, err := showVerdict(x)
	switch {
	case err != nil:
		return "", err
	case verdict.OK:
		if len(verdict.Missed) > 0 {
			x.warn(verdict.Headline())
		}
		return "", nil
	case len(verdict.Findings) == 0:
		return verdict.Headline(), nil
	case verdict.WrongSource != "":
		return describeFindings(verdict.Findings) + ". " + verdict.WrongSource, nil
	}
	return describeFindings(verdict.Findings), nil
}

func describeFindings(findings []doctor.Finding) string {
	return "the doctor finds " + cmp.Or(strings.Join(findingNames(findings), ", "), "nothing")
}

func findingNames(findings []doctor.Finding) (names []string) {
	for _, f := range findings {
		names = append(names, f.Name)
	}
	return names
}

// parseAccessExpectation returns nil if first is none of its keywords.
func parseAccessExpectation(a *args, first word) expectation {
	switch {
	case first.is("can-read") || first.is("cannot-read"):
		person := a.person()
		return expectAccess(person, a.required("an id"), first.is("can-read"))
	case first.is("reads"):
		person := a.person()
		return needingItems(expectReadable(person, a.takeRest()))
	case first.is("finds"):
		person := a.person()
		query := search.Query{Person: person, Text: a.required("a query"), Limit: math.MaxInt}
		return needingItems(expectFound(query, a.takeRest()))
	}
	return nil
}

func expectAccess(person, id string, want bool) expectation {
	return func(x *execution) (instead string, err error) {
		err = x.lookAtItem(id, func(v *engine.View, it queue.Item) error {
			decision, err := access.Check(v, person, it)
			if !it.Exists() && it.LastCall() == 0 {
				// A mistyped id must not pass as one that is well protected.
				instead = "the data source knows no item " + explain.ID(id)
			} else if decision.Allowed() != want || decision.Unknown() {
				instead = strings.TrimSuffix(decision.Lines()[0], ".")
			}
			return err
		})
		return instead, err
	}
}

func expectReadable(person string, want []word) expectation {
	return func(x *execution) (string, error) {
		items, unknown, err := x.readableBy(person)
		if unknown > 0 {
			return access.DescribeUnknown(unknown), err
		}
		ids := make([]string, len(items))
		for i, it := range items {
			ids[i] = it.ID
		}
		return compareIDs(text.Safe(person)+" can also read", text.Safe(person)+" cannot read", ids, want), err
	}
}

func expectFound(query search.Query, want []word) expectation {
	return func(x *execution) (string, error) {
		results, _, err := x.search(query)
		if results.Unknown > 0 {
			return access.DescribeUnknown(results.Unknown), err
		}
		ids := make([]string, len(results.Hits))
		for i, hit := range results.Hits {
			ids[i] = hit.Item.ID
		}
		person := text.Safe(query.Person)
		return compareIDs(person+" also finds", person+" does not find", ids, want), err
	}
}

// compareIDs returns "" if got has exactly the wanted ids, in any order and spelling.
func compareIDs(sayExtra, sayMissing string, got []string, want []word) string {
	extra := slices.Clone(got)
	var missing []string
	for _, w := range want {
		same := func(id string) bool { return cloudsearch.SameID(id, w.whole()) }
		if !slices.ContainsFunc(got, same) {
			missing = append(missing, w.whole())
		}
		extra = slices.DeleteFunc(extra, same)
	}
	var parts []string
	if len(extra) > 0 {
		parts = append(parts, fmt.Sprint(sayExtra, " ", explain.IDs(extra, len(extra))))
	}
	if len(missing) > 0 {
		parts = append(parts, fmt.Sprint(sayMissing, " ", explain.IDs(missing, len(missing))))
	}
	return strings.Join(parts, "; ")
}
