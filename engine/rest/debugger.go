package rest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
)

// Debugger holds a server's breakpoints and faults. They act on the HTTP
// requests that name a data source, never on commands.
type Debugger struct {
	version atomic.Uint64
	closing chan struct{}
	after   func(time.Duration) <-chan time.Time

	mu          sync.Mutex // guards the rest
	closed      bool
	faults      []*Fault
	unfinished  map[uint64]engine.Time // operations, and when they finish
	breakpoints []filter.Filter
	stepping    bool // hold the next request, whatever it is
	held        []Held
	holds       int
	changed     chan struct{} // closed and replaced at each change
}

// Held is a request that waits at a breakpoint.
type Held struct {
	Number  int
	Call    engine.Call
	verdict chan *engine.Refusal
}

// State is what a debugger is doing.
type State struct {
	Faults      []Fault
	Breakpoints []filter.Filter
	Stepping    bool
	Held        []Held // oldest first
}

// NewDebugger returns one with no breakpoints and no faults.
func NewDebugger() *Debugger {
	return &Debugger{closing: make(chan struct{}), after: time.After, unfinished: map[uint64]engine.Time{}, changed: make(chan struct{})}
}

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

// State returns a copy.
func (d *Debugger) State() State {
	d.mu.Lock()
	defer d.mu.Unlock()
	state := State{Breakpoints: slices.Clone(d.breakpoints), Stepping: d.stepping, Held: slices.Clone(d.held)}
	for _, f := range d.faults {
		state.Faults = append(state.Faults, *f)
	}
	return state
}

// AwaitHeld waits until a request is held.
func (d *Debugger) AwaitHeld(ctx context.Context) error {
	for {
		d.mu.Lock()
		held, changed := len(d.held), d.changed
		d.mu.Unlock()
		if held > 0 {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-d.closing:
			return errors.New("the server is stopping")
		}
	}
}

// AddBreakpoint holds each request that f selects.
func (d *Debugger) AddBreakpoint(f filter.Filter) {
	d.change(func() { d.breakpoints = append(d.breakpoints, f) })
}

// ClearBreakpoints removes every breakpoint, and passes what is held.
func (d *Debugger) ClearBreakpoints() {
	d.change(func() {
		d.breakpoints, d.stepping = nil, false
		d.releaseAll(nil)
	})
}

func (d *Debugger) releaseAll(refusal *engine.Refusal) {
	for _, h := range d.held {
		h.verdict <- refusal
	}
	d.held = nil
}

// Release ends the hold with that number, or the oldest for 0. The request runs
// unless refusal is set. With step, the next request is held too.
func (d *Debugger) Release(number int, refusal *engine.Refusal, step bool) (released Held, err error) {
	d.change(func() {
		i := slices.IndexFunc(d.held, func(h Held) bool { return number == 0 || h.Number == number })
		switch {
		case i >= 0:
			released, d.stepping = d.held[i], step
			released.verdict <- refusal
			d.held = slices.Delete(d.held, i, i+1)
		case number == 0:
			err = errors.New("no request is held")
		default:
			err = fmt.Errorf("request %d is not held: its client may have given up", number)
		}
	})
	return released, err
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
}

// intercept runs breakpoints, then faults. It may refuse c.
func (d *Debugger) intercept(ctx context.Context, c *engine.Call, now func() engine.Time) (e effect) {
	d.mu.Lock()
	stops := d.stepping || slices.ContainsFunc(d.breakpoints, func(f filter.Filter) bool { return f.Call(engine.Entry{Call: *c}) })
	faulty := len(d.faults) > 0
	d.stepping = false
	d.mu.Unlock()
	if stops {
		d.hold(ctx, c)
	}
	if faulty || stops {
		e = d.strike(c, now())
	}
	if e.delay > 0 {
		// A slow service carries out a call whether or not its client waits.
		select {
		case <-d.after(e.delay):
		case <-d.closing:
			c.Refuse = stopping()
		}
	}
	return e
}

func stopping() *engine.Refusal { return engine.Refusef(engine.Unavailable, "indexq is stopping") }

// hold waits for a verdict. Whoever takes a request off d.held sends its only
// one, so the user is never told of a release that did not take effect.
func (d *Debugger) hold(ctx context.Context, c *engine.Call) {
	h := Held{Call: *c, verdict: make(chan *engine.Refusal, 1)}
	h.Call.Wire = new(*c.Wire)
	d.change(func() {
		d.holds++
		h.Number = d.holds
		if d.held = append(d.held, h); d.closed {
			d.releaseAll(stopping())
		}
	})
	stop := context.AfterFunc(ctx, func() {
		d.change(func() {
			if i := slices.IndexFunc(d.held, func(other Held) bool { return other.Number == h.Number }); i >= 0 {
				h.verdict <- engine.Refusef(engine.Cancelled, "the client gave up while the request was held")
				d.held = slices.Delete(d.held, i, i+1)
			}
		})
	})
	defer stop()
	verdict := <-h.verdict
	if note(c, "held"); verdict != nil {
		c.Refuse = verdict
	}
}
