package harness

import (
	"fmt"
	"testing"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/diff"
)

var itemA = queue.ItemKey{Source: "s", ID: "a"}

// traceOf has a reference for each round, which holds itemA where held has a y.
func traceOf(held string, runs ...*playedRun) *trace {
	t := &trace{runs: runs, needs: 1, displayID: func(id string) string { return id }}
	for _, y := range held {
		reference := index{}
		if y == 'y' {
			reference[itemA] = &indexedItem{}
		}
		t.truths = append(t.truths, &truth{reference: reference})
	}
	return t
}

func TestChecks(t *testing.T) {
	refusedB := func(round int) *playedRun {
		hit := map[queue.ItemKey]bool{{Source: "s", ID: "b"}: true}
		return &playedRun{round: round, fault: &fault{kind: refusal}, hit: hit}
	}
	killedRun := &playedRun{fault: &fault{kind: killBefore}, runResult: runResult{ending: killed}}
	hung := func(kind faults.Kind) *playedRun {
		return &playedRun{fault: &fault{kind: kind}, runResult: runResult{ending: outOfTime}}
	}
	sweeps := func(round int) *playedRun { return &playedRun{round: round, removals: []removal{{item: itemA}}} }
	wrong := func(kind diff.Kind, attempt int) *playedRun {
		d := difference{Difference: diff.Difference{Kind: kind, ID: "a"}, source: "s", against: theReference}
		return &playedRun{attempt: attempt, differences: []difference{d}}
	}
	tests := []struct {
		name  string
		trace *trace
		want  string
	}{
		{"a live item is swept", traceOf("yy", sweeps(1)), "removed-while-live"},
		{"a deleted item is swept", traceOf("yn", sweeps(1)), ""},
		{"a deletion is carried out after the id has come back", traceOf("yny", sweeps(2)), ""},
		{"the item is deleted during the run", traceOf("yyn", sweeps(1)), ""},
		{"an edit is late", traceOf("y", wrong(diff.Stale, 1)), "stale"},
		{"a deletion is late", traceOf("y", wrong(diff.Extra, 2)), ""},
		{"a deletion is too late", traceOf("y", wrong(diff.Extra, 3)), "extra"},
		{"an item is late after a kill", traceOf("y", killedRun, wrong(diff.Missing, 1)), ""},
		{"an item is late after a fault for another", traceOf("y", refusedB(0), wrong(diff.Missing, 1)), "missing"},
		{"it never ends after a lost answer", traceOf("y", hung(drop)), "unsettled"},
		{"it never ends in an outage", traceOf("y", hung(outage)), ""},
	}
	for _, test := range tests {
		got := ""
		if v := judge(test.trace); v != nil {
			got = v.Check.String()
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAFaultExplainsOnlyItsOwnItems(t *testing.T) {
	run := &playedRun{fault: &fault{kind: drop}, hit: map[queue.ItemKey]bool{itemA: true}}
	for id, wantCounted := range map[string]bool{"a": false, "b": true} {
		findings := []doctor.Finding{{Name: "stale-version", Source: "s", Items: []string{id}}}
		if counted := checkFindings(traceOf("y", run), findings) != nil; counted != wantCounted {
			t.Errorf("a finding for %s counts: %t, want %t", id, counted, wantCounted)
		}
	}
}

func TestWhoHasSurelyGainedAccess(t *testing.T) {
	tests := []struct {
		before, after   string
		equallyReadable bool
		want            string
	}{
		{"everyone", "ann@x", false, "[]"},
		{"group:g@x", "ann@x", false, "[]"},
		{"group:g@x", "ann@x", true, "[ann@x]"},
		{"group:g@x", "everyone", false, "[everyone]"},
		{"ann@x", "ann@x\nbob@x", false, "[bob@x]"},
	}
	for _, test := range tests {
		if got := fmt.Sprint(newReaders(test.before, test.after, test.equallyReadable)); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
