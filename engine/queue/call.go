package queue

import (
	"fmt"
	"iter"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// Op is the kind of a call. The values are stored: add only at the end.
type Op uint8

// The calls. Those up to OpGet, and OpSchema, are Cloud Search's own.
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
	OpReset     // removes every item, retained version and named record, except NamedStrict
	OpRevert    // takes back the calls in Targets
	OpRequest   // a request that concerns no item, journalled for the record
	OpSchema    // stores Payload as the schema of Source; empty removes it
	OpTraversal // stores Payload as the built-in traversal's state ID; empty removes it
	OpMember    // makes Payload a member of the group ID or, with Remove, no member
	OpIdentity  // maps the external id ID to the address Payload; empty removes the mapping
	OpStrict    // turns the setting strict on if Payload is "on", and off if it is empty
)

var opNames = [...]string{
	"", "push", "poll", "index", "delete", "sweep", "unreserve", "get", "fail", "expire", "advance", "set",
	"checkpoint", "import", "reset", "revert", "request", "schema", "traversal", "member", "identity", "strict",
}

func (op Op) String() string { return enumName("Op", opNames[:], op) }

// Valid reports whether op is one of the calls.
func (op Op) Valid() bool { return op >= OpPush && int(op) < len(opNames) }

// HasSource reports whether such a call goes to one data source.
func (op Op) HasSource() bool {
	return op <= OpExpire || op == OpCheckpoint || op == OpSchema || op == OpTraversal
}

// Ops lists the kinds of call.
func Ops() (ops []Op) {
	for op := OpPush; op.Valid(); op++ {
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

var pushTypeNames = [...]string{"UNSPECIFIED", "MODIFIED", "NOT_MODIFIED", "REPOSITORY_ERROR", "REQUEUE"}

func (t PushType) String() string { return enumName("PushType", pushTypeNames[:], t) }

// Valid reports whether t is one of the push types.
func (t PushType) Valid() bool { return int(t) < len(pushTypeNames) }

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
	// Asynchronous is the mode of an index or a delete. Only faults read it; it is not journalled.
	Asynchronous bool
	// ProcessingErrors are the errors of a fail, if Error's Message is not enough.
	ProcessingErrors []cloudsearch.ProcessingError

	// Document is kept with the item as it is; SetDocument is the usual way to set it.
	// The journal holds only the three fields below, which are derived from it.
	Document  []byte
	Digest    Digest
	ItemType  ItemType
	ACLParent ItemKey
	// DocumentRules are the rules that the caller applied before the call.
	DocumentRules DocumentRules
	typed         *cloudsearch.Document // from SetDocument; not journalled

	Limit    int
	Statuses StatusSet

	Setting  Setting
	Duration time.Duration // of an advance or a set
	Remove   bool          // see OpMember
	// ValidateOnly makes an OpSchema check its schema and store nothing.
	ValidateOnly bool

	Targets []uint64                 // journal entries to revert, oldest first
	Records iter.Seq2[Record, error] // to import; not journalled
	// Progress, if set, hears after each thousand changes how many items are done,
	// and of how many, or 0 if that is not known. It must make no call.
	Progress func(done, total int)

	// Wire describes how the call arrived, if it came from a connector.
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

// Key returns the name of the item that the call names.
func (c *Call) Key() ItemKey { return ItemKey{c.Source, c.ID} }

// Wire is what the journal keeps of how a call arrived and what befell it on
// the way. A simulated call may have one too, with no Method.
type Wire struct {
	Method, URL string
	Body        string
	// Answer is the answer's text, where the entry does not imply it. Note says
	// in words what a fault or a breakpoint did. Both are for display only.
	Answer string
	Note   string

	Route   string    // the name of the route, such as list or schema
	Arrived time.Time // in real time; only a server sets it

	Held     bool   // a breakpoint held the call
	Fault    string // the name of the last fault that struck the call
	Injected bool   // a fault or the user refused the call, and no rule did
	Status   int    // the HTTP status that a fault chose; 0 for that of the refusal's code
	Dropped  bool   // the caller never got the answer
	// UnfinishedUntil, if set, is when the call's operation is done at last.
	UnfinishedUntil Time
}

// Facts returns the call's Wire, or the zero Wire if it has none.
func (c Call) Facts() Wire {
	if c.Wire == nil {
		return Wire{}
	}
	return *c.Wire
}

// OverHTTP reports whether the call came as an HTTP request.
func (c Call) OverHTTP() bool { return c.Wire != nil && c.Wire.Method != "" }

// Name returns what the call is known as: the name of its Op or, for a request
// that has no Op of its own, the name of its route.
func (c Call) Name() string {
	if c.Op == OpRequest && c.Wire != nil && c.Wire.Route != "" {
		return c.Wire.Route
	}
	return c.Op.String()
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
	Unauthenticated
	Aborted
	BadGateway // HTTP 502, for which Google has no code
	DeadlineExceeded
	Unknown
)

// FAILED_PRECONDITION is not a 409, which the Connector SDK would retry.
var codes = [...]struct {
	name       string
	httpStatus int
	reason     string
}{
	OK:                 {"OK", 200, ""},
	InvalidArgument:    {"INVALID_ARGUMENT", 400, "badRequest"},
	NotFound:           {"NOT_FOUND", 404, "notFound"},
	FailedPrecondition: {"FAILED_PRECONDITION", 400, "failedPrecondition"},
	PermissionDenied:   {"PERMISSION_DENIED", 403, "forbidden"},
	ResourceExhausted:  {"RESOURCE_EXHAUSTED", 429, "rateLimitExceeded"},
	Cancelled:          {"CANCELLED", 499, "cancelled"},
	Internal:           {"INTERNAL", 500, "backendError"},
	Unimplemented:      {"UNIMPLEMENTED", 501, "notImplemented"},
	Unavailable:        {"UNAVAILABLE", 503, "backendError"},
	Unauthenticated:    {"UNAUTHENTICATED", 401, "authError"},
	Aborted:            {"ABORTED", 409, "aborted"},
	BadGateway:         {"BAD_GATEWAY", 502, "backendError"},
	DeadlineExceeded:   {"DEADLINE_EXCEEDED", 504, "backendError"},
	Unknown:            {"UNKNOWN", 500, "backendError"},
}

func (c Code) String() string {
	if !c.Valid() {
		return enumName("Code", nil, c)
	}
	return codes[c].name
}

// Valid reports whether c is one of the codes.
func (c Code) Valid() bool { return int(c) < len(codes) }

// OverHTTP returns the status and the reason with which Google answers a valid code.
func (c Code) OverHTTP() (status int, reason string) { return codes[c].httpStatus, codes[c].reason }

// CodeOf returns the first code that has an HTTP status, or Unknown.
func CodeOf(status int) Code {
	code := InvalidArgument
	for code < Unknown && codes[code].httpStatus != status {
		code++
	}
	return code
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
