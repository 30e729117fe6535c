package faults

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// Kind is a thing that goes wrong for a connector. This is the one list of them: the fault command, the simulator
// and indexq test all choose from it. No store holds these numbers.
type Kind uint8

// The kinds. The debugger brings about those up to KillAfter. The others happen outside the service, so the
// simulator and the harness bring them about.
const (
	Status429 Kind = iota
	Status500
	Status503
	Delay           // the call waits Fault.For in real time
	Drop            // the call runs, and its connection closes without an answer
	Processing      // an index call succeeds, and the item then goes to ERROR
	SlowSweep       // a sweep's operation stays unfinished for Fault.For on the store's clock
	Quota           // only Fault.PerSecond calls pass in a second of the store's clock
	Refusal         // the call is refused with Fault.Status
	Outage          // calls are refused from the first that is selected until Fault.For has passed
	FailedOperation // a write is not applied, and its operation ends in an error, after Fault.For if set
	LateWrite       // an ASYNCHRONOUS write is answered at once, and applied after Fault.For on the store's clock
	KillBefore      // the caller dies, and the call does not run
	KillAfter       // the call runs, and the caller dies before the answer

	Unreadable      // a file or a folder cannot be read
	RepoRefusal     // the repository refuses one request
	RepoOutage      // the repository refuses requests for a while
	RepoCut         // an answer of the repository breaks off
	RepoReset       // the repository resets a connection
	ChangeDuringRun // the repository changes while a call is held
	LostState       // the connector's checkpoints are gone
	Upgrade         // an earlier version of the connector has filled the index
	BatchOrder      // the calls of each batch run from last to first
)

// kinds says how each kind is written, and which calls it applies to. Its behaviour is in due, Refusal and affect.
var kinds = [...]struct {
	name     string
	duration need       // whether it takes Fault.For
	only     []queue.Op // nil for all
}{
	Status429:       {name: "429"},
	Status500:       {name: "500"},
	Status503:       {name: "503"},
	Delay:           {name: "delay", duration: required},
	Drop:            {name: "drop"},
	Processing:      {name: "processing", only: []queue.Op{queue.OpIndex}},
	SlowSweep:       {name: "slow-sweep", duration: required, only: []queue.Op{queue.OpSweep}},
	Quota:           {name: "quota"},
	Refusal:         {name: "refusal"},
	Outage:          {name: "outage", duration: required},
	FailedOperation: {name: "failed-operation", duration: optional, only: writes},
	LateWrite:       {name: "late-write", duration: required},
	KillBefore:      {name: "kill-before"},
	KillAfter:       {name: "kill-after"},

	Unreadable:      {name: "unreadable"},
	RepoRefusal:     {name: "repo-refusal"},
	RepoOutage:      {name: "repo-outage"},
	RepoCut:         {name: "repo-cut"},
	RepoReset:       {name: "repo-reset"},
	ChangeDuringRun: {name: "change-during-run"},
	LostState:       {name: "lost-state"},
	Upgrade:         {name: "upgrade"},
	BatchOrder:      {name: "batch-order"},
}

type need uint8

const (
	never need = iota
	optional
	required
)

var writes = []queue.Op{queue.OpIndex, queue.OpDelete, queue.OpSweep, queue.OpUnreserve}

const productionQuota = 100

// due reports whether a selected call is hit.
func (f *activeFault) due(now queue.Time) bool {
	switch f.Kind {
	case Quota:
		if second := now - now%queue.Time(time.Second); second != f.since {
			f.since, f.calls = second, 0
		}
		f.calls++
		return f.calls > cmp.Or(f.PerSecond, productionQuota)
	case Outage:
		if f.calls == 0 {
			f.since = now
		}
		f.calls++
		return now.Sub(f.since) < f.For
	}
	return true
}

// Refusal returns the answer of a fault that refuses calls, and nil for the others.
func (f Fault) Refusal() *queue.Refusal {
	switch f.Kind {
	case Status429:
		return statusRefusal(http.StatusTooManyRequests)
	case Status500:
		return statusRefusal(http.StatusInternalServerError)
	case Status503, Refusal, Outage:
		return statusRefusal(cmp.Or(f.Status, http.StatusServiceUnavailable))
	case Quota:
		limit := cmp.Or(f.PerSecond, productionQuota)
		return queue.Refusef(queue.ResourceExhausted, "over the quota of %d indexing calls a second", limit)
	case FailedOperation:
		return queue.Refusef(queue.Internal, "the operation failed (injected by indexq)")
	case KillBefore:
		return queue.Refusef(queue.Cancelled, "the connector was killed just before this call (injected by indexq)")
	}
	return nil
}

// affect adds whatever else happens to a call that is hit.
func (f Fault) affect(e *Effect) {
	switch f.Kind {
	case Delay:
		e.Delay += f.For
	case Drop:
		e.Drop = true
	case Processing:
		e.FailProcessing = true
	case SlowSweep, FailedOperation:
		e.UnfinishedFor = f.For
	case LateWrite:
		e.Late, e.UnfinishedFor = true, f.For
	case KillBefore:
		e.Drop, e.KillBefore = true, true
	case KillAfter:
		e.Drop, e.KillAfter = true, true
	}
}

// Effect is what faults do to a call besides refusing it. Whoever serves the call carries it out.
type Effect struct {
	// Delay is how long the call waits before it runs.
	Delay time.Duration
	// Drop says that the caller gets no answer.
	Drop bool
	// FailProcessing says to follow a successful index call with a queue.OpFail.
	FailProcessing bool
	// UnfinishedFor is how long a sweep's operation stays unfinished, on the store's clock.
	UnfinishedFor time.Duration
	// Late says to answer the call, and to run it only when its operation finishes. See Debugger.Postpone.
	Late bool
	// KillBefore and KillAfter say that the caller dies at this call. The debugger runs the function given to OnKill.
	KillBefore, KillAfter bool
}

// Kinds lists the kinds that the debugger brings about.
func Kinds() (all []Kind) {
	for k := range KillAfter + 1 {
		all = append(all, k)
	}
	return all
}

func (k Kind) String() string { return kinds[k].name }

// Refusal returns the answer of a kind that refuses calls, and nil for the others.
func (k Kind) Refusal() *queue.Refusal { return Fault{Kind: k}.Refusal() }

func statusRefusal(status int) *queue.Refusal {
	message := cmp.Or(strings.ToLower(http.StatusText(status)), fmt.Sprint("status ", status))
	switch status {
	case http.StatusInternalServerError:
		message = "internal error"
	case http.StatusServiceUnavailable:
		message = "the service is unavailable"
	}
	return queue.Refusef(queue.CodeOf(status), "%s (injected by indexq)", message)
}
