package harness

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// Faults drawn blindly miss, or hide one another. So each seed first plays its rounds with no fault, and its faults are
// aimed at calls of that rehearsal. Which pairs a seed tries depends on its number alone, so a seed can be repeated by
// itself, and the first twenty seeds go through the whole table below.

// variant tells apart the ways to try one pair.
type variant uint8

const (
	plain       variant = iota // a refusal is a 429, and an outage hits every call of its kind
	serverError                // a refusal is a 5xx, since a connector may handle only one of the two
	oneItem                    // an outage hits one item, since a connector may stop only when everything fails
)

// aim is a fault that has no round and no item yet.
type aim struct {
	pair
	variant variant
}

// aims lists what the seeds try, in order: first what most often loses a document. An outage of one item comes before
// that of all, since its story is shorter and the connector sleeps through only one series of retries.
var aims = []aim{
	{pair{refusal, pushCall}, plain},
	{pair{killBefore, indexCall}, plain},
	{pair{refusal, indexCall}, plain},
	{pair{outage, pushCall}, oneItem},

	{pair{outage, indexCall}, oneItem}, {pair{droppedAnswer, deleteCall}, plain},
	{pair{refusal, deleteCall}, plain}, {pair{outage, indexCall}, plain},
	{pair{killAfter, deleteCall}, plain}, {pair{killBefore, pushCall}, plain},
	{pair{outage, pushCall}, plain}, {pair{killBefore, deleteCall}, plain},
	{pair{refusal, indexCall}, serverError}, {pair{killBefore, sweepCall}, plain},
	{pair{refusal, pushCall}, serverError}, {pair{outage, deleteCall}, plain},
	{pair{killAfter, indexCall}, plain}, {pair{outage, sweepCall}, plain},
	{pair{refusal, deleteCall}, serverError}, {pair{outage, pollCall}, plain},
	{pair{droppedAnswer, indexCall}, plain}, {pair{killAfter, sweepCall}, plain},
	{pair{killAfter, pollCall}, plain}, {pair{outage, deleteCall}, oneItem},
	{pair{droppedAnswer, pushCall}, plain}, {pair{refusal, sweepCall}, plain},
	{pair{killAfter, pushCall}, plain}, {pair{droppedAnswer, pollCall}, plain},
	{pair{droppedAnswer, sweepCall}, plain}, {pair{outage, everyCall}, plain},
	{pair{refusal, pollCall}, serverError}, {pair{killBefore, pollCall}, plain},
	{pair{slowSweep, sweepCall}, plain}, {pair{processingFailure, indexCall}, plain},
}

const (
	// singleFaultSeeds is how many seeds take one aim each. Later ones take two, with a clean round between them.
	singleFaultSeeds = 4
	// firstRoundZeroSeed is the first of the seeds that also play a history with one of roundZeroFaults.
	firstRoundZeroSeed = 14
	// firstPiledSeed is the first seed that also plays a history with several faults close together.
	firstPiledSeed = 17
)

// roundZeroFaults spoil the very first run, which many connectors treat apart: it lists what later runs follow.
var roundZeroFaults = []faultKind{killBefore, outage, refusal}

var (
	mainCalls     = []callKind{indexCall, pushCall, deleteCall, sweepCall, pollCall}
	generalFaults = []faultKind{refusal, outage, droppedAnswer, killBefore, killAfter} // those that fit any call
	serverErrors  = []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable}
)

// planner aims the faults of one seed.
type planner struct {
	seed int
	// rehearsal holds the calls of each round, when played with no fault.
	rehearsal []map[callKey]callStats
	// stableID removes from an id what differs from one test to the next: the path of the temporary folder.
	stableID func(string) string
}

// schedules returns the faults of each history that the seed plays after its rehearsal.
func (p planner) schedules() [][]fault {
	if len(p.kinds()) == 0 {
		return nil
	}
	var schedules [][]fault
	if p.seed <= singleFaultSeeds {
		a := p.aimNumber(p.seed - 1)
		schedules = [][]fault{{p.place(a, pick(p, p.roundsWith(a.call), "round"))}}
	} else {
		first := singleFaultSeeds + 2*(p.seed-singleFaultSeeds-1)
		schedules = p.apart(p.aimNumber(first), p.aimNumber(first+1))
	}
	n := p.seed - firstRoundZeroSeed
	if n >= 0 && n < len(roundZeroFaults) && slices.Contains(kindsIn(p.rehearsal[0]), indexCall) {
		schedules = append(schedules, []fault{p.place(aim{pair{roundZeroFaults[n], indexCall}, oneItem}, 0)})
	}
	if p.seed >= firstPiledSeed {
		schedules = append(schedules, p.pile())
	}
	return schedules
}

// aimNumber returns entry n of the table, and past its end the pairs of the connector's other kinds of call, and then
// the table again. An aim at a call that the connector does not make is turned on one that it does make.
func (p planner) aimNumber(n int) aim {
	kinds := p.kinds()
	others := slices.DeleteFunc(slices.Clone(kinds), func(k callKind) bool { return slices.Contains(mainCalls, k) })
	table := slices.Clone(aims)
	for _, call := range others {
		for _, kind := range generalFaults {
			table = append(table, aim{pair: pair{kind, call}})
		}
	}
	n %= len(table)
	a := table[n]
	if a.call == everyCall || slices.Contains(kinds, a.call) {
		return a
	}
	if !slices.Contains(generalFaults, a.fault) {
		a.fault = pick(p, generalFaults, "fault", n)
	}
	// Each kind of fault goes to the other calls first, which the table would reach late, and then to the writes.
	turned := 0
	for _, earlier := range table[singleFaultSeeds:max(n, singleFaultSeeds)] {
		if earlier.fault == a.fault && earlier.call != everyCall && !slices.Contains(kinds, earlier.call) {
			turned++
		}
	}
	isUnused := func(k callKind) bool { return !slices.Contains(kinds, k) }
	substitutes := slices.DeleteFunc(slices.Clone(mainCalls), isUnused)
	if n >= singleFaultSeeds || len(substitutes) == 0 {
		substitutes = append(others, substitutes...)
	}
	a.call = substitutes[turned%len(substitutes)]
	return a
}

