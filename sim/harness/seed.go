package harness

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/sim/repo"
)

// SeedStatus is one seed of a test.
type SeedStatus struct {
	Seed    int
	State   SeedState
	Hazards []string
}

// SeedState says how far a seed has come.
type SeedState uint8

// The states of a seed.
const (
	SeedRunning SeedState = iota
	SeedPassed
	SeedFailed
	SeedStopped
)

// seedResult is what came of one seed.
type seedResult struct {
	number   int
	seen     evidence
	failed   *playback // of the first history that failed
	err      error
	duration time.Duration
}

// runSeeds runs seeds side by side, and returns them in order, up to the first that fails. A failure cancels only the
// seeds after it, so the result does not depend on which seed is quickest.
func (t *tester) runSeeds(ctx context.Context) (passed []*seedResult, err error) {
	working, underWay := jobLimits(t.options.Jobs)
	var started []*seedResult
	var running sync.WaitGroup
	for n := range t.options.Seeds {
		leave, rest := underWay.take(), working.take()
		if ctx.Err() != nil {
			break
		}
		result, own := &seedResult{number: t.options.FirstSeed + n}, ctx
		started = append(started, result)
		var cancelLater context.CancelFunc
		ctx, cancelLater = context.WithCancel(ctx)
		defer cancelLater()
		running.Go(func() {
			defer leave()
			defer rest()
			if !t.runSeed(own, result, rest) {
				cancelLater()
			}
		})
	}
	running.Wait()
	for _, s := range started { // a failure also counts after a seed that was interrupted
		switch {
		case s.failed != nil:
			return append(passed, s), nil
		case s.err == nil:
			passed = append(passed, s)
		case !errors.Is(s.err, context.Canceled):
			return nil, s.err
		}
	}
	if len(passed) < t.options.Seeds {
		return nil, ctx.Err()
	}
	return passed, nil
}

// jobLimits returns the limits on the seeds that work, and on all that are under way. Unless the user has set a number,
// a seed that sleeps through the retries of an outage makes room for another.
func jobLimits(jobs int) (working, underWay semaphore) {
	if jobs > 0 {
		return make(semaphore, jobs), make(semaphore, jobs)
	}
	jobs = max(4, 2*runtime.GOMAXPROCS(0))
	return make(semaphore, jobs), make(semaphore, 4*jobs)
}

type semaphore chan struct{}

// take waits for a place. The function that gives it back may be called more than once.
func (s semaphore) take() (giveBack func()) {
	s <- struct{}{}
	return sync.OnceFunc(func() { <-s })
}

// exploration is a seed under way. It plays its rounds with no fault, and in each round tries faults on branches that
// go on from the state before that round. A connector that needs a second to start makes runs the cost of a test, and
// so a fault costs two: its own and the recovery.
type exploration struct {
	*seedResult
	*session
	main    *branch
	pending []fault   // which have no target yet
	waiting []*branch // for a later round
}

// runSeed reports whether the seed has passed. onLongWait lets another seed start.
func (t *tester) runSeed(ctx context.Context, result *seedResult, onLongWait func()) bool {
	plan, started := planOf(result.number, t.isOn), time.Now()
	status := SeedStatus{Seed: result.number, State: SeedRunning, Hazards: plan.names()}
	t.meter.noteSeed(status)
	result.err = t.explore(ctx, plan, result, onLongWait)
	result.duration = time.Since(started)
	switch {
	case result.failed != nil:
		status.State = SeedFailed
	case result.err != nil:
		status.State = SeedStopped
	default:
		status.State = SeedPassed
		// A planned fault may have found no call.
		status.Hazards = only(status.Hazards, func(h string) bool { return result.seen.hazards[h] })
	}
	t.meter.noteSeed(status)
	return status.State == SeedPassed
}

// drawHistory returns a history with no steps, and the hazards that fit into it.
func (t *tester) drawHistory(seed, rounds int, hazards []repo.Hazard) (h history, met []repo.Hazard) {
	h.seed = seed
	if t.options.Change == "" {
		h.changes, met = repo.Draw(seed, rounds, hazards)
	}
	return h, met
}

