package debugger

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// FaultKind is a thing that goes wrong for a connector. This is the one list of them: the fault command, the simulator
// and indexq test all choose from it. No store holds these numbers.
type FaultKind uint8

// The kinds. The debugger brings about those up to FaultKillAfter. The others happen outside the service, so the
// simulator and the harness bring them about.
const (
	Fault429 FaultKind = iota
	Fault500
	Fault503
	FaultDelay           // the call waits Fault.For in real time
	FaultDrop            // the call runs, and its connection closes without an answer
	FaultProcessing      // an index call succeeds, and the item then goes to ERROR
	FaultSlowSweep       // a sweep's operation stays unfinished for Fault.For on the store's clock
	FaultQuota           // only Fault.PerSecond calls pass in a second of the store's clock
	FaultStatus          // the call is refused with Fault.Status
	FaultOutage          // calls are refused from the first that is selected until Fault.For has passed
	FaultFailedOperation // a write is not applied, and its operation ends in an error, after Fault.For if set
	FaultLateWrite       // an ASYNCHRONOUS write is answered at once, and applied after Fault.For on the store's clock
	FaultKillBefore      // the caller dies, and the call does not run
	FaultKillAfter       // the call runs, and the caller dies before the answer

	FaultUnreadable      // a file or a folder cannot be read
	FaultRepoRefusal     // the repository refuses one request
	FaultRepoOutage      // the repository refuses requests for a while
	FaultRepoCut         // an answer of the repository breaks off
	FaultRepoReset       // the repository resets a connection
	FaultChangeDuringRun // the repository changes while a call is held
	FaultLostState       // the connector's checkpoints are gone
	FaultUpgrade         // an earlier version of the connector has filled the index
	FaultBatchOrder      // the calls of each batch run from last to first
)

const productionQuota = 100

var kinds = [...]kind{
	Fault429: fixedStatus(http.StatusTooManyRequests),
	Fault500: fixedStatus(http.StatusInternalServerError),
	Fault503: fixedStatus(http.StatusServiceUnavailable),
	FaultDelay: {
		name:     "delay",
		duration: required,
		affect:   func(f Fault, e *Effect) { e.Delay += f.For },
	},
	FaultDrop: {
		name:   "drop",
		affect: func(_ Fault, e *Effect) { e.Drop = true },
	},
	FaultProcessing: {
		name:   "processing",
		only:   []queue.Op{queue.OpIndex},
		affect: func(_ Fault, e *Effect) { e.FailProcessing = true },
	},
	FaultSlowSweep: {
		name:     "slow-sweep",
		only:     []queue.Op{queue.OpSweep},
		duration: required,
		affect:   func(f Fault, e *Effect) { e.UnfinishedFor = f.For },
	},
	FaultQuota: {
		name: "quota",
		due: func(f *activeFault, now queue.Time) bool {
			if second := now - now%queue.Time(time.Second); second != f.window.start {
				f.window = window{start: second}
			}
			f.window.calls++
			return f.window.calls > cmp.Or(f.PerSecond, productionQuota)
		},
		refusal: func(f Fault) *queue.Refusal {
			limit := cmp.Or(f.PerSecond, productionQuota)
			return queue.Refusef(queue.ResourceExhausted, "over the quota of %d indexing calls a second", limit)
		},
	},
	FaultStatus: {name: "refusal", refusal: chosenStatus},
	FaultOutage: {
		name:     "outage",
		duration: required,
		due: func(f *activeFault, now queue.Time) bool {
			if f.window.calls == 0 {
				f.window.start = now
			}
			f.window.calls++
			return now.Sub(f.window.start) < f.For
		},
		refusal: chosenStatus,
	},
	FaultFailedOperation: {
		name:     "failed-operation",
		only:     []queue.Op{queue.OpIndex, queue.OpDelete, queue.OpSweep, queue.OpUnreserve},
		duration: optional,
		refusal: func(Fault) *queue.Refusal {
			return queue.Refusef(queue.Internal, "the operation failed (injected by indexq)")
		},
		affect: func(f Fault, e *Effect) { e.UnfinishedFor = f.For },
	},
	FaultLateWrite: {
		name:             "late-write",
		onlyAsynchronous: true,
		duration:         required,
		affect: func(f Fault, e *Effect) {
			e.Late = true
			e.UnfinishedFor = f.For
		},
	},
	FaultKillBefore: {
		name: "kill-before",
		refusal: func(Fault) *queue.Refusal {
			return queue.Refusef(queue.Cancelled, "the connector was killed just before this call (injected by indexq)")
		},
		affect: func(_ Fault, e *Effect) {
			e.KillBefore = true
			e.Drop = true
		},
	},
	FaultKillAfter: {
		name: "kill-after",
		affect: func(_ Fault, e *Effect) {
			e.KillAfter = true
			e.Drop = true
		},
	},

	FaultUnreadable:      {name: "unreadable"},
	FaultRepoRefusal:     {name: "repo-refusal"},
	FaultRepoOutage:      {name: "repo-outage"},
	FaultRepoCut:         {name: "repo-cut"},
	FaultRepoReset:       {name: "repo-reset"},
	FaultChangeDuringRun: {name: "change-during-run"},
	FaultLostState:       {name: "lost-state"},
	FaultUpgrade:         {name: "upgrade"},
	FaultBatchOrder:      {name: "batch-order"},
}

