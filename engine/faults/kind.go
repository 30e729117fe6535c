package faults

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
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

const productionQuota = 100

var kinds = [...]kind{
	Status429: fixedStatus(http.StatusTooManyRequests),
	Status500: fixedStatus(http.StatusInternalServerError),
	Status503: fixedStatus(http.StatusServiceUnavailable),
	Delay: {
		name:     "delay",
		duration: required,
		affect:   func(f Fault, e *Effect) { e.Delay += f.For },
	},
	Drop: {
		name:   "drop",
		affect: func(_ Fault, e *Effect) { e.Drop = true },
	},
	Processing: {
		name:   "processing",
		only:   []queue.Op{queue.OpIndex},
		affect: func(_ Fault, e *Effect) { e.FailProcessing = true },
	},
	SlowSweep: {
		name:     "slow-sweep",
		only:     []queue.Op{queue.OpSweep},
		duration: required,
		affect:   func(f Fault, e *Effect) { e.UnfinishedFor = f.For },
	},
	Quota: {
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
	Refusal: {name: "refusal", refusal: chosenStatus},
	Outage: {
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
	FailedOperation: {
		name:     "failed-operation",
		only:     []queue.Op{queue.OpIndex, queue.OpDelete, queue.OpSweep, queue.OpUnreserve},
		duration: optional,
		refusal: func(Fault) *queue.Refusal {
			return queue.Refusef(queue.Internal, "the operation failed (injected by indexq)")
		},
		affect: func(f Fault, e *Effect) { e.UnfinishedFor = f.For },
	},
	LateWrite: {
		name:             "late-write",
		onlyAsynchronous: true,
		duration:         required,
		affect: func(f Fault, e *Effect) {
			e.Late = true
			e.UnfinishedFor = f.For
		},
	},
	KillBefore: {
		name: "kill-before",
		refusal: func(Fault) *queue.Refusal {
			return queue.Refusef(queue.Cancelled, "the connector was killed just before this call (injected by indexq)")
		},
		affect: func(_ Fault, e *Effect) {
			e.KillBefore = true
			e.Drop = true
		},
	},
	KillAfter: {
		name: "kill-after",
		affect: func(_ Fault, e *Effect) {
			e.KillAfter = true
			e.Drop = true
		},
	},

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

// kind defines a Kind.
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

// Kinds lists the kinds that the debugger brings about.
func Kinds() []Kind {
	all := make([]Kind, KillAfter+1)
	for i := range all {
		all[i] = Kind(i)
	}
	return all
}

func (k Kind) String() string { return kinds[k].name }

// Refusal returns the answer of a kind that refuses calls, and nil for the others.
func (k Kind) Refusal() *queue.Refusal { return Fault{Kind: k}.Refusal() }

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
