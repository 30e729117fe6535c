package diff_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/script"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// appAfter runs commands, with semicolons between them, on a new store.
func appAfter(t testing.TB, options engine.Options, commands string) *app.App {
	t.Helper()
	e, err := engine.Open(options)
	must(t, err)
	t.Cleanup(func() { e.Close() })
	a := app.New(e)
	parsed, err := script.Parse(strings.NewReader(strings.ReplaceAll(commands, ";", "\n")))
	must(t, err)
	must(t, script.NewSession(a).RunAll(t.Context(), parsed, func(script.Result) error { return nil }))
	return a
}

func fileWith(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "listing")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// diffOf also checks that the report survives its JSON.
func diffOf(t *testing.T, a *app.App, source, listing string) (report *diff.Report, err error) {
	t.Helper()
	var encoded bytes.Buffer
	err = a.Engine.Look(func(v *engine.View) error {
		comparison := diff.Diff{View: v, Source: source, Path: fileWith(t, listing)}
		report, err = comparison.Report(t.Context(), 2)
		if err == nil {
			err = json.NewEncoder(&encoded).Encode(report)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var decoded diff.Report
	must(t, json.Unmarshal(encoded.Bytes(), &decoded))
	if !reflect.DeepEqual(&decoded, report) {
		t.Errorf("the JSON holds %+v; want %+v", decoded, report)
	}
	return report, nil
}

func TestCauses(t *testing.T) {
	const withHash = "id,hash\na,2"
	tests := []struct{ name, commands, listing, want, calls string }{
		{"never mentioned", "push b", "a", "missing  a: never mentioned", "[]"},
		{"swept", "index a queue=A; sweep A", "a", "swept by call 2, because it had the label A", "[2]"},
		{"swept, under another spelling", "index d%2Fa%20b queue=A; sweep A", "d/a b", "swept by call 2", "[2]"},
		{"swept with its container", "index d queue=A; index a container=d; sweep A", "a", "because its container", "[3]"},
		{"deleted", "index a; delete a", "a", "deleted by call 2", "[2]"},
		{"deleted with its container", "index a container=d; delete d", "a", "together with its container d", "[2]"},
		{"refused", "index a; delete a version=z; index a version=a", "a", "its index call was refused in call 3", "[3]"},
		{"never polled", "push a queue=A", "a", "pushed and never polled: it waits under the label A since call 1", "[1]"},
		{"never answered", "push a; poll", "a", "polled, and no worker has answered", "[2]"},
		{"requeued", "push a; poll; push a type=requeue", "a", "it waits for a poll", "[3]"},
		{"unreadable", "push a; poll; push a type=repository_error", "a", "reported a repository error", "[3]"},
		{"accepted", "push a; poll; push a type=not_modified", "a", "never indexed, and ACCEPTED", "[3]"},
		{"only a container", "index f container=a", "a\nf", "only named as a container by call 1", "[1]"},
		{"letter case", "index A", "a", "the index has A, whose id differs only by letter case", "[1]"},
		{"ids that collide", "index a", "a\nA", "missing  A: the index has a, whose id differs only by letter", "[1]"},
		{"a path from Windows", "index d/a", `.\d\a`, "the direction of its slashes and a slash at its start", "[1]"},
		{"a padded number", "index 007", "7", "the index has 007, whose id differs only by zeros at its start", "[1]"},
		{"a path from git", "index d/é", `"d/\303\251"`, "differs only by git's quoting (list with git -c", "[1]"},
		{"normalization", "index é", "e\u0301", "differs only by its Unicode normalization", "[1]"},
		{"extra", "index a; index b%20c", "a", `extra    "b c": no delete or sweep has removed it`, "[2]"},
		{"a refused delete", "index a; index b version=5; delete b version=1", "a", "its delete call was refused", "[3]"},
		{"indexed stale", "index a hash=1", withHash, "hash is 1, and should be 2; it was indexed like this", "[1]"},
		{"a change that waits", "index a hash=1; push a hash=2", withHash, "pushed and never polled", "[2]"},
		{"a change not noticed", "index a hash=1; push a hash=1", withHash, "no change was noticed", "[2]"},
		{"wrong from the start", "index a hash=1; push a hash=1", withHash, "indexed wrong from the start, or", "[2]"},
		{"a refused change", "index a hash=1 version=5; index a hash=2 version=1", withHash, "call was refused", "[2]"},
		{
			"a refusal that was made good", "index a version=5; index a version=1; index a hash=1", withHash,
			"it was indexed like this by call 3", "[3]",
		},
		{"a title", "index a", `{"id":"a","title":"T"}`, "metadata.title is empty, and should be T", "[1]"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			report, err := diffOf(t, appAfter(t, engine.Options{}, test.commands), "", test.listing)
			must(t, err)
			lines := strings.Join(report.Lines(), "\n")
			items := append(append(report.Missing, report.Extra...), report.Stale...)
			if report.OK || !strings.Contains(lines, test.want) || fmt.Sprint(items[0].Calls) != test.calls {
				t.Errorf("got %+v:\n%s\nwant %q, with the calls %s", items, lines, test.want, test.calls)
			}
		})
	}
}

func TestACallThatNeverRanIsACause(t *testing.T) {
	a := appAfter(t, engine.Options{}, "index a queue=A")
	refusal := queue.Refusef(queue.ResourceExhausted, "too many requests")
	for _, c := range []queue.Call{{Op: queue.OpPush, ID: "a", Refuse: refusal}, {Op: queue.OpSweep, Queue: "A"}} {
		c.Source = "demo"
		_, err := a.Engine.Do(c)
		must(t, err)
	}
	report, err := diffOf(t, a, "", "a")
	must(t, err)
	want := "swept by call 3, because it had the label A; its push call was refused in call 2: too many requests"
	if got := report.Missing[0].Why; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestATrimmedJournalIsNotTakenForSilence(t *testing.T) {
	must(t, appAfter(t, engine.Options{}, "index b; index b").Engine.Look(func(v *engine.View) error {
		v.FirstSeq = 2
		report, err := diff.Diff{View: v, Path: fileWith(t, "a")}.Report(t.Context(), 1)
		must(t, err)
		if got := report.Missing[0].Why; !strings.Contains(got, "older ones have been dropped") {
			t.Errorf("got %q; want it to say that calls were dropped", got)
		}
		return nil
	}))
}

func exportOf(t *testing.T, commands string) string {
	var export strings.Builder
	e := appAfter(t, engine.Options{}, commands).Engine
	must(t, e.Look(func(v *engine.View) error { return transfer.Export(&export, v, func(string) {}) }))
	return export.String()
}

func TestVerdicts(t *testing.T) {
	long := strings.Repeat("x", 1000)
	twoSources := exportOf(t, "index a hash=1 container=d; push b; source other; index c")
	tests := []struct {
		name, commands, source, listing string
		ok                              bool
		want                            string
	}{
		{name: "ids only", commands: "index a", listing: "a", ok: true, want: "Not checked: whether items are stale"},
		{name: "hashes", commands: "index a hash=1", listing: "id,hash\na,1", ok: true, want: "ids and hash"},
		{
			name: "some hashes", commands: "index a hash=1; index b", listing: "id,hash,size\na,1,5\nb,,6",
			ok: true, want: "the hashes of 1 item, for which the listing gives none.\nThese columns or keys",
		},
		{name: "a container never indexed", commands: "index a container=d", listing: "a", ok: true},
		{
			name: "an indexed container", commands: "index d; index a container=d", listing: "a",
			ok: true, want: "Not counted as extra: 1 indexed container",
		},
		{name: "an item in ERROR", commands: "index a; fail a", listing: "a", ok: true, want: "In ERROR now"},
		{name: "nothing on either side", want: "No verdict"},
		{name: "an empty listing", commands: "index a", listing: "id,hash\n", want: "The listing is empty"},
		{name: "a mistyped source", commands: "index a", source: "dmeo", listing: "a", want: "Others have items: demo"},
		{name: "other ids", commands: "index a; index b", listing: "1\n2", want: "No listed id is indexed"},
		{name: "more than the limit", commands: "index a", listing: "a\nb\nc\nd\ne", want: "missing  and 2 more"},
		{name: "an export", commands: "index a hash=1 container=d", listing: twoSources, ok: true, want: "Compared 1 id"},
		{name: "an export that differs", commands: "index a hash=2", listing: twoSources, want: "1 stale"},
		{
			name: "parts that are not given", commands: "index a", listing: "a", ok: true,
			want: "does not give them: who can read the items, content, titles, URLs, structured data.",
		},
		{
			name: "parts that some items give", commands: "index a; index b",
			listing: `[{"id":"a","title":"T","url":"u"},{"id":"b","url":"u"}]`,
			want:    "who can read the items, content, titles (for some items), structured data.",
		},
		{
			name: "repeated ids", commands: "index a; index b; index c; index d; index e",
			listing: "a\nb\nc\nd\ne\na\na\nb\nc\nd",
			want:    "The listing repeats 4 ids: a, b, c and 1 more. Documents that share an id",
		},
		{
			name: "a long value", commands: "index a hash=1", listing: "id,hash\na," + long,
			want: "should be " + long[:40] + "… (1,000 bytes);",
		},
		{
			name: "long values that differ late", commands: "index a hash=" + long[:200] + "1",
			listing: "id,hash\na," + long[:200] + "2", want: "… (201 bytes) on both sides, and differs in the part",
		},
		{
			name: "an export's escaped ids", commands: "index a", listing: exportOf(t, "index a; index hr%2Fpay.txt"),
			want: "missing  hr/pay.txt: ",
		},
		{
			name: "wrong readers", commands: "index a readers=ann@x.org,eve@x.org",
			listing: `{"id":"a","readers":["Ann@x.org","bob@x.org"]}`, want: "eve@x.org gained access, and bob@x.org lost",
		},
		{
			name: "inherited readers", commands: "index d readers=ann@x.org; index a inherit=d container=d",
			listing: `{"id":"a","readers":["ann@x.org"],"container":"d"}{"id":"d"}`, ok: true,
		},
		{name: "another container", commands: "index a", listing: `{"id":"a","container":"d"}`, want: "should be d"},
		{name: "data that is missing", commands: "index a", listing: `{"id":"a","data":{"n":1}}`, want: "Data.n is empty"},
		{name: "an unread key", commands: "index a", listing: `{"id":"a","acl":1}`, ok: true, want: "not read: acl."},
		{name: "another source's export", commands: "source x; index a", listing: exportOf(t, "index a"), ok: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			report, err := diffOf(t, appAfter(t, engine.Options{}, test.commands), test.source, test.listing)
			must(t, err)
			if lines := strings.Join(report.Lines(), "\n"); report.OK != test.ok || !strings.Contains(lines, test.want) {
				t.Errorf("got ok=%v:\n%s\nwant ok=%v and %q", report.OK, lines, test.ok, test.want)
			}
		})
	}
}

func TestDiffRefuses(t *testing.T) {
	tests := []struct{ name, commands, listing, want string }{
		{"several data sources", "index a; source x; push b", "a", "(demo, x): choose one with --source"},
		{"an export of other sources", "source x; index a", exportOf(t, "index a; source y; index b"), "none is x"},
		{"ids that collide", "index a", "id,hash\na,1\na,2", "values: two documents probably have the same id"},
		{"a bad row", "index a", "id,hash\na,1,2", "listing: line 2"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := diffOf(t, appAfter(t, engine.Options{}, test.commands), "", test.listing)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v; want an error with %q", err, test.want)
			}
		})
	}
}

