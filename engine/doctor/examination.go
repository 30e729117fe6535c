package doctor

import (
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// examination is all that the doctor has made of the calls up to one. It follows from those calls alone.
type examination struct {
	totals
	sources map[string]*sourceState
	// scans holds what reviewers have read from the items, until a call may have changed that.
	scans map[scanKey]scanResult
	// continuesSnapshots says that the saved snapshots hold the rows of its columns, except for the unsaved ones.
	continuesSnapshots bool
	current            call // here, so that examining a call allocates nothing
}

// totals is the part of an examination that concerns no one data source.
type totals struct {
	Seq             uint64 // of the last call that it has passed
	Calls, Refusals int
	From, To        queue.Time

	Unrouted unrouted
	// MissedCalls left the journal before a doctor saw them.
	MissedCalls int
	// InexactUndo says that some undo or redo reached further back than the snapshots and the journal.
	InexactUndo bool
}

func newExamination(seq uint64) *examination {
	return &examination{totals: totals{Seq: seq}, sources: map[string]*sourceState{}, scans: map[scanKey]scanResult{}}
}

func (x *examination) source(name string) *sourceState {
	s := x.sources[name]
	if s == nil {
		s = newSourceState(name)
		x.sources[name] = s
	}
	return s
}

// examine takes in the next call, which is no revert. The view may be nil if the entry holds all of its changes.
func (x *examination) examine(entry *queue.Entry, v *engine.View) error {
	x.Seq = entry.Seq
	op, succeeded := entry.Call.Op, entry.Refusal == nil
	if op != queue.OpPoll && op != queue.OpAdvance && (entry.Changed() || op == queue.OpSweep) {
		clear(x.scans)
	}
	x.current = call{Entry: entry, label: entry.Call.Label(), view: v}
	c := &x.current
	switch {
	case op == queue.OpReset && succeeded:
		*x = *newExamination(entry.Seq)
	case op == queue.OpImport:
		c.eachChange(func(change *queue.Change) {
			c.source = x.source(change.After.Source)
			c.item = c.source.numberOf(change.After.ID)
			c.source.examineChange(c, change)
		})
	case op == queue.OpCheckpoint || op == queue.OpTraversal: // indexq's own bookkeeping
	case entry.Call.Source != "":
		x.count(entry)
		x.source(entry.Call.Source).examine(c)
	case op == queue.OpRequest && succeeded:
		x.operationsDone(entry.Call.Targets)
	case op == queue.OpRequest:
		x.count(entry)
		x.Unrouted.refused(entry)
	}
	return c.err
}

func (x *examination) count(entry *queue.Entry) {
	if x.Calls == 0 {
		x.From = entry.At
	}
	x.To = entry.At
	x.Calls++
	if entry.Refusal != nil {
		x.Refusals++
	}
}

// operationsDone takes note that a client was told that the operations of earlier calls are done.
func (x *examination) operationsDone(calls []uint64) {
	for _, s := range x.sources {
		for _, check := range s.checks {
			if sweeps, ok := check.state.(*unawaitedSweep); ok {
				sweeps.operationsDone(calls)
			}
		}
	}
}

// skipTo passes over calls that the journal no longer holds. The findings on record stay. All else about the data
// sources goes, because a missed call may have answered what looks unanswered.
func (x *examination) skipTo(v *engine.View) {
	if v.LastReset > x.Seq && v.LastReset < v.FirstSeq {
		*x = *newExamination(v.LastReset)
	}
	x.MissedCalls += int(v.FirstSeq - 1 - x.Seq)
	x.Seq, x.continuesSnapshots = v.FirstSeq-1, false
	clear(x.scans)
	for name, old := range x.sources {
		fresh := newSourceState(name)
		fresh.IDHashes, fresh.numbers = old.IDHashes, old.numbers
		for i, check := range old.checks {
			fresh.checks[i].record = check.record
		}
		x.sources[name] = fresh
	}
}

// withdrawUndone drops the findings that rest on undone calls alone. It stands in where those calls cannot be
// taken out exactly.
func (x *examination) withdrawUndone(undone map[uint64]bool) {
	x.InexactUndo = true
	clear(x.scans)
	for _, s := range x.sources {
		for _, check := range s.checks {
			calls := check.record.Evidence.Calls
			if len(calls) > 0 && !slices.ContainsFunc(calls, func(seq uint64) bool { return !undone[seq] }) {
				check.record.withdraw()
			}
		}
	}
}
