package debugger

import (
	"maps"

	"github.com/indexq/indexq/engine"
)

// FaultSlowSweep keeps a sweep's operation unfinished for Fault.For on the store's clock.
const FaultSlowSweep FaultKind = 6

var slowSweep = kind{
	name:     "slow-sweep",
	help:     "Run a sweep, but report its operation as unfinished for=DURATION on the store's clock.",
	only:     engine.OpSweep,
	needsFor: true,
	affect:   func(f Fault, e *Effect) { e.UnfinishedFor = f.For },
}

// OperationEnds returns when the operation of the call numbered seq finishes.
// That is 0, or another time in the past, unless a slow sweep keeps it unfinished.
func (d *Debugger) OperationEnds(seq uint64) engine.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.unfinished[seq]
}

func (d *Debugger) keepUnfinished(seq uint64, now, until engine.Time) {
	d.change(func() {
		maps.DeleteFunc(d.unfinished, func(_ uint64, ends engine.Time) bool { return ends <= now })
		d.unfinished[seq] = until
	})
}
