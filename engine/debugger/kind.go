package debugger

import (
	"time"

	"github.com/indexq/indexq/engine"
)

// FaultKind is a way to spoil a call.
type FaultKind uint8

// kinds lists every kind of fault, in the order of their constants. Parsing,
// the fault command and its help all follow from this list.
var kinds = [...]kind{
	Fault429:        fixedStatus(429),
	Fault500:        fixedStatus(500),
	Fault503:        fixedStatus(503),
	FaultDelay:      delay,
	FaultDrop:       drop,
	FaultProcessing: processing,
	FaultSlowSweep:  slowSweep,
	FaultQuota:      quota,
	FaultStatus:     anyStatus,
	FaultOutage:     outage,
	FaultKillBefore: killBefore,
	FaultKillAfter:  killAfter,
}

// kind defines a FaultKind.
type kind struct {
	name     string
	help     string
	only     engine.Op // the one call that it applies to, or 0 for all
	needsFor bool

	// due says whether a selected call is hit. Nil means always. It may keep state in f.window.
	due func(f *activeFault, now engine.Time) bool
	// refusal is the answer to a call that is hit. Nil lets the call run.
	refusal func(f Fault) *engine.Refusal
	// affect adds whatever else happens to the call. It may be nil.
	affect func(f Fault, e *Effect)
}

// Effect is what faults do to a call besides refusing it. Whoever serves the call carries it out.
type Effect struct {
	// Delay is how long the call waits before it runs.
	Delay time.Duration
	// Drop says that the caller gets no answer.
	Drop bool
	// FailProcessing says to follow a successful index call with an engine.OpFail.
	FailProcessing bool
	// UnfinishedFor is how long a sweep's operation stays unfinished, on the store's clock.
	UnfinishedFor time.Duration
	// KillBefore and KillAfter say that the caller dies at this call. The debugger runs the function given to OnKill.
	KillBefore, KillAfter bool
}

// FaultKinds lists the kinds of fault.
func FaultKinds() []FaultKind {
	all := make([]FaultKind, len(kinds))
	for i := range all {
		all[i] = FaultKind(i)
	}
	return all
}

func (k FaultKind) String() string { return kinds[k].name }

// Help says in a sentence what the kind does.
func (k FaultKind) Help() string { return kinds[k].help }

// Refusal returns the answer of a kind that refuses calls, and nil for the others.
func (k FaultKind) Refusal() *engine.Refusal { return Fault{Kind: k}.Refusal() }