type need uint8

const (
	never need = iota
	optional
	required
)

// kind defines a FaultKind.
type kind struct {
	name     string
	only     []queue.Op // the calls that it applies to, or nil for all
	duration need       // whether it takes Fault.For
	// onlyAsynchronous spares all but the writes with that mode.
	onlyAsynchronous bool

	// due says whether a selected call is hit. Nil means always. It may keep state in f.window.
	due func(f *activeFault, now queue.Time) bool
	// refusal is the answer to a call that is hit. Nil lets the call run.
	refusal func(f Fault) *queue.Refusal
	// affect adds whatever else happens to the call. It may be nil.
	affect func(f Fault, e *Effect)
}

// Effect is what faults do to a call besides refusing it. Whoever serves the call carries it out.
type Effect struct {
	// Delay is how long the call waits before it runs.
	Delay time.Duration
	// Drop says that the caller gets no answer.
	Drop bool
	// FailProcessing says to follow a successful index call with an queue.OpFail.
	FailProcessing bool
	// UnfinishedFor is how long a sweep's operation stays unfinished, on the store's clock.
	UnfinishedFor time.Duration
	// Late says to answer the call, and to run it only when its operation finishes. See Debugger.Postpone.
	Late bool
	// KillBefore and KillAfter say that the caller dies at this call. The debugger runs the function given to OnKill.
	KillBefore, KillAfter bool
}

// FaultKinds lists the kinds that the debugger brings about.
func FaultKinds() []FaultKind {
	all := make([]FaultKind, FaultKillAfter+1)
	for i := range all {
		all[i] = FaultKind(i)
	}
	return all
}

func (k FaultKind) String() string { return kinds[k].name }

// Refusal returns the answer of a kind that refuses calls, and nil for the others.
func (k FaultKind) Refusal() *queue.Refusal { return Fault{Kind: k}.Refusal() }

func chosenStatus(f Fault) *queue.Refusal {
	return statusRefusal(cmp.Or(f.Status, http.StatusServiceUnavailable))
}

func fixedStatus(status int) kind {
	return kind{
		name:    strconv.Itoa(status),
		refusal: func(Fault) *queue.Refusal { return statusRefusal(status) },
	}
}

var statusCodes = map[int]queue.Code{
	http.StatusBadRequest:          queue.InvalidArgument,
	http.StatusForbidden:           queue.PermissionDenied,
	http.StatusNotFound:            queue.NotFound,
	http.StatusTooManyRequests:     queue.ResourceExhausted,
	499:                            queue.Cancelled,
	http.StatusInternalServerError: queue.Internal,
	http.StatusNotImplemented:      queue.Unimplemented,
	http.StatusBadGateway:          queue.BadGateway,
	http.StatusGatewayTimeout:      queue.DeadlineExceeded,
	http.StatusUnauthorized:        queue.Unauthenticated,
	http.StatusConflict:            queue.Aborted,
	http.StatusServiceUnavailable:  queue.Unavailable,
}

func statusRefusal(status int) *queue.Refusal {
	message := cmp.Or(strings.ToLower(http.StatusText(status)), fmt.Sprint("status ", status))
	switch status {
	case http.StatusInternalServerError:
		message = "internal error"
	case http.StatusServiceUnavailable:
		message = "the service is unavailable"
	}
	return queue.Refusef(cmp.Or(statusCodes[status], queue.Unknown), "%s (injected by indexq)", message)
}
