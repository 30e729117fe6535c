package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
)

func debugVerbs() []*verb {
	return []*verb{
		declare("doctor", "Show the mistakes that the calls so far reveal.", func(*args) action { return diagnose }),
		declare("ignore NAME [off]", "Hide the findings of one mistake, or with off show them again.", func(a *args) action {
			mistake, ignore := choose(a, "finding", a.need("a finding's name"), doctor.Mistakes()), !a.keyword("off")
			return func(r *running) error {
				r.app.Doctor.Ignore(mistake, ignore)
				r.say(fmt.Sprintf("Ignored: %s.", cmp.Or(strings.Join(r.app.Doctor.Ignored(), ", "), "nothing")))
				return nil
			}
		}),
		declare("calls [FILTER] [last=N]", "Show the calls since the last reset, oldest first: the last 1,000 unless told otherwise.", calls),
		declare("compare FROM [TO]", "Show what differs between the moments after two calls, by their numbers. TO is the newest unless given.", compare),
		declare("fault 429|500|503|delay|drop|processing|slow-sweep|quota|clear [FILTER] [for=DURATION] [times=N] [rate=R] [seed=N]",
			"Spoil the HTTP requests that match: all, the next N, or a seeded share such as 0.1. Alone, it lists the faults.", fault),
		declare("break [FILTER] | clear", "Hold the HTTP requests that match. With clear, remove all breakpoints and pass what is held.", breakpoint),
		declare("held [wait=DURATION]", "Show the held requests and what each would do, after waiting up to so long for one.", held),
		declare("pass [N] [step]", "Let held request N run, or the oldest. With step, hold the next request too.", func(a *args) action {
			step := len(a.words) > 0 && a.words[len(a.words)-1].is("step")
			if step {
				a.take(len(a.words) - 1)
			}
			return release(a, nil, step)
		}),
		declare("reject [N] [code=429|500|503]", "Fail held request N, or the oldest, without running it. The code is 503 unless given.", func(a *args) action {
			kind := choose(a, "code", cmp.Or(a.option("code"), "503"), []rest.FaultKind{rest.Fault429, rest.Fault500, rest.Fault503})
			return release(a, kind.Refusal(), false)
		}),
	}
}

func diagnose(r *running) (err error) {
	r.result.Findings, err = r.app.Doctor.Findings()
	r.say(doctor.Lines(r.result.Findings)...)
	return err
}

func calls(a *args) action {
	last, f := cmp.Or(a.natural("last", a.option("last")), 1000), a.filter(filter.Calls)
	return func(r *running) error {
		r.result.Calls = []Call{}
		defer func() {
			slices.Reverse(r.result.Calls)
			slices.Reverse(r.result.Text)
		}()
		return r.look(func(v *engine.View) error {
			return v.Entries(v.Seq, v.LastReset, func(e engine.Entry) bool {
				if e.Seq != v.LastReset && f.Call(e) {
					r.result.Calls = append(r.result.Calls, callOf(e))
					r.say(explain.Line(e))
				}
				return len(r.result.Calls) < last
			})
		})
	}
}

func compare(a *args) action {
	from := a.natural("FROM", a.need("a call's number"))
	word, bounded := a.maybe()
	to := a.natural("TO", word)
	return func(r *running) error {
		return r.look(func(v *engine.View) error {
			end := v.Seq
			if bounded {
				end = uint64(to)
			}
			changes, err := v.Compare(r.ctx, uint64(from), end)
			if err != nil {
				return err
			}
			r.result.Count = new(len(changes))
			counts, rows := differences(changes)
			r.say(fmt.Sprintf("From call %d to call %d: %d added, %d changed, %d relabelled, %d removed.",
				from, end, counts[explain.Added], counts[explain.Changed], counts[explain.Relabelled], counts[explain.Removed]))
			r.say(rows...)
			return nil
		})
	}
}

