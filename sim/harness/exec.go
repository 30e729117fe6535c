package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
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
	CallsByKind map[callKind]int `json:"callsByKind"`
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
	own, err := newOwnStore(a, nil, o)
	if err != nil {
		return report, err
	}
	result, err := own.run(ctx, runSpec{timeLimit: o.TimeLimit, idle: o.Idle})
	err = errors.Join(err, own.close())
	if err != nil {
		return report, err
	}
	verdict, err := a.Doctor.Verdict()
	report = ExecReport{
		Exit:          result.exit.Status,
		Calls:         result.tally.calls,
		Refused:       result.tally.refused,
		Findings:      verdict.Findings,
		CallsByKind:   result.tally.byKind,
		Problems:      execProblems(result, o),
		UnfiredFaults: namesOf(a.Debugger.Unfired()),
		Verdict:       verdict,
	}
	// A connector that was stopped had no chance to finish.
	if result.ending == exited && o.Idle == 0 {
		report.Problems = append(report.Problems, leftUndone(result.tally.givenUp, verdict)...)
	}
	for _, warning := range a.Debugger.UnfiredWarnings() {
		report.Problems = append(report.Problems, warning+".")
	}
	report.OK = verdict.OK && len(report.Problems) == 0
	return report, err
}

func execProblems(result runResult, o Options) (problems []string) {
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

// leftUndone returns what a connector that has exited will never put right. The doctor has no finding for a refusal,
// since it cannot know that no retry will come.
func leftUndone(refused map[string]*queue.Refusal, verdict doctor.Verdict) (problems []string) {
	for _, call := range slices.Sorted(maps.Keys(refused)) {
		if refusal := refused[call]; refusal != nil {
			problems = append(problems, fmt.Sprintf("The last %s was refused (%s), and the command did not try again.",
				call, text.Safe(refusal.Message)))
		}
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
	lines := []string{headline}
	if r.Calls > 0 {
		lines = append(lines, "Calls: "+describeCounts(r.CallsByKind))
	}
	lines = append(lines, r.Problems...)
	return append(lines, r.Verdict.Lines()...)
}
