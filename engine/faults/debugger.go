// Package faults lists what can go wrong for a connector. Its Debugger holds calls at breakpoints and spoils them. The
// server, the simulator and the test harness all use it. It knows calls and the
// store's clock, and nothing of HTTP but status numbers.
//
// Whoever serves a call asks [Debugger.Intercept] or [Debugger.Decide] first,
// stages the call, and then tells [Debugger.Finish].
package faults

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
)

// Debugger holds breakpoints and faults. They act on a connector's calls, never on the user's commands.
type Debugger struct {
	version atomic.Uint64
	closing chan struct{}

	late lateWrites

	mu      sync.Mutex    // guards the rest
	changed chan struct{} // closed and replaced at each change
	closed  bool

	faults     []*activeFault
	ended      []Fault               // used up or cleared, oldest first
	unfinished map[uint64]queue.Time // operations, and when they finish
	kill       func()

	breakpoints []filter.Filter
	holdIf      func(*queue.Call) bool // or nil
	stepping    bool                   // hold the next request, whatever it is
	held        []Held
	lastHeld    int // the number of the newest hold
}

// State is what a debugger is doing.
type State struct {
	Faults      []Fault // the active ones; Times is how many hits each has left
	Breakpoints []filter.Filter
	Stepping    bool
	Held        []Held // oldest first
}

// New returns a debugger with no breakpoints and no faults.
func New() *Debugger {
	return &Debugger{
		closing:    make(chan struct{}),
		changed:    make(chan struct{}),
		unfinished: map[uint64]queue.Time{},
	}
}

// change applies a change under the lock, and wakes whoever waits for one.
func (d *Debugger) change(apply func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	apply()
	d.version.Add(1)
	close(d.changed)
	d.changed = make(chan struct{})
}

// Version rises when the State changes other than by a call.
func (d *Debugger) Version() uint64 { return d.version.Load() }

// State returns a copy of what the debugger is doing.
func (d *Debugger) State() State {
	d.mu.Lock()
	defer d.mu.Unlock()
	state := State{Breakpoints: slices.Clone(d.breakpoints), Stepping: d.stepping, Held: slices.Clone(d.held)}
	for _, active := range d.faults {
		f := active.Fault
		if f.Times > 0 {
			f.Times -= f.Hits
		}
		state.Faults = append(state.Faults, f)
	}
	return state
}

// Close refuses what is held or delayed, now and later. Passing it instead
// would run the very sweep that the user was doubting.
func (d *Debugger) Close() {
	d.change(func() {
		if !d.closed {
			d.closed = true
			close(d.closing)
		}
		d.releaseAll(stopping())
	})
	d.RunLateWrites(endOfTime) // they have been answered, and must not be lost
}

func stopping() *queue.Refusal { return queue.Refusef(queue.Unavailable, "indexq is stopping") }

// Intercept is Decide for a call that arrives in real time. It first waits at
// any breakpoint that selects c, and it waits out the effect's delay.
func (d *Debugger) Intercept(ctx context.Context, c *queue.Call, now func() queue.Time) Effect {
	d.mu.Lock()
	stops := slices.ContainsFunc(d.breakpoints, func(f filter.Filter) bool { return selects(f, c) })
	if d.stepping && c.Source != "" {
		stops, d.stepping = true, false
	}
	holdIf, hasFaults := d.holdIf, len(d.faults) > 0
	d.mu.Unlock()
	if holdIf != nil && holdIf(c) || stops {
		d.hold(ctx, c)
	} else if !hasFaults {
		return Effect{}
	}
	effect := d.Decide(c, now())
	if effect.Delay > 0 {
		// A slow service carries out a call whether or not its client waits.
		select {
		case <-time.After(effect.Delay):
		case <-d.closing:
			c.Refuse = stopping()
			c.Wire.Injected = true
		}
	}
	return effect
}

// selects spares a call that names no data source, such as a request for a token, unless f asks for it by name.
func selects(f filter.Filter, c *queue.Call) bool {
	if c.Source == "" && !f.AsksFor(c.Facts().Route) {
		return false
	}
	return f.Empty() || f.Call(queue.Entry{Call: *c})
}

// note adds to the journal's account of what the debugger did to a call. It gives the call a Wire if it has none.
func note(c *queue.Call, what string) {
	if c.Wire == nil {
		c.Wire = &queue.Wire{}
	}
	if c.Wire.Note != "" {
		c.Wire.Note += ", "
	}
	c.Wire.Note += what
}
