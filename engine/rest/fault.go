package rest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// FaultKind is a way to spoil a request.
type FaultKind uint8

// The faults.
const (
	Fault429 FaultKind = iota
	Fault500
	Fault503
	FaultDelay      // wait For in real time
	FaultDrop       // apply the call, then close the connection
	FaultProcessing // fail the item after its index call
	FaultSlowSweep  // keep a sweep's operation unfinished For on the store's clock
	FaultQuota      // allow 100 calls in each second of the store's clock
)

const quotaPerSecond = 100

var faultNames = [...]string{"429", "500", "503", "delay", "drop", "processing", "slow-sweep", "quota"}

func (k FaultKind) String() string { return faultNames[k] }

// FaultKinds lists the faults.
func FaultKinds() (kinds []FaultKind) {
	for k := range faultNames {
		kinds = append(kinds, FaultKind(k))
	}
	return kinds
}

// Refusal returns the answer of a fault that refuses, and nil for the others.
func (k FaultKind) Refusal() *engine.Refusal {
	switch k {
	case Fault429:
		return engine.Refusef(engine.ResourceExhausted, "too many requests (injected by indexq)")
	case Fault500:
		return engine.Refusef(engine.Internal, "internal error (injected by indexq)")
	case Fault503:
		return engine.Refusef(engine.Unavailable, "the service is unavailable (injected by indexq)")
	case FaultQuota:
		return engine.Refusef(engine.ResourceExhausted, "over the quota of %d indexing calls a second", quotaPerSecond)
	}
	return nil
}

// Fault spoils the requests that its filter selects.
type Fault struct {
	Kind   FaultKind
	Filter filter.Filter
	Times  int     // how many more; 0 is without end
	Rate   float64 // the share of them; 0 is all
	Seed   uint64
	For    time.Duration

	random *rand.Rand
	second engine.Time
	calls  int // in that second
}

// String writes the fault as the arguments of the fault command.
func (f Fault) String() string {
	words := []string{f.Kind.String(), f.Filter.String()}
	if f.For > 0 {
		words = append(words, "for="+text.Duration(f.For))
	}
	if f.Times > 0 {
		words = append(words, fmt.Sprint("times=", f.Times))
	}
	if f.Rate > 0 {
		words = append(words, fmt.Sprint("rate=", f.Rate, " seed=", f.Seed))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func (f *Fault) strikes(c *engine.Call, now engine.Time) bool {
	if !f.Filter.Call(engine.Entry{Call: *c}) ||
		f.Kind == FaultProcessing && c.Op != engine.OpIndex || f.Kind == FaultSlowSweep && c.Op != engine.OpSweep {
		return false
	}
	if f.Kind == FaultQuota {
		if second := now / engine.Time(time.Second); second != f.second {
			f.second, f.calls = second, 0
		}
		if f.calls++; f.calls <= quotaPerSecond {
			return false
		}
	}
	return f.Rate == 0 || f.random.Float64() < f.Rate
}

// effect is what faults do to a call besides refusing it.
type effect struct {
	delay, unfinishedFor time.Duration
	drop, failProcessing bool
}

// AddFault makes a fault active, after the others.
func (d *Debugger) AddFault(f Fault) {
	f.random = rand.New(rand.NewPCG(f.Seed, 0))
	d.change(func() { d.faults = append(d.faults, &f) })
}

// ClearFaults removes every fault, and finishes the operations that one kept open.
func (d *Debugger) ClearFaults() {
	d.change(func() {
		d.faults = nil
		clear(d.unfinished)
	})
}

// strike lets each fault have its turn, up to the first that refuses.
func (d *Debugger) strike(c *engine.Call, now engine.Time) (e effect) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.faults = slices.DeleteFunc(d.faults, func(f *Fault) (spent bool) {
		if c.Refuse != nil || !f.strikes(c, now) {
			return false
		}
		switch c.Refuse = f.Kind.Refusal(); f.Kind {
		case FaultDelay:
			e.delay += f.For
		case FaultDrop:
			e.drop = true
		case FaultProcessing:
			e.failProcessing = true
		case FaultSlowSweep:
			e.unfinishedFor, c.Wire.Answer = f.For, unfinished
		}
		note(c, "fault "+f.Kind.String())
		spent, f.Times = f.Times == 1, max(0, f.Times-1)
		return spent
	})
	return e
}

func note(c *engine.Call, what string) {
	c.Wire.Note = strings.TrimPrefix(c.Wire.Note+", "+what, ", ")
}

func (d *Debugger) keepUnfinished(seq uint64, now engine.Time, length time.Duration) {
	d.change(func() {
		for earlier, until := range d.unfinished {
			if until <= now {
				delete(d.unfinished, earlier)
			}
		}
		d.unfinished[seq] = now.Add(length)
	})
}

func (d *Debugger) finished(seq uint64, now engine.Time) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.unfinished[seq] <= now
}
