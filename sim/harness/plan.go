package harness

import (
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/sim/repo"
)

// Hazards that are always on hide one another: a kill before the sweep undoes the harm of a refused push. So a seed has
// a few of the repository's hazards, and each of its faults gets a history to itself. What a seed tries depends on its
// number alone, so it can be repeated by itself. The default seeds go through the table below, which begins with what
// finds most.

// seedPlan is what one seed tries.
type seedPlan struct {
	hazards []repo.Hazard
	trials  []trial
}

// longLife names the hazard in which the connector runs again and again with nothing to do, so that one seed writes an
// item in its third run and again in its eleventh. A counter without leading zeros then sorts below the earlier one.
const (
	longLife     = "long-life"
	longLifeSeed = 19
)

// longLifeRuns holds the further runs in each round.
var longLifeRuns = map[int]int{0: 1, 2: 6}

// trial is a fault that has no call yet. It is aimed once the round has been played without it.
type trial struct {
	kind faults.Kind
	// round is the one that it prefers. It waits for a later one if the connector makes no such call.
	round  int
	role   role
	at     position
	among  selection
	status int  // of a refusal
	late   bool // a failed operation is unfinished at first
	then   sequel
}

// role is what a call is for. Each lists the kinds of call that can play it, the best first.
type role uint8

const (
	writes role = iota
	announces
	deletes
	sweeps
	reads
	others // every kind that has no role of its own
	allCalls
)

var callsOfRole = [...][]callKind{
	writes:    {indexCall},
	announces: {pushCall, indexCall},
	deletes:   {deleteCall, sweepCall},
	sweeps:    {sweepCall, deleteCall},
	reads:     {pollCall, listCall, getCall},
}

// position says which of a run's calls or requests of one kind is hit.
type position uint8

const (
	first position = iota
	middle
	last
	every // for an outage
)

func choose[T any](p position, from []T) T {
	return from[[...]int{first: 0, middle: len(from) / 2, last: len(from) - 1, every: 0}[p]]
}

// selection narrows the items or files that a fault may hit, if any are left then.
type selection uint8

const (
	anyItem        selection = iota
	alreadyIndexed           // a sweep can only take what is there
	newItem
	editedNext // the next round edits its file, or deletes it
	deletedNext
	keptFile // for unreadable
	editedFile
	aFolder
	wholeRepository
)

// sequel says what follows the run with the fault.
type sequel uint8

const (
	recovery    sequel = iota
	changeFirst        // the next round's changes, and then the recovery
	faultOnceMore
)

// changeAfterFault is the name of the hazard changeFirst.
const changeAfterFault = "change-after-fault"

const (
	refusal    = faults.Refusal
	outage     = faults.Outage
	drop       = faults.Drop
	killBefore = faults.KillBefore
	killAfter  = faults.KillAfter
	failedOp   = faults.FailedOperation
	midRun     = faults.ChangeDuringRun
)

var faultsOfAnyCall = []faults.Kind{refusal, outage, drop, killBefore, killAfter}

func hazards(names ...repo.Hazard) []repo.Hazard { return names }