// BenchmarkDiff compares a million items on disk with a table of their ids and hashes, in another order.
func BenchmarkDiff(b *testing.B) {
	const items = 1_000_000
	e := appAfter(b, engine.Options{Dir: b.TempDir()}, "").Engine
	_, err := e.Do(queue.Call{Op: queue.OpImport, Records: func(yield func(queue.Record, error) bool) {
		for n := range items {
			it := queue.Item{Source: "demo", ID: fmt.Sprintf("docs%%2F%d.txt", n), Status: queue.Accepted, Version: "1"}
			it.Hashes.Content = fmt.Sprintf("%032x", n)
			if !yield(queue.Record{Item: it}, nil) {
				return
			}
		}
	}})
	must(b, err)
	for _, test := range []struct {
		name  string
		shift int // of the listed ids
	}{{"equal", 0}, {"a tenth missing and a tenth extra", items / 10}} {
		var table strings.Builder
		table.WriteString("id,hash\n")
		for i := range items {
			n := i*7919%items + test.shift
			fmt.Fprintf(&table, "docs/%d.txt,%032x\n", n, n)
		}
		path := fileWith(b, table.String())
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				must(b, e.Look(func(v *engine.View) error {
					report, err := diff.Diff{View: v, Path: path}.Report(b.Context(), math.MaxInt)
					if err == nil && report.OK != (test.shift == 0) {
						b.Errorf("got ok=%v", report.OK)
					}
					return err
				}))
			}
		})
	}
}
