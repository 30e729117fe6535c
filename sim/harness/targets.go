package harness

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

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

// faultFor returns nil if the fault has no target in this round.
func (r faultFreeRound) faultFor(t plannedFault, seed int) fault {
	switch t.kind {
	case faults.LostState:
		return lostState{}
	case faults.Upgrade:
		return earlierVersion{}
	case faults.BatchOrder:
		if !r.run.tally.sentBatch {
			return nil
		}
		return reversedBatches{}
	case faults.Unreadable:
		return r.fileFault(t)
	}
	call := r.callFor(t, seed)
	if call == "" {
		return nil
	}
	if t.kind == failedOp && r.usesSDK && call == indexCall {
		t.among = newItem
	}
	target := r.targetAmong(call, t)
	if t.kind == midRun {
		return changeDuringRun{callTarget: target}
	}
	f := serviceFault{callTarget: target, faultKind: t.kind, status: t.status}
	if t.kind == faults.SlowSweep {
		f.duration = 6 * time.Hour // so it is still unfinished in the next run
	} else if t.late {
		f.duration = time.Minute
	}
	return f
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
func (r faultFreeRound) callFor(t plannedFault, seed int) callKind {
	var made []callKind
	for key := range r.run.tally.byKey {
		if fits(t.kind, key.kind) {
			made = append(made, key.kind)
		}
	}
	made = sortedSet(made)
	var wanted []callKind
	switch {
	case t.role == allCalls && len(made) > 0:
		return everyCall
	case t.role == others:
		wanted = slices.DeleteFunc(slices.Clone(made), func(call callKind) bool {
			return slices.Contains([]callKind{indexCall, pushCall, deleteCall, sweepCall, pollCall}, call)
		})
		// Only a seed with a large file sees uploads, so there they go first.
		if slices.Contains(wanted, uploadCall) {
			return uploadCall
		}
		if len(wanted) > 0 {
			return wanted[seed/len(faultsOfAnyCall)%len(wanted)]
		}
	case t.role < others:
		wanted = callsOfRole[t.role]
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

func (r faultFreeRound) targetAmong(call callKind, t plannedFault) callTarget {
	var ids []string
	for key := range r.run.tally.byKey {
		if key.kind == call && key.id != "" {
			ids = append(ids, key.id)
		}
	}
	switch {
	case t.at == every:
		return callTarget{call: call}
	case len(ids) == 0 || !call.namesItem():
		calls := r.run.tally.byKind[call]
		return callTarget{call: call, before: [...]int{first: 0, middle: (calls - 1) / 2, last: calls - 1}[t.at]}
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(r.displayID(a), r.displayID(b)) })
	before, after := r.before.byID(), r.run.index.byID()
	selected := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return !r.isAmong(t.among, before[id], after[id])
	})
	if len(selected) == 0 {
		selected = ids
	}
	return callTarget{call: call, id: choose(t.at, selected)}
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

func (r faultFreeRound) fileFault(t plannedFault) fault {
	if r.files == nil || r.before == nil {
		return nil
	}
	if t.among == wholeRepository {
		return unreadable{}
	}
	var paths []string
	for _, f := range r.files.files {
		changes := r.files.changesTo([]int{f.number})
		switch {
		case t.among == aFolder && strings.Contains(f.path, "/") && len(changes) == 0:
			return unreadable{path: path.Dir(f.path), isFolder: true}
		case t.among == keptFile && len(changes) == 0,
			t.among == editedFile && len(changes) > 0 && changes[0].Action == repo.Edit:
			paths = append(paths, f.path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return unreadable{path: choose(middle, paths)}
}

// requestFaultsPerRound is how many faults of the repository's server each round but the last has.
const requestFaultsPerRound = 2

// requestFault returns the nth of all the ways to fail the round's requests to the repository, or nil.
func (r faultFreeRound) requestFault(n int) fault {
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
	t, req := requestFaults[n%len(requestFaults)], targets[n/len(requestFaults)%len(targets)]
	if t.kind == midRun {
		return changeDuringRun{request: req}
	}
	return requestFault{request: req, faultKind: t.kind, status: t.status, whole: t.role == allCalls}
}
