package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
)

var doctorVerb = &verb{
	name:   "doctor",
	help:   "Show the mistakes that the calls so far reveal, what was examined, and what could not be judged.",
	traits: printsList,
	parse: func(*args) action {
		return func(x *execution) error {
			verdict, err := showVerdict(x)
			x.result.Findings = verdict.Findings
			return err
		}
	},
}

// showVerdict adds the doctor's verdict to the result.
func showVerdict(x *execution) (doctor.Verdict, error) {
	verdict, err := x.app.Doctor.VerdictFor(x.source)
	if err == nil {
		x.result.Verdict = &verdict
		x.say(verdict.Lines()...)
	}
	return verdict, err
}

var ignoreVerb = &verb{
	name:     "ignore",
	operands: "NAME [off]",
	help:     "Hide the findings with this name. With off, show them again.",
	traits:   allowedInPast,
	keywords: append(lowerNames(doctor.Mistakes()), "off"),
	parse: func(a *args) action {
		mistake := choose(a, "finding", a.required("a finding's name"), doctor.Mistakes())
		ignore := !a.keyword("off")
		return func(x *execution) error {
			x.app.Doctor.Ignore(mistake, ignore)
			x.sayf("Ignored: %s.", cmp.Or(strings.Join(x.app.Doctor.Ignored(), ", "), "nothing"))
			return nil
		}
	},
}

var diffVerb = &verb{
	name:     "diff",
	operands: "FILE",
	help: "Compare the data source with a listing of the repository: a folder, one id a line, CSV, JSON Lines or an " +
		"export. A difference fails the script, as a failed expect does.",
	traits: printsList | readsFile,
	parse: func(a *args) action {
		path := a.required("a file or a folder")
		if path == noFile {
			a.fail(errors.New("the command diff needs a file or a folder; to read standard input, use indexq diff -"))
		}
		return func(x *execution) error { return compareWithListing(x, path) }
	},
}

// differencesKept bounds each list of a Result's Diff, which is held in memory.
const differencesKept = 10_000

func compareWithListing(x *execution, path string) error {
	if err := x.requireFiles(); err != nil {
		return err
	}
	return x.look(func(v *engine.View) error {
		comparison := diff.Diff{View: v, Source: x.source, Path: path, Store: x.app.StoreDir}
		report, err := comparison.Report(x.ctx, differencesKept)
		if err != nil {
			return cmp.Or[error](x.ctx.Err(), queue.Refusef(queue.InvalidArgument, "cannot compare: %v", err))
		}
		x.result.Diff = report
		lines := report.First(diff.UsualLimit).Lines()
		if report.OK {
			x.say(lines...)
		} else {
			x.failCheck(lines[0])
			x.say(lines[1:]...)
		}
		return nil
	})
}

var callsVerb = &verb{
	name:     "calls",
	operands: "[FILTER]",
	options:  []option{{name: "last", value: "N"}},
	help:     "Show the last N calls since the last reset, oldest first. N is 1,000 unless given.",
	traits:   printsList,
	filters:  filter.Calls,
	parse: func(a *args) action {
		last := cmp.Or(a.natural("last", a.option("last")), 1000)
		f := a.filter(filter.Calls)
		return func(x *execution) error {
			return x.look(func(v *engine.View) error { return showCalls(x, v, f, last) })
		}
	},
}

func showCalls(x *execution, v *engine.View, f filter.Filter, last int) error {
	x.result.Calls = []Call{}
	err := eachCallSinceReset(x.ctx, v, func(e queue.Entry) bool {
		if f.Call(e) {
			x.result.Calls = append(x.result.Calls, callOf(e))
			x.say(explain.Line(e))
		}
		return len(x.result.Calls) < last
	})
	if len(x.result.Calls) < last && trimmedSinceReset(v) {
		x.sayf("The journal no longer holds the calls before #%d.", v.FirstSeq)
	}
	slices.Reverse(x.result.Calls)
	slices.Reverse(x.result.Text)
	return err
}

// eachCallSinceReset visits the calls after the last reset, newest first, until visit returns false.
func eachCallSinceReset(ctx context.Context, v *engine.View, visit func(queue.Entry) bool) error {
	err := v.Entries(v.Seq, v.LastReset, func(e queue.Entry) bool {
		return e.Seq != v.LastReset && visit(e) && ctx.Err() == nil
	})
	return cmp.Or(err, ctx.Err())
}

func trimmedSinceReset(v *engine.View) bool { return v.FirstSeq > v.LastReset+1 }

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
	var byKind [explain.Relabelled + 1][]queue.Change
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

