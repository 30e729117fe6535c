package harness

import (
	"context"
	"errors"
	"slices"

	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
)

// calibration is what the first run shows of a connector.
type calibration struct {
	// needs is how many runs it takes to index a small, plain repository from nothing.
	needs int
	sends sent
	// oneCallAtATime says that it has shown no threads for which a fault would have to wait.
	oneCallAtATime bool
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
		if t.isListing(run) {
			return nil, errListing
		}
		if len(run.index) == indexed && (indexed > 0 || run.tally.progressed == 0) {
			break
		}
		indexed = len(run.index)
		t.calibration.note(run)
		t.calibration.oneCallAtATime = !b.server.listener.overlapped.Load()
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
