package harness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
)

// Check is something that a test asks of a connector.
type Check string

// The checks.
const (
	Unsettled        Check = "unsettled"          // a run failed or did not end, and no fault accounts for that
	RemovedWhileLive Check = "removed-while-live" // a run removed an indexed item that the repository held
	Missing          Check = "missing"            // an item is not indexed
	Extra            Check = "extra"              // an item is indexed that should be gone
	Stale            Check = "stale"              // an item has the wrong document, or is in ERROR
	Leak             Check = "leak"               // somebody gained access to a file that got no more readable
	Finding          Check = "finding"            // the doctor has a finding that no fault explains
	Flaky            Check = "flaky"              // one of the above happened, and did not happen again
	Untested         Check = "untested"           // no round changed the index, so nothing could be judged
)

func (c Check) String() string { return string(c) }

// check judges the last run of a trace in the light of those before it. It starts no process and reads no store, so its
// test is a table. It returns nil if all is well.
type check func(*trace) *Failure

// checks are asked after every run, in this order. checkFindings is asked once, after the last.
var checks = []check{checkEnding, checkRemovals, checkIndex, checkReference, checkRepeats, checkPrivacy}

func judge(t *trace) *Failure {
	for _, c := range checks {
		if f := c(t); f != nil {
			return f
		}
	}
	return nil
}

// AccessChange says who can read an item and should not (Gained), and who should and cannot (Lost).
type AccessChange struct {
	Item   string   `json:"item"`
	Gained []string `json:"gained"`
	Lost   []string `json:"lost"`
}

// shownItems is how many items a failure gives details for.
const shownItems = 3

func (f *Failure) addItem(t *trace, key queue.ItemKey, item *indexedItem) {
	f.keys = append(f.keys, key)
	f.Items = append(f.Items, t.displayID(key.ID))
	if files := t.now().files; files != nil {
		f.files = append(f.files, files.filesOf(item)...)
	}
}

// countAndList sorts the names, and returns how many there are and the first few.
func (f *Failure) countAndList(noun string) (count, list string) {
	f.Items = sortedSet(f.Items)
	return text.Count(len(f.Items), noun), text.List(f.Items, len(f.Items))
}

// checkEnding asks a run with no fault to end well, and one whose fault is over to end at all.
func checkEnding(t *trace) *Failure {
	run := t.last()
	if f := judgeEnding(t, run, fmt.Sprint("round ", run.round)); f != nil {
		return f
	}
	reference := t.truths[run.round].referenceRun
	if reference == nil || reference == run {
		return nil
	}
	f := judgeEnding(t, reference, fmt.Sprintf("a run from nothing on the repository of round %d", run.round))
	if f != nil && reference.endedWell() {
		f.Message = strings.Replace(f.Message, noCallAdvice(t.options.SDK),
			"It may keep its checkpoints outside INDEXQ_STATE.", 1)
	}
	return f
}

func judgeEnding(t *trace, run *playedRun, when string) *Failure {
	hung := run.ending == outOfTime || run.ending == endless
	f := &Failure{Check: Unsettled, Output: run.output, final: hung}
	switch {
	case run.fault != nil && hung && !run.fault.is(outage, faults.Unreadable): // these last, so it may fairly never finish
		f.Message = fmt.Sprintf("In %s, after a fault that was over at once, the connector %s",
			when, run.problem(t.options.TimeLimit))
	case run.fault != nil:
		return nil
	case !run.endedWell():
		f.Message = fmt.Sprintf("In %s, with no fault, the connector %s", when, run.problem(t.options.TimeLimit))
	case run.fromNothing && !run.tally.reachedAPI():
		f.Message = fmt.Sprintf("In %s, the connector made no call, although the store was empty. %s", when,
			noCallAdvice(t.options.SDK))
	default:
		return nil
	}
	f.final = f.final || run.fromNothing && !run.tally.reachedAPI() && run.round == 0 && len(t.hazards()) == 0
	if run.ending == exited {
		f.Details = run.tally.describeLastRefusal()
	}
	return f
}

// checkRemovals asks that no run removes a live item, even if a later one brings it back.
func checkRemovals(t *trace) *Failure {
	run := t.last()
	if run.fault.is(faults.Upgrade) {
		return nil
	}
	f := &Failure{Check: RemovedWhileLive, Output: run.output}
	for _, r := range run.removals {
		if !t.heldThroughout(r) || t.isReplacement(r) {
			continue
		}
		f.addItem(t, r.item, t.beforeLast()[r.item])
		if len(f.Details) < shownItems {
			f.Details = append(f.Details, fmt.Sprintf("%s: removed by %s", text.Brief(t.displayID(r.item.ID)), r.by))
		}
	}
	if len(f.keys) == 0 {
		return nil
	}
	count, list := f.countAndList("item")
	f.Message = fmt.Sprintf("In round %d, the connector removed %s that the repository still held: %s.",
		run.round, count, list)
	return f
}

// heldThroughout reports whether the repository has held an item since it was indexed. A deletion may be carried out
// late, when there is a new document under the same id. If the repository changed during the run, both states count.
// An id need not be the name of a file, so without a listing only the reference can tell.
func (t *trace) heldThroughout(r removal) bool {
	from := min(r.indexedIn+1, t.last().round)
	return !slices.ContainsFunc(t.truths[from:], func(truth *truth) bool {
		if truth.listing != nil {
			return !truth.listing.holds(r.item.ID)
		}
		return truth.reference[r.item] == nil
	})
}