// apart puts two faults into one history if a clean round can lie between them, and else into one each.
func (p planner) apart(a, b aim) [][]fault {
	if p.draw("order")%2 == 0 {
		a, b = b, a
	}
	earlyRounds, lateRounds := p.roundsWith(a.call), p.roundsWith(b.call)
	early, late := p.place(a, earlyRounds[0]), p.place(b, lateRounds[len(lateRounds)-1])
	if late.round-early.round < 2 {
		return [][]fault{{early}, {late}}
	}
	return [][]fault{{early, late}}
}

// pile draws up to three faults for one round and the next, round 0 included.
func (p planner) pile() []fault {
	first := int(p.draw("pile") % uint64(len(p.rehearsal)))
	var faults []fault
	for n, round := range []int{first, first, min(first+1, len(p.rehearsal)-1)} {
		kinds := slices.DeleteFunc(kindsIn(p.rehearsal[round]), func(k callKind) bool {
			return slices.ContainsFunc(faults, func(f fault) bool { return f.round == round && f.call == k })
		})
		if len(kinds) > 0 {
			kind := pair{fault: pick(p, generalFaults, "piled fault", n), call: pick(p, kinds, "piled call", n)}
			way := pick(p, []variant{plain, serverError, oneItem}, "variant", n)
			faults = append(faults, p.place(aim{kind, way}, round))
		}
	}
	return faults
}

// roundsWith returns the rounds that have such a call. Round 0 counts only if no other does: a fault tells more when it
// follows a round that went well.
func (p planner) roundsWith(call callKind) []int {
	var rounds []int
	for round, calls := range p.rehearsal {
		if kinds := kindsIn(calls); slices.Contains(kinds, call) || call == everyCall && len(kinds) > 0 {
			rounds = append(rounds, round)
		}
	}
	if len(rounds) > 1 && rounds[0] == 0 {
		return rounds[1:]
	}
	return rounds
}

func (p planner) place(a aim, round int) fault {
	f := fault{pair: a.pair, round: round}
	switch {
	case a.fault == refusal && a.variant == serverError:
		f.status = pick(p, serverErrors, "status", round)
	case a.fault == refusal:
		f.status = http.StatusTooManyRequests
	case a.fault == outage && a.variant != oneItem:
		return f
	}
	f.id = p.chooseItem(a, round)
	if f.id == "" && a.fault != outage && p.rehearsal[round][callKey{kind: a.call}].calls > 1 {
		f.after = int(p.draw("count", round) % 4 / 3) // mostly the first: the second poll is often the empty one
	}
	return f
}

// chooseItem returns the id at which the fault would do the most lasting harm, or "" for a call that names none.
func (p planner) chooseItem(a aim, round int) string {
	type candidate struct {
		id      string
		penalty int
		draw    uint64
	}
	var candidates []candidate
	for key, stats := range p.rehearsal[round] {
		if key.kind != a.call {
			continue
		}
		c := candidate{id: key.id, draw: p.draw("item", a.fault, round, p.stableID(key.id))}
		if !stats.wasIndexed && (a.fault == refusal || a.fault == outage) {
			c.penalty += 2 // a sweep can only take what is there
		}
		if a.fault != killAfter && p.writtenAfter(key.id, round) {
			c.penalty++ // a later write would repair the harm
		}
		candidates = append(candidates, c)
	}
	return slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.penalty, b.penalty), cmp.Compare(a.draw, b.draw))
	}).id
}

func (p planner) writtenAfter(id string, round int) bool {
	return slices.ContainsFunc(p.rehearsal[round+1:], func(calls map[callKey]callStats) bool {
		return calls[callKey{indexCall, id}].calls > 0 || calls[callKey{deleteCall, id}].calls > 0
	})
}

// kinds returns the kinds of call in the rehearsal, sorted.
func (p planner) kinds() []callKind { return kindsIn(p.rehearsal...) }

func kindsIn(rounds ...map[callKey]callStats) []callKind {
	kinds := map[callKind]bool{}
	for _, calls := range rounds {
		for key := range calls {
			kinds[key.kind] = true
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}

// draw returns a number that depends on the seed and on the purpose alone. Unlike a stream of random numbers, it does
// not shift when a connector makes one call more or less.
func (p planner) draw(purpose ...any) uint64 {
	sum := sha256.Sum256(fmt.Appendln(fmt.Append(nil, p.seed, " "), purpose...))
	return binary.BigEndian.Uint64(sum[:])
}

func pick[T any](p planner, from []T, purpose ...any) T {
	return from[p.draw(purpose...)%uint64(len(from))]
}

// possiblePairs returns every pair that fits a connector that makes these kinds of call.
func possiblePairs(kinds []callKind) []pair {
	var pairs []pair
	for _, kind := range generalFaults {
		for _, call := range kinds {
			pairs = append(pairs, pair{kind, call})
		}
		if kind == outage && len(kinds) > 0 {
			pairs = append(pairs, pair{outage, everyCall})
		}
	}
	for _, special := range []pair{{processingFailure, indexCall}, {slowSweep, sweepCall}} {
		if slices.Contains(kinds, special.call) {
			pairs = append(pairs, special)
		}
	}
	return pairs
}
