package rest

import (
	"io"
	"iter"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/debugger"
	"github.com/indexq/indexq/engine/transfer"
)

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

// Pull reads a data source through items.list.
//
// Deprecated: use [transfer.Pull].
type Pull = transfer.Pull

// Export writes every item as JSON Lines.
//
// Deprecated: use [transfer.Export].
func Export(w io.Writer, v *engine.View) error { return transfer.Export(w, v, func(string) {}) }

// WriteRecord writes an item as a line of an export.
//
// Deprecated: use [transfer.WriteRecord].
func WriteRecord(w io.Writer, it engine.Item, document []byte, now engine.Time) error {
	return transfer.WriteRecord(w, it, document, now)
}

// Records reads an export, or saved answers of items.list.
//
// Deprecated: use [transfer.Import.Records].
func Records(r io.Reader) iter.Seq2[engine.Record, error] {
	return transfer.Import{AllowEmpty: true}.Records(r)
}

// RecordsOf reads one file after another, where - is standard input.
//
// Deprecated: use [transfer.Import.Files].
func RecordsOf(paths []string) iter.Seq2[engine.Record, error] {
	return transfer.Import{AllowEmpty: true}.Files(paths)
}
