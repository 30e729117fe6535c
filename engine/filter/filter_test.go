package filter

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// wordsOf splits a line at each space. An underscore in a value stands for a space.
func wordsOf(line string) (words []Word) {
	for field := range strings.FieldsSeq(line) {
		key, value, isPair := strings.Cut(field, "=")
		if !isPair {
			key, value = "", key
		}
		words = append(words, Word{key, strings.ReplaceAll(value, "_", " ")})
	}
	return words
}

func search(t *testing.T, subject Subject, line string) Filter {
	t.Helper()
	f, err := Parse(subject, wordsOf(line), true)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

var sampleItem = queue.Item{
	ID:        "docs%2FAnnual%20plan",
	Queue:     "A",
	Status:    queue.Modified,
	Version:   "7",
	Payload:   "p",
	Hashes:    queue.Hashes{Content: "c", Metadata: "m", Data: "d"},
	Container: "my%20docs",
	Hold:      queue.Reserved,
	Until:     queue.Time(time.Hour),
}

func TestItems(t *testing.T) {
	for _, c := range []struct{ filter, misses string }{
		{"", ""},
		{"queue=A LABEL=A status=error,modified reserved !waiting !ready searchable", ""},
		{"payload=p version=7 hash=c metadata-hash=m data_hash=d", ""},
		{"queue!=B reserved=true waiting=false", ""},
		{"container=my_docs container=my%20docs", ""},
		{"annual !report queue=A", ""},
		{"queue=a", "queue=A"},
		{"label!=A", "label=A"},
		{"status=accepted ready hash=c", "status=MODIFIED ready=false"},
		{"container=my*", "container=my%20docs"},
		{"queue", "id=docs%2FAnnual%20plan"},
	} {
		t.Run(c.filter, func(t *testing.T) {
			f := search(t, Items, c.filter)
			if got := strings.Join(f.Misses(sampleItem, 0), " "); got != c.misses {
				t.Errorf("misses: got %q, want %q", got, c.misses)
			}
			if got, want := f.Item(sampleItem, 0), c.misses == ""; got != want {
				t.Errorf("selected: got %t, want %t", got, want)
			}
		})
	}
}

func TestAHoldEndsAtItsDeadline(t *testing.T) {
	if !search(t, Items, "ready !reserved").Item(sampleItem, sampleItem.Until) {
		t.Error("the item is still reserved at its deadline")
	}
}

func TestIDs(t *testing.T) {
	for _, c := range []struct {
		filter, id string
		want       bool
	}{
		{"id=a", "a", true},
		{"id=a", "ab", false},
		{"id=a", "A", false},
		{"id=a*b*c", "a/x/b/c", true},
		{"id=a*a", "a", false},
		{"id=*b*b", "ab", false},
		{"id=docs/a_b", "docs%2Fa%20b", true},
		{"id=docs/a_b", "docs%2Fa b", true},
		{"id=docs/a%20b", "docs%2Fa%20b", true},
		{"id=docs%2Fa%20b", "docs/a b", true},
		{"id=docs%2F*", "docs/a", true},
		{"id=docs/*", "docs%2fa", true},
		{"id!=docs/*", "docs%2Fa", false},
		{"id=café", "caf%C3%A9", true},
		{"id=100%", "100%25", true},
		{"id=100%", "100%", true},
		{"id=a%2A", "a*", true},
		{"id=a%2A", "ab", false},
		{"id=a+b", "a b", false},
		{"CAFÉ", "le%20caf%C3%A9s", true},
		{"s/A", "docs%2Fa", true},
		{"!s/a", "docs%2Fa", false},
	} {
		t.Run(c.filter+" on "+c.id, func(t *testing.T) {
			if got := search(t, Items, c.filter).Item(queue.Item{ID: c.id}, 0); got != c.want {
				t.Errorf("item: got %t, want %t", got, c.want)
			}
			if got := search(t, Calls, c.filter).Call(queue.Entry{Call: queue.Call{ID: c.id}}); got != c.want {
				t.Errorf("call: got %t, want %t", got, c.want)
			}
		})
	}
}

func TestCalls(t *testing.T) {
	entries := []queue.Entry{
		{Call: queue.Call{Op: queue.OpPush, Source: "s", ID: "a", Queue: "A", Connector: "c"}},
		{Call: queue.Call{Op: queue.OpPoll, Source: "s"}, Changes: []queue.Change{{After: queue.Item{ID: "a"}}}},
		{Call: queue.Call{Op: queue.OpGet, Source: "t", ID: "b"}, Refusal: &queue.Refusal{Code: queue.NotFound}},
		{Call: queue.Call{Op: queue.OpRequest, Source: "s", Wire: &queue.Wire{Route: "list"}}},
	}
	for _, c := range []struct{ filter, want string }{
		{"", "push poll get list"},
		{"op=push,GET", "push get"},
		{"op!=push", "poll get list"},
		{"op=list", "list"},
		{"op=request", "list"},
		{"id=a", "push poll"},
		{"id!=a", "get list"},
		{"queue=default", "poll"},
		{"source=s connector=c", "push"},
		{"refused", "get"},
	} {
		t.Run(c.filter, func(t *testing.T) {
			var selected []string
			for _, e := range entries {
				if search(t, Calls, c.filter).Call(e) {
					selected = append(selected, e.Call.Name())
				}
			}
			if got := strings.Join(selected, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct {
		subject      Subject
		filter, want string
	}{
		{Items, "qeueu=A", "did you mean queue?"},
		{Items, "queue", "queue needs a value, as in queue=Q"},
		{Items, "reserved=yes", "write reserved or !reserved"},
		{Items, "status=modified,acepted", "did you mean accepted?"},
		{Items, "op=push", "unknown filter word op"},
		{Requests, "refused", "unknown filter word refused"},
		{Calls, "op=lsit", "did you mean list?"},
	} {
		t.Run(c.filter, func(t *testing.T) {
			if _, err := Parse(c.subject, wordsOf(c.filter), false); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}

func TestNarrow(t *testing.T) {
	failedOrNew := queue.StatusSet(0).With(queue.Error).With(queue.NewItem)
	for _, c := range []struct {
		filter string
		want   engine.Scan
	}{
		{"id=a ready", engine.Scan{}},
		{"queue!=A status!=error !reserved waiting=false", engine.Scan{}},
		{"label=A queue=B", engine.Scan{Queue: "A"}},
		{"status=error,new-item", engine.Scan{Statuses: failedOrNew}},
		{"reserved", engine.Scan{Held: true}},
		{"waiting", engine.Scan{Held: true}},
	} {
		t.Run(c.filter, func(t *testing.T) {
			if got := search(t, Items, c.filter).Narrow(engine.Scan{}); !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestChoices(t *testing.T) {
	if got := opField.Choices(); !slices.Contains(got, "push") || !slices.Contains(got, "list") {
		t.Errorf("op has the choices %v, want push and list among them", got)
	}
	if got := idField.Choices(); got != nil {
		t.Errorf("id has the choices %v, want none", got)
	}
}

// FuzzFilter checks that a word and its negation never agree, and that any id is found by its own spelling.
func FuzzFilter(f *testing.F) {
	f.Add("id", "docs/*", "docs%2Fa")
	f.Add("status", "error,modified", "100%")
	f.Add("reserved", "false", "\xff*%2A")
	f.Add("op", "list,", "")
	f.Fuzz(func(t *testing.T, key, value, id string) {
		it := sampleItem
		it.ID = id
		own, err := Parse(Items, []Word{{"id", id}}, false)
		if err != nil || !own.Item(it, 0) {
			t.Fatalf("id=%q does not select that id: %v", id, err)
		}
		for _, subject := range []Subject{Items, Calls} {
			plain, err := Parse(subject, []Word{{key, value}}, true)
			negated, negatedErr := Parse(subject, []Word{{key + "!", value}}, true)
			if err != nil || negatedErr != nil {
				continue
			}
			entry := queue.Entry{Call: queue.Call{Op: queue.OpPush, ID: id}}
			agreeOnItem := subject == Items && plain.Item(it, 0) == negated.Item(it, 0)
			if agreeOnItem || subject == Calls && plain.Call(entry) == negated.Call(entry) {
				t.Fatalf("%s and %s agree on %q", plain, negated, id)
			}
		}
	})
}
