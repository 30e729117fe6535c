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

// explain plays a failure again, and shortens it. If ctx ends, it returns the shortest so far. It returns
// errOnlyUnpaced if the test has to be repeated paced.
func (t *tester) explain(ctx context.Context, failed *outcome) (Failure, error) {
	s := &shrinker{tester: t, best: failed, runsBefore: t.meter.runs()}
	isFlaky, err := s.confirmAndShorten(ctx)
	if err != nil && ctx.Err() == nil {
		return Failure{}, err
	}
	failure := t.failureOf(s.best, s.shortened)
	if isFlaky {
		failure.Check = Flaky
		failure.Message = fmt.Sprintf("The check %s failed, and did not fail each time that the same story was played "+
			"again. %s", s.best.violation.check, failure.Message)
		failure.Details = append(failure.Details,
			"The connector may have a race, or share files with other seeds outside INDEXQ_STATE: try --jobs 1.")
	}
	return failure, nil
}

// shrinker shortens a history for as long as the same check fails.
type shrinker struct {
	*tester
	best       *outcome // the shortest so far
	runsBefore int
	shortened  bool // to the end
}

// shrinkingRuns bounds the search for a shorter story.
const shrinkingRuns = 150

func (s *shrinker) confirmAndShorten(ctx context.Context) (isFlaky bool, err error) {
	if s.best.violation.final {
		return false, nil
	}
	cameBack, everyTime, err := s.playAgain(ctx)
	if err != nil || !cameBack {
		return err == nil, err
	}
	if err := s.shorten(ctx); err != nil {
		return false, err
	}
	if s.paced || len(s.best.trace.runs) == 1 { // one run cannot share a second with another
		return false, nil
	}
	for range 2 {
		if failed, _, err := s.try(ctx, s.best.history, true); failed || err != nil {
			return false, err
		}
	}
	cameBack, stillEveryTime, err := s.playAgain(ctx)
	if err == nil && cameBack && everyTime && stillEveryTime {
		err = errOnlyUnpaced
	}
	return err == nil, err
}

// playAgain plays the best history until it fails. A play in which the second changed between the last two runs may
// have had other conditions, so it does not count against everyTime.
func (s *shrinker) playAgain(ctx context.Context) (cameBack, everyTime bool, err error) {
	const mostPlays, mostMisses = 5, 3
	misses := 0
	for play := 0; play < mostPlays && misses < mostMisses; play++ {
		failed, result, err := s.try(ctx, s.best.history, s.paced)
		if failed || err != nil {
			return failed, misses == 0, err
		}
		runs := result.trace.runs
		if s.paced || runs[max(0, len(runs)-2)].startedAt.Unix() == runs[len(runs)-1].endedAt.Unix() {
			misses++
		}
	}
	return false, false, nil
}

// try plays a history, and keeps it as the best if the same check fails.
func (s *shrinker) try(ctx context.Context, h history, paced bool) (failed bool, result *outcome, err error) {
	result, err = s.play(ctx, h, paced)
	if err != nil {
		return false, nil, err
	}
	v := result.violation
	if v == nil || v.check != s.best.violation.check || v.inReference != s.best.violation.inReference || v.final {
		return false, result, nil
	}
	s.best = result
	return true, result, nil
}

func (s *shrinker) tryShorter(ctx context.Context, h history) (bool, error) {
	if len(h.steps) == 0 || s.meter.runs()-s.runsBefore > shrinkingRuns {
		return false, nil
	}
	failed, _, err := s.try(ctx, h, s.paced)
	return failed, err
}

// shorten drops faults first, so that a bug that needs none is never told with one. Hazards go before single changes,
// so that one is named only if the failure needs it.
func (s *shrinker) shorten(ctx context.Context) error {
	drops := []func(context.Context) error{s.dropFaults, s.dropSteps}
	if s.best.history.changes != nil {
		drops = []func(context.Context) error{
			s.dropFaults, s.dropHazards, s.dropOtherFiles, s.dropSteps, s.dropChanges, s.dropSteps, s.dropIdleRounds,
		}
	}
	for _, drop := range drops {
		if err := drop(ctx); err != nil {
			return err
		}
	}
	s.shortened = true
	return nil
}

