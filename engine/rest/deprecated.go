package rest

import "github.com/indexq/indexq/engine/debugger"

// Debugger holds a server's breakpoints and faults.
//
// Deprecated: use [debugger.Debugger].
type Debugger = debugger.Debugger

// Held is a request that waits at a breakpoint.
//
// Deprecated: use [debugger.Held].
type Held = debugger.Held

// State is what a debugger is doing.
//
// Deprecated: use [debugger.State].
type State = debugger.State

// Fault spoils the requests that its filter selects.
//
// Deprecated: use [debugger.Fault].
type Fault = debugger.Fault

// FaultKind is a way to spoil a request.
//
// Deprecated: use [debugger.FaultKind].
type FaultKind = debugger.FaultKind

// The faults.
//
// Deprecated: use the constants of package debugger.
const (
	Fault429        = debugger.Fault429
	Fault500        = debugger.Fault500
	Fault503        = debugger.Fault503
	FaultDelay      = debugger.FaultDelay
	FaultDrop       = debugger.FaultDrop
	FaultProcessing = debugger.FaultProcessing
	FaultSlowSweep  = debugger.FaultSlowSweep
	FaultQuota      = debugger.FaultQuota
)

// NewDebugger returns a debugger with no breakpoints and no faults.
//
// Deprecated: use [debugger.New].
func NewDebugger() *Debugger { return debugger.New() }

// FaultKinds lists the faults up to FaultQuota.
//
// Deprecated: use [debugger.FaultKinds], which lists all.
func FaultKinds() []FaultKind { return debugger.FaultKinds()[:FaultQuota+1] }
