package faults

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Fault spoils the calls that its filter selects.
type Fault struct {
	Kind   Kind
	Filter filter.Filter
	// Select, if set, chooses the calls in place of Filter. It must not use the debugger.
	Select func(*queue.Call) bool

	After int     // how many selected calls pass before the first hit
	Times int     // how many calls it hits; 0 is without end
	Rate  float64 // the share of calls that it hits; 0 is all
	Seed  uint64  // of that share
	For   time.Duration

	Status    int // of Refusal and Outage; 0 is 503
	PerSecond int // of Quota; 0 is production's 100

	// Hits is how many calls it has spoiled. The debugger counts it.
	Hits int
}

// activeFault is a fault with what it has seen so far.
type activeFault struct {
	Fault
	selected int            // calls so far
	repeats  map[uint64]int // how often each call has been seen, by its identity; for Rate
	// Quota and Outage count the calls since a time.
	since queue.Time
	calls int
}

func (f *Fault) selects(c *queue.Call) bool {
	if f.Select != nil {
		return f.Select(c)
	}
	return selects(f.Filter, c)
}

// hits counts c, and reports whether the fault spoils it.
func (f *activeFault) hits(c *queue.Call, now queue.Time) bool {
	only := kinds[f.Kind].only
	if only != nil && !slices.Contains(only, c.Op) || f.Kind == LateWrite && !c.Asynchronous || !f.selects(c) {
		return false
	}
	f.selected++
	return f.selected > f.After && f.due(now) && (f.Rate == 0 || f.draw(c) < f.Rate)
}

// spoil applies the fault to c, and records that for the journal.
func (f Fault) spoil(c *queue.Call, now queue.Time, effect *Effect) {
	f.affect(effect)
	note(c, "fault "+f.name())
	c.Wire.Fault = f.name()
	c.Wire.Dropped = c.Wire.Dropped || effect.Drop
	if effect.UnfinishedFor > 0 {
		c.Wire.UnfinishedUntil = now.Add(effect.UnfinishedFor)
	}
	c.Refuse = f.Refusal()
	if c.Refuse != nil {
		c.Wire.Injected = true
		c.Wire.Status = f.Status
	}
}

func (f *activeFault) usedUp() bool { return f.Times > 0 && f.Hits == f.Times }

// AddFault makes a fault active, after the others.
func (d *Debugger) AddFault(f Fault) {
	f.Hits = 0
	d.change(func() { d.faults = append(d.faults, &activeFault{Fault: f, repeats: map[uint64]int{}}) })
}

// ClearFaults removes every fault, and finishes the operations that one kept unfinished.
func (d *Debugger) ClearFaults() {
	d.change(func() {
		for _, f := range d.faults {
			d.remember(f.Fault)
		}
		d.faults = nil
		clear(d.unfinished)
	})
	d.RunLateWrites(endOfTime)
}

// remember keeps a fault that has ended. A server may run for months, so the oldest are forgotten.
func (d *Debugger) remember(f Fault) {
	const kept = 1000
	d.ended = append(d.ended[max(0, len(d.ended)+1-kept):], f)
}

// History returns the faults as they were added, with their hits: first the
// last 1,000 that were used up or cleared, then the active ones.
func (d *Debugger) History() []Fault {
	d.mu.Lock()
	defer d.mu.Unlock()
	history := slices.Clone(d.ended)
	for _, f := range d.faults {
		history = append(history, f.Fault)
	}
	return history
}

// Unfired returns the faults of the History that hit no call. A test that relied on one proved nothing.
func (d *Debugger) Unfired() []Fault {
	return slices.DeleteFunc(d.History(), func(f Fault) bool { return f.Hits > 0 })
}

// Decide gives each fault its turn at c, up to the first that refuses it by
// setting c.Refuse. It never waits, so it serves virtual time too.
func (d *Debugger) Decide(c *queue.Call, now queue.Time) Effect {
	effect := d.applyFaults(c, now)
	if effect.KillBefore {
		d.killCaller()
	}
	return effect
}

func (d *Debugger) applyFaults(c *queue.Call, now queue.Time) Effect {
	d.mu.Lock()
	defer d.mu.Unlock()
	var effect Effect
	for _, f := range d.faults {
		if c.Refuse != nil || !f.hits(c, now) {
			continue
		}
		f.Hits++
		f.spoil(c, now, &effect)
		if f.usedUp() {
			d.remember(f.Fault)
		}
	}
	d.faults = slices.DeleteFunc(d.faults, (*activeFault).usedUp)
	return effect
}

// Finish carries out the part of an effect that follows its call.
func (d *Debugger) Finish(entry *queue.Entry, effect Effect) {
	if effect.UnfinishedFor > 0 && (entry.Refusal == nil || FailedByOperation(entry)) {
		d.change(func() {
			maps.DeleteFunc(d.unfinished, func(_ uint64, ends queue.Time) bool { return ends <= entry.At })
			d.unfinished[entry.Seq] = entry.Call.Facts().UnfinishedUntil
		})
	}
	if effect.KillAfter {
		d.killCaller()
	}
}

// OnKill sets what KillBefore and KillAfter run, or nothing for nil.
// It runs on the goroutine that serves the call, which waits for it.
func (d *Debugger) OnKill(kill func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.kill = kill
}

func (d *Debugger) killCaller() {
	d.mu.Lock()
	kill := d.kill
	d.mu.Unlock()
	if kill != nil {
		kill()
	}
}

// FailedByOperation reports whether a call was refused by way of its operation, and not of its answer.
func FailedByOperation(e *queue.Entry) bool {
	return e.Refusal != nil && e.Call.Facts().Fault == FailedOperation.String()
}

// OperationEnds returns when the operation of the call numbered seq finishes.
// That is 0, or another time in the past, unless a slow sweep keeps it unfinished.
func (d *Debugger) OperationEnds(seq uint64) queue.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.unfinished[seq]
}

// draw returns a number in [0, 1) that depends only on the fault, on which call
// c is, and on how often that same call has come before. A stream of random
// numbers would hand them out in the order of arrival, which threads change.
func (f *activeFault) draw(c *queue.Call) float64 {
	// The identity is what a retry of c would share with it. It takes in the fault's name, so that two faults with one
	// seed do not hit the same calls.
	identity := fnv.New64a()
	fmt.Fprintf(identity, "%s\x00%s\x00%s\x00%s\x00%s\x00", f.name(), c.Name(), c.Source, c.ID, c.Queue)
	id := identity.Sum64()
	f.repeats[id]++
	// The seed and the count are small numbers, so each is first spread over all its bits.
	const spread = 0x9e3779b97f4a7c15
	random := rand.NewPCG(id^f.Seed*spread, uint64(f.repeats[id])*spread)
	return float64(random.Uint64()>>11) / (1 << 53)
}

// UnfiredWarnings returns a sentence for each fault that hit no call, to print at the end of a run.
func (d *Debugger) UnfiredWarnings() (warnings []string) {
	for _, f := range d.Unfired() {
		const format = "\"fault %s\" never fired, so this run says nothing about how a connector handles it"
		warnings = append(warnings, fmt.Sprintf(format, text.Safe(f.String())))
	}
	return warnings
}
