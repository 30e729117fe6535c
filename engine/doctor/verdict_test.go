package doctor

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
)

func TestVerdictSaysWhatItRestsOn(t *testing.T) {
	for _, c := range []struct {
		name, script, source string
		ok                   bool
		says                 []string
	}{
		{name: "an empty store", says: []string{"Nothing was examined", "no calls and no items"}},
		{name: "after a reset", script: "index a; reset; advance 1h", says: []string{"Nothing was examined"}},
		{
			name:   "a mistyped data source",
			script: "source real; push a",
			source: "rael",
			says:   []string{"rael has had no calls. The calls went to real."},
		},
		{name: "the right data source", script: "source real; push a", source: "real", ok: true},
		{
			name:   "one pass",
			script: "push {1..5} hash=#; poll; advance 90s; index {1..5} hash=#; get x",
			ok:     true,
			says: []string{
				"12 calls (1 refused), 5 items, 1 pass and 0 sweeps in docs, over ",
				"deletions: one pass seen, three needed.",
				"hashes: no pushed hash has matched",
			},
		},
		{
			name:   "three traversals",
			script: times(3, "index {1..5} queue=@ text=#; sweep old@"),
			ok:     true,
			says:   []string{"3 passes and 3 sweeps", "no document has a sourceRepositoryUrl", "waiting for sweeps"},
		},
		{
			name:   "a reservation that is still open",
			script: "push {1..3}; poll; advance 1h",
			ok:     true,
			says:   []string{"3 items: polled and not answered", "leaked-reservation in 3h"},
		},
		{name: "work that is left", script: "push {1..3}", ok: true, says: []string{"3 items: new or modified"}},
		{name: "a refused poll", script: "push a; poll bad=limit", ok: true, says: []string{"call 2, was refused (limit)"}},
		{
			name:   "a refused sweep",
			script: "index a queue=A; sweep A fault=500",
			ok:     true,
			says:   []string{"1 item: still under A, whose sweep in call 2 was refused"},
		},
		{name: "a snapshot", script: "import {1..3}", ok: true, says: []string{"no calls to examine", "3 items"}},
		{
			name:   "two data sources",
			script: "push a; source other; index b",
			ok:     true,
			says:   []string{"in docs, other", "[docs] 1 item: new or modified"},
		},
		{
			name:   "a finding",
			script: "push docs%2Fa%20b payload=p; index docs%2Fa%20b",
			says:   []string{"warning: lost-payload in docs", "docs/a b", "Harm: ", "Fix: ", "harmless if", "Calls: 2"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, engine.Options{})
			f.run(c.script)
			verdict, err := f.doctor.VerdictFor(c.source)
			must(t, err)
			if verdict.OK != c.ok {
				t.Errorf("got OK %v, want %v", verdict.OK, c.ok)
			}
			for _, want := range append(c.says, "Examined: ", "`indexq diff`", "`indexq test`") {
				if got := show(verdict); !strings.Contains(got, want) {
					t.Errorf("got\n%s\nwant it to say %q", got, want)
				}
			}
			encoded, err := json.Marshal(verdict)
			must(t, err)
			if strings.Contains(string(encoded), "null") {
				t.Errorf("got %s, want [] for each empty list", encoded)
			}
		})
	}
}

func TestIgnore(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.run("push a payload=p; index a; poll")
	f.doctor.Ignore(LostPayload, true)
	f.doctor.Ignore(LeakedReservation, true)
	verdict := f.verdict()
	if want := []string{"leaked-reservation", "lost-payload"}; !slices.Equal(verdict.Ignored, want) {
		t.Errorf("got %v as ignored, want %v", verdict.Ignored, want)
	}
	if !verdict.OK || len(verdict.Open) > 0 {
		t.Errorf("got\n%s\nwant no finding and nothing open", show(verdict))
	}
	f.doctor.Ignore(LostPayload, false)
	wantFindings(t, f.verdict(), LostPayload)
}

func TestRefusalsAreGroupedByReason(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.run(`index a{1..150} bad=size:#; index b{1..3} bad=name:"x#"; push c{1..2} fault=429`)
	var got []int
	for _, finding := range f.verdict().Findings {
		got = append(got, finding.ItemCount, len(finding.Items))
	}
	if want := []int{150, listLimit, 3, 3, 2, 2}; !slices.Equal(got, want) {
		t.Errorf("got the counts %v, want %v", got, want)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	f := newFixture(t, engine.Options{})
	const escape = "\x1b[2J"
	f.run(strings.ReplaceAll("source s$; push a$ queue=q$; index a$; index b$ bad=why$; push c%1B; poll", "$", escape))
	verdict := f.verdict().For("other" + escape)
	wantFindings(t, verdict, DroppedLabel, RefusedWrite)
	if got := show(verdict); strings.Contains(got, "\x1b") {
		t.Errorf("got %q, want no escape sequence", got)
	}
}

func TestAVerdictOnNoItemIsNotOK(t *testing.T) {
	for _, script := range []string{"", "advance 1h", "poll; sweep A; unreserve", "index a; reset", "index a; undo 1"} {
		f := newFixture(t, engine.Options{})
		f.run(script)
		verdict := f.verdict().For("docs").Without(Starved)
		if verdict.OK || !verdict.isEmpty() || !strings.HasPrefix(verdict.Headline(), "Nothing was examined") {
			t.Errorf("after %q: ok=%t, %s", script, verdict.OK, verdict.Lines())
		}
	}
}
