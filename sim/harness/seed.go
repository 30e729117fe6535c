package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/debugger"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
)

// seedTest is one seed at work. It plays its rounds with no fault, and in each round tries faults on branches that go
// on from the state before that round. A connector that needs a second to start makes runs the cost of a test, and so a
// fault costs two: its own and the recovery.
type seedTest struct {
	*tester
	seed       int
	onLongWait func() // lets another seed start

	seen   evidence
	failed *outcome // of the first history that failed
}

// exploration is a seed under way.
type exploration struct {
	*seedTest
	session *session
	history history // without steps
	main    *branch
	pending []trial   // not aimed yet
	waiting []*branch // for a later round
}

func (t *tester) newSeed(seed int) *seedTest { return &seedTest{tester: t, seed: seed} }

func (s *seedTest) run(ctx context.Context) (err error) {
	plan := planOf(s.seed, s.isOn)
	e := &exploration{seedTest: s, history: history{seed: s.seed}, pending: plan.trials}
	if s.options.Change == "" {
		var met []repo.Hazard
		e.history.changes, met = repo.Draw(s.seed, s.options.Rounds, plan.hazards)
		for _, h := range met {
			s.seen.hazards = append(s.seen.hazards, string(h))
		}
	}
	e.session, err = s.newSession(ctx, e.history, s.paced, s.onLongWait)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.session.close()) }()
	e.main, err = e.session.newBranch(ctx)
	if err != nil {
		return err
	}
	for round := range s.options.Rounds {
		e.main.remaining = append(e.main.remaining, step{round: round})
	}
	for round := 0; round < s.options.Rounds && err == nil && s.failed == nil; round++ {
		err = e.playRound(ctx, round)
	}
	return cmp.Or(err, s.seen.noteTruths(ctx, e.session.truths))
}

func (e *exploration) playRound(ctx context.Context, round int) error {
	saved, err := e.main.save()
	if err != nil {
		return err
	}
	waiting := e.waiting
	e.waiting = nil
	for _, b := range append([]*branch{e.main}, waiting...) {
		if err := e.playBranch(ctx, b, round); err != nil || e.failed != nil {
			return err
		}
	}
	for _, steps := range e.aimTrials(round, len(saved.runs)) {
		if e.session.round != round { // a change during a run has ended the round
			break
		}
		b, err := e.session.resume(ctx, saved)
		if err != nil {
			return err
		}
		b.remaining = steps
		if err := e.playBranch(ctx, b, round); err != nil || e.failed != nil {
			return err
		}
	}
	return nil
}

// playBranch plays a branch's steps of one round.
func (e *exploration) playBranch(ctx context.Context, b *branch, round int) (err error) {
	for len(b.remaining) > 0 && b.remaining[0].round == round && b.violation == nil {
		planned, runsBefore := b.remaining[0], len(b.runs)
		if err := b.playStep(ctx); err != nil {
			return err
		}
		e.seen.noteStep(planned, b.runs, runsBefore, e.session)
	}
	switch {
	case b.violation != nil:
		e.failed, err = b.outcome(ctx, e.history)
	case b == e.main:
	case len(b.remaining) > 0:
		e.waiting = append(e.waiting, b)
	default:
		err = b.close()
	}
	return err
}

// aimTrials returns the steps of the branches that begin in this round. The main branch had so many runs before it.
func (e *exploration) aimTrials(round, runsBefore int) (branches [][]step) {
	lastRound := e.options.Rounds - 1
	r := rehearsal{run: e.main.runs[runsBefore], files: e.session.truths[round].files, usesSDK: e.options.SDK}
	r.displayID = e.session.displayID
	if runsBefore > 0 {
		r.before = e.main.runs[runsBefore-1].index
	}
	if r.files != nil && round < lastRound {
		r.next = e.history.changes[round+1]
	}
	e.pending = slices.DeleteFunc(e.pending, func(t trial) bool {
		finalRound := lastRound
		if t.then == changeFirst || t.kind == midRun {
			finalRound--
		}
		if round < min(t.round, finalRound) || round > finalRound {
			return false
		}
		r.lastChance = round == finalRound
		f := r.aim(t, e.seed)
		if f != nil {
			branches = append(branches, stepsOf(f, t.then, round, lastRound))
		}
		return f != nil
	})
	for i := range requestTrialsPerRound * min(round, 1) {
		f := r.aimAtRequest(((e.seed-1)*lastRound+round-1)*requestTrialsPerRound + i)
		if f != nil && e.isOn(f.kind().String()) && (f.kind() != midRun || round < lastRound) {
			branches = append(branches, stepsOf(f, recovery, round, lastRound))
		}
	}
	// A change during a run ends the round, so it comes last.
	endsRound := func(steps []step) int { return map[bool]int{true: 1}[steps[0].fault.kind() == midRun] }
	slices.SortStableFunc(branches, func(a, b []step) int { return endsRound(a) - endsRound(b) })
	return branches
}

func stepsOf(f fault, then sequel, round, lastRound int) []step {
	switch {
	case f.kind() == debugger.FaultUpgrade && lastRound > 1:
		return []step{{0, f}, {1, f}, {round: 2}, {round: lastRound}}[:min(lastRound+1, 4)]
	case then == changeFirst || f.kind() == midRun || f.kind() == debugger.FaultUpgrade:
		return []step{{round, f}, {round: round + 1}}
	case then == faultOnceMore:
		return []step{{round, f}, {round, f}, {round: round}}
	}
	return []step{{round, f}, {round: round}}
}