// plans costs 7 runs for each seed, less one with an idle round, and 2 for each trial. It must stay within 250.
var plans = []seedPlan{
	{hazards(repo.Subfolders, repo.Shrunk, repo.Mode), []trial{
		{kind: refusal, round: 1, role: announces, at: middle, among: alreadyIndexed, status: 429},
		{kind: killBefore, round: 1, role: writes, at: middle},
		{kind: faults.Unreadable, round: 2, among: keptFile},
	}},
	{hazards(repo.Symbols, repo.Undone, repo.SameSize, repo.FolderRemoved), []trial{
		{kind: killAfter, round: 1, role: writes, at: last, then: changeFirst},
		{kind: refusal, round: 2, role: writes, at: first, among: alreadyIndexed, status: 429},
		{kind: outage, round: 3, role: announces, at: last, among: alreadyIndexed},
	}},
	{hazards(repo.Large, repo.Emptied, repo.Restored), []trial{
		{kind: outage, round: 1, role: writes, at: middle, among: alreadyIndexed},
		{kind: killBefore, round: 2, role: announces, at: middle, then: changeFirst},
		{kind: failedOp, round: 3, role: writes, at: last},
	}},
	{hazards(repo.FolderMoved, repo.CaseTwins, repo.Accents), []trial{
		{kind: faults.Unreadable, round: 1, among: aFolder},
		{kind: drop, round: 2, role: deletes},
		{kind: refusal, round: 3, role: deletes, at: last, status: 429},
	}},
	{hazards(repo.Many), []trial{
		{kind: killBefore, round: 1, role: announces, at: last, then: changeFirst},
		{kind: outage, round: 2, role: reads, at: last},
	}},
	{hazards(repo.EmptyFile, repo.NotUTF8, repo.Swapped, repo.WriteOnly), []trial{
		{kind: faults.Unreadable, round: 1, among: editedFile},
		{kind: outage, round: 2, role: deletes, at: first},
		{kind: faults.Processing, round: 3, role: writes, at: middle},
	}},
	{hazards(repo.SimilarNames, repo.UnicodeText, repo.IdleRound), []trial{
		{kind: outage, round: 1, role: writes, at: every},
		{kind: killAfter, round: 1, role: deletes, at: first},
		{kind: refusal, round: 3, role: writes, at: last, status: 500},
	}},
	{hazards(repo.SameContent, repo.UpperCase, repo.OnlyDeletions), []trial{
		{kind: killBefore, round: 0, role: writes, at: middle},
		{kind: killAfter, round: 1, role: announces, at: middle, then: changeFirst},
		{kind: killBefore, round: 2, role: deletes, at: last},
	}},
	{hazards(repo.DeepPath, repo.FolderMode), []trial{
		{kind: midRun, round: 0, role: writes, at: last},
		{kind: drop, round: 1, role: writes, at: first},
		{kind: faults.SlowSweep, round: 2, role: sweeps},
	}},
	{hazards(repo.OneTimestamp), []trial{
		{kind: failedOp, round: 1, role: deletes},
		{kind: killBefore, round: 3, role: writes, at: middle, among: newItem},
	}},
	{hazards(repo.Large, repo.Mode), []trial{
		{kind: refusal, round: 0, role: others, at: last, status: 503},
		{kind: refusal, round: 2, role: announces, at: first, among: alreadyIndexed, status: 503},
		{kind: midRun, round: 2, role: announces, at: middle},
	}},
	{hazards(repo.Undone, repo.Links), []trial{
		{kind: outage, round: 0, role: writes, at: last},
		{kind: drop, round: 1, role: writes, among: editedNext, then: changeFirst},
		{kind: killAfter, round: 2, role: reads},
	}},
	{hazards(repo.Shrunk, repo.Subfolders, repo.FutureTime), []trial{
		{kind: outage, round: 1, role: sweeps, at: every, then: changeFirst},
		{kind: drop, round: 2, role: reads},
	}},
	{hazards(repo.Restored), []trial{
		{kind: killAfter, round: 1, role: sweeps, at: last, then: changeFirst},
		{kind: failedOp, round: 2, role: writes, at: first, among: alreadyIndexed, late: true},
	}},
	{hazards(repo.FolderRemoved, repo.IdleRound), []trial{
		{kind: refusal, round: 1, role: sweeps, status: 502},
		{kind: outage, round: 2, role: allCalls, at: every},
	}},
	{hazards(repo.SameSize), []trial{
		{kind: outage, round: 1, role: writes, among: deletedNext, then: changeFirst},
		{kind: drop, round: 2, role: announces, at: last},
	}},
	{hazards(repo.Symbols), []trial{
		{kind: killBefore, round: 1, role: sweeps, then: changeFirst},
		{kind: refusal, round: 2, role: reads, status: 500},
	}},
	{hazards(repo.Swapped, repo.IdleRound, repo.Large), []trial{
		{kind: killBefore, round: 1, role: reads, at: last},
		{kind: outage, round: 0, role: others, at: every},
	}},
	{hazards(repo.Emptied, repo.IdleRound), []trial{
		{kind: outage, round: 1, role: announces, at: every},
		{kind: drop, round: 3, role: others},
	}},
	{hazards(repo.FolderMoved, repo.IdleRound), []trial{
		{kind: faults.Unreadable, round: 1, among: wholeRepository},
		{kind: killBefore, round: 2, role: others},
	}},
}

