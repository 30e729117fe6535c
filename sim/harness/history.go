package harness

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

// A test has three parts, which know little of one another. A [repository] is what the connector reads, a [fault] is
// armed for one run, and a [check] reads a [trace]. This file has the values that pass between them.

// history is a story that can be played from an empty store, one step at a time. The seeds play many, the shrinker
// plays shorter ones, and a failure is told as one.
type history struct {
	seed int
	// changes holds each round's changes to the built-in folder. It is nil if a command makes them.
	changes [][]repo.Change
	steps   []step
}

// step brings the repository to a round, and runs the connector. With a fault that is one run. Without one, the
// connector runs until the index is right, or until it has had the runs that it is allowed.
type step struct {
	round int
	fault *fault // or nil
}

// playback is a history as far as it has been played. It outlasts its store and its session's processes.
type playback struct {
	*session
	played []step // with the faults that fired
	runs   []*playedRun
	// failure is nil for as long as all is well.
	failure *Failure
}

// asPlayed returns the history up to here.
func (p *playback) asPlayed() history { return history{p.history.seed, p.history.changes, p.played} }

func (p *playback) now() *truth      { return p.truths[len(p.truths)-1] }
func (p *playback) last() *playedRun { return p.runs[len(p.runs)-1] }

// trace is all that a check may know of a playback. It holds no process and no store.
type trace struct {
	runs   []*playedRun
	truths []*truth // one for each round up to the present one
	// needs is how many runs the connector takes to index a repository from nothing.
	needs   int
	options Options
	// displayID gives an id as its author knows it, and the same in every test.
	displayID func(string) string
}

func (p *playback) trace() *trace {
	return &trace{p.runs, p.truths, p.calibration.needs, p.options, p.displayID}
}

func withFaults(steps []step) []step { return only(steps, func(s step) bool { return s.fault != nil }) }

// playedRun is one run of the connector.
type playedRun struct {
	runResult
	round int
	fault *fault // nil if there was none, or it did not fire
	// attempt counts the runs with no fault since the last change or fault, from 1.
	attempt int
	// fromNothing says that the store had seen no call before.
	fromNothing bool

	firstCall          uint64
	startedAt, endedAt time.Time
	// hit holds the items whose calls the fault hit, and firstHit the first such call.
	hit      map[queue.ItemKey]bool
	firstHit uint64
	removals []removal
	requests []request // to the repository's server

	index index // after the run
	// differences is what is wrong with that index. After a fault it is not worked out.
	differences []difference
}

// removal is an indexed item that a call took away.
type removal struct {
	item      queue.ItemKey
	indexedIn int // the round
	call      uint64
	// byItsID says that the call named this item, or its container, and was no sweep.
	byItsID bool
	by      string // the call, in words
}

// truth is what is known of the repository in one round.
type truth struct {
	files   *fileTruth // of the built-in folder; else nil
	listing *listing   // nil without a command that lists

	// reference is the index that the connector builds from nothing, and referenceRun the last run that built it.
	reference    index
	referenceRun *playedRun
	// referenceErrors is where the reference differs from the files or the listing.
	referenceErrors []difference
}

// known reports whether anything but the connector itself says what the index should hold.
func (t *truth) known() bool { return t.files != nil || t.listing != nil }

func (t *trace) now() *truth { return t.truths[len(t.truths)-1] }

func (t *trace) last() *playedRun { return t.runs[len(t.runs)-1] }

// beforeLast returns the index as the last run found it.
func (t *trace) beforeLast() index {
	if len(t.runs) < 2 {
		return nil
	}
	return t.runs[len(t.runs)-2].index
}

// hazards returns those that the built-in folder had in the rounds that were played.
func (t *trace) hazards() (hazards []repo.Hazard) {
	for _, c := range t.changes() {
		if c.Hazard != "" {
			hazards = append(hazards, c.Hazard)
		}
	}
	return sortedSet(hazards)
}

// changes returns those that did something to the built-in folder.
func (t *trace) changes() (changes []appliedChange) {
	for _, truth := range t.truths {
		changes = append(changes, cmp.Or(truth.files, &fileTruth{}).changes...)
	}
	return changes
}

// touched reports whether the run's fault can have harmed an item. One that ends a run, or that is not tied to items,
// can have harmed any.
func (r *playedRun) touched(item queue.ItemKey) bool {
	return r.fault != nil && (!r.endedWell() || len(r.hit) == 0 || item.ID == "" || r.hit[item])
}

// problem says how a run did not end well.
func (r *playedRun) problem(timeLimit time.Duration) string {
	switch r.ending {
	case outOfTime:
		return fmt.Sprintf("passed its time limit of %s. %s", text.Duration(timeLimit), r.diagnosis)
	case exited:
		return r.exit.String() + "."
	}
	return "did not come to an end. " + r.diagnosis
}

// only returns a copy with the values that are wanted.
func only[T any](values []T, isWanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !isWanted(value) })
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