func (s *shrinker) dropFaults(ctx context.Context) error {
	h := s.best.history
	if len(h.faults()) == 0 {
		return nil
	}
	h.steps = nil
	for round := range s.best.trace.last().round + 1 {
		h.steps = append(h.steps, step{round: round})
	}
	_, err := s.tryShorter(ctx, h)
	return err
}

func (s *shrinker) dropSteps(ctx context.Context) error {
	h := s.best.history
	final := h.steps[len(h.steps)-1]
	_, err := diff.Shrinker[step]{Fails: func(steps []step) (bool, error) {
		h.steps = append(slices.Clip(steps), final)
		return s.tryShorter(ctx, h)
	}}.Shrink(h.steps[:len(h.steps)-1])
	return err
}

// droppable returns the changes of the rounds that were played, less the bystanders.
func (o *outcome) droppable() []roundChange { return o.trace.changes()[repo.Bystanders:] }

// withChanges returns the history with only these of its droppable changes.
func (h history) withChanges(changes []roundChange) history {
	bystanders := slices.Clone(h.changes[0][:repo.Bystanders])
	h.changes = make([][]repo.Change, len(h.changes))
	h.changes[0] = bystanders
	for _, c := range changes {
		h.changes[c.round] = append(h.changes[c.round], c.Change)
	}
	return h
}

func (s *shrinker) dropHazards(ctx context.Context) error {
	h, all := s.best.history, s.best.droppable()
	with := func(hazards []repo.Hazard) (bool, error) {
		return s.tryShorter(ctx, h.withChanges(slices.DeleteFunc(slices.Clone(all), func(c roundChange) bool {
			return c.Hazard != "" && !slices.Contains(hazards, c.Hazard)
		})))
	}
	hazards := s.best.trace.hazards()
	if len(hazards) > 1 {
		if failed, err := with(nil); failed || err != nil {
			return err
		}
	}
	_, err := diff.Shrinker[repo.Hazard]{Fails: with}.Shrink(hazards)
	return err
}

// dropOtherFiles tries the history of the first file concerned alone, which is most often the whole story.
func (s *shrinker) dropOtherFiles(ctx context.Context) error {
	files := s.best.violation.files
	if len(files) == 0 {
		return nil
	}
	_, err := s.tryShorter(ctx, s.best.history.withChanges(slices.DeleteFunc(s.best.droppable(), func(c roundChange) bool {
		return c.Document.Number != files[0] && c.Document.Number != 0
	})))
	return err
}

func (s *shrinker) dropChanges(ctx context.Context) error {
	// A failure that needs so many changes needs the amount, and no single one.
	const tooManyToTell, mostLargeTries = 40, 6
	h, largeTries := s.best.history, 0
	_, err := diff.Shrinker[roundChange]{Fails: func(changes []roundChange) (bool, error) {
		if len(changes) > tooManyToTell {
			largeTries++
		}
		if largeTries > mostLargeTries && len(changes) > tooManyToTell {
			return false, nil
		}
		return s.tryShorter(ctx, h.withChanges(changes))
	}}.Shrink(s.best.droppable())
	return err
}

// dropIdleRounds closes up the rounds of the built-in folder in which nothing changes and the connector does not run.
func (s *shrinker) dropIdleRounds(ctx context.Context) error {
	h := s.best.history
	h.steps, h.changes = slices.Clone(h.steps), slices.Clone(h.changes)
	dropped := false
	for round := h.steps[len(h.steps)-1].round - 1; round > 0; round-- {
		isNeeded := func(st step) bool {
			return st.round == round || st.round == round-1 && st.fault != nil && st.fault.kind() == midRun
		}
		if len(h.changes[round]) > 0 || slices.ContainsFunc(h.steps, isNeeded) {
			continue
		}
		h.changes, dropped = slices.Delete(h.changes, round, round+1), true
		for i := range h.steps {
			if h.steps[i].round > round {
				h.steps[i].round--
			}
		}
	}
	if !dropped {
		return nil
	}
	_, err := s.tryShorter(ctx, h)
	return err
}
