package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
)

// Run is one run of a connector, as a person is shown it. Its texts are safe to print.
type Run struct {
	// Title is its round, or its number if it was started by hand.
	Title string
	// Before tells what led up to it, and Fault what goes wrong in it. Both may be empty.
	Before []string
	Fault  string

	// The run has the calls and the lines of output after Start, and up to End once it has ended.
	Start, End Position
	Ended      bool
	// Ending says how it ended, as in "exited with status 0", and EndedWell that this was that status.
	Ending    string
	EndedWell bool
	// Diagnosis says what it is doing, or was, if it seems to hang.
	Diagnosis string

	Calls, Refused   int
	Indexed, Removed int
	// CallsByKind reads "14 push, 2 poll".
	CallsByKind string

	// Compared says what the index was compared with afterwards. If it could not be, NotCompared says why.
	Compared, NotCompared string
	// Differences holds the first of DifferenceCount.
	Differences     []Difference
	DifferenceCount int
}

// Position is a moment in a store's calls and in the output among them.
type Position struct{ Call, Line uint64 }

func positionOf(a *app.App) Position { return Position{a.Engine.Seq(), a.Output.Printed()} }

// Difference is an item, or a file that has none, about which the index is wrong.
type Difference struct {
	Kind diff.Kind
	// Name and Why are safe to print. Item has the id as it is stored.
	Name, Why string
	Item      queue.ItemKey
	// Want is the document in the repository, and Got the one in the index, each as lines that are safe to print.
	Want, Got []string
}

// differencesShown bounds Run.Differences.
const differencesShown = 100

// note takes over the calls so far.
func (r *Run) note(t *tally) {
	r.Calls, r.Refused, r.Indexed, r.Removed = t.calls, t.refused, t.indexed, t.removed
	r.CallsByKind = describeCounts(t.byKind)
}

// end takes over the result. err says that the command could not be started.
func (r *Run) end(a *app.App, result runResult, usesSDK bool, err error) {
	r.note(&result.tally)
	r.End, r.Ended, r.Diagnosis = positionOf(a), true, result.diagnosis
	r.Ending, r.EndedWell = result.howItEnded(), err == nil && result.endedWell()
	switch {
	case err != nil:
		r.Ending, r.Diagnosis = "could not run", text.Safe(err.Error())+"."
	case result.ending == interrupted:
		r.Diagnosis = ""
	case r.EndedWell && !result.tally.reachedAPI():
		r.Diagnosis = "It made no call. " + noCallAdvice(usesSDK)
	}
}

// changeRuns gives change a copy of the runs on a store, which is the user's own or that of the story on screen.
func (c *Connector) changeRuns(a *app.App, change func([]Run) []Run) {
	c.update(func(s *Status) {
		if a == c.own.app {
			s.Runs = change(slices.Clone(s.Runs))
		} else {
			s.Story.Runs = change(slices.Clone(s.Story.Runs))
		}
	})
}

func (c *Connector) changeLastRun(a *app.App, change func(*Run)) {
	c.changeRuns(a, func(runs []Run) []Run {
		change(&runs[len(runs)-1])
		return runs
	})
}

// addRun adds a run that is about to start, and has it report on itself.
func (c *Connector) addRun(a *app.App, run Run, spec *runSpec) {
	run.Start = positionOf(a)
	c.changeRuns(a, func(runs []Run) []Run { return append(runs, run) })
	spec.onProgress = func(t *tally, diagnosis string) {
		if run.Calls != t.calls || run.Diagnosis != diagnosis {
			run.note(t)
			run.Diagnosis = diagnosis
			c.changeLastRun(a, func(r *Run) { *r = run })
		}
	}
}

// documentLines shows the start and the end of a text, where edits are most often.
func documentLines(content string) (lines []string) {
	const half = 2000
	if len(content) > 2*half {
		leftOut := fmt.Sprintf("\n… %s …\n", text.Count(len(content)-2*half, "byte"))
		content = content[:half] + leftOut + content[len(content)-half:]
	}
	for line := range strings.Lines(content) {
		lines = append(lines, text.Safe(strings.TrimRight(line, "\r\n")))
	}
	if lines == nil {
		return []string{"(no text)"}
	}
	return lines
}

// indexedLines returns the text of an item, which may be nil.
func indexedLines(item *indexedItem) []string {
	if item == nil {
		return []string{"(not indexed)"}
	}
	return documentLines(item.Fields[diff.TextField])
}