// evidence is what a seed's histories have shown, and what they could not.
type evidence struct {
	hazards      []string
	kinds        []callKind
	covered      []pair
	rules        engine.Rules
	indexed      int  // the most items in a reference
	indexChanged bool // between two rounds
	removed      bool // a round removed an item
	cutShort     []pair
	unfired      []string
	listed       diff.Coverage
	unread       map[string]bool
	repeated     diff.Repeats // of the listing with the most
	duration     time.Duration
}

// pair is a kind of fault at a kind of call: the unit in which a verdict says what it covered.
type pair struct {
	fault debugger.FaultKind
	call  callKind
}

// noteStep takes a branch's runs, of which so many came before the step.
func (e *evidence) noteStep(planned step, runs []*playedRun, before int, s *session) {
	run := runs[before]
	e.rules |= run.tally.rules
	switch {
	case planned.fault == nil && before > 0 && runs[before-1].fault != nil:
		kind := runs[before-1].fault.kind()
		if runs[before-1].round != run.round && kind != midRun && kind != debugger.FaultUpgrade {
			e.hazards = append(e.hazards, changeAfterFault)
		}
	case planned.fault == nil:
		e.kinds = append(e.kinds, run.kindsOfCall()...)
	case run.fault == nil:
		e.unfired = append(e.unfired, fmt.Sprintf("seed %d, %s", s.seed, planned.describe(s.displayID)))
	default:
		e.hazards = append(e.hazards, run.fault.kind().String())
	}
	if f, ok := run.fault.(serviceFault); ok {
		e.covered = append(e.covered, pair{f.faultKind, f.call})
		if run.ending != exited && run.ending != killed {
			e.cutShort = append(e.cutShort, pair{f.faultKind, f.call})
		}
	}
}

func (e *evidence) noteTruths(ctx context.Context, truths []*truth) error {
	withoutStamps := func(engine.ItemKey, string) exemption { return stampsExempt }
	for round, t := range truths {
		e.indexed = max(e.indexed, len(t.reference))
		if t.listing != nil {
			e.add(evidence{listed: t.listing.summary.Coverage, repeated: t.listing.summary.Repeated, unread: t.listing.unread})
		}
		if round == 0 || t.referenceRun == nil {
			continue
		}
		before := truths[round-1].reference
		for key := range before {
			e.removed = e.removed || t.reference[key] == nil
		}
		if e.indexChanged || e.removed {
			e.indexChanged = true
			continue
		}
		differences, err := compareIndexes(ctx, t.reference, before, nil, withoutStamps)
		if err != nil {
			return err
		}
		e.indexChanged = len(differences) > 0
	}
	return nil
}

func (e *evidence) add(other evidence) {
	e.hazards = append(e.hazards, other.hazards...)
	e.kinds = append(e.kinds, other.kinds...)
	e.covered = append(e.covered, other.covered...)
	e.unfired = append(e.unfired, other.unfired...)
	e.cutShort = append(e.cutShort, other.cutShort...)
	e.indexed = max(e.indexed, other.indexed)
	e.indexChanged = e.indexChanged || other.indexChanged
	e.removed = e.removed || other.removed
	e.listed.Add(other.listed)
	if e.unread == nil {
		e.unread = map[string]bool{}
	}
	maps.Copy(e.unread, other.unread)
	if other.repeated.Count > e.repeated.Count {
		e.repeated = other.repeated
	}
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}

// calibration is what the first run shows of a connector.
type calibration struct {
	// needs is how many runs it takes to index a small, plain repository from nothing.
	needs int
	sends sent
}

// calibrate runs the connector alone, before anything else, for as long as that adds to the index. It returns the
// outcome if the connector fails there already.
func (t *tester) calibrate(ctx context.Context) (failed *outcome, err error) {
	const mostRuns = 5
	h := history{seed: t.options.FirstSeed}
	if t.options.Change == "" {
		h.changes, _ = repo.Draw(h.seed, 1, nil)
	}
	t.calibration = calibration{needs: 1, sends: sent{text: !slices.Contains(t.options.IgnoredFields, diff.TextField)}}
	s, err := t.newSession(ctx, h, t.paced, func() {})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	b, err := s.newBranch(ctx)
	if err != nil {
		return nil, err
	}
	s.current, b.played = b, []step{{}}
	if err := s.changeRepository(ctx); err != nil {
		return nil, err
	}
	for indexed := 0; len(b.runs) < mostRuns; {
		run, err := b.run(ctx, nil)
		if err != nil {
			return nil, err
		}
		if b.violation = checkEnding(new(b.trace())); b.violation != nil {
			return b.outcome(ctx, h)
		}
		if len(run.index) == indexed && (indexed > 0 || run.tally.progressed == 0) {
			break
		}
		indexed = len(run.index)
		t.calibration.note(run)
		differences, err := s.againstTruth(ctx, run.index, s.truths[0])
		if err != nil || s.truths[0].known() && len(differences) == 0 && indexed > 0 {
			return nil, err
		}
	}
	return nil, nil
}

func (c *calibration) note(run *playedRun) {
	if len(run.index) > 0 {
		c.needs = run.attempt
	}
	for _, item := range run.index {
		c.sends.names = c.sends.names || item.nameOf() != ""
	}
}
