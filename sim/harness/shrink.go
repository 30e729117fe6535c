package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
)

// errOnlyUnpaced says that a failure comes whenever runs share a second, and never when they do not.
var errOnlyUnpaced = errors.New("the failure needs runs within one second")

// explain plays a seed's failure again, and gives the seed the shortest history that has it, or the shortest so far if
// ctx ends. It returns errOnlyUnpaced if the test has to be repeated paced.
func (t *tester) explain(ctx context.Context, seed *seedResult) (Failure, error) {
	s := &shrinker{tester: t, ctx: ctx, best: seed.failed, runsBefore: t.meter.now().Runs}
	comesBack := s.best.failure.final || s.confirmAndShorten()
	if s.err != nil && ctx.Err() == nil {
		return Failure{}, s.err
	}
	seed.failed = s.best
	failure := s.best.reportedFailure(s.shortened)
	if !comesBack && s.err == nil {
		failure.Message = fmt.Sprintf("The check %s failed, and did not fail each time that the same story was played "+
			"again. %s", failure.Check, failure.Message)
		failure.Check = Flaky
		failure.Details = append(failure.Details,
			"The connector may have a race, or share files with other seeds outside INDEXQ_STATE: try --jobs 1.")
	}
	return failure, nil
}

// shrinker shortens a history for as long as the same check fails. After an error it plays nothing more.
type shrinker struct {
	*tester
	ctx        context.Context
	err        error
	best       *playback // the shortest so far
	runsBefore int
	shortened  bool // to the end
}

// shrinkingRuns bounds the search for a shorter story.
const shrinkingRuns = 150

// confirmAndShorten reports whether the failure is one that comes back.
func (s *shrinker) confirmAndShorten() bool {
	cameBack, everyTime := s.playAgain()
	if !cameBack {
		return false
	}
	s.shorten()
	if s.paced || len(s.best.runs) == 1 { // one run cannot share a second with another
		return true
	}
	for range 2 {
		if failed, _ := s.try(s.best.asPlayed(), true); failed {
			return true
		}
	}
	if cameBack, stillEveryTime := s.playAgain(); cameBack && everyTime && stillEveryTime {
		s.err = errOnlyUnpaced
	}
	return false
}

// playAgain plays the best history until it fails. A play in which the second changed between the last two runs may
// have had other conditions, so it does not count against everyTime.
func (s *shrinker) playAgain() (cameBack, everyTime bool) {
	const mostPlays, mostMisses = 5, 3
	misses := 0
	for play := 0; play < mostPlays && misses < mostMisses; play++ {
		failed, t := s.try(s.best.asPlayed(), s.paced)
		if failed || s.err != nil {
			return failed, misses == 0
		}
		if s.paced || t.runs[max(0, len(t.runs)-2)].startedAt.Unix() == t.last().endedAt.Unix() {
			misses++
		}
	}
	return false, false
}

// try plays a history, and keeps it as the best if the same check fails.
func (s *shrinker) try(h history, paced bool) (failed bool, t *playback) {
	if s.err == nil {
		t, s.err = s.play(s.ctx, h, paced)
	}
	if s.err != nil {
		return false, nil
	}
	f, known := t.failure, s.best.failure
	failed = f != nil && f.Check == known.Check && f.inReference == known.inReference && !f.final
	if failed {
		s.best = t
	}
	return failed, t
}

func (s *shrinker) tryShorter(h history) (failed bool) {
	if s.meter.now().Runs-s.runsBefore <= shrinkingRuns {
		failed, _ = s.try(h, s.paced)
	}
	return failed
}

// tryWithout calls fails with ever fewer of the parts.
func tryWithout[T any](parts []T, fails func(kept []T) bool) {
	_, _ = diff.Shrinker[T]{Fails: func(kept []T) (bool, error) { return fails(kept), nil }}.Shrink(parts)
}

