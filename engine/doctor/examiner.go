package doctor

import (
	"cmp"
	"math"
	"sync"
	"sync/atomic"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

const (
	// snapshotEvery is the work between two snapshots, counted by workOf. It is a small part of what the journal
	// keeps, so that an undo finds a snapshot to start again from.
	snapshotEvery = 20_000
	// catchUpStep bounds what one call does for an examiner that has fallen behind.
	catchUpStep = 64
)

// examiner follows an engine, and keeps the examination of its calls up to date.
//
// Normally it examines each call as the engine commits it. While a verdict is being given, after an undo and in a
// store that has just been opened, it falls behind instead of delaying the calls, and reads them from the journal
// later. The engine asks it before it trims the journal, so it never loses one.
//
// The engine calls it under its own lock, so nothing here may ask for that lock while mu is held.
type examiner struct {
	// These let BeforeTrim return without waiting for a verdict.
	savedThrough, lastRevert, keptFrom atomic.Uint64

	mu          sync.Mutex
	examination *examination // nil until it is loaded, and after a failure
	snapshots   snapshots
	unsavedWork int
	// revertAhead says that the next call to examine is a revert, which is left for a verdict or a trim.
	revertAhead bool
}

func newExaminer(e *engine.Engine) *examiner { return &examiner{snapshots: snapshots{engine: e}} }

// Observe implements engine.Follower.
func (x *examiner) Observe(entry *queue.Entry, look func(func(*engine.View) error) error) error {
	if isRevert(entry) {
		x.lastRevert.Store(entry.Seq)
	}
	if !x.mu.TryLock() {
		return nil
	}
	defer x.mu.Unlock()
	if entry.Seq == 1 && x.examination == nil {
		x.examination = newExamination(0)
	}
	switch {
	case x.examination == nil || x.revertAhead || entry.Seq <= x.examination.Seq:
		return nil
	case entry.Seq == x.examination.Seq+1 && !isRevert(entry) && !isLarge(entry):
		return x.forgetOnError(x.examine(entry, nil))
	}
	return look(func(v *engine.View) error { return x.forgetOnError(x.readOn(v, catchUpStep, nil)) })
}

// BeforeTrim implements engine.Follower.
func (x *examiner) BeforeTrim(v *engine.View, keepFrom uint64) error {
	needed := max(keepFrom-1, x.lastRevert.Load())
	if x.savedThrough.Load() < needed {
		x.mu.Lock()
		defer x.mu.Unlock()
		if err := x.catchUp(v); err != nil {
			return err
		}
		if err := x.forgetOnError(x.save()); err != nil {
			return err
		}
	}
	x.keptFrom.Store(keepFrom)
	return nil
}

// verdict takes its view while it holds mu, so that the examination is not ahead of the items. It can get ahead during
// a scan; see review.scan.
func (x *examiner) verdict() (Verdict, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	verdict := emptyVerdict()
	err := x.snapshots.engine.Look(func(v *engine.View) (err error) {
		if err := x.catchUp(v); err != nil {
			return err
		}
		verdict, err = x.examination.verdict(v, &x.mu)
		return err
	})
	return verdict, err
}

func isRevert(entry *queue.Entry) bool {
	return entry.Call.Op == queue.OpRevert && entry.Refusal == nil
}

func isLarge(entry *queue.Entry) bool { return entry.Total > len(entry.Changes) }

// forgetOnError drops an examination that a failure may have left half-way through a call.
func (x *examiner) forgetOnError(err error) error {
	if err != nil {
		x.examination = nil
	}
	return err
}

// catchUp examines all calls of the view.
func (x *examiner) catchUp(v *engine.View) error {
	if x.examination == nil {
		loaded, err := x.snapshots.loadNewest()
		if err != nil {
			return err
		}
		x.examination, x.revertAhead = loaded, false
	}
	err := x.readOn(v, math.MaxInt, nil)
	if err == nil && x.revertAhead {
		err = x.takeOutUndone(v)
	}
	return x.forgetOnError(err)
}

// readOn examines up to limit calls from the journal. Unless it is told which calls are undone, it stops at a revert.
func (x *examiner) readOn(v *engine.View, limit int, undone *undoneCalls) (err error) {
	if x.examination.Seq+1 < v.FirstSeq {
		x.examination.skipTo(v)
		err = x.save()
	}
	if err != nil || x.examination.Seq >= v.Seq {
		return err
	}
	var entry queue.Entry // one variable, so that no entry is copied to the heap
	readErr := v.Entries(x.examination.Seq+1, v.Seq, func(next queue.Entry) bool {
		entry = next
		switch {
		case isRevert(&entry) && undone == nil:
			x.revertAhead = true
			return false
		case undone != nil && undone.leavesOut(&entry):
			x.examination.Seq = entry.Seq
		default:
			err = x.examine(&entry, v)
		}
		limit--
		return err == nil && limit > 0
	})
	return cmp.Or(err, readErr)
}

func (x *examiner) examine(entry *queue.Entry, v *engine.View) error {
	// A large call, or a run of kept calls, may push all others out of the journal, and must then still be undoable.
	if isLarge(entry) || entry.Seq == x.snapshots.engine.KeptFrom() {
		if err := x.save(); err != nil {
			return err
		}
	}
	if err := x.examination.examine(entry, v); err != nil {
		return err
	}
	x.unsavedWork += workOf(entry)
	if x.unsavedWork < snapshotEvery {
		return nil
	}
	return x.save()
}

// workOf follows the two bounds of the journal: it counts a call as 1, and adds 1 for about 2 KB that it takes up.
func workOf(entry *queue.Entry) int {
	const bytesPerUnit, bytesPerChange = 2048, 100
	size := entry.Total * bytesPerChange
	for i := range entry.Changes {
		size += len(entry.Changes[i].Before.Payload) + len(entry.Changes[i].After.Payload)
	}
	if wire := entry.Call.Wire; wire != nil {
		size += len(wire.Body) + len(wire.Answer)
	}
	return 1 + size/bytesPerUnit
}

func (x *examiner) save() error {
	if err := x.snapshots.save(x.examination, x.keptFrom.Load()); err != nil {
		return err
	}
	x.unsavedWork = 0
	x.savedThrough.Store(x.examination.Seq)
	return nil
}

// takeOutUndone goes back to a snapshot from before the calls that have been undone or redone, and examines the
// journal from there, without the calls that are undone now.
func (x *examiner) takeOutUndone(v *engine.View) error {
	undone, err := findUndone(v, x.examination.Seq)
	if err != nil {
		return err
	}
	x.savedThrough.Store(0)
	restored, err := x.snapshots.rollBack(undone.earliest, v.FirstSeq)
	switch {
	case err != nil:
		return err
	case restored != nil:
		x.examination = restored
	default:
		x.examination.withdrawUndone(undone.calls)
	}
	if err := x.readOn(v, math.MaxInt, undone); err != nil {
		return err
	}
	x.revertAhead = false
	return x.save()
}

// undoneCalls says which calls of the journal do not count.
type undoneCalls struct {
	calls map[uint64]bool
	// earliest is the first call that a revert which has not been examined yet has undone or redone.
	earliest uint64
	// versions holds those that the undone calls had set, as far as leavesOut has come.
	versions map[itemVersion]bool
}

type itemVersion struct{ source, id, version string }

// findUndone reads the reverts, of which those up to seen have been examined. To redo is to revert a revert.
func findUndone(v *engine.View, seen uint64) (*undoneCalls, error) {
	undone := &undoneCalls{calls: map[uint64]bool{}, earliest: v.Seq, versions: map[itemVersion]bool{}}
	affected := map[uint64]bool{}
	err := v.Entries(v.Seq, v.FirstSeq, func(entry queue.Entry) bool {
		if !isRevert(&entry) {
			return true
		}
		for _, target := range entry.Call.Targets {
			undone.calls[target] = undone.calls[target] || !undone.calls[entry.Seq]
			if entry.Seq > seen || affected[entry.Seq] {
				affected[target] = true
				undone.earliest = min(undone.earliest, target)
			}
		}
		return true
	})
	return undone, err
}

// leavesOut is asked about each entry in order, and reports whether it does not count. A refused call changes nothing
// and is never undone itself, so one that was refused for its version goes with the call that had set that version.
func (u *undoneCalls) leavesOut(entry *queue.Entry) bool {
	sent := &entry.Call
	switch {
	case isRevert(entry):
		return true
	case entry.Refusal != nil:
		return u.calls[entry.Seq] ||
			refusedForVersion(entry) && u.versions[itemVersion{sent.Source, sent.ID, entry.Found.Guard(entry.At)}]
	case u.calls[entry.Seq]:
		u.versions[itemVersion{sent.Source, sent.ID, sent.Version}] = true
		return true
	}
	delete(u.versions, itemVersion{sent.Source, sent.ID, sent.Version})
	return false
}
