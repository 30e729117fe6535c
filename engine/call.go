package engine

import (
	"fmt"
	"iter"
	"time"
)

// Op is the kind of a call. The values are stored: add only at the end.
type Op uint8

// The calls. Those up to OpGet are Cloud Search's own.
const (
	OpPush Op = iota + 1
	OpPoll
	OpIndex
	OpDelete
	OpSweep
	OpUnreserve
	OpGet
	OpFail
	OpExpire
	OpAdvance
	OpSet
	OpCheckpoint // stores Payload under the name ID; empty removes it
	OpImport
	OpReset   // removes every item, retained version and checkpoint
	OpRevert  // takes back the calls in Targets
	OpRequest // a request that concerns no item, journalled for the record
)

var opNames = [...]string{"", "push", "poll", "index", "delete", "sweep", "unreserve", "get",
	"fail", "expire", "advance", "set", "checkpoint", "import", "reset", "revert", "request"}

func (op Op) String() string { return opNames[op] }

// HasSource reports whether such a call goes to one data source.
func (op Op) HasSource() bool { return op <= OpExpire || op == OpCheckpoint }

// Ops lists the kinds of call.
func Ops() (ops []Op) {
	for op := OpPush; op <= OpRequest; op++ {
		ops = append(ops, op)
	}
	return ops
}

// PushType is what a push says about its item.
type PushType uint8

// The push types.
const (
	PushUnspecified PushType = iota
	PushModified
	PushNotModified
	PushRepositoryError
	PushRequeue
)

func (t PushType) String() string {
	return [...]string{"UNSPECIFIED", "MODIFIED", "NOT_MODIFIED", "REPOSITORY_ERROR", "REQUEUE"}[t]
}

// Call is one request to the engine. Each Op reads the fields that it needs.
type Call struct {
	Op        Op
	Connector string // who calls; empty for the user
	Source    string
	ID        string
	Queue     string

	Type      PushType
	Hashes    Hashes
	Payload   string
	Error     *RepositoryError // details of a push, or the Message of a fail
	Container string
	Version   string
	// AutoVersion makes up a Version above any that the id has.
	AutoVersion bool
	// Document is kept with the item, uninterpreted, and never journalled.
	Document []byte

	Limit    int
	Statuses StatusSet

	Setting  Setting
	Duration time.Duration // of an advance or a set

	Targets []uint64                 // journal entries to revert, oldest first
	Records iter.Seq2[Record, error] // to import; not journalled

	// Wire describes the HTTP request behind the call, if there was one.
	Wire *Wire
	// Refuse journals the call as refused without running it.
	Refuse *Refusal
}

// Label returns the label that the call means: the one it names, or the default.
func (c Call) Label() string {
	if c.Queue == "" {
		return DefaultQueue
	}
	return c.Queue
}

// Wire is an HTTP request as far as the journal keeps it.
type Wire struct {
	Method, URL string
	Body        string
	Answer      string // only where the entry does not imply it
	Note        string // what a fault or a breakpoint did to the call
}

// Record is an item to import. Its deadlines count from the time of the import.
type Record struct {
	Item      Item
	HoldFor   time.Duration
	RetainFor time.Duration
	Document  []byte
}

// Code says why a call was refused. The values are stored: add only at the end.
type Code uint8

// The codes, with Google's names. The rules use the first three refusals.
const (
	OK Code = iota
	InvalidArgument
	NotFound
	FailedPrecondition
	PermissionDenied
	ResourceExhausted
	Cancelled
	Internal
	Unimplemented
	Unavailable
)

func (c Code) String() string {
	return [...]string{"OK", "INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION", "PERMISSION_DENIED",
		"RESOURCE_EXHAUSTED", "CANCELLED", "INTERNAL", "UNIMPLEMENTED", "UNAVAILABLE"}[c]
}

// Refusal is the answer to a call that changed nothing because it was not allowed.
type Refusal struct {
	Code    Code
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refusef builds a Refusal.
func Refusef(code Code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}
