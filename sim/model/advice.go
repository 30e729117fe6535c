package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine/text"
)

// score is the mean of one strategy's runs.
type score struct {
	strategy       Strategy
	failedRuns     int
	calls, fetches int
	// The median delays, in seconds.
	searchable, deleted float64
}

func (s score) work() int { return s.calls + s.fetches }

func scoreOf(strategy Strategy, reports []Report) score {
	total := score{strategy: strategy}
	runs := 0
	for _, r := range reports {
		if r.Strategy != strategy.String() {
			continue
		}
		runs++
		total.calls += r.Calls
		total.fetches += r.Fetches
		total.searchable += r.Searchable.Median
		total.deleted += r.Deleted.Median
		if !r.OK {
			total.failedRuns++
		}
	}
	total.calls /= runs
	total.fetches /= runs
	total.searchable /= float64(runs)
	total.deleted /= float64(runs)
	return total
}

// muchSlower allows for the differences that chance makes between runs.
func muchSlower(delay, other float64) bool { return delay > 1.5*other+60 }

func (s score) muchSlowerThan(other score) bool {
	return muchSlower(s.searchable, other.searchable) || muchSlower(s.deleted, other.deleted)
}

// advise says which strategy fits, from runs of every strategy: the one with the least work among those that
// passed, unless another is much faster and in no way much slower.
func advise(reports []Report) []string {
	var passed []score
	var failed []string
	for _, strategy := range Strategies() {
		if s := scoreOf(strategy, reports); s.failedRuns == 0 {
			passed = append(passed, s)
		} else {
			failed = append(failed, fmt.Sprintf("  %-5s  failed in %s.", strategy, text.Count(s.failedRuns, "run")))
		}
	}
	if len(passed) == 0 {
		return []string{"No strategy fits: each one failed a run. Try a shorter --interval or a higher --quota."}
	}
	slices.SortStableFunc(passed, func(a, b score) int { return cmp.Compare(a.work(), b.work()) })
	best := passed[0]
	for _, s := range passed[1:] {
		if best.muchSlowerThan(s) && !s.muchSlowerThan(best) {
			best = s
		}
	}
	reason := "does the least work, counting calls and fetches together"
	if best != passed[0] {
		reason = fmt.Sprintf("follows the repository much sooner than %s, which does the least work", passed[0].strategy)
	}
	var others []string
	for _, s := range passed {
		if s != best {
			others = append(others, s.comparedWith(best))
		}
	}
	return slices.Concat(others, failed, []string{
		fmt.Sprintf("Best fit: %s, because it %s.", best.strategy, reason),
		fmt.Sprintf("It makes %s calls and %s fetches a run, and needs %s.",
			text.Number(best.calls), text.Number(best.fetches), connectors[best.strategy].needs),
	})
}

func (s score) comparedWith(best score) string {
	line := fmt.Sprintf("  %-5s  makes %.1f times the calls and %.1f times the fetches of %s", s.strategy,
		float64(s.calls)/float64(best.calls), float64(s.fetches)/float64(best.fetches), best.strategy)
	if s.muchSlowerThan(best) {
		line += ", and is much slower"
	}
	return line + ". It needs " + connectors[s.strategy].needs + "."
}
