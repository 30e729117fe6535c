package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/indexq/indexq/sim/verdict"
)

// shrinker shortens the failing history of a seed. It plays each candidate once, whichever checks ask about it.
type shrinker struct {
	*seedTest
	played map[string]*outcome
}

func (s *shrinker) outcomeOf(ctx context.Context, h history) (*outcome, error) {
	key := fmt.Sprint(h)
	if s.played[key] != nil {
		return s.played[key], nil
	}
	result, err := s.play(ctx, h, false)
	s.played[key] = result
	return result, err
}

// shortest removes faults, and then rounds, for as long as the check fails. Faults go first, so that a bug that needs
// none is never told with one. repeated says whether the failure has shown a second time.
func (s *shrinker) shortest(ctx context.Context, check Check) (best *outcome, repeated bool, err error) {
	best = s.failed
	fails := func(h history) (bool, error) {
		if len(h.rounds) == 0 {
			return false, nil
		}
		h.faults = slices.DeleteFunc(slices.Clone(h.faults), func(f fault) bool { return !slices.Contains(h.rounds, f.round) })
		result, err := s.outcomeOf(ctx, h)
		if err != nil || result.violation(check) == nil {
			return false, err
		}
		best = result
		return true, nil
	}
	for before := -1; before != len(best.history.rounds)+len(best.history.faults); {
		before = len(best.history.rounds) + len(best.history.faults)
		h := best.history
		_, err = verdict.Shrinker[fault]{Fails: func(faults []fault) (bool, error) {
			return fails(history{rounds: h.rounds, faults: faults})
		}}.Shrink(h.faults)
		if err != nil {
			return nil, false, err
		}
		h = best.history
		_, err = verdict.Shrinker[int]{Fails: func(rounds []int) (bool, error) {
			return fails(history{rounds: rounds, faults: h.faults})
		}}.Shrink(h.rounds)
		if err != nil {
			return nil, false, err
		}
	}
	if best != s.failed || best.hung() {
		return best, true, nil
	}
	repeated, err = fails(best.history)
	return best, repeated, err
}

// hung reports whether the last run had to be stopped. Waiting for that a second time would tell nothing new.
func (o *outcome) hung() bool {
	last := o.runs[len(o.runs)-1].ending
	return last == outOfTime || last == endless
}

// explain returns a failure, with its shortest story, for each check that the seed failed.
func (s *seedTest) explain(ctx context.Context) ([]Failure, error) {
	search := shrinker{seedTest: s, played: map[string]*outcome{}}
	var failures []Failure
	for _, v := range s.failed.violations {
		best, repeated, err := search.shortest(ctx, v.check)
		if err != nil {
			return nil, err
		}
		failure := s.failure(best, *best.violation(v.check))
		if !repeated {
			failure.Details = append(failure.Details, "This did not happen again when the seed ran alone. The connector may "+
				"have a race, be slow beside other seeds, or share files with them outside INDEXQ_STATE: try --jobs 1.")
		}
		failures = append(failures, failure)
	}
	return failures, nil
}
