// Package verdict compares what an index holds with what it should hold, and shrinks failures to their cause.
// The simulator, `indexq diff` and `indexq test` all judge with it.
package verdict

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine/text"
)

// State says how far an item has come.
type State uint8

// The states. Entries of the truth are Indexed, or they do not count.
const (
	Indexed          State = iota
	NeverIndexed           // it waits in the queue, or is a container that only its children name
	Failed                 // it was indexed, and is in ERROR now
	IndexedContainer       // it was indexed as a container
)

// Entry is one item of a listing.
type Entry struct {
	ID    string
	State State
	// Fields holds what is known of the item, by the names in fields.go.
	Fields map[string]string
	// Line is where a file lists the item, or 0.
	Line int
}

// Listing yields entries in any order. It ends at its first error.
type Listing = iter.Seq2[Entry, error]

// Of returns a listing of entries that are in memory.
func Of(entries []Entry) Listing {
	return func(yield func(Entry, error) bool) {
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// Collect reads a listing into memory, so that it outlives the view or the file behind it.
func Collect(listing Listing) ([]Entry, error) {
	var entries []Entry
	for entry, err := range listing {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Kind is a way in which the index can be wrong about an item.
type Kind uint8

// The kinds of difference.
const (
	Missing Kind = iota // in the truth, and absent or never indexed
	Extra               // indexed, and not in the truth
	Stale               // in both, and different
)

func (k Kind) String() string { return [...]string{"missing", "extra", "stale"}[k] }

// Difference is one item about which the index is wrong.
type Difference struct {
	Kind Kind
	// ID is spelled as in the truth, or as in the index for an Extra.
	ID string
	// StoredID is the index's spelling, or "" if the index has no such item.
	StoredID string
	// Fields lists what differs in a Stale item, by name.
	Fields []FieldDifference
	// Failed says that the item is in ERROR.
	Failed bool
}

// FieldDifference holds both values of a field. A long value is cut short, and ends in a digest of the whole.
type FieldDifference struct {
	Name, Got, Want string
}

// Options says what counts as a difference. With the zero value only the fields that the truth gives are compared.
type Options struct {
	// WholeDocuments says that the truth is another index: a field that it lacks must be absent, and so must a
	// container. Hashes are not compared.
	WholeDocuments bool
	// FailedIsStale makes an item in ERROR stale, unless the truth has it in ERROR too.
	FailedIsStale bool
	// IgnoredFields names fields that are never compared, such as the time of a crawl.
	IgnoredFields []string
}

// Summary counts what a comparison examined and found.
type Summary struct {
	Listed  int // distinct ids in the truth
	Indexed int // items that had been indexed
	Matched int // ids on both sides
	// Containers counts the indexed containers that the truth lacks, and that were not called Extra.
	Containers int
	// Compared says for how many items each field was compared.
	Compared map[string]int

	Missing, Extra, Stale int
}

// Compare reports each difference between an index and the truth, in the order of the decoded ids. An id matches
// with or without percent-escapes. Large listings are sorted in a temporary file, so memory stays bounded.
// The truth is read to its end before the index is read.
func Compare(ctx context.Context, index, truth Listing, options Options, report func(Difference)) (Summary, error) {
	sorted := newSorter(ctx)
	defer sorted.close()
	if err := addListing(sorted, truthSide, truth); err != nil {
		return Summary{}, err
	}
	if err := addListing(sorted, indexSide, index); err != nil {
		return Summary{}, err
	}
	c := comparison{options: options, report: report, summary: Summary{Compared: map[string]int{}}}
	err := eachGroup(sorted, c.compareGroup)
	return c.summary, err
}

// Differences is Compare for listings whose differences fit in memory.
func Differences(ctx context.Context, index, truth Listing, options Options) ([]Difference, error) {
	var differences []Difference
	_, err := Compare(ctx, index, truth, options, func(d Difference) { differences = append(differences, d) })
	return differences, err
}

// UnstableFields names the fields in which two indexes of the same repository differ, for Options.IgnoredFields.
func UnstableFields(ctx context.Context, first, second Listing) ([]string, error) {
	names := map[string]bool{}
	_, err := Compare(ctx, first, second, Options{WholeDocuments: true}, func(d Difference) {
		for _, field := range d.Fields {
			names[field.Name] = true
		}
	})
	return slices.Sorted(maps.Keys(names)), err
}

type comparison struct {
	options Options
	report  func(Difference)
	summary Summary
}

// compareGroup pairs the entries whose ids differ only in their escapes. Nearly always there is one on each side.
func (c *comparison) compareGroup(index, truth []Entry) error {
	for _, entry := range index {
		if entry.State != NeverIndexed {
			c.summary.Indexed++
		}
	}
	for i, want := range truth {
		if i > 0 && truth[i-1].ID == want.ID {
			if err := checkRepeat(truth[i-1], want); err != nil {
				return err
			}
			continue
		}
		c.summary.Listed++
		match := bestMatch(index, want.ID)
		if match < 0 {
			c.add(Difference{Kind: Missing, ID: want.ID})
			continue
		}
		c.comparePair(index[match], want)
		index = slices.Delete(index, match, match+1)
	}
	for _, got := range index {
		switch {
		case got.State == NeverIndexed:
		case got.State == IndexedContainer && !c.options.WholeDocuments:
			c.summary.Containers++
		default:
			c.add(Difference{Kind: Extra, ID: got.ID, StoredID: got.ID, Failed: got.State == Failed})
		}
	}
	return nil
}

func checkRepeat(first, second Entry) error {
	if maps.Equal(first.Fields, second.Fields) {
		return nil
	}
	return fmt.Errorf("lines %d and %d both list %s, with different values: keep one of them",
		min(first.Line, second.Line), max(first.Line, second.Line), text.Brief(first.ID))
}

func (c *comparison) comparePair(got, want Entry) {
	difference := Difference{ID: want.ID, StoredID: got.ID, Failed: got.State == Failed}
	if got.State == NeverIndexed {
		difference.Kind = Missing
		c.add(difference)
		return
	}
	c.summary.Matched++
	difference.Kind = Stale
	difference.Fields = c.compareFields(got.Fields, want.Fields)
	if len(difference.Fields) > 0 || c.options.FailedIsStale && got.State == Failed && want.State != Failed {
		c.add(difference)
	}
}

func (c *comparison) compareFields(got, want map[string]string) (differences []FieldDifference) {
	names := slices.Collect(maps.Keys(want))
	if c.options.WholeDocuments {
		names = slices.AppendSeq(names, maps.Keys(got))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if slices.Contains(c.options.IgnoredFields, name) || c.options.WholeDocuments && name == HashField {
			continue
		}
		c.summary.Compared[name]++
		if got[name] != want[name] {
			differences = append(differences, FieldDifference{Name: name, Got: got[name], Want: want[name]})
		}
	}
	return differences
}

func (c *comparison) add(d Difference) {
	switch d.Kind {
	case Missing:
		c.summary.Missing++
	case Extra:
		c.summary.Extra++
	case Stale:
		c.summary.Stale++
	}
	c.report(d)
}