// requestTrials are aimed at each kind of request to a repository's server. An outage comes first, since a connector
// that retries hides a single refusal.
var requestTrials = []trial{
	{kind: faults.RepoOutage, status: 503},
	{kind: faults.RepoCut},
	{kind: faults.RepoRefusal, status: 429},
	{kind: midRun},
	{kind: faults.RepoOutage, status: 429, role: allCalls},
	{kind: faults.RepoReset},
	{kind: faults.RepoRefusal, status: 500},
}

// Hazards lists the names that With and Without take: those of the repository, and the kinds of fault.
func Hazards() []string {
	var names []string
	for _, h := range repo.Hazards() {
		names = append(names, string(h))
	}
	kinds := []faults.Kind{faults.LostState, faults.Upgrade, faults.BatchOrder}
	for _, plan := range append(slices.Clip(plans), seedPlan{trials: requestTrials}) {
		for _, t := range plan.trials {
			kinds = append(kinds, t.kind)
		}
	}
	for _, kind := range sortedSet(kinds) {
		names = append(names, kind.String())
	}
	return append(names, changeAfterFault, longLife)
}

// OptionalHazards lists those that a sound connector may fairly ignore, and that only With turns on.
func OptionalHazards() []string {
	return []string{string(repo.SameMtime), faults.LostState.String()}
}

// planOf returns what a seed tries, less the hazards that are off. Past the table, seeds go through its trials again
// with other targets, and draw their hazards.
func planOf(seed int, isOn func(hazard string) bool) seedPlan {
	lap := (seed - 1) / len(plans)
	row := plans[(seed-1)%len(plans)]
	plan := seedPlan{slices.Clone(row.hazards), slices.Clone(row.trials)}
	if lap > 0 {
		plan.vary(seed, lap)
	}
	if seed%4 == 1 {
		plan.hazards = append(plan.hazards, repo.SameMtime)
		plan.trials = append(plan.trials, trial{kind: faults.LostState, round: 1 + seed/4%3})
		plan.trials = append(plan.trials, trial{kind: faults.Upgrade, round: 0})
	}
	for i, t := range plan.trials {
		if t.kind == faults.Unreadable && !isOn(t.kind.String()) { // its runs go to what any repository can have
			plan.trials[i] = trial{kind: midRun, round: t.round, role: writes, at: last}
		}
	}
	if seed%4 == 2 { // this costs runs only for a connector that sends batches
		plan.trials = append(plan.trials, trial{kind: faults.BatchOrder, round: (1 + seed/4) % DefaultRounds})
	}
	plan.hazards = slices.DeleteFunc(plan.hazards, func(h repo.Hazard) bool { return !isOn(string(h)) })
	plan.trials = slices.DeleteFunc(plan.trials, func(t trial) bool { return !isOn(t.kind.String()) })
	for i, t := range plan.trials {
		if t.then == changeFirst && !isOn(changeAfterFault) {
			plan.trials[i].then = recovery
		}
	}
	return plan
}

// vary gives the plan other hazards and targets, and one more trial for the calls that the table has few for.
func (plan *seedPlan) vary(seed, lap int) {
	plan.hazards = repo.Hazards()
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	random.Shuffle(len(plan.hazards), reflect.Swapper(plan.hazards))
	plan.hazards = plan.hazards[:3]
	kind := faultsOfAnyCall[seed%len(faultsOfAnyCall)]
	plan.trials = append(plan.trials, trial{kind: kind, role: others, status: http.StatusServiceUnavailable})
	for i := range plan.trials {
		t := &plan.trials[i]
		t.round = random.IntN(DefaultRounds)
		if t.then == recovery && t.kind != midRun && random.IntN(4) == 0 {
			t.then = faultOnceMore
		}
		if lap%2 == 1 && (t.role == deletes || t.role == sweeps) { // a connector may make both kinds of call
			t.role = deletes + sweeps - t.role
		}
		if t.at != every {
			t.at = position(random.IntN(int(every)))
		}
	}
}
