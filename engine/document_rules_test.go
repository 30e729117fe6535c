package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

const documentSource = "demo"

// indexing returns an index call for a document with these JSON fields.
func indexing(id string, fields ...string) queue.Call {
	document := cloudsearch.ReadDocument([]byte("{" + strings.Join(fields, ",") + "}"))
	c := queue.Call{Op: queue.OpIndex, ID: id, AutoVersion: true}
	c.Container = cloudsearch.OrZero(document.Metadata).ContainerName
	c.SetDocument(document)
	return c
}

const isContent = `"itemType":"CONTENT_ITEM"`

func inherits(parent string) string {
	return `"acl":{"aclInheritanceType":"CHILD_OVERRIDE","inheritAclFrom":"` +
		cloudsearch.ItemName(documentSource, parent) + `"}`
}

func inside(container string) string { return `"metadata":{"containerName":"` + container + `"}` }

// chainOf indexes the items 1 to n, each linked to the one before.
func chainOf(n int, link func(string) string, more ...queue.Call) []queue.Call {
	calls := []queue.Call{indexing("1")}
	for i := 2; i <= n; i++ {
		calls = append(calls, indexing(fmt.Sprint(i), link(fmt.Sprint(i-1))))
	}
	return append(calls, more...)
}

func schemaCall(properties string) queue.Call {
	return queue.Call{
		Op:      queue.OpSchema,
		Payload: `{"objectDefinitions":[{"name":"o","propertyDefinitions":[` + properties + `]}]}`,
	}
}

// runCalls returns the entry of the last call. All before it must succeed.
func runCalls(t *testing.T, calls []queue.Call) (e *engine.Engine, last queue.Entry) {
	t.Helper()
	e, err := engine.Open(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := e.Check(); err != nil {
			t.Error(err)
		}
		e.Close()
	})
	for i, c := range calls {
		c.Source = documentSource
		last, err = e.Do(c)
		if err != nil || last.Refusal != nil && i < len(calls)-1 {
			t.Fatalf("call %d: got the error %v and the refusal %v", i, err, last.Refusal)
		}
	}
	return e, last
}

