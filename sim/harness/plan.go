package harness

import (
	"fmt"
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
	faults  []fault
}

// names lists the hazards, and then the kinds of fault.
func (plan *seedPlan) names() []string {
	var faults []string
	for _, t := range plan.faults {
		faults = append(faults, t.kind.String())
	}
	return append(namesOf(plan.hazards), sortedSet(faults)...)
}

func namesOf[T any](values []T) (names []string) {
	for _, value := range values {
		names = append(names, fmt.Sprint(value))
	}
	return names
}

// longLife names the hazard in which the connector runs again and again with nothing to do, so that one seed writes an
// item in its third run and again in its eleventh. A counter without leading zeros then sorts below the earlier one.
const (
	longLife     = "long-life"
	longLifeSeed = 19
)

// longLifeRuns holds the further runs in each round.
var longLifeRuns = map[int]int{0: 1, 2: 6}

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
	return from[[...]int{first: 0, middle: len(from) / 2, last: len(from) - 1}[p]]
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

// afterFault says what follows the run with the fault.
type afterFault uint8

const (
	recovery    afterFault = iota
	changeFirst            // the next round's changes, and then the recovery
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

// The kinds that hit calls to the service.
var (
	faultsOfAnyCall = []faults.Kind{refusal, outage, drop, killBefore, killAfter}
	faultsOfCalls   = slices.Concat(faultsOfAnyCall, []faults.Kind{failedOp, faults.Processing, faults.SlowSweep})
)

func hazards(names ...repo.Hazard) []repo.Hazard { return names }

// plans costs 7 runs for each seed, less one with an idle round, and 2 for each fault. It must stay within 250.
var plans = []seedPlan{
	{hazards(repo.Subfolders, repo.Shrunk, repo.Mode), []fault{
		{kind: refusal, round: 1, role: announces, at: middle, among: alreadyIndexed, status: 429},
		{kind: killBefore, round: 1, role: writes, at: middle},
		{kind: faults.Unreadable, round: 2, among: keptFile},
	}},
	{hazards(repo.Symbols, repo.Undone, repo.SameSize, repo.FolderRemoved), []fault{
		{kind: killAfter, round: 1, role: writes, at: last, then: changeFirst},
		{kind: refusal, round: 2, role: writes, at: first, among: alreadyIndexed, status: 429},
		{kind: outage, round: 3, role: announces, at: last, among: alreadyIndexed},
	}},
	{hazards(repo.Large, repo.Emptied, repo.Restored), []fault{
		{kind: outage, round: 1, role: writes, at: middle, among: alreadyIndexed},
		{kind: killBefore, round: 2, role: announces, at: middle, then: changeFirst},
		{kind: failedOp, round: 3, role: writes, at: last},
	}},
	{hazards(repo.FolderMoved, repo.CaseTwins, repo.Accents), []fault{
		{kind: faults.Unreadable, round: 1, among: aFolder},
		{kind: drop, round: 2, role: deletes},
		{kind: refusal, round: 3, role: deletes, at: last, status: 429},
	}},
	{hazards(repo.Many), []fault{
		{kind: killBefore, round: 1, role: announces, at: last, then: changeFirst},
		{kind: outage, round: 2, role: reads, at: last},
	}},
	{hazards(repo.EmptyFile, repo.NotUTF8, repo.Swapped, repo.WriteOnly), []fault{
		{kind: faults.Unreadable, round: 1, among: editedFile},
		{kind: outage, round: 2, role: deletes, at: first},
		{kind: faults.Processing, round: 3, role: writes, at: middle},
	}},
	{hazards(repo.SimilarNames, repo.UnicodeText, repo.IdleRound), []fault{
		{kind: outage, round: 1, role: writes, at: every},
		{kind: killAfter, round: 1, role: deletes, at: first},
		{kind: refusal, round: 3, role: writes, at: last, status: 500},
	}},
	{hazards(repo.SameContent, repo.UpperCase, repo.OnlyDeletions), []fault{
		{kind: killBefore, round: 0, role: writes, at: middle},
		{kind: killAfter, round: 1, role: announces, at: middle, then: changeFirst},
		{kind: killBefore, round: 2, role: deletes, at: last},
	}},
	{hazards(repo.DeepPath, repo.FolderMode), []fault{
		{kind: midRun, round: 0, role: writes, at: last},
		{kind: drop, round: 1, role: writes, at: first},
		{kind: faults.SlowSweep, round: 2, role: sweeps},
	}},
	{hazards(repo.OneTimestamp), []fault{
		{kind: failedOp, round: 1, role: deletes},
		{kind: killBefore, round: 3, role: writes, at: middle, among: newItem},
	}},
	{hazards(repo.Large, repo.Mode), []fault{
		{kind: refusal, round: 0, role: others, at: last, status: 503},
		{kind: refusal, round: 2, role: announces, at: first, among: alreadyIndexed, status: 503},
		{kind: midRun, round: 2, role: announces, at: middle},
	}},
	{hazards(repo.Undone, repo.Links), []fault{
		{kind: outage, round: 0, role: writes, at: last},
		{kind: drop, round: 1, role: writes, among: editedNext, then: changeFirst},
		{kind: killAfter, round: 2, role: reads},
	}},
	{hazards(repo.Shrunk, repo.Subfolders, repo.FutureTime), []fault{
		{kind: outage, round: 1, role: sweeps, at: every, then: changeFirst},
		{kind: drop, round: 2, role: reads},
	}},
	{hazards(repo.Restored), []fault{
		{kind: killAfter, round: 1, role: sweeps, at: last, then: changeFirst},
		{kind: failedOp, round: 2, role: writes, at: first, among: alreadyIndexed, late: true},
	}},
	{hazards(repo.FolderRemoved, repo.IdleRound), []fault{
		{kind: refusal, round: 1, role: sweeps, status: 502},
		{kind: outage, round: 2, role: allCalls, at: every},
	}},
	{hazards(repo.SameSize), []fault{
		{kind: outage, round: 1, role: writes, among: deletedNext, then: changeFirst},
		{kind: drop, round: 2, role: announces, at: last},
	}},
	{hazards(repo.Symbols), []fault{
		{kind: killBefore, round: 1, role: sweeps, then: changeFirst},
		{kind: refusal, round: 2, role: reads, status: 500},
	}},
	{hazards(repo.Swapped, repo.IdleRound, repo.Large), []fault{
		{kind: killBefore, round: 1, role: reads, at: last},
		{kind: outage, round: 0, role: others, at: every},
	}},
	{hazards(repo.Emptied, repo.IdleRound), []fault{
		{kind: outage, round: 1, role: announces, at: every},
		{kind: drop, round: 3, role: others},
	}},
	{hazards(repo.FolderMoved, repo.IdleRound), []fault{
		{kind: faults.Unreadable, round: 1, among: wholeRepository},
		{kind: killBefore, round: 2, role: others},
	}},
}

// requestFaults are tried on each kind of request to a repository's server. An outage comes first, since a connector
// that retries hides a single refusal.
var requestFaults = []fault{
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
	kinds := []faults.Kind{faults.LostState, faults.Upgrade, faults.BatchOrder}
	for _, plan := range append(slices.Clip(plans), seedPlan{faults: requestFaults}) {
		for _, t := range plan.faults {
			kinds = append(kinds, t.kind)
		}
	}
	return slices.Concat(namesOf(repo.Hazards()), namesOf(sortedSet(kinds)), []string{changeAfterFault, longLife})
}

// OptionalHazards lists those that a sound connector may fairly ignore, and that only With turns on.
func OptionalHazards() []string {
	return []string{string(repo.SameMtime), faults.LostState.String()}
}

// planOf returns what a seed tries, less the hazards that are off. Past the table, seeds go through its faults again
// with other targets, and draw their hazards.
func planOf(seed int, isOn func(hazard string) bool) seedPlan {
	lap := (seed - 1) / len(plans)
	row := plans[(seed-1)%len(plans)]
	plan := seedPlan{slices.Clone(row.hazards), slices.Clone(row.faults)}
	if lap > 0 {
		plan.vary(seed, lap)
	}
	if seed%4 == 1 {
		plan.hazards = append(plan.hazards, repo.SameMtime)
		plan.faults = append(plan.faults, fault{kind: faults.LostState, round: 1 + seed/4%3})
		plan.faults = append(plan.faults, fault{kind: faults.Upgrade, round: 0})
	}
	for i, t := range plan.faults {
		if t.kind == faults.Unreadable && !isOn(t.kind.String()) { // its runs go to what any repository can have
			plan.faults[i] = fault{kind: midRun, round: t.round, role: writes, at: last}
		}
	}
	if seed%4 == 2 { // this costs runs only for a connector that sends batches
		plan.faults = append(plan.faults, fault{kind: faults.BatchOrder, round: (1 + seed/4) % defaultRounds})
	}
	plan.hazards = slices.DeleteFunc(plan.hazards, func(h repo.Hazard) bool { return !isOn(string(h)) })
	plan.faults = slices.DeleteFunc(plan.faults, func(t fault) bool { return !isOn(t.kind.String()) })
	for i, t := range plan.faults {
		if t.then == changeFirst && !isOn(changeAfterFault) {
			plan.faults[i].then = recovery
		}
	}
	return plan
}

// vary gives the plan other hazards and targets, and one more fault for the calls that the table has few for.
func (plan *seedPlan) vary(seed, lap int) {
	plan.hazards = repo.Hazards()
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	random.Shuffle(len(plan.hazards), reflect.Swapper(plan.hazards))
	plan.hazards = plan.hazards[:3]
	kind := faultsOfAnyCall[seed%len(faultsOfAnyCall)]
	plan.faults = append(plan.faults, fault{kind: kind, role: others, status: http.StatusServiceUnavailable})
	for i := range plan.faults {
		t := &plan.faults[i]
		t.round = random.IntN(defaultRounds)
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
