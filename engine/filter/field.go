package filter

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// Term documents a word that filters know. One without a Value stands alone.
type Term struct {
	Name, Value, Help string
	Subjects          Subject
}

// field is something about an item or a call that a filter can test.
type field struct {
	Term
	// choices, if set, lists the values that the field can have. A word may then give several, with commas between.
	choices []string
	// matches, if set, accepts more than a value that is equal to the wanted one.
	matches func(wanted, actual string) bool
	ofItem  func(it itemAt) string
	// ofCall lists what a call has, of which any may match.
	ofCall func(e *queue.Entry) []string
}

// itemAt is an item at a time.
type itemAt struct {
	*queue.Item
	now queue.Time
}

func (f *field) String() string { return f.Name }

func (f *field) isFlag() bool { return f.Value == "" }

const (
	anyCall    = Requests | Calls
	everything = Items | anyCall
)

// fields lists the words that filters know, in the order of the help.
var fields = []*field{
	idField,
	queueField,
	labelField,
	statusField,
	reservedField,
	waitingField,
	holdFlag("ready", "could be polled now", queue.Free),
	itemField("searchable", "", "has been indexed", func(it itemAt) string {
		return strconv.FormatBool(it.Version != "")
	}),
	itemField("payload", "TEXT", "has this payload", func(it itemAt) string { return it.Payload }),
	itemField("version", "V", "was indexed with this version", func(it itemAt) string { return it.Version }),
	itemField("hash", "H", "was indexed with this content hash", func(it itemAt) string { return it.Hashes.Content }),
	itemField("metadata-hash", "H", "was indexed with this metadata hash", func(it itemAt) string {
		return it.Hashes.Metadata
	}),
	itemField("data-hash", "H", "was indexed with this structured data hash", func(it itemAt) string {
		return it.Hashes.Data
	}),
	{
		Term:    Term{"container", "ID", "lies in this container", Items},
		matches: cloudsearch.SameID,
		ofItem:  func(it itemAt) string { return it.Container },
	},
	opField,
	{
		Term:   Term{"source", "NAME", "goes to this data source", anyCall},
		ofCall: func(e *queue.Entry) []string { return []string{e.Call.Source} },
	},
	{
		Term:   Term{"connector", "NAME", "comes from this connector", anyCall},
		ofCall: func(e *queue.Entry) []string { return []string{e.Call.Connector} },
	},
	{
		Term:   Term{"refused", "", "was refused", Calls},
		ofCall: func(e *queue.Entry) []string { return []string{strconv.FormatBool(e.Refusal != nil)} },
	},
}

// The fields that other code in this package refers to.
var (
	idField     = newIDField(matchesID)
	searchField = newIDField(searchID) // tests a bare word that is no flag

	queueField = newLabelField("queue", "has or names this label")
	labelField = newLabelField("label", "means the same as queue")

	statusField = &field{
		Term:    Term{"status", "S,S", "has one of these statuses", Items},
		choices: names(queue.Statuses()),
		ofItem:  func(it itemAt) string { return it.Status.String() },
	}

	reservedField = holdFlag("reserved", "is reserved", queue.Reserved)
	waitingField  = holdFlag("waiting", "is in a backoff or a hold", queue.Backoff, queue.AcceptedHold)

	opField = &field{
		Term:    Term{"op", "OP,OP", "is one of these calls: push, poll, index, sweep, list, schema, token, …", anyCall},
		choices: append(names(queue.Ops()), routeNames...),
		// op=request takes in every request that has a route's name and no Op of its own.
		ofCall: func(e *queue.Entry) []string { return []string{e.Call.Name(), e.Call.Op.String()} },
	}
)

func itemField(name, value, help string, read func(itemAt) string) *field {
	return &field{Term: Term{name, value, help, Items}, ofItem: read}
}

func holdFlag(name, help string, holds ...queue.Hold) *field {
	return itemField(name, "", help, func(it itemAt) string {
		return strconv.FormatBool(slices.Contains(holds, it.HoldAt(it.now)))
	})
}

func newLabelField(name, help string) *field {
	return &field{
		Term:   Term{name, "Q", help, everything},
		ofItem: func(it itemAt) string { return it.Queue },
		ofCall: func(e *queue.Entry) []string {
			switch e.Call.Op {
			case queue.OpPush, queue.OpPoll, queue.OpIndex, queue.OpSweep, queue.OpUnreserve:
				return []string{e.Call.Label()}
			}
			return []string{""}
		},
	}
}

func newIDField(matches func(wanted, actual string) bool) *field {
	return &field{
		Term:    Term{"id", "PATTERN", "has this id, percent-escaped or not; * stands for any text", everything},
		matches: matches,
		ofItem:  func(it itemAt) string { return it.ID },
		ofCall: func(e *queue.Entry) []string {
			ids := []string{e.Call.ID}
			for i := range e.Changes {
				ids = append(ids, e.Changes[i].After.ID)
			}
			return ids
		},
	}
}

// routeNames are the server's routes that have no queue.Op. The server imports this package, so they cannot be read
// from it; one of its tests looks for each of its routes here.
var routeNames = []string{
	"list", "upload", "operation", "stats", "search", "check-access", "search-by-url", "unmapped", "token",
}

func names[T fmt.Stringer](values []T) (names []string) {
	for _, v := range values {
		names = append(names, v.String())
	}
	return names
}

func fieldsOf(subjects Subject) []*field {
	return slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return f.Subjects&subjects == 0 })
}

// Terms lists the words for any of the subjects.
func Terms(subjects Subject) (terms []Term) {
	for _, f := range fieldsOf(subjects) {
		terms = append(terms, f.Term)
	}
	return terms
}

// Choices lists the values that the term can have, or nothing if it takes any text.
func (t Term) Choices() []string {
	for _, f := range fields {
		if f.Name == t.Name {
			return slices.Clone(f.choices)
		}
	}
	return nil
}
