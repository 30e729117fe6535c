// Package diff compares what an index holds with what it should hold, and shrinks failures to their cause.
// The simulator, `indexq diff` and `indexq test` all judge with it.
package diff

import (
	"context"
	"iter"
)

// State says how far an item has come.
type State uint8

// The states. An entry of the truth that is NeverIndexed does not count.
const (
	Indexed      State = iota
	NeverIndexed       // it waits in the queue, or is a container that only its children name
	Failed             // it was indexed, and is in ERROR now
)

// Entry is one item of a listing.
type Entry struct {
	ID    string
	State State
	// Container says that the item was indexed as a container.
	Container bool
	// Fields holds what is known of the item, by the names in fields.go.
	Fields map[string]string
	// Line is where a file lists the item, or 0.
	Line int

	mayBePadded bool   // the format cannot tell spaces around the id from spaces that are part of it
	source      string // of an item in an export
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
	// SimilarID is an id on the other side that differs only by letter case or the like, or "".
	SimilarID string
	// Failed says that the item is in ERROR.
	Failed bool
}

// FieldDifference holds both values of a field. A long value is cut short, and ends in its size and a digest.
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
	Counts
	Matched int // ids on both sides
	// Containers counts the indexed containers that the truth lacks, and that were not called Extra.
	Containers int
	// Compared says for how many items each field was compared.
	Compared map[string]int
	Coverage Coverage
	Repeated Repeats
}

// Compare reports each difference between an index and the truth, in an order that only the ids decide. An id
// matches with or without percent-escapes. Large listings are sorted in a temporary file, so memory stays bounded.
func Compare(ctx context.Context, index, truth Listing, options Options, report func(Difference)) (Summary, error) {
	c := comparison{options: options, report: report}
	err := c.run(ctx, index, truth)
	return c.summary, err
}
