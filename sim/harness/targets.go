package harness

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/sim/repo"
)

// faultFreeRound is a round that has been played with no fault. Faults get their targets from its calls.
type faultFreeRound struct {
	run    *playedRun
	before index // as the run found it
	// files is nil for the user's repository. next holds the changes of the next round.
	files     *fileTruth
	next      []repo.Change
	displayID func(string) string
	// lastChance says that a fault can wait for no later round, and takes whichever call there is.
	lastChance bool
	// usesSDK spares indexed items a failed operation. The SDK does not show operations to a connector.
	usesSDK bool
}

// chooseTarget gives a fault its target, and reports whether this round has one.
func (r faultFreeRound) chooseTarget(f *fault, seed int) bool {
	switch f.kind {
	case faults.LostState, faults.Upgrade:
		return true
	case faults.BatchOrder:
		return r.run.tally.sentBatch
	case faults.Unreadable:
		if r.files == nil || r.before == nil {
			return false
		}
		f.path = r.pathAmong(f.among)
		return f.path != "" || f.among == wholeRepository
	}
	f.call = r.callFor(f, seed)
	if f.kind == failedOp && r.usesSDK && f.call == indexCall {
		f.among = newItem
	}
	if f.call != "" && f.at != every {
		r.chooseCall(f)
	}
	return f.call != ""
}

// fits reports whether a kind of fault can happen to a kind of call.
func fits(kind faults.Kind, call callKind) bool {
	switch kind {
	case faults.Processing:
		return call == indexCall
	case faults.SlowSweep:
		return call == sweepCall
	case failedOp:
		return call == indexCall || call == deleteCall || call == sweepCall
	}
	return call != everyCall || kind == outage
}

// callFor returns "" if the fault should wait for a later round, or fits no call.
func (r faultFreeRound) callFor(f *fault, seed int) callKind {
	var made []callKind
	for key := range r.run.tally.byKey {
		if fits(f.kind, key.kind) {
			made = append(made, key.kind)
		}
	}
	made = sortedSet(made)
	var wanted []callKind
	switch {
	case f.role == allCalls && len(made) > 0:
		return everyCall
	case f.role == others:
		wanted = only(made, func(call callKind) bool {
			return !slices.Contains([]callKind{indexCall, pushCall, deleteCall, sweepCall, pollCall}, call)
		})
		// Only a seed with a large file sees uploads, so there they go first.
		if slices.Contains(wanted, uploadCall) {
			return uploadCall
		}
		if len(wanted) > 0 {
			return wanted[seed/len(faultsOfAnyCall)%len(wanted)]
		}
	case f.role < others:
		wanted = callsOfRole[f.role]
	}
	for _, call := range wanted {
		if slices.Contains(made, call) {
			return call
		}
	}
	if !r.lastChance || len(made) == 0 {
		return ""
	}
	return made[seed%len(made)]
}

// chooseCall picks one of the calls of the fault's kind.
func (r faultFreeRound) chooseCall(f *fault) {
	var ids []string
	for key := range r.run.tally.byKey {
		if key.kind == f.call && key.id != "" {
			ids = append(ids, key.id)
		}
	}
	if len(ids) == 0 || !f.call.namesItem() {
		calls := r.run.tally.byKind[f.call]
		f.before = [...]int{first: 0, middle: (calls - 1) / 2, last: calls - 1}[f.at]
		return
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(r.displayID(a), r.displayID(b)) })
	before, after := r.before.byID(), r.run.index.byID()
	isAmong := func(id string) bool { return r.isAmong(f.among, before[id], after[id]) }
	if slices.ContainsFunc(ids, isAmong) {
		ids = only(ids, isAmong)
	}
	f.id = choose(f.at, ids)
}

// namesItem is false for calls whose id, if they have one, is made up anew in each run.
func (k callKind) namesItem() bool {
	return k == pushCall || k == indexCall || k == deleteCall || k == getCall
}

func (x index) byID() map[string]*indexedItem {
	items := map[string]*indexedItem{}
	for key, item := range x {
		items[key.ID] = item
	}
	return items
}

func (r faultFreeRound) isAmong(s selection, before, after *indexedItem) bool {
	switch {
	case s == alreadyIndexed:
		return before != nil && after != nil && !after.Container
	case s == newItem:
		return before == nil
	case s == anyItem || r.files == nil:
		return true
	}
	files := r.files.filesOf(after)
	return slices.ContainsFunc(r.next, func(c repo.Change) bool {
		isWanted := s == deletedNext && c.Action == repo.Delete || s == editedNext && c.Action == repo.Undo
		return isWanted && slices.Contains(files, c.Document.Number)
	})
}

// pathAmong returns "" if no file or folder fits.
func (r faultFreeRound) pathAmong(s selection) string {
	var paths []string
	for _, f := range r.files.files {
		changes := r.files.changesTo([]int{f.number})
		switch {
		case s == aFolder && strings.Contains(f.path, "/") && len(changes) == 0:
			return path.Dir(f.path)
		case s == keptFile && len(changes) == 0, s == editedFile && len(changes) > 0 && changes[0].Action == repo.Edit:
			paths = append(paths, f.path)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return choose(middle, paths)
}

// requestFaultsPerRound is how many faults of the repository's server each round but the last has.
const requestFaultsPerRound = 2

// requestFault returns the nth of all the ways to fail the round's requests to the repository, or nil.
func (r faultFreeRound) requestFault(n int) *fault {
	var targets []request
	for _, at := range []position{middle, last, first} {
		for _, kind := range groupRequests(r.run.requests) {
			if req := choose(at, kind); !slices.Contains(targets, req) {
				targets = append(targets, req)
			}
		}
	}
	if len(targets) == 0 {
		return nil
	}
	f := requestFaults[n%len(requestFaults)]
	f.request = targets[n/len(requestFaults)%len(targets)]
	return &f
}
