package script

import (
	"cmp"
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
	"github.com/indexq/indexq/engine/text"
)

const expectUsage = "expect ID FILTER | ID absent | count=N [FILTER] | refused CODE | polled [ID...] | " +
	"no-refusals [FILTER] | finding NAME | healthy | can-read PERSON ID | cannot-read PERSON ID | " +
	"reads PERSON [ID...] | finds PERSON QUERY [ID...]"

// parseExpectation takes all the words that are left. Its action returns a failedCheck unless the expectation holds.
func parseExpectation(a *args) action {
	if len(a.words) == 0 {
		a.failf("%s needs something to check; usage: %s", a.verb.Name, expectUsage)
		return nil
	}
	first := a.take(0)
	// An item may have a keyword as its id. A filter follows then, and no name or person.
	alone := len(a.words) == 0
	beforeName := len(a.words) == 1 && a.words[0].key == "" && !a.words[0].is("absent")
	beforePerson := !alone && access.IsPerson(a.words[0].whole())
	switch {
	case first.name == "count":
		return expectCount(a.natural("count", first.value), a.filter(filter.Items))
	case first.is("polled"):
		return expectPolled(a.values())
	case first.is("no-refusals"):
		return expectNoRefusals(a.filter(filter.Calls))
	case first.is("refused") && beforeName:
		a.command.traits |= expectsRefusal
		return expectRefused(choose(a, "code", a.take(0).value, refusalCodes()))
	case first.is("refused") && alone:
		a.failf("expect refused needs a code, such as NOT_FOUND")
		return nil
	case first.is("finding") && beforeName:
		return expectFinding(choose(a, "finding", a.take(0).value, doctor.Mistakes()))
	case first.is("healthy") && alone:
		return expectHealthy
	case first.is("can-read"), first.is("cannot-read"):
		return expectAccess(a.person(), a.required("an id"), first.is("can-read"))
	case first.is("reads") && beforePerson:
		return expectReadable(a.person(), a.values())
	case first.is("finds") && beforePerson:
		return expectFound(a.person(), a.required("a query"), a.values())
	}
	return expectItem(first.whole(), !a.keyword("absent"), a.filter(filter.Items))
}

func expectItem(id string, present bool, f filter.Filter) action {
	return lookingAt(id, func(x *execution, v *engine.View, it queue.Item) error {
		name, misses := explain.ID(it.ID), f.Misses(it, v.Now)
		switch {
		case present && !it.Exists():
			return failedf("%s is absent", name)
		case !present && it.Exists():
			return failedf("%s is %s under %s", name, it.Status, text.Brief(it.Queue))
		case len(misses) > 0:
			return failedf("%s has %s", name, strings.Join(misses, " "))
		case it.LastCall() == 0:
			return requireUsedSource(x, v)
		}
		return nil
	})
}

func expectCount(want int, f filter.Filter) action {
	return looking(func(x *execution, v *engine.View) error {
		count := 0
		err := x.eachMatch(v, f, engine.PollOrder, func(queue.Item) { count++ })
		if err != nil || count != want {
			return cmp.Or(err, failedf("the count is %d", count))
		}
		if f.Empty() { // which is how a script says that a data source is unused
			return nil
		}
		return requireUsedSource(x, v)
	})
}

// requireUsedSource fails if the data source has no item and has never had a call, since its name, or that of the
// store, is then probably mistyped.
func requireUsedSource(x *execution, v *engine.View) error {
	used, err := hasItemOrCall(x, v, 0, func(e queue.Entry) bool { return e.Call.Source == x.source || x.changedBy(e) })
	if used || err != nil {
		return err
	}
	verdict, err := x.app.Doctor.Verdict() // it also knows the calls that the journal has dropped
	if err != nil || slices.Contains(verdict.Examined.Sources, x.source) {
		return err
	}
	return nothingToCheck(x, v, "has no items, and the journal has no call to it")
}

// requireItems fails if the data source has had no item since the last reset.
func requireItems(x *execution, v *engine.View) error {
	if had, err := hasItemOrCall(x, v, v.LastReset, x.changedBy); had || err != nil {
		return err
	}
	return nothingToCheck(x, v, "has no items")
}

// hasItemOrCall reports whether the data source has an item, or one of the calls after a given one matches.
func hasItemOrCall(x *execution, v *engine.View, after uint64, matches func(queue.Entry) bool) (found bool, err error) {
	found = v.Total(x.source) > 0
	if !found {
		err = x.eachCallAfter(v, after, func(e queue.Entry) bool {
			found = matches(e)
			return !found
		})
	}
	return found, err
}

// changedBy reports whether a call changed an item of the session's data source.
func (s *Session) changedBy(e queue.Entry) bool {
	return slices.ContainsFunc(e.Changes, func(c queue.Change) bool { return c.After.Source == s.source })
}

func nothingToCheck(x *execution, v *engine.View, reason string) error {
	others := v.Sources()
	hint := onlyIf(len(others) > 0, "; the items are in "+text.List(others, len(others)))
	return failedf("there is nothing to check: the data source %s %s%s", text.Brief(x.source), reason, hint)
}

func refusalCodes() (codes []queue.Code) {
	for code := queue.InvalidArgument; code.Valid(); code++ {
		codes = append(codes, code)
	}
	return codes
}

func expectRefused(want queue.Code) action {
	return func(x *execution) error {
		switch last := x.lastCall; {
		case last.Command == "":
			return failedf("no call came before")
		case last.OK:
			return failedf("the call before succeeded")
		case last.Error != want.String():
			return failedf("the call before was refused with %s", last.Error)
		}
		return nil
	}
}

