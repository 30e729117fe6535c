package faults

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/indexq/indexq/engine/queue"
)

const endOfTime = queue.Time(math.MaxInt64)

// lateWrites holds the writes that LateWrite has put off, the earliest first.
type lateWrites struct {
	mu      sync.Mutex // held while they run, so that no later call overtakes one that is due
	waiting []lateWrite
}

type lateWrite struct {
	due queue.Time
	run func()
}

// Postpone keeps a write until RunLateWrites finds it due, the faults are cleared, or the debugger is closed.
func (d *Debugger) Postpone(due queue.Time, run func()) {
	d.late.mu.Lock()
	defer d.late.mu.Unlock()
	d.late.waiting = append(d.late.waiting, lateWrite{due, run})
	slices.SortStableFunc(d.late.waiting, func(a, b lateWrite) int { return cmp.Compare(a.due, b.due) })
}

// RunLateWrites runs the postponed writes that are due. Call it after moving the clock, and before serving a call.
func (d *Debugger) RunLateWrites(now queue.Time) {
	d.late.mu.Lock()
	defer d.late.mu.Unlock()
	for len(d.late.waiting) > 0 && d.late.waiting[0].due <= now {
		d.late.waiting[0].run()
		d.late.waiting = slices.Delete(d.late.waiting, 0, 1)
	}
}
