package doctor

import (
	"math"

	"github.com/indexq/indexq/engine"
)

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
	err := v.Entries(v.Seq, v.FirstSeq, func(entry engine.Entry) bool {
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
func (u *undoneCalls) leavesOut(entry *engine.Entry) bool {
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
