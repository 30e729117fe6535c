package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/script"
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

// runList tells a person of the runs on one store.
type runList struct {
	app  *app.App
	runs []Run
	// publish gets a copy after each change.
	publish func([]Run)
}

// begin adds a run that is about to start, and has it report on itself.
func (l *runList) begin(run Run, spec *runSpec) {
	run.Start = positionOf(l.app)
	l.runs = append(l.runs, run)
	l.changeLast(func(*Run) {})
	spec.onProgress = func(t *tally, diagnosis string) {
		if last := l.runs[len(l.runs)-1]; last.Calls != t.calls || last.Diagnosis != diagnosis {
			l.changeLast(func(r *Run) {
				r.note(t)
				r.Diagnosis = diagnosis
			})
		}
	}
}

func (l *runList) changeLast(change func(*Run)) {
	change(&l.runs[len(l.runs)-1])
	l.publish(slices.Clone(l.runs))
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

// causeFinder reads the journal of a data source once for all its differences.
type causeFinder struct {
	view     *engine.View
	bySource map[string]*diff.Causes
	// withoutNumbers is as in diff.Causes.
	withoutNumbers bool
}

// of returns what the comparison and the store know of a difference.
func (f *causeFinder) of(ctx context.Context, d difference) (why string, item queue.ItemKey, err error) {
	source := d.source
	if source == "" {
		source = append(f.view.Sources(), script.FirstSource)[0]
	}
	if f.bySource[source] == nil {
		causes, err := diff.NewCauses(ctx, f.view, source)
		if err != nil {
			return "", item, err
		}
		causes.WithoutNumbers = f.withoutNumbers
		f.bySource[source] = causes
	}
	found, err := f.bySource[source].ItemFor(d.Difference)
	why = found.Why
	if d.against == theFiles && d.Kind == diff.Missing && strings.HasPrefix(why, "never mentioned") {
		why = "no item has its name or its text" // the id need not be the path
	}
	if d.why != "" && d.Kind == diff.Missing {
		why = text.Safe(d.why)
	} else if d.why != "" {
		why = text.Safe(d.why) + "; " + why
	}
	return why, queue.ItemKey{Source: source, ID: found.StoredID}, err
}