func showDifferences(x *execution, v *engine.View, kind explain.Difference, changes []queue.Change) error {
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

var faultNames = lowerNames(slices.DeleteFunc(faults.Kinds(), func(kind faults.Kind) bool {
	return kind == faults.Refusal // it is written as its number
}))

var faultVerb = &verb{
	name:     "fault",
	operands: strings.Join(faultNames, "|") + "|STATUS " + faults.Options + " | clear",
	help: "Make the HTTP requests that match fail: all of them, N of them, or a seeded share such as rate=0.1. " +
		"With no arguments, list the faults and how often each has fired.",
	traits:   allowedInPast | notInDemos,
	keywords: append(slices.Clip(faultNames), "clear", "for=", "after=", "times=", "rate=", "seed="),
	filters:  filter.Requests,
	parse:    parseFault,
}

func parseFault(a *args) action {
	if len(a.words) == 0 {
		return listFaults
	}
	if a.keyword("clear") {
		return func(x *execution) error {
			clearFaults(x)
			return listFaults(x)
		}
	}
	kind := a.take(max(0, slices.IndexFunc(a.words, func(w word) bool { return w.key == "" }))).whole()
	fault, err := faults.ParseFault(kind, filterWords(a.takeRest()))
	a.fail(err)
	return func(x *execution) error {
		x.app.Debugger.AddFault(fault)
		return listFaults(x)
	}
}

// clearFaults warns a client of the control route of the faults that never fired. Its requests have no end of a run,
// at which others hear of them.
func clearFaults(x *execution) {
	for _, fault := range x.app.Debugger.State().Faults {
		if x.remote && fault.Hits == 0 {
			x.warn(fmt.Sprintf("the fault %q never fired, so a test that relied on it proved nothing", fault))
		}
	}
	x.app.Debugger.ClearFaults()
}

func listFaults(x *execution) error {
	faults := x.app.Debugger.State().Faults
	x.result.Count = new(len(faults))
	x.say(text.Count(len(faults), "active fault") + ".")
	for _, fault := range faults {
		x.sayf("fault %s  # fired %s", fault, text.Count(fault.Hits, "time"))
	}
	return nil
}

var breakVerb = &verb{
	name:     "break",
	operands: "[FILTER] | clear",
	help:     "Hold the HTTP requests that match. With clear, remove all breakpoints and let the held requests run.",
	traits:   allowedInPast | notInDemos,
	keywords: []string{"clear"},
	filters:  filter.Requests,
	parse: func(a *args) action {
		if a.keyword("clear") {
			return clearBreakpoints
		}
		f := a.filter(filter.Requests)
		return func(x *execution) error {
			x.app.Debugger.AddBreakpoint(f)
			x.sayf("HTTP requests will be held: %s.", cmp.Or(f.String(), "all of them"))
			return nil
		}
	},
}

func clearBreakpoints(x *execution) error {
	x.app.Debugger.ClearBreakpoints()
	x.say("There are no breakpoints now, and nothing is held.")
	return nil
}

var heldVerb = &verb{
	name:    "held",
	options: []option{{name: "wait", value: "DURATION"}},
	help:    "Show the held requests, and what each would do. With wait=, first wait up to that long for one.",
	traits:  notInDemos,
	parse: func(a *args) action {
		wait := a.duration(cmp.Or(a.option("wait"), "0"))
		return func(x *execution) error {
			ctx, cancel := context.WithTimeout(x.ctx, wait)
			defer cancel()
			_ = x.app.Debugger.AwaitHeld(ctx) // if none comes, the count is 0
			return x.look(func(v *engine.View) error { return showHeld(x, v) })
		}
	},
}

func showHeld(x *execution, v *engine.View) error {
	requests := x.app.Debugger.State().Held
	x.result.Count = new(len(requests))
	x.say(text.Count(len(requests), "held request") + ".")
	for _, held := range requests {
		forecast, err := explain.Forecast(v, held.Call)
		if err != nil {
			return err
		}
		x.sayf("%d: %s", held.Number, Format(held.Call))
		x.say("  " + forecast)
	}
	return nil
}

// parseHeldNumber returns 0, which stands for the oldest request, if no number is given.
func parseHeldNumber(a *args) int {
	written, _ := a.optional()
	return a.natural("N", written)
}

var passVerb = &verb{
	name:     "pass",
	operands: "[N] [step]",
	help:     "Let held request N run, or the oldest. With step, hold the next request too.",
	traits:   allowedInPast | notInDemos,
	keywords: []string{"step"},
	parse: func(a *args) action {
		holdNext := a.lastKeyword("step")
		number := parseHeldNumber(a)
		return releasing("Passed", number, nil, holdNext)
	},
}

// releasing returns an action that lets a held request run, or answers it with a refusal.
func releasing(outcome string, number int, refusal *queue.Refusal, holdNext bool) action {
	return func(x *execution) error {
		held, err := x.app.Debugger.Release(number, refusal, holdNext)
		if err != nil {
			return queue.Refusef(queue.NotFound, "%v", err)
		}
		x.say(outcome + ": " + Format(held.Call))
		return nil
	}
}

var rejectionKinds = []faults.Kind{faults.Status429, faults.Status500, faults.Status503}

var rejectVerb = &verb{
	name:     "reject",
	operands: "[N]",
	options:  []option{{name: "code", choices: lowerNames(rejectionKinds)}},
	help:     "Answer held request N, or the oldest, with an error and do not run it. The code is 503 unless given.",
	traits:   allowedInPast | notInDemos,
	parse: func(a *args) action {
		refusal := choose(a, "code", cmp.Or(a.option("code"), "503"), rejectionKinds).Refusal()
		return releasing("Failed with "+refusal.Code.String(), parseHeldNumber(a), refusal, false)
	},
}
