package harness

import (
	"context"
	"fmt"

	"github.com/indexq/indexq/sim/diff"
)

// explain returns a failure, with its shortest story, for each check that the seed failed.
// It returns an *unconfirmedError if the test has to be repeated paced.
func (s *seedTest) explain(ctx context.Context) ([]Failure, error) {
	played := map[string]*outcome{}
	var searches []*shrinker
	for _, v := range s.failed.violations {
		search := &shrinker{seedTest: s, played: played, check: v.check, best: s.failed}
		if err := search.shorten(ctx); err != nil {
			return nil, err
		}
		if err := search.confirm(ctx); err != nil {
			return nil, err
		}
		searches = append(searches, search)
	}
	var failures []Failure
	for _, search := range searches {
		failure := s.failure(search.best, *search.best.violation(search.check))
		if search.happenedOnce {
			failure.Details = append(failure.Details, "This did not happen again when the seed ran alone. The "+
				"connector may have a race, or share files with other seeds outside INDEXQ_STATE: try --jobs 1.")
		}
		failures = append(failures, failure)
	}
	return failures, nil
}

// shrinker shortens the failing history of a seed for one check.
type shrinker struct {
	*seedTest
	played       map[string]*outcome // shared among the checks, so that each history is played once
	check        Check
	best         *outcome // the shortest so far in which the check fails
	happenedOnce bool
}

// shorten removes faults, and then rounds, for as long as the check fails. Faults go first, so that a bug that needs
// none is never told with one.
func (s *shrinker) shorten(ctx context.Context) error {
	for before := -1; before != s.best.history.length(); {
		before = s.best.history.length()
		for _, step := range []func(context.Context) error{s.removeFaults, s.removeLastRounds, s.removeRounds} {
			if err := step(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *shrinker) removeFaults(ctx context.Context) error {
	h := s.best.history
	_, err := diff.Shrinker[fault]{Fails: func(faults []fault) (bool, error) {
		return s.try(ctx, history{rounds: h.rounds, faults: faults})
	}}.Shrink(h.faults)
	return err
}

// removeLastRounds makes the story end as early as it can, which leaves the fewest changes to tell.
func (s *shrinker) removeLastRounds(ctx context.Context) error {
	h := s.best.history
	for kept := 1; kept < len(h.rounds); kept++ {
		shorter := h.onlyIn(h.rounds[:kept])
		if len(shorter.faults) < len(h.faults) {
			continue
		}
		if failed, err := s.try(ctx, shorter); failed || err != nil {
			return err
		}
	}
	return nil
}

func (s *shrinker) removeRounds(ctx context.Context) error {
	h := s.best.history
	_, err := diff.Shrinker[int]{Fails: func(rounds []int) (bool, error) {
		shorter := h.onlyIn(rounds)
		if len(rounds) == 0 || len(shorter.faults) < len(h.faults) {
			return false, nil
		}
		return s.try(ctx, shorter)
	}}.Shrink(h.rounds)
	return err
}

// try plays a history, and keeps it as the best if the check fails.
func (s *shrinker) try(ctx context.Context, h history) (failed bool, err error) {
	result, err := s.outcomeOf(ctx, h, s.paced)
	if err != nil || result.violation(s.check) == nil {
		return false, err
	}
	s.best = result
	return true, nil
}

func (s *shrinker) outcomeOf(ctx context.Context, h history, paced bool) (*outcome, error) {
	how := manner{extent: toTheEnd, paced: paced}
	if s.check == RemovedWhileLive {
		how.extent = toFirstLoss
	}
	key := fmt.Sprint(h, how)
	if s.played[key] != nil {
		return s.played[key], nil
	}
	result, err := s.play(ctx, h, how)
	s.played[key] = result
	return result, err
}

// confirm plays the best history paced. One run cannot share a second with another, and waiting for a run that hangs a
// second time would tell nothing new.
func (s *shrinker) confirm(ctx context.Context) error {
	if s.best.violation(s.check).hung || len(s.best.runs) == 1 {
		return nil
	}
	result, err := s.outcomeOf(ctx, s.best.history, true)
	if err != nil {
		return err
	}
	again := result.violation(s.check)
	switch {
	case again != nil && again.message == s.best.violation(s.check).message:
		s.best = result
	case !s.paced:
		return &unconfirmedError{seed: s.seed, check: s.check}
	default:
		s.happenedOnce = again == nil
	}
	return nil
}
