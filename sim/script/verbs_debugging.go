package script

import (
	"cmp"
	"context"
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

var debuggingVerbs = []*Verb{{
	usage:  "doctor",
	Help:   "Show the mistakes that the calls so far reveal, what was examined, and what could not be judged.",
	traits: printsList,
	parse: always(func(x *execution) error {
		verdict, err := showVerdict(x)
		x.result.Findings = verdict.Findings
		return err
	}),
}, {
	usage:    "ignore NAME [off]",
	Help:     "Hide the findings with this name. With off, show them again.",
	traits:   allowedInPast,
	keywords: lowerNames(doctor.Mistakes()),
	parse: func(a *args) action {
		mistake := choose(a, "finding", a.required("a finding's name"), doctor.Mistakes())
		ignore := !a.keyword("off")
		return func(x *execution) error {
			x.app.Doctor.Ignore(mistake, ignore)
			x.sayf("Ignored: %s.", cmp.Or(strings.Join(lowerNames(x.app.Doctor.Ignored()), ", "), "nothing"))
			return nil
		}
	},
}, {
	usage: "diff FILE",
	Help: "Compare the data source with a listing of the repository: a folder, one id a line, CSV, JSON Lines or an " +
		"export. A difference fails the script, as a failed expect does.",
	traits: printsList | usesFile,
	parse:  parseDiff,
}, {
	usage:   "calls [FILTER] [last=N]",
	Help:    "Show the last N calls since the last reset, oldest first. N is 1,000 unless given.",
	traits:  printsList,
	filters: filter.Calls,
	parse:   parseCalls,
}, {
	usage:  "compare FROM [TO]",
	Help:   "Show how the items changed between the calls numbered FROM and TO. TO is the newest unless given.",
	traits: printsList | allowedInPast,
	parse: func(a *args) action {
		from := uint64(a.natural("FROM", a.required("the number of a call")))
		if len(a.words) == 0 {
			return looking(func(x *execution, v *engine.View) error { return showComparison(x, v, from, v.Seq) })
		}
		to := uint64(a.natural("TO", a.optional()))
		return looking(func(x *execution, v *engine.View) error { return showComparison(x, v, from, to) })
	},
}, {
	usage: "fault " + strings.Join(faultNames, "|") + "|STATUS " + faults.Options + " | clear",
	Help: "Make the HTTP requests that match fail: all of them, N of them, or a seeded share such as rate=0.1. " +
		"With no arguments, list the faults and how often each has fired.",
	traits:  allowedInPast | notInDemos,
	filters: filter.Requests,
	parse:   parseFault,
}, {
	usage:   "break [FILTER] | clear",
	Help:    "Hold the HTTP requests that match. With clear, remove all breakpoints and let the held requests run.",
	traits:  allowedInPast | notInDemos,
	filters: filter.Requests,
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
}, {
	usage:  "held [wait=DURATION]",
	Help:   "Show the held requests, and what each would do. With wait=, first wait up to that long for one.",
	traits: notInDemos,
	parse: func(a *args) action {
		wait := a.duration(cmp.Or(a.option("wait"), "0"))
		return func(x *execution) error {
			ctx, cancel := context.WithTimeout(x.ctx, wait)
			defer cancel()
			_ = x.app.Debugger.AwaitHeld(ctx) // if none comes, the count is 0
			return x.look(func(v *engine.View) error { return showHeld(x, v) })
		}
	},
}, {
	usage:  "pass [N] [step]",
	Help:   "Let held request N run, or the oldest. With step, hold the next request too.",
	traits: allowedInPast | notInDemos,
	parse:  func(a *args) action { return releasing(a, "Passed", nil, a.lastKeyword("step")) },
}, {
	usage:  "reject [N] [code=429|500|503]",
	Help:   "Answer held request N, or the oldest, with an error and do not run it. The code is 503 unless given.",
	traits: allowedInPast | notInDemos,
	parse: func(a *args) action {
		kinds := []faults.Kind{faults.Status429, faults.Status500, faults.Status503}
		refusal := choose(a, "code", cmp.Or(a.option("code"), "503"), kinds).Refusal()
		return releasing(a, "Failed with "+refusal.Code.String(), refusal, false)
	},
}}

// showVerdict adds the doctor's verdict to the result.
func showVerdict(x *execution) (doctor.Verdict, error) {
	verdict, err := x.app.Doctor.VerdictFor(x.source)
	if err == nil {
		x.result.Verdict = &verdict
		x.say(verdict.Lines()...)
	}
	return verdict, err
}

func parseDiff(a *args) action {
	const differencesKept = 10_000 // in each list of the Result, which is held in memory
	path := a.required("a file or a folder")
	if path == noFile {
		a.failf("the command diff needs a file or a folder; to read standard input, use indexq diff -")
	}
	return looking(func(x *execution, v *engine.View) error {
		if err := x.requireFiles(); err != nil {
			return err
		}
		comparison := diff.Diff{View: v, Source: x.source, Path: path, Store: x.app.StoreDir}
		report, err := comparison.Report(x.ctx, differencesKept)
		if err != nil {
			return cmp.Or[error](x.ctx.Err(), queue.Refusef(queue.InvalidArgument, "cannot compare: %v", err))
		}
		x.result.Diff = report
		lines := report.First(diff.UsualLimit).Lines()
		if report.OK {
			x.say(lines...)
			return nil
		}
		x.say(lines[1:]...)
		return failedCheck(lines[0])
	})
}

func parseCalls(a *args) action {
	last := cmp.Or(a.naturalOption("last"), 1000)
	f := a.filter(filter.Calls)
	return looking(func(x *execution, v *engine.View) error {
		x.result.Calls = []Call{}
		err := x.eachCallAfter(v, v.LastReset, func(e queue.Entry) bool {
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
	})
}

func trimmedSinceReset(v *engine.View) bool { return v.FirstSeq > v.LastReset+1 }

func showComparison(x *execution, v *engine.View, from, to uint64) error {
	const shown = 500 // of each kind
	changes, err := v.Compare(x.ctx, from, to)
	if err != nil {
		return err
	}
	x.result.Count = new(len(changes))
	var counts [explain.Relabelled + 1]int
	for kind := range explain.Relabelled + 1 {
		for _, c := range changes {
			if !kind.Shows(c) {
				continue
			}
			counts[kind]++
			if counts[kind] <= shown {
				err = cmp.Or(err, showDifference(x, v, kind, c))
			}
		}
		if more := counts[kind] - shown; more > 0 {
			x.sayf("%-10s  and %s more", kind, text.Number(more))
		}
	}
	summary := fmt.Sprintf("From call %d to call %d: %d added, %d changed, %d relabelled, %d removed.", from, to,
		counts[explain.Added], counts[explain.Changed], counts[explain.Relabelled], counts[explain.Removed])
	x.result.Text = slices.Insert(x.result.Text, 0, summary)
	return err
}

func showDifference(x *execution, v *engine.View, kind explain.Difference, c queue.Change) error {
	row := fmt.Sprintf("%-10s  %s: %s", kind, text.Brief(c.After.Source), explain.Change(c))
	if kind != explain.Changed {
		x.say(row)
		return nil
	}
	x.say(row + explain.Fields(c))
	return showDocumentChanges(x, v, c, strings.Repeat(" ", 14))
}

var faultNames = lowerNames(slices.DeleteFunc(faults.Kinds(), func(kind faults.Kind) bool {
	return kind == faults.Refusal // it is written as its number
}))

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

func clearBreakpoints(x *execution) error {
	x.app.Debugger.ClearBreakpoints()
	x.say("There are no breakpoints now, and nothing is held.")
	return nil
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

// releasing takes the number of a held request, where none stands for the oldest. Its action lets that request run, or
// answers it with a refusal.
func releasing(a *args, outcome string, refusal *queue.Refusal, holdNext bool) action {
	number := a.natural("N", a.optional())
	return func(x *execution) error {
		held, err := x.app.Debugger.Release(number, refusal, holdNext)
		if err != nil {
			return queue.Refusef(queue.NotFound, "%v", err)
		}
		x.say(outcome + ": " + Format(held.Call))
		return nil
	}
}
