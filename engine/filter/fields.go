package filter

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Term documents a word that filters know. One without a Value stands alone.
type Term struct {
	Name, Value, Help string
	Subjects          Subject
}

type field struct {
	Term
	choices []string
	ofItem  func(it *engine.Item, now engine.Time) string
	ofCall  func(e *engine.Entry) string
}

func (f *field) String() string { return f.Name }

func (f *field) choose(list string) (values []string, err error) {
	for word := range strings.SplitSeq(list, ",") {
		value, err := text.Choose(f.Name, word, f.choices)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func fieldsOf(subject Subject) (of []*field) {
	for i := range fields {
		if fields[i].Subjects&subject != 0 {
			of = append(of, &fields[i])
		}
	}
	return of
}

// Terms lists the words for any of the subjects.
func Terms(subjects Subject) (terms []Term) {
	for _, f := range fieldsOf(subjects) {
		terms = append(terms, f.Term)
	}
	return terms
}

func names[T fmt.Stringer](values []T) (names []string) {
	for _, v := range values {
		names = append(names, v.String())
	}
	return names
}

const (
	yes        = "true"
	anyCall    = Requests | Calls
	everything = Items | anyCall
)

func stored(name, value, help string, read func(*engine.Item) string) field {
	return field{Term: Term{name, value, help, Items}, ofItem: func(it *engine.Item, _ engine.Time) string { return read(it) }}
}

func held(name, help string, test func(engine.Hold) bool) field {
	return field{Term: Term{name, "", help, Items},
		ofItem: func(it *engine.Item, now engine.Time) string { return strconv.FormatBool(test(it.HoldAt(now))) }}
}

func labelOf(e *engine.Entry) string {
	switch e.Call.Op {
	case engine.OpPush, engine.OpPoll, engine.OpIndex, engine.OpSweep, engine.OpUnreserve:
		return e.Call.Label()
	}
	return ""
}

// The id comes first: it alone knows wildcards, and searches use it.
var fields = []field{
	{Term: Term{"id", "PATTERN", "has this id, where * stands for any text and / also for %2F", everything},
		ofItem: func(it *engine.Item, _ engine.Time) string { return it.ID },
		ofCall: func(e *engine.Entry) string { return e.Call.ID }},
	{Term: Term{"queue", "Q", "has or names this label", everything},
		ofItem: func(it *engine.Item, _ engine.Time) string { return it.Queue }, ofCall: labelOf},
	{Term: Term{"status", "S,S", "has one of these statuses", Items}, choices: names(engine.Statuses()),
		ofItem: func(it *engine.Item, _ engine.Time) string { return it.Status.String() }},
	held("reserved", "is reserved", func(h engine.Hold) bool { return h == engine.Reserved }),
	held("waiting", "is in a backoff or a hold", func(h engine.Hold) bool { return h > engine.Reserved }),
	held("ready", "could be polled now", func(h engine.Hold) bool { return h == engine.Free }),
	stored("searchable", "", "has been indexed", func(it *engine.Item) string { return strconv.FormatBool(it.Version != "") }),
	stored("payload", "TEXT", "has this payload", func(it *engine.Item) string { return it.Payload }),
	stored("version", "V", "was indexed with this version", func(it *engine.Item) string { return it.Version }),
	stored("hash", "H", "was indexed with this content hash", func(it *engine.Item) string { return it.Hashes.Content }),
	stored("metadata-hash", "H", "likewise, for metadata", func(it *engine.Item) string { return it.Hashes.Metadata }),
	stored("data-hash", "H", "likewise, for structured data", func(it *engine.Item) string { return it.Hashes.Data }),
	stored("container", "ID", "lies in this container", func(it *engine.Item) string { return it.Container }),
	{Term: Term{"op", "OP,OP", "is one of these calls: push, poll, index, delete, sweep, …", anyCall}, choices: names(engine.Ops()),
		ofCall: func(e *engine.Entry) string { return e.Call.Op.String() }},
	{Term: Term{"source", "NAME", "goes to this data source", anyCall}, ofCall: func(e *engine.Entry) string { return e.Call.Source }},
	{Term: Term{"connector", "NAME", "comes from this connector", anyCall}, ofCall: func(e *engine.Entry) string { return e.Call.Connector }},
	{Term: Term{"refused", "", "was refused", Calls}, ofCall: func(e *engine.Entry) string { return strconv.FormatBool(e.Refusal != nil) }},
}