func (t *tester) explore(ctx context.Context, plan seedPlan, result *seedResult, onLongWait func()) error {
	rounds := t.options.Rounds
	h, met := t.drawHistory(result.number, rounds, plan.hazards)
	result.seen = newEvidence()
	for _, hazard := range met {
		result.seen.hazards[string(hazard)] = true
	}
	livesLong := h.seed%len(plans) == longLifeSeed && rounds >= defaultRounds && t.isOn(longLife)
	for round := range rounds {
		h.steps = append(h.steps, step{round: round})
		if livesLong {
			h.steps = append(h.steps, slices.Repeat([]step{{round: round}}, longLifeRuns[round])...)
			result.seen.hazards[longLife] = true
		}
	}
	main, err := t.begin(ctx, h, t.paced)
	if err != nil {
		return err
	}
	main.onLongWait = onLongWait
	e := &exploration{seedResult: result, session: main.session, main: main, pending: plan.faults}
	for round := 0; round < rounds && err == nil && e.failed == nil; round++ {
		err = e.playRound(ctx, round)
	}
	return errors.Join(cmp.Or(err, e.seen.noteTruths(ctx, e.truths)), e.close())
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
	for _, steps := range e.faultedSteps(round, len(saved.runs)) {
		if e.round != round { // a change during a run has ended the round
			break
		}
		b, err := e.resume(ctx, saved)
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
func (e *exploration) playBranch(ctx context.Context, b *branch, round int) error {
	for len(b.remaining) > 0 && b.remaining[0].round == round && b.failure == nil {
		planned, runsBefore := b.remaining[0], len(b.runs)
		if err := b.playStep(ctx); err != nil {
			return err
		}
		e.seen.noteStep(planned, b.playback, runsBefore)
	}
	switch {
	case b.failure != nil:
		e.failed = b.playback
	case b == e.main:
	case len(b.remaining) > 0:
		e.waiting = append(e.waiting, b)
	default:
		return b.close()
	}
	return nil
}

// faultedSteps returns the steps of the branches that begin in this round. The main branch had so many runs before it.
func (e *exploration) faultedSteps(round, runsBefore int) (branches [][]step) {
	lastRound := e.options.Rounds - 1
	r := faultFreeRound{run: e.main.runs[runsBefore], files: e.truths[round].files, usesSDK: e.options.SDK}
	r.displayID = e.displayID
	if runsBefore > 0 {
		r.before = e.main.runs[runsBefore-1].index
	}
	if r.files != nil && round < lastRound {
		r.next = e.history.changes[round+1]
	}
	e.pending = slices.DeleteFunc(e.pending, func(f fault) (hasTarget bool) {
		finalRound := lastRound
		if f.then == changeFirst || f.kind == midRun {
			finalRound--
		}
		r.lastChance = round == finalRound
		hasTarget = round >= min(f.round, finalRound) && round <= finalRound && r.chooseTarget(&f, e.number)
		if hasTarget {
			branches = append(branches, f.steps(round, lastRound))
		}
		return hasTarget
	})
	for i := range requestFaultsPerRound {
		// Round 1 comes first in the count, since a fault tells more after a round that went well.
		f := r.requestFault(((e.number-1)*lastRound+(round+lastRound-1)%lastRound)*requestFaultsPerRound + i)
		if f != nil && e.isOn(f.kind.String()) && round < lastRound {
			branches = append(branches, f.steps(round, lastRound))
		}
	}
	// A change during a run ends the round, so it comes last.
	endsRound := func(steps []step) bool { return steps[0].fault.kind == midRun }
	last := only(branches, endsRound)
	return append(slices.DeleteFunc(branches, endsRound), last...)
}

// steps returns those of a branch that tries the fault in a round.
func (f *fault) steps(round, lastRound int) []step {
	switch {
	case f.kind == faults.Upgrade && lastRound > 1:
		return []step{{0, f}, {1, f}, {round: 2}, {round: lastRound}}[:min(lastRound+1, 4)]
	case f.then == changeFirst || f.is(midRun, faults.Upgrade):
		return []step{{round, f}, {round: round + 1}}
	case f.then == faultOnceMore:
		return []step{{round, f}, {round, f}, {round: round}}
	}
	return []step{{round, f}, {round: round}}
}
