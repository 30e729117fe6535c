package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
)

// Held is a request that waits at a breakpoint.
type Held struct {
	Number  int
	Call    queue.Call
	verdict chan *queue.Refusal // nil lets the request run
}

// AddBreakpoint holds each request that f selects.
func (d *Debugger) AddBreakpoint(f filter.Filter) {
	d.change(func() { d.breakpoints = append(d.breakpoints, f) })
}

// HoldIf sets a breakpoint that no filter can express, or removes it for nil. The condition may read the store.
func (d *Debugger) HoldIf(condition func(*queue.Call) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.holdIf = condition
}

// ClearBreakpoints removes every breakpoint, and passes what is held.
func (d *Debugger) ClearBreakpoints() {
	d.change(func() {
		d.breakpoints = nil
		d.stepping = false
		d.releaseAll(nil)
	})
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

// Release ends the hold with that number, or the oldest for 0. The request runs
// unless refusal is set. With step, the next request is held too.
func (d *Debugger) Release(number int, refusal *queue.Refusal, step bool) (released Held, err error) {
	d.change(func() {
		released, err = d.release(number, refusal)
		if err == nil {
			d.stepping = step
		}
	})
	return released, err
}

// release takes a request off d.held and sends its only verdict, so the user is
// never told of a release that did not take effect.
func (d *Debugger) release(number int, refusal *queue.Refusal) (Held, error) {
	i := slices.IndexFunc(d.held, func(h Held) bool { return number == 0 || h.Number == number })
	if i < 0 && number == 0 {
		return Held{}, errors.New("no request is held")
	}
	if i < 0 {
		return Held{}, fmt.Errorf("request %d is not held: its client may have given up", number)
	}
	released := d.held[i]
	d.held = slices.Delete(d.held, i, i+1)
	released.verdict <- refusal
	return released, nil
}

func (d *Debugger) releaseAll(refusal *queue.Refusal) {
	for _, h := range d.held {
		h.verdict <- refusal
	}
	d.held = nil
}

// hold waits until the user releases c, or its client gives up.
func (d *Debugger) hold(ctx context.Context, c *queue.Call) {
	h := Held{Call: *c, verdict: make(chan *queue.Refusal, 1)}
	if c.Wire != nil {
		h.Call.Wire = new(*c.Wire) // others read the copy while c's is written to
	}
	d.change(func() {
		d.lastHeld++
		h.Number = d.lastHeld
		d.held = append(d.held, h)
		if d.closed {
			d.releaseAll(stopping())
		}
	})
	stop := context.AfterFunc(ctx, func() {
		gaveUp := queue.Refusef(queue.Cancelled, "the client gave up while the request was held")
		d.change(func() {
			_, _ = d.release(h.Number, gaveUp) // the user may have released it first
		})
	})
	defer stop()
	refusal := <-h.verdict
	note(c, "held")
	c.Wire.Held = true
	if refusal != nil {
		c.Refuse = refusal
		c.Wire.Injected = true
	}
}