// shorten drops faults first, so that a bug that needs none is never told with one. Hazards go before single changes,
// so that one is named only if the failure needs it.
func (s *shrinker) shorten() {
	s.dropFaults()
	if s.best.history.changes != nil {
		s.dropHazards()
		s.dropOtherFiles()
		s.dropSteps()
		s.dropChanges()
		s.dropSteps()
		s.dropIdleRounds()
	} else {
		s.dropSteps()
	}
	s.shortened = s.err == nil
}

func (s *shrinker) dropFaults() {
	h := s.best.asPlayed()
	if len(withFaults(h.steps)) == 0 {
		return
	}
	h.steps = nil
	for round := range s.best.last().round + 1 {
		h.steps = append(h.steps, step{round: round})
	}
	s.tryShorter(h)
}

func (s *shrinker) dropSteps() {
	h := s.best.asPlayed()
	final := h.steps[len(h.steps)-1]
	tryWithout(h.steps[:len(h.steps)-1], func(steps []step) bool {
		h.steps = append(slices.Clip(steps), final)
		return s.tryShorter(h)
	})
}

// droppable returns the changes of the rounds that were played, less the bystanders.
func (p *playback) droppable() []appliedChange { return p.trace().changes()[repo.Bystanders:] }

// withChanges returns the history with only these of its droppable changes.
func (p *playback) withChanges(changes []appliedChange) history {
	h := p.asPlayed()
	h.changes = make([][]repo.Change, len(h.changes))
	h.changes[0] = slices.Clone(p.history.changes[0][:repo.Bystanders])
	for _, c := range changes {
		h.changes[c.round] = append(h.changes[c.round], c.Change)
	}
	return h
}

func (s *shrinker) dropHazards() {
	t := s.best
	failsWith := func(hazards []repo.Hazard) bool {
		isKept := func(c appliedChange) bool { return c.Hazard == "" || slices.Contains(hazards, c.Hazard) }
		return s.tryShorter(t.withChanges(only(t.droppable(), isKept)))
	}
	if hazards := t.trace().hazards(); len(hazards) < 2 || !failsWith(nil) {
		tryWithout(hazards, failsWith)
	}
}

// dropOtherFiles tries the history of the first file concerned alone, which is most often the whole story.
func (s *shrinker) dropOtherFiles() {
	if files := s.best.failure.files; len(files) > 0 {
		isKept := func(c appliedChange) bool { return c.Document.Number == files[0] || c.Document.Number == 0 }
		s.tryShorter(s.best.withChanges(only(s.best.droppable(), isKept)))
	}
}

func (s *shrinker) dropChanges() {
	// A failure that needs so many changes needs the amount, and no single one.
	const tooManyToTell, mostLargeTries = 40, 6
	t, largeTries := s.best, 0
	tryWithout(t.droppable(), func(changes []appliedChange) bool {
		isLarge := len(changes) > tooManyToTell
		if isLarge {
			largeTries++
		}
		return (!isLarge || largeTries <= mostLargeTries) && s.tryShorter(t.withChanges(changes))
	})
}

// dropIdleRounds closes up the rounds of the built-in folder in which nothing changes and the connector does not run.
func (s *shrinker) dropIdleRounds() {
	h := s.best.asPlayed()
	h.steps, h.changes = slices.Clone(h.steps), slices.Clone(h.changes)
	for round := h.steps[len(h.steps)-1].round - 1; round > 0; round-- {
		isNeeded := func(st step) bool { return st.round == round || st.round == round-1 && st.fault.is(midRun) }
		if len(h.changes[round]) > 0 || slices.ContainsFunc(h.steps, isNeeded) {
			continue
		}
		h.changes = slices.Delete(h.changes, round, round+1)
		for i := range h.steps {
			if h.steps[i].round > round {
				h.steps[i].round--
			}
		}
	}
	if len(h.changes) < len(s.best.history.changes) {
		s.tryShorter(h)
	}
}
