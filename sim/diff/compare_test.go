package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func ids(list ...string) (entries []Entry) {
	for _, id := range list {
		entries = append(entries, Entry{ID: id})
	}
	return entries
}

// withFields makes a listing of the item a, from names and values in turn.
func withFields(pairs ...string) []Entry {
	fields := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		fields[pair[0]] = pair[1]
	}
	return []Entry{{ID: "a", Fields: fields}}
}

func inState(state State) []Entry { return []Entry{{ID: "a", State: state}} }

func describe(differences []Difference) string {
	var lines []string
	for _, d := range differences {
		line := d.Kind.String() + " " + d.ID
		for _, field := range d.Fields {
			line += " " + field.Name
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestCompare(t *testing.T) {
	long := strings.Repeat("x", 1000)
	container := []Entry{{ID: "a", Container: true}}
	whole := Options{WholeDocuments: true}
	tests := []struct {
		name         string
		index, truth []Entry
		options      Options
		want         string
	}{
		{name: "equal, in another order", index: ids("b", "a"), truth: ids("a", "b")},
		{name: "missing and extra", index: ids("a", "c"), truth: ids("b", "c"), want: "extra a; missing b"},
		{name: "a repeated id", index: ids("a"), truth: ids("a", "a", "b", "b"), want: "missing b"},
		{name: "letter case counts", index: ids("A"), truth: ids("a"), want: "missing a; extra A"},
		{name: "escaped in the index", index: ids("docs%2Fa%20b"), truth: ids("docs/a b")},
		{name: "escaped in the truth", index: ids("docs/a b"), truth: ids("docs%2Fa%20b")},
		{name: "escaped differently", index: ids("docs%2Fa b"), truth: ids("docs%2fa%20b")},
		{name: "a percent sign in a name", index: ids("50%25", "a%2520b", "a%20b"), truth: ids("50%", "a b", "a%20b")},
		{name: "escaped twice", index: ids("a%2520b"), truth: ids("a b"), want: "missing a b; extra a%2520b"},
		{name: "indexed under both spellings", index: ids("a b", "a%20b"), truth: ids("a b"), want: "extra a%20b"},
		{name: "control bytes", index: ids("a\x00", "a\x01"), truth: ids("a\x01", "a"), want: "missing a; extra a\x00"},
		{name: "listed and never indexed", index: inState(NeverIndexed), truth: ids("a"), want: "missing a"},
		{name: "unlisted and never indexed", index: inState(NeverIndexed)},
		{name: "never indexed in the truth", index: ids("a"), truth: inState(NeverIndexed), want: "extra a"},
		{name: "an unlisted container", index: container},
		{name: "a container that a whole index lacks", index: container, options: whole, want: "extra a"},
		{name: "failed", index: inState(Failed), truth: ids("a")},
		{
			name: "failed counts", index: inState(Failed), truth: ids("a"),
			options: Options{FailedIsStale: true}, want: "stale a",
		},
		{name: "failed on both sides", index: inState(Failed), truth: inState(Failed), options: Options{FailedIsStale: true}},
		{name: "another hash", index: withFields("hash", "1"), truth: withFields("hash", "2"), want: "stale a hash"},
		{name: "a hash as SQL prints it", index: withFields("hash", "0a1b"), truth: withFields("hash", "0x0A1B")},
		{name: "a hash in base64", index: withFields("hash", "zz"), truth: withFields("hash", "ZZ"), want: "stale a hash"},
		{
			name: "a padded id", index: ids("a", "b "),
			truth: []Entry{{ID: " a", mayBePadded: true}, {ID: "b ", mayBePadded: true}},
		},
		{name: "no hash in the index", index: ids("a"), truth: withFields("hash", "2"), want: "stale a hash"},
		{name: "a field that is not given", index: withFields("x", "1"), truth: ids("a")},
		{name: "a field too many", index: withFields("x", "1"), truth: ids("a"), options: whole, want: "stale a x"},
		{name: "hashes of whole documents", index: withFields("hash", "1"), truth: withFields("hash", "2"), options: whole},
		{name: "long values", index: withFields("x", long+"1"), truth: withFields("x", long+"2"), want: "stale a x"},
		{
			name: "an ignored field", index: withFields("x", "1", "y", "1"), truth: withFields("x", "2", "y", "2"),
			options: Options{IgnoredFields: []string{"x"}}, want: "stale a y",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			differences, err := differencesOf(t.Context(), Of(test.index), Of(test.truth), test.options)
			if got := describe(differences); got != test.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

// numbered lists the ids from first up to last, in an order that is not sorted.
func numbered(first, last int) Listing {
	var entries []Entry
	for n := last; n >= first; n-- {
		entries = append(entries, Entry{ID: fmt.Sprint(n)})
	}
	return Of(entries)
}

func TestCompareListingsThatDoNotFitOneChunk(t *testing.T) {
	differences, err := differencesOf(t.Context(), numbered(1, 30_000), numbered(2, 30_001), Options{})
	if got, want := describe(differences), "extra 1; missing 30001"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestCompareFails(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	broken := func(func(Entry) error) error { return errors.New("unreadable") }
	repeated := []Entry{{ID: "a", Line: 2, Fields: map[string]string{"hash": "1"}}, {ID: "a", Line: 10}}
	tests := []struct {
		name  string
		ctx   context.Context
		truth Listing
		want  string
	}{
		{"a broken listing", t.Context(), broken, "unreadable"},
		{"an id with two hashes", t.Context(), Of(repeated), "lines 2 and 10 both list a"},
		{"cancelled", cancelled, numbered(1, 5000), "canceled"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := differencesOf(test.ctx, Of(nil), test.truth, Options{})
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v; want an error with %q", err, test.want)
			}
		})
	}
}

func TestReadersThatTheTruthGivesAreCovered(t *testing.T) {
	truth := withFields("acl.readers", "everyone", "structuredData.size", "1", "content.contentFormat", "TEXT")
	summary, err := Compare(t.Context(), Of(truth), Of(truth), Options{}, func(Difference) {})
	got, want := summary.Coverage.NotGiven(), "content, titles, URLs"
	if got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func differencesOf(ctx context.Context, index, truth Listing, options Options) ([]Difference, error) {
	var differences []Difference
	_, err := Compare(ctx, index, truth, options, func(d Difference) { differences = append(differences, d) })
	return differences, err
}
