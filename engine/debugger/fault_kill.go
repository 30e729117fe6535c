package debugger

import "github.com/indexq/indexq/engine"

// The faults that kill the caller.
const (
	FaultKillBefore FaultKind = 10 // the call does not run
	FaultKillAfter  FaultKind = 11 // the call runs, and is not answered
)

var killBefore = kind{
	name: "kill-before",
	help: "Kill the connector that indexq started, without running the call. Any other client loses its connection.",
	refusal: func(Fault) *engine.Refusal {
		return engine.Refusef(engine.Cancelled, "the connector was killed just before this call (injected by indexq)")
	},
	affect: func(_ Fault, e *Effect) {
		e.KillBefore = true
		e.Drop = true
	},
}

var killAfter = kind{
	name: "kill-after",
	help: "Run the call, then kill the connector that indexq started. Any other client loses its connection.",
	affect: func(_ Fault, e *Effect) {
		e.KillAfter = true
		e.Drop = true
	},
}

// OnKill sets what FaultKillBefore and FaultKillAfter run, or nothing for nil.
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
