package doctor

import (
	"cmp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// Check finds one mistake. To add one, name and describe it in mistakes.go, and write its state in the checks_*.go file
// of its subject. Its cases go in that file's test, in the notation that script_test.go describes.
type Check struct {
	mistake Mistake
	// Sign is what the doctor looks for, and Harm what the mistake does to the index or its users.
	Sign, Harm, Fix string
	// Innocent is the harmless reading of the same calls. It completes "This is harmless if".
	Innocent string
	// Severe makes a mistake an error although it has an innocent reading.
	Severe bool
	// crashCanCause becomes Finding.CrashCanCause.
	crashCanCause bool
	// newState returns a pointer to a zero struct. Each data source gets one.
	newState func() checkState
	// items is for a check whose state is an itemCheck.
	items itemJudge
}

// Severity is "warning" or "error".
func (c *Check) Severity() string {
	if c.Innocent != "" && !c.Severe {
		return "warning"
	}
	return "error"
}

// checkState is what a check remembers of one data source. It implements those of the interfaces below that it needs.
//
// Its fields must be exported, because they are saved with encoding/gob. So that memory stays bounded, what it knows
// of every item goes in a column, and what it knows of a few goes in a table. Undo needs no code here: the examiner
// restores an earlier state, and shows the remaining calls again.
type checkState any

// stateOf is the newState of a check whose state is a T.
func stateOf[T any]() checkState { return new(T) }

type (
	// writeObserver sees each push, index and fail that succeeded, with the change to the item that it names.
	writeObserver interface {
		wrote(c *call, change *queue.Change)
	}
	// changeObserver sees every change to an item, whatever call made it.
	changeObserver interface {
		changed(c *call, change *queue.Change)
	}
	// removalObserver sees each item that a delete or a sweep removes, or that an import overwrites.
	removalObserver interface {
		removed(c *call, item *queue.Item)
	}
	// successObserver sees each call that succeeded, after its changes.
	successObserver interface{ succeeded(c *call) }
	// sweepObserver sees each sweep that succeeded, after its changes.
	sweepObserver interface {
		swept(c *call, sweep sweepSummary)
	}
	// refusalObserver sees each call that was refused.
	refusalObserver interface{ refused(c *call) }
	// reviewer has its say in each verdict: findings that rest on how things stand now, what is still open and what
	// it could not judge. It may read the items, and must not change its state.
	reviewer interface{ review(r *review) }
)

// call is one journal entry as a check sees it. It is valid only until the check returns.
type call struct {
	*queue.Entry
	label  string // the label that the call means
	source *sourceState
	// item is the item of the change at hand, or the one that a refused call names.
	item itemNumber

	check *runningCheck // whose turn it is
	view  *engine.View  // nil if Entry.Changes is complete
	err   error         // the first failure to read the journal
}

// eachChange visits all changes of the call, however many.
func (c *call) eachChange(visit func(*queue.Change)) {
	if c.Total == len(c.Changes) {
		for i := range c.Changes {
			visit(&c.Changes[i])
		}
		return
	}
	c.err = cmp.Or(c.err, c.view.EachChange(*c.Entry, func(change queue.Change) { visit(&change) }))
}

// answerDropped reports whether a fault kept the answer from the caller, who will probably repeat the call.
func (c *call) answerDropped() bool { return c.Call.Wire != nil && c.Call.Wire.Dropped }

// refusedByFault reports whether the refusal was injected.
func (c *call) refusedByFault() bool { return c.Call.Wire != nil && c.Call.Wire.Injected }

// handsBack reports whether the call is a push that returns its item unprocessed.
func (c *call) handsBack() bool {
	return c.Call.Type == queue.PushRepositoryError || c.Call.Type == queue.PushRequeue
}

// accepts reports whether the call made its item ACCEPTED, by index or by NOT_MODIFIED.
func (c *call) accepts() bool { return c.Rules.Has(queue.I1 | queue.P7) }

// occurrence is a case that shows in this call alone.
func (c *call) occurrence() occurrence { return caseOf(c.Call.ID, c.Seq) }

// report records a case of the check's mistake for good. Only the first case is told in full.
func (c *call) report(o occurrence, format string, args ...any) {
	c.check.record.Evidence.add(o, format, args)
	if o.id != "" {
		c.blame(o.id)
	}
}

// reportSweep is report for a sweep that is wrong for every item that it removed.
func (c *call) reportSweep(format string, args ...any) {
	c.report(caseOf("", c.Seq), format, args...)
	c.eachChange(func(change *queue.Change) { c.blame(change.Before.ID) })
}

// blame adds an item to what the check has reported.
func (c *call) blame(id string) {
	record, item := &c.check.record, c.source.numberOf(id)
	if !record.blames(item) {
		record.BlamedIn.set(item, record.Withdrawals+1)
		record.Evidence.addItem(id)
	}
}

// runningCheck is a check at work on one data source.
type runningCheck struct {
	*Check
	state  checkState
	record checkRecord
}

// checkRecord is what the examiner keeps for a check.
type checkRecord struct {
	Evidence evidence
	// BlamedIn is Withdrawals+1 for the items that Evidence has counted.
	BlamedIn    column[uint32]
	Withdrawals uint32
	// Overflowed says that a table of the check was full when it needed another row.
	Overflowed bool
	// Late says that the check is newer than the first calls in the data source.
	Late bool
}

func (r *checkRecord) blames(item itemNumber) bool { return r.BlamedIn.get(item) == r.Withdrawals+1 }

// withdraw takes back all that the check has reported.
func (r *checkRecord) withdraw() {
	r.Evidence = evidence{}
	r.Withdrawals++
}
