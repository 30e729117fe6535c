package harness

import (
	"context"
	"fmt"
	"time"
)

// In real life hours lie between two runs. Here several fit into one second, which breaks a correct connector that
// takes a version, a label or a file's time in whole seconds. So a failure counts only if it also happens when paced:
// with each run, and the change before it, in a later second than the run before. If it does not, the whole test is
// repeated paced.

// awaitNextSecond returns in a later second of real time, even by the coarse clock that gives files their times.
func awaitNextSecond(ctx context.Context, after time.Time) error {
	const coarseTick = 15 * time.Millisecond
	select {
	case <-time.After(time.Until(after.Truncate(time.Second).Add(time.Second + coarseTick))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pace waits, if the history is paced, until the second in which the last run ended is over.
func (p *playing) pace(ctx context.Context) error {
	if !p.paced || len(p.runs) == 0 {
		return nil
	}
	p.onLongWait()
	return p.options.awaitNextSecond(ctx, p.runs[len(p.runs)-1].endedAt)
}

// unconfirmedError says that a failure did not happen in the same way when its history was paced.
type unconfirmedError struct {
	seed  int
	check Check
}

func (e *unconfirmedError) Error() string {
	return fmt.Sprintf("Seed %d failed (%s) when runs followed each other within a second, and not when each had a "+
		"second of its own, so all seeds ran that way. That is harmless if the connector counts time in whole seconds. "+
		"Otherwise it has a race.", e.seed, e.check)
}
