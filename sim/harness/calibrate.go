package harness

import (
	"context"
	"errors"
	"slices"

	"github.com/indexq/indexq/sim/diff"
)

// calibration is what the first run shows of a connector.
type calibration struct {
	// needs is how many runs it takes to index a small, plain repository from nothing.
	needs int
	sends sent
	// oneCallAtATime says that it has shown no threads for which a fault would have to wait.
	oneCallAtATime bool
	// isListing says that it is a ListingConnector, which cannot work under the SDK's runOnce.
	isListing bool
}

// calibrate runs the connector alone, before anything else, for as long as that adds to the index. It returns the
// playback if the connector fails there already.
func (t *tester) calibrate(ctx context.Context) (failed *playback, err error) {
	t.calibration = calibration{needs: 1, sends: sent{text: !slices.Contains(t.options.IgnoredFields, diff.TextField)}}
	return t.inFirstRound(ctx, func(b *branch) error { return b.calibrate(ctx) })
}

// inFirstRound gives use a new branch on a small, plain repository. It returns the playback if use finds a failure.
func (t *tester) inFirstRound(ctx context.Context, use func(*branch) error) (failed *playback, err error) {
	h, _ := t.drawHistory(t.options.FirstSeed, 1, nil)
	b, err := t.begin(ctx, h, t.paced)
	if err != nil {
		return nil, err
	}
	b.played = []step{{}}
	err = b.changeRepository(ctx)
	if err == nil {
		err = use(b)
	}
	if b.failure != nil {
		failed = b.playback
	}
	return failed, errors.Join(err, b.session.close())
}

func (b *branch) calibrate(ctx context.Context) error {
	const mostRuns = 5
	for indexed := 0; len(b.runs) < mostRuns; {
		run, err := b.run(ctx, nil)
		if err != nil {
			return err
		}
		b.failure = checkEnding(b.trace())
		b.calibration.isListing = b.isListing(run)
		switch {
		case b.failure != nil:
			return b.tellFailure(ctx)
		case b.calibration.isListing, len(run.index) == indexed && (indexed > 0 || run.tally.progressed == 0):
			return nil
		}
		indexed = len(run.index)
		if indexed > 0 {
			b.calibration.needs = run.attempt
		}
		for _, item := range run.index {
			b.calibration.sends.names = b.calibration.sends.names || item.nameOf() != ""
		}
		b.calibration.oneCallAtATime = !b.server.listener.overlapped.Load()
		differences, err := b.againstTruth(ctx, run.index, b.truths[0])
		if err != nil || b.truths[0].known() && len(differences) == 0 && indexed > 0 {
			return err
		}
	}
	return nil
}