// outcomeOf describes the document rules of an entry, and the failed items of the store.
func outcomeOf(t *testing.T, e *engine.Engine, entry queue.Entry) string {
	words := entry.DocumentRules.IDs()
	if entry.Refusal != nil {
		words = append(words, entry.Refusal.Code.String())
	}
	if entry.Hidden > 0 {
		words = append(words, fmt.Sprint("hidden=", entry.Hidden))
	}
	err := e.Look(func(v *engine.View) error {
		return v.Each(engine.Scan{Source: documentSource, Order: engine.IDOrder}, func(it queue.Item) bool {
			for _, failure := range it.ProcessingErrors {
				words = append(words, fmt.Sprintf("%s:%s:%s", it.ID, it.Status, failure.Code))
			}
			return true
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(words, " ")
}

func TestDocumentRules(t *testing.T) {
	type calls = []queue.Call
	const text, date = `{"name":"p","textPropertyOptions":{}}`, `{"name":"p","datePropertyOptions":{}}`
	texts := func(name, values string) queue.Call {
		return indexing("a", `"metadata":{"objectType":"o"}`,
			`"structuredData":{"object":{"properties":{"name":"`+name+`","textValues":{"values":[`+values+`]}}}}`)
	}
	strict := queue.Call{Op: queue.OpStrict, Payload: "on"}
	deleting := func(id string) queue.Call { return queue.Call{Op: queue.OpDelete, ID: id, AutoVersion: true} }
	month := queue.Call{Op: queue.OpAdvance, Duration: 30 * 24 * time.Hour}
	trial := schemaCall(text)
	trial.ValidateOnly = true
	for _, c := range []struct {
		name  string
		calls calls
		want  string
	}{
		{"invalid by itself", calls{indexing("a", `"acl":{"readers":{}}`)}, "A1 INVALID_ARGUMENT"},
		{"content as container", calls{indexing("p", isContent), indexing("a", inside("p"))},
			"M1 M8 a:ERROR:MALFORMED_REQUEST"},
		{"content as ACL parent", calls{indexing("p/q", isContent), indexing("a", inherits("p/q"))},
			"M1 M8 a:ERROR:MALFORMED_REQUEST"},
		{
			"content indexed after its children",
			calls{indexing("a", inside("p/q")), indexing("b", inherits("p/q")), indexing("p/q", isContent)},
			"M1 M8 a:ERROR:MALFORMED_REQUEST b:ERROR:MALFORMED_REQUEST",
		},
		{"parent not indexed", calls{indexing("a", inherits("p"))}, "A9"},
		{"20 levels of ACL", chainOf(20, inherits), ""},
		{"21 levels of ACL", chainOf(21, inherits), "A7 INVALID_ARGUMENT"},
		{"content in 32 containers", chainOf(32, inside, indexing("a", isContent, inside("32"))), ""},
		{"33 containers", chainOf(33, inside), "M7 INVALID_ARGUMENT"},
		{"cycle of containers", chainOf(2, inside, indexing("1", inside("2")), indexing("a", inside("1"))), ""},
		{"cycle of one", calls{indexing("a", inherits("a"))}, "A10 a:ERROR:ACL_CYCLE"},
		{"cycle closed", chainOf(4, inherits, indexing("1", inherits("2"))),
			"A10 1:ERROR:ACL_CYCLE 2:ERROR:ACL_CYCLE 3:ERROR:INDIRECT_BROKEN_ACL 4:ERROR:INDIRECT_BROKEN_ACL"},
		{"below a cycle", calls{indexing("a", inherits("a")), indexing("b", inherits("a"))},
			"A10 a:ERROR:ACL_CYCLE b:ERROR:INDIRECT_BROKEN_ACL"},
		{"cycle opened", chainOf(2, inherits, indexing("1", inherits("2")), indexing("1")), "2:ERROR:ACL_CYCLE"},
		{"delete hides", chainOf(4, inherits, deleting("2")), "A8 hidden=2"},
		{"already hidden", chainOf(4, inherits, deleting("1"), deleting("2")), ""},
		{"sweep takes the children too", chainOf(3, inherits, queue.Call{Op: queue.OpSweep}), ""},
		{
			"a contained parent goes too",
			calls{indexing("d"), indexing("p", inside("d")), indexing("a", inherits("p")), deleting("d")},
			"A8 hidden=1",
		},
		{"invalid schema", calls{schemaCall(`{"name":"p"}`)}, "S1 S4 INVALID_ARGUMENT"},
		{"validate only", calls{trial, schemaCall(date)}, "S1"},
		{"type changed", calls{schemaCall(text), schemaCall(date)}, "S1 S9 INVALID_ARGUMENT"},
		{"type changed after deleting", calls{strict, schemaCall(text), {Op: queue.OpSchema}, schemaCall(date)}, "S1"},
		{"returns changed", calls{schemaCall(text), schemaCall(""), schemaCall(date)}, "S1 S9 S10"},
		{"returns changed, strict", calls{strict, schemaCall(text), schemaCall(""), schemaCall(date)},
			"S1 S9 S10 INVALID_ARGUMENT"},
		{"returns unchanged", calls{strict, schemaCall(text), schemaCall(""), schemaCall(text)}, "S1 S10"},
		{"returns a month later", calls{strict, schemaCall(text), schemaCall(""), month, schemaCall(date)}, "S1 S10"},
		{"no schema", calls{strict, texts("q", `"1","2"`)}, ""},
		{"unknown property", calls{schemaCall(text), texts("q", `"1"`)}, "S11"},
		{"unknown property, strict", calls{strict, schemaCall(text), texts("q", `"1"`)}, "S11 INVALID_ARGUMENT"},
		{"several values", calls{schemaCall(text), texts("p", `"1","2"`)}, "S12 INVALID_ARGUMENT"},
		{"member of no group", calls{{Op: queue.OpMember, ID: "staff", Payload: "a@x"}}, "INVALID_ARGUMENT"},
		{"identity of no external id", calls{{Op: queue.OpIdentity, ID: "u", Payload: "a@x"}}, "INVALID_ARGUMENT"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e, last := runCalls(t, c.calls)
			if got := outcomeOf(t, e, last); got != c.want {
				t.Errorf("got %q, want %q (refusal: %v)", got, c.want, last.Refusal)
			}
		})
	}
}

func TestAnIndexCallThatFailsManyItemsStillAnswersWithItsOwn(t *testing.T) {
	for _, children := range []int{998, 999, 1500} {
		t.Run(fmt.Sprint(children), func(t *testing.T) {
			var calls []queue.Call
			for i := range children {
				calls = append(calls, indexing(fmt.Sprint(i), inherits("p")))
			}
			_, last := runCalls(t, append(calls, indexing("p", isContent, inside("new"))))
			if got := last.Items()[0].ID; got != "p" || last.Total != children+2 {
				t.Errorf("got the item %q and %d changes, want p and %d", got, last.Total, children+2)
			}
		})
	}
}
