package script

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

func TestExpectationsCanFail(t *testing.T) {
	s := newTestSession(t)
	run(t, s, lines("push a queue=A; push b queue=A; poll queue=A; index b; poll queue=A"))
	for _, wrong := range []string{
		"a absent", "c", "a queue=B", "a !reserved", "a status!=new_item", "a id=b*", "count=1", "count=2 ready",
		"polled a", "refused NOT_FOUND", "healthy", "finding starved",
	} {
		t.Run(wrong, func(t *testing.T) {
			if r := last(try(t, s, "expect "+wrong)); !r.Failed() {
				t.Errorf("got %q, want a failure", r.Text)
			}
		})
	}
}

func TestExpectations(t *testing.T) {
	tooLong := "index a payload=" + strings.Repeat("p", 10_001)
	const nothing = "there is nothing to check"
	manyCalls := strings.Repeat("push a;", 30)
	for _, c := range []struct{ name, script, wantFailure string }{
		{"absent in the other spelling", "push a%2Fb; expect a/b absent", "a/b is NEW_ITEM"},
		{"absent in the escaped spelling", `push "a b"; expect a%20b absent`, `"a b" is NEW_ITEM`},
		{"absent although one spelling is deleted", "push a/b; delete a/b; push a%2Fb; expect a/b absent", "is NEW_ITEM"},
		{"present in the other spelling", `push docs%2Fa%20b; expect "docs/a b" status=new_item`, ""},
		{"polled in the other spelling", "push a%2Fb; poll; expect polled a/b", ""},
		{"an item called healthy", "push healthy; expect healthy ready", ""},
		{"an item called refused", "push refused; expect refused absent", "refused is NEW_ITEM"},
		{"healthy in a mistyped source", "source real; push a; source rael; expect healthy", "real"},
		{"healthy after refused writes", tooLong + "; expect healthy", "refused-write"},
		{"no refusals", "push a; expect no-refusals", ""},
		{"a refusal", "push a; get b; get c; expect no-refusals", "2 of 3 calls refused; the first is #2"},
		{"a refusal in another source", "source s; get b; source demo; expect no-refusals", "1 of 1 call refused"},
		{"a refusal of another kind", "push a; get b; expect no-refusals op=push", ""},
		{"a refusal before a reset", "get b; reset; push a; expect no-refusals", ""},
		{"no refusals in no calls", "advance 1h; expect no-refusals", nothing},
		{"no refusals in no such calls", "push a; expect no-refusals op=index", nothing},
		{"healthy in an empty store", "expect healthy", "Nothing was examined"},
		{"finds in a mistyped source", "index a; source typo; expect finds eve@example.com secret", "the items are in demo"},
		{"reads in a mistyped source", "index a; source typo; poll; expect reads eve@example.com", nothing},
		{"reads after a reset", "index a; reset; expect reads eve@example.com", nothing},
		{"reads after the last deletion", "index a; delete a; expect reads eve@example.com", ""},
		{"absent in a mistyped source", "push a; source typo; expect a absent", nothing},
		{"absent in an unused store", "expect a absent", nothing},
		{"absent after an undo", "push a; undo; expect a absent", ""},
		{"none selected in a mistyped source", "push a; source typo; expect count=0 status=error", nothing},
		{"an unused source is empty", "push a; source other; expect count=0", ""},
		{"none selected in a source whose calls are older than the journal",
			"source s; push a; delete a; source demo;" + manyCalls + "source s; expect count=0 status=error", ""},
		{"a refusal older than the journal", "delete b;" + manyCalls + "expect no-refusals", "counted 1 refusal"},
		{"none older than the journal", manyCalls + "expect no-refusals", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := last(try(t, NewSession(newApp(t, engine.Options{JournalCalls: 20})), lines(c.script)))
			if got.Failed() != (c.wantFailure != "") || !strings.Contains(got.Message, c.wantFailure) {
				t.Errorf("got the failure %q, want %q", got.Message, c.wantFailure)
			}
		})
	}
}

// BenchmarkExpectEachLabel pushes one item under each label, and checks each. Its ns/label should not grow.
func BenchmarkExpectEachLabel(b *testing.B) {
	for _, labels := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("labels=", labels), func(b *testing.B) {
			s := newTestSession(b)
			var checks strings.Builder
			for i := range labels {
				c := queue.Call{Op: queue.OpPush, Source: FirstSource, ID: strconv.Itoa(i), Queue: fmt.Sprint("q", i)}
				_, err := s.app.Engine.Stage(c)
				must(b, err)
				fmt.Fprintf(&checks, "expect count=1 queue=%s\nexpect %s queue=%[1]s\n", c.Queue, c.ID)
			}
			for b.Loop() {
				run(b, NewSession(s.app), checks.String())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*labels), "ns/label")
		})
	}
}