func expectPolled(want []string) action {
	return func(x *execution) error {
		got := x.lastCall.Items
		if !x.lastCall.OK || x.lastCall.entry.Call.Op != queue.OpPoll {
			return failedf("the call before was not a successful poll")
		}
		if slices.EqualFunc(got, want, func(it Item, id string) bool { return cloudsearch.SameID(it.ID, id) }) {
			return nil
		}
		var ids []string
		for _, it := range got {
			ids = append(ids, explain.ID(it.ID))
		}
		return failedf("the poll returned %s", cmp.Or(strings.Join(ids, " "), "nothing"))
	}
}

// expectNoRefusals covers the calls of everybody, in all data sources, since the last reset.
func expectNoRefusals(f filter.Filter) action {
	return looking(func(x *execution, v *engine.View) error {
		var calls, refusals int
		var first queue.Entry
		relevant := false // some call is more than a setting or a move of the clock, or the filter asks for those
		err := x.eachCallAfter(v, v.LastReset, func(e queue.Entry) bool {
			if !f.Call(e) {
				return true
			}
			calls++
			relevant = relevant || e.Call.Op.HasSource() || e.Call.OverHTTP() || !f.Empty()
			if e.Refusal != nil {
				refusals++
				first = e
			}
			return true
		})
		switch {
		case err != nil:
			return err
		case refusals > 0:
			return failedf("%s of %s refused; the first is %s",
				text.Number(refusals), text.Count(calls, "call"), explain.Line(first))
		case !relevant && !trimmedSinceReset(v):
			return failedf("there is nothing to check: the journal has no such call to a data source since the last reset")
		}
		x.sayf("None of %s in the journal was refused.", text.Count(calls, "call"))
		return expectNoOlderRefusals(x, v)
	})
}

// expectNoOlderRefusals asks the doctor, who counts every call, and cannot say which of them a filter selects.
func expectNoOlderRefusals(x *execution, v *engine.View) error {
	if !trimmedSinceReset(v) {
		return nil
	}
	verdict, err := x.app.Doctor.Verdict()
	switch {
	case err != nil:
		return err
	case verdict.Examined.Refusals > 0:
		return failedf("the doctor has counted %s, and the journal no longer holds all the calls to check",
			text.Count(verdict.Examined.Refusals, "refusal"))
	case len(verdict.Missed) > 0:
		return failedf("some calls can no longer be checked: %s", verdict.Missed[0])
	}
	x.say("Nor was any of the older calls, which the doctor has counted.")
	return nil
}

func expectFinding(want doctor.Mistake) action {
	return func(x *execution) error {
		findings, err := x.app.Doctor.Findings()
		if err != nil || slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Name == want.String() }) {
			return err
		}
		return failedCheck(describeFindings(findings))
	}
}

// expectHealthy shows the whole verdict also when it holds, since that says what could not be judged.
func expectHealthy(x *execution) error {
	verdict, err := showVerdict(x)
	switch {
	case err != nil || verdict.OK:
		return err
	case len(verdict.Findings) == 0:
		return failedCheck(verdict.Headline())
	case verdict.WrongSource != "":
		return failedf("%s. %s", describeFindings(verdict.Findings), verdict.WrongSource)
	}
	return failedCheck(describeFindings(verdict.Findings))
}

func describeFindings(findings []doctor.Finding) string {
	var names []string
	for _, f := range findings {
		names = append(names, f.Name)
	}
	return "the doctor finds " + cmp.Or(strings.Join(names, ", "), "nothing")
}

func expectAccess(person, id string, want bool) action {
	return lookingAt(id, func(_ *execution, v *engine.View, it queue.Item) error {
		decision, err := access.Check(v, person, it)
		switch {
		case err != nil:
			return err
		case !it.Exists() && it.LastCall() == 0: // a mistyped id must not pass as one that is well protected
			return failedf("the data source knows no item %s", explain.ID(id))
		case decision.Allowed() != want || decision.Unknown():
			return failedCheck(strings.TrimSuffix(decision.Lines()[0], "."))
		}
		return nil
	})
}

func expectReadable(person string, want []string) action {
	return looking(func(x *execution, v *engine.View) error {
		var ids []string
		unknown, err := access.Readable(x.ctx, v, person, x.source, func(it queue.Item) { ids = append(ids, it.ID) })
		return cmp.Or(err, requireItems(x, v), compareIDs(person, "can also read", "cannot read", ids, want, unknown))
	})
}

func expectFound(person, query string, want []string) action {
	return looking(func(x *execution, v *engine.View) error {
		results, err := x.search(v, person, query, math.MaxInt)
		var ids []string
		for _, hit := range results.Hits {
			ids = append(ids, hit.Item.ID)
		}
		return cmp.Or(err, requireItems(x, v), compareIDs(person, "also finds", "does not find", ids, want, results.Unknown))
	})
}

// compareIDs wants exactly the wanted ids, in any order and spelling, and no item whose access is unknown.
func compareIDs(person, sayExtra, sayMissing string, got, want []string, unknown int) error {
	if unknown > 0 {
		return failedCheck(access.DescribeUnknown(unknown))
	}
	var parts []string
	sayDifference := func(phrase string, ids, others []string) {
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			return slices.ContainsFunc(others, func(other string) bool { return cloudsearch.SameID(id, other) })
		})
		if len(ids) > 0 {
			parts = append(parts, joinWords(text.Safe(person), phrase, explain.IDs(ids, len(ids))))
		}
	}
	sayDifference(sayExtra, got, want)
	sayDifference(sayMissing, want, got)
	if len(parts) > 0 {
		return failedCheck(strings.Join(parts, "; "))
	}
	return nil
}
