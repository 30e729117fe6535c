package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// ExecReport is the verdict on one run.
type ExecReport struct {
	OK bool `json:"ok"`
	// Exit is the command's exit status or, as in a shell, 128 plus the number of the signal that ended it.
	Exit int `json:"exit"`
	// Calls leaves out the requests for a token. CallsByKind divides it up.
	Calls       int              `json:"calls"`
	Refused     int              `json:"refused"`
	Findings    []doctor.Finding `json:"findings"`
	CallsByKind map[string]int   `json:"callsByKind"`
	// Problems says what was wrong with the run itself.
	Problems []string `json:"problems"`
	// UnfiredFaults lists the faults that were set and hit no call. Each is also a problem.
	UnfiredFaults []string `json:"unfiredFaults"`
	// Verdict says what the findings rest on, and what the doctor could not see.
	Verdict doctor.Verdict `json:"verdict"`
}

// Exec serves a on a free port and runs a command once. If ctx ends, the command is stopped and the verdict is bad.
// INDEXQ_REPO is the App's repository, and INDEXQ_STATE is kept beside a store on disk.
//
// An error means that there is no verdict: the command could not be started, or the store failed.
func Exec(ctx context.Context, a *app.App, o Options) (report ExecReport, err error) {
	refused := lastRefusals{}
	result, err := runOnce(ctx, a, o, refused.observe)
	if err != nil {
		return report, err
	}
	verdict, err := a.Doctor.Verdict()
	report = ExecReport{
		Exit:          result.exit.Status,
		Calls:         result.tally.calls,
		Refused:       result.tally.refused,
		Findings:      verdict.Findings,
		CallsByKind:   map[string]int{},
		Problems:      execProblems(result, o),
		UnfiredFaults: []string{},
		Verdict:       verdict,
	}
	// A connector that was stopped had no chance to finish.
	if result.ending == exited && o.Idle == 0 {
		report.Problems = append(report.Problems, leftUndone(refused, verdict)...)
	}
	for _, warning := range a.Debugger.UnfiredWarnings() {
		report.Problems = append(report.Problems, warning+".")
	}
	report.OK = verdict.OK && len(report.Problems) == 0
	for kind, calls := range result.tally.byKind {
		report.CallsByKind[string(kind)] = calls
	}
	for _, f := range a.Debugger.Unfired() {
		report.UnfiredFaults = append(report.UnfiredFaults, f.String())
	}
	return report, err
}

func runOnce(ctx context.Context, a *app.App, o Options, observe observer) (result runResult, err error) {
	listener, _, err := rest.Listen(anyLocalPort)
	if err != nil {
		return result, err
	}
	own, err := newOwnStore(a, listener, o)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, own.close()) }()
	spec := runSpec{
		command:   process.Command{Stdin: o.Stdin, Output: o.Output},
		timeLimit: o.TimeLimit,
		idle:      o.Idle,
		observe:   observe,
	}
	if o.Output != nil {
		spec.onHint = func(hint string) { fmt.Fprintln(o.Output, "indexq: hint:", hint) }
	}
	return own.run(ctx, spec)
}

func execProblems(result runResult, o Options) []string {
	problems := []string{}
	switch {
	case result.ending == interrupted:
		return append(problems, "The command was interrupted. "+result.diagnosis)
	case result.ending == outOfTime:
		return append(problems,
			fmt.Sprintf("The command passed its time limit of %s. %s", text.Duration(o.TimeLimit), result.diagnosis))
	case result.ending == killed:
		problems = append(problems, "A fault killed the command.")
	case result.exit.Status != 0:
		problems = append(problems, fmt.Sprintf("The command %s.", result.exit))
	}
	if !result.tally.reachedAPI() {
		problems = append(problems, "The command made no call. "+noCallAdvice(o.SDK))
		problems = append(problems, result.tally.describeLastRefusal()...)
	}
	return problems
}

// lastRefusals holds the refusal of the last poll and the last sweep of each data source, if they were refused.
// The doctor has no finding for these, since it cannot know that no retry will come.
type lastRefusals map[string]*queue.Refusal

func (l lastRefusals) observe(e queue.Entry) (whileHeld func()) {
	if op := e.Call.Op; op == queue.OpPoll || op == queue.OpSweep {
		call := fmt.Sprintf("%s in %s", op, text.Brief(e.Call.Source))
		if e.Refusal != nil {
			l[call] = e.Refusal
		} else {
			delete(l, call)
		}
	}
	return nil
}

// leftUndone returns what a connector that has exited will never put right.
func leftUndone(refused lastRefusals, verdict doctor.Verdict) (problems []string) {
	for _, call := range slices.Sorted(maps.Keys(refused)) {
		problems = append(problems, fmt.Sprintf("The last %s was refused (%s), and the command did not try again.",
			call, text.Safe(refused[call].Message)))
	}
	for _, open := range verdict.Open {
		if open.Becomes == doctor.LeakedReservation.String() {
			problems = append(problems, fmt.Sprintf("The command exited with %s polled and not answered (%s).",
				text.Count(open.ItemCount, "item"), open.Becomes))
		}
	}
	return problems
}

// Lines writes the report for a reader.
func (r ExecReport) Lines() []string {
	headline := "FAILED"
	if r.OK {
		headline = "PASSED"
	}
	headline += fmt.Sprintf(": exit status %d, %s, %s refused",
		r.Exit, text.Count(r.Calls, "call"), text.Number(r.Refused))
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(r.CallsByKind)) {
		kinds = append(kinds, text.Number(r.CallsByKind[kind])+" "+kind)
	}
	lines := []string{headline}
	if len(kinds) > 0 {
		lines = append(lines, "Calls: "+strings.Join(kinds, ", "))
	}
	lines = append(lines, r.Problems...)
	return append(lines, r.Verdict.Lines()...)
}