func differences(changes []engine.Change) (counts [explain.Relabelled + 1]int, rows []string) {
	const shown = 500 // of each kind
	for kind := explain.Removed; kind <= explain.Relabelled; kind++ {
		for _, c := range changes {
			if !kind.Shows(c) {
				continue
			}
			if counts[kind]++; counts[kind] <= shown {
				row := fmt.Sprintf("%-10s  %s: %s", kind, text.Brief(c.After.Source), explain.Change(c))
				if kind == explain.Changed {
					row += explain.Fields(c)
				}
				rows = append(rows, row)
			}
		}
		if more := counts[kind] - shown; more > 0 {
			rows = append(rows, fmt.Sprintf("%-10s  and %s more", kind, text.Number(more)))
		}
	}
	return counts, rows
}

func fault(a *args) action {
	var change func(*rest.Debugger)
	switch {
	case len(a.words) == 0:
		change = func(*rest.Debugger) {}
	case a.keyword("clear"):
		change = (*rest.Debugger).ClearFaults
	default:
		f := parseFault(a)
		change = func(d *rest.Debugger) { d.AddFault(f) }
	}
	return func(r *running) error {
		change(r.app.Debugger)
		faults := r.app.Debugger.State().Faults
		r.result.Count = new(len(faults))
		r.say(text.Count(len(faults), "active fault") + ".")
		for _, f := range faults {
			r.say("fault " + f.String())
		}
		return nil
	}
}

func parseFault(a *args) rest.Fault {
	f := rest.Fault{Kind: choose(a, "fault", a.need("a kind"), rest.FaultKinds()), Seed: uint64(a.natural("seed", a.option("seed")))}
	if times, given := a.lookUp("times"); given {
		if f.Times = a.natural("times", times); f.Times == 0 {
			a.fail(errors.New("times must be at least 1"))
		}
	}
	if rate, given := a.lookUp("rate"); given {
		if f.Rate, _ = strconv.ParseFloat(rate, 64); !(f.Rate > 0 && f.Rate <= 1) {
			a.fail(fmt.Errorf("rate must be above 0 and at most 1, not %s", text.Brief(rate)))
		}
	}
	switch length, given := a.lookUp("for"); {
	case given != (f.Kind == rest.FaultDelay || f.Kind == rest.FaultSlowSweep):
		a.fail(errors.New("delay and slow-sweep need for=DURATION, and no other fault takes it"))
	case given:
		f.For = a.duration(length)
	}
	f.Filter = a.filter(filter.Requests)
	return f
}

func breakpoint(a *args) action {
	if a.keyword("clear") {
		return func(r *running) error {
			r.app.Debugger.ClearBreakpoints()
			r.say("There are no breakpoints now, and nothing is held.")
			return nil
		}
	}
	f := a.filter(filter.Requests)
	return func(r *running) error {
		r.app.Debugger.AddBreakpoint(f)
		r.say(fmt.Sprintf("HTTP requests will be held: %s.", cmp.Or(f.String(), "all of them")))
		return nil
	}
}

func held(a *args) action {
	wait := a.duration(cmp.Or(a.option("wait"), "0"))
	return func(r *running) error {
		ctx, cancel := context.WithTimeout(r.ctx, wait)
		defer cancel()
		_ = r.app.Debugger.AwaitHeld(ctx) // the count tells
		requests := r.app.Debugger.State().Held
		r.result.Count = new(len(requests))
		r.say(text.Count(len(requests), "held request") + ".")
		return r.look(func(v *engine.View) error {
			for _, h := range requests {
				forecast, err := explain.Forecast(v, h.Call)
				if err != nil {
					return err
				}
				r.say(fmt.Sprintf("%d: %s", h.Number, Format(h.Call)), "  "+forecast)
			}
			return nil
		})
	}
}

func release(a *args, refusal *engine.Refusal, step bool) action {
	word, _ := a.maybe()
	number := a.natural("N", word)
	return func(r *running) error {
		h, err := r.app.Debugger.Release(number, refusal, step)
		switch {
		case err != nil:
			return engine.Refusef(engine.NotFound, "%v", err)
		case refusal != nil:
			r.say(fmt.Sprintf("Failed with %s: %s", refusal.Code, Format(h.Call)))
		default:
			r.say("Passed: " + Format(h.Call))
		}
		return nil
	}
}