// isReplacement reports whether an item was deleted only to be written anew, as connectors do with the parts of a file
// that has changed. A fault of the service may then come between the two.
func (t *trace) isReplacement(r removal) bool {
	run, before := t.last(), t.beforeLast()[r.item]
	if !r.byItsID || before == nil || run.index[r.item] == nil && run.firstHit < r.call {
		return false
	}
	now := t.now()
	if now.files == nil {
		return before != now.reference[r.item]
	}
	files := now.files.filesOf(before)
	return slices.ContainsFunc(t.truths[min(r.indexedIn+1, run.round):], func(truth *truth) bool {
		return len(truth.files.changesTo(files)) > 0
	})
}

// changesTo returns the round's changes that concern one of the files.
func (t *fileTruth) changesTo(files []int) []appliedChange {
	return only(t.changes, func(c appliedChange) bool {
		return slices.ContainsFunc(c.files, func(number int) bool { return slices.Contains(files, number) })
	})
}

// checkIndex asks that the index is right once the connector has had its runs.
func checkIndex(t *trace) *Failure {
	run := t.last()
	overdue := only(run.differences, func(d difference) bool { return run.attempt >= t.runsAllowed(d) })
	if len(overdue) == 0 {
		return nil
	}
	truth := t.truths[run.round]
	f := t.failureOf(overdue, run.index, "The index")
	f.differences = overdue[:len(f.keys)]
	switch {
	case overdue[0].against == theReference && !truth.known():
		f.Message += " Either side may be the wrong one; with --list, indexq can tell."
	case overdue[0].against == theReference || run == truth.referenceRun || overdue[0].Failed:
	case len(truth.referenceErrors) > 0:
		f.Message += " A run from nothing is wrong too."
	default:
		f.Message += " A run from nothing gets this right."
	}
	return f
}

// runsAllowed is how many runs with no fault a connector gets to put a difference right.
func (t *trace) runsAllowed(d difference) int {
	// With two labels an item can outlive two sweeps. After a fault, one run may only finish the one that was cut short.
	const forDeletion, forRecovery = 3, 2
	run := t.last()
	allowed := t.needs
	if len(t.runs) > run.attempt {
		before := t.runs[len(t.runs)-1-run.attempt]
		if before.touched(d.item()) || before.fault != nil && before.round != run.round {
			allowed += forRecovery
		}
	}
	if d.Kind == diff.Extra {
		allowed = max(allowed, forDeletion)
	}
	return allowed + t.options.Lag
}

// checkReference asks that a run from nothing agrees with the truth, also where the index does.
func checkReference(t *trace) *Failure {
	run := t.last()
	truth := t.truths[run.round]
	if run.fault != nil || len(run.differences) > 0 || len(truth.referenceErrors) == 0 {
		return nil
	}
	f := t.failureOf(slices.Clone(truth.referenceErrors), truth.reference, "A run from nothing")
	f.Message += " The index that was built round by round is right, so the run from nothing is the wrong side."
	f.Output, f.inReference = truth.referenceRun.output, true
	return f
}

// failureOf tells the differences of one kind and one baseline, which it moves to the front.
func (t *trace) failureOf(differences []difference, x index, subject string) *Failure {
	slices.SortStableFunc(differences, func(a, b difference) int {
		return cmp.Or(cmp.Compare(a.against, b.against), cmp.Compare(a.Kind, b.Kind))
	})
	first := differences[0]
	f := &Failure{Check: [...]Check{diff.Missing: Missing, diff.Extra: Extra, diff.Stale: Stale}[first.Kind]}
	fields := map[string]bool{}
	reference := t.truths[t.last().round].reference
	for _, d := range differences {
		if d.Kind != first.Kind || d.against != first.against {
			break
		}
		f.addItem(t, queue.ItemKey{Source: d.source, ID: cmp.Or(d.StoredID, d.ID)}, cmp.Or(x[d.item()], reference[d.item()]))
		if d.file != 0 {
			f.files = append(f.files, d.file)
		}
		for _, field := range d.Fields {
			fields[text.Safe(field.Name)] = true
			if field.Name == diff.ReadersField {
				gained, lost := diff.AccessChange(field.Want, field.Got)
				f.Access = append(f.Access, AccessChange{t.displayID(d.ID), gained, lost})
			}
		}
	}
	other := first.against.String()
	count, list := f.countAndList("item")
	switch {
	case f.Check == Missing && first.against == theFiles:
		count, _ = f.countAndList("file")
		f.Message = fmt.Sprintf("%s lacks %s that the repository holds: %s.", subject, count, list)
	case f.Check == Missing:
		f.Message = fmt.Sprintf("%s lacks %s that %s has: %s.", subject, count, other, list)
	case f.Check == Extra:
		f.Message = fmt.Sprintf("%s holds %s that %s does not have: %s.", subject, count, other, list)
	case len(fields) > 0:
		names := strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
		f.Message = fmt.Sprintf("%s differs from %s in %s (%s): %s.", subject, other, count, names, list)
	case first.Failed:
		f.Message = fmt.Sprintf("The connector left %s in ERROR: %s. It should poll for ERROR and index them again.",
			count, list)
	default:
		f.Message = fmt.Sprintf("%s differs from the repository in %s: %s.", subject, count, list)
	}
	return f
}

// checkRepeats asks that no two documents of a listing share an id.
func checkRepeats(t *trace) *Failure {
	l := t.truths[t.last().round].listing
	if l == nil || l.summary.Repeated.Count == 0 {
		return nil
	}
	return &Failure{Check: Missing, Items: l.summary.Repeated.IDs, Message: l.summary.Repeated.Sentence()}
}
