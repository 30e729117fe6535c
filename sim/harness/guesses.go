package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// GuessResult says whether a connector depends on one of the rules that indexq only assumes.
type GuessResult struct {
	Rule string `json:"rule"`
	// Other is the behaviour that was tried instead.
	Other string `json:"other"`
	// Tried is false if no call met the rule, so that its other behaviour could change nothing.
	Tried   bool `json:"tried"`
	Depends bool `json:"depends"`
	// Message and Repeat tell the first failure, if it depends.
	Message string `json:"message,omitempty"`
	Repeat  string `json:"repeat,omitempty"`
}

// tryGuesses runs the seeds again for each guess that their calls have met, with that guess reversed.
func (t *tester) tryGuesses(ctx context.Context, fired queue.Rules) (results []GuessResult, err error) {
	for _, guess := range queue.Guesses() {
		results = append(results, GuessResult{Rule: guess.Rule.IDs()[0], Other: guess.Other, Tried: fired.Has(guess.After)})
		result := &results[len(results)-1]
		if !result.Tried {
			continue
		}
		t.meter.update(func(p *Progress) { p.Guess, p.SeedsPassed = result.Rule, 0 })
		reversed := *t
		reversed.options.Reversed = guess.Rule
		seeds, err := reversed.runSeeds(ctx)
		if err != nil {
			return nil, err
		}
		if failed := seeds[len(seeds)-1].failed; failed != nil {
			f := failed.failure
			result.Depends, result.Repeat = true, f.Repeat
			result.Message = fmt.Sprintf("%s, on seed %d: %s", f.Check, f.Seed, f.Message)
		}
	}
	return results, nil
}

func guessLines(results []GuessResult) []string {
	var depends, independent, unmet []string
	for _, r := range results {
		switch {
		case r.Depends:
			depends = append(depends, fmt.Sprintf("%s, the other way: %s", r.Rule, r.Other),
				"  "+r.Message, "  Repeat it: "+r.Repeat)
		case r.Tried:
			independent = append(independent, r.Rule)
		default:
			unmet = append(unmet, r.Rule)
		}
	}
	return slices.Concat(
		section("The connector depends on these guesses of indexq. Check them against Google's service:", depends),
		section("It passes with each of these guesses reversed:", inRows("", independent)),
		section("None of its calls meets these guesses:", inRows("", unmet)),
	)
}
