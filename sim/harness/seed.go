package harness

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/indexq/indexq/engine/faults"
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
	livesLong := s.seed%len(plans) == longLifeSeed && s.options.Rounds >= DefaultRounds && s.isOn(longLife)
	if livesLong {
		s.seen.hazards = append(s.seen.hazards, longLife)
	}
	for round := range s.options.Rounds {
		e.main.remaining = append(e.main.remaining, step{round: round})
		if livesLong {
			e.main.remaining = append(e.main.remaining, slices.Repeat([]step{{round: round}}, longLifeRuns[round])...)
		}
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
	for i := range requestTrialsPerRound {
		// Round 1 comes first in the count, since a fault tells more after a round that went well.
		f := r.aimAtRequest(((e.seed-1)*lastRound+(round+lastRound-1)%lastRound)*requestTrialsPerRound + i)
		if f != nil && e.isOn(f.kind().String()) && round < lastRound {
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
	case f.kind() == faults.Upgrade && lastRound > 1:
		return []step{{0, f}, {1, f}, {round: 2}, {round: lastRound}}[:min(lastRound+1, 4)]
	case then == changeFirst || f.kind() == midRun || f.kind() == faults.Upgrade:
		return []step{{round, f}, {round: round + 1}}
	case then == faultOnceMore:
		return []step{{round, f}, {round, f}, {round: round}}
	}
	return []step{{round, f}, {round: round}}
}
