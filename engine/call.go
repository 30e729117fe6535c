package engine

import (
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
	// ProcessingErrors are the errors of a fail, if Error's Message is not enough.
	ProcessingErrors []ProcessingError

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

// Record is an item to import. Its deadlines count from the time of the import.
type Record struct {
	Item      Item
	HoldFor   time.Duration
	RetainFor time.Duration
	Document  []byte
	// Brief says that the item may come from a brief listing, so that what it lacks may only have been left out.
	Brief bool

	// A record with one of these is no item, and does not count as one.
	Named    *NamedChange // stores After under Key
	Settings *Settings
}
