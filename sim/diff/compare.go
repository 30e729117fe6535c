// Package diff compares what an index holds with what it should hold, and shrinks failures to their cause.
// The simulator, `indexq diff` and `indexq test` all judge with it.
package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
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

// Listing emits entries in any order. It ends at the first error, its own or that of emit.
type Listing func(emit func(Entry) error) error

// Of returns a listing of entries that are in memory.
func Of(entries []Entry) Listing {
	return func(emit func(Entry) error) error {
		for _, entry := range entries {
			if err := emit(entry); err != nil {
				return err
			}
		}
		return nil
	}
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
	return c.Summary, err
}

type comparison struct {
	Summary
	options Options
	report  func(Difference)
	// exportSource, if set, leaves out the entries of an export's other data sources.
	exportSource string
}

func (c *comparison) run(ctx context.Context, index, truth Listing) error {
	c.Compared = map[string]int{}
	return eachGroup(ctx, index, truth, c.compareGroup)
}

// compareGroup pairs the entries that share a groupKey. Nearly always there is one on each side.
func (c *comparison) compareGroup(index, truth []Entry) error {
	truth = slices.DeleteFunc(truth, func(e Entry) bool { return c.exportSource != "" && e.source != c.exportSource })
	unpaired := slices.Clone(index)
	for i, want := range truth {
		if i > 0 && truth[i-1].ID == want.ID {
			if err := checkRepeat(truth[i-1], want); err != nil {
				return err
			}
			if i == 1 || truth[i-2].ID != want.ID {
				c.Repeated.note(want)
			}
			continue
		}
		c.Listed++
		c.Coverage.note(want)
		got := Entry{State: NeverIndexed}
		if position := positionOf(unpaired, want); position >= 0 {
			got = unpaired[position]
			unpaired = slices.Delete(unpaired, position, position+1)
		}
		c.comparePair(got, want, index)
	}
	for _, got := range unpaired {
		c.judgeUnlisted(got, truth)
	}
	return nil
}

func (c *comparison) comparePair(got, want Entry, indexGroup []Entry) {
	difference := Difference{ID: want.unpaddedID(), StoredID: got.ID, Failed: got.State == Failed}
	if got.State == NeverIndexed {
		difference.Kind = Missing
		c.Missing++
	} else {
		c.Indexed++
		c.Matched++
		difference.Fields = c.compareFields(got.Fields, want.Fields)
		failed := c.options.FailedIsStale && got.State == Failed && want.State != Failed
		if len(difference.Fields) == 0 && !failed {
			return
		}
		difference.Kind = Stale
		c.Stale++
	}
	difference.SimilarID = similarID(indexGroup, difference.ID)
	c.report(difference)
}

func (c *comparison) judgeUnlisted(got Entry, truthGroup []Entry) {
	if got.State == NeverIndexed {
		return
	}
	c.Indexed++
	if got.Container && !c.options.WholeDocuments {
		c.Containers++
		return
	}
	c.Extra++
	similar := similarID(truthGroup, got.ID)
	c.report(Difference{Kind: Extra, ID: got.ID, StoredID: got.ID, SimilarID: similar, Failed: got.State == Failed})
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
		c.Compared[name]++
		if !sameValue(name, got[name], want[name]) {
			differences = append(differences, FieldDifference{Name: name, Got: got[name], Want: want[name]})
		}
	}
	return differences
}

// parts are what users need to know was compared. A field belongs to a part if its path is the part's, or below it.
var parts = [...]struct{ path, description string }{
	{ReadersField, "who can read the items"},
	{TextField, "content"},
	{TitleField, "titles"},
	{URLField, "URLs"},
	{"structuredData", "structured data"},
}

// Coverage records which parts of its documents the truth gave.
type Coverage struct {
	items int
	given [len(parts)]int
}

func (c *Coverage) note(listed Entry) {
	c.items++
	for i, part := range parts {
		for name := range listed.Fields {
			// An export gives readers as an ACL. The content's format says nothing of the content.
			isACL := part.path == ReadersField && strings.HasPrefix(name, "acl.")
			if name == part.path || isACL || part.path != TextField && strings.HasPrefix(name, part.path+".") {
				c.given[i]++
				break
			}
		}
	}
}

// Add counts the items of another comparison too.
func (c *Coverage) Add(other Coverage) {
	c.items += other.items
	for i, given := range other.given {
		c.given[i] += given
	}
}

// NotGiven lists in words the parts that the truth left out for some or all items. It is "" if there are none.
func (c *Coverage) NotGiven() string {
	var descriptions []string
	for i, part := range parts {
		switch {
		case c.given[i] == 0:
			descriptions = append(descriptions, part.description)
		case c.given[i] < c.items:
			descriptions = append(descriptions, part.description+" (for some items)")
		}
	}
	return strings.Join(descriptions, ", ")
}

// Repeats are the ids that the truth lists more than once. Each is compared once, and no verdict with any is clean.
type Repeats struct {
	Count int `json:"count"`
	// IDs names the first few.
	IDs []string `json:"ids"`
}

func (r *Repeats) note(listed Entry) {
	const named = 3
	r.Count++
	if len(r.IDs) == named {
		return
	}
	id := listed.unpaddedID()
	if listed.source != "" {
		id = cloudsearch.DisplayID(id)
	}
	r.IDs = append(r.IDs, id)
}

// Sentence says what the repeats mean, if there are any.
func (r Repeats) Sentence() string {
	return fmt.Sprintf("The listing repeats %s: %s. Documents that share an id replace one another, so the index holds "+
		"only one of them. Give each its own id or, if they are one document, list it once.",
		text.Count(r.Count, "id"), text.List(r.IDs, r.Count))
}

func checkRepeat(first, second Entry) error {
	if maps.Equal(first.Fields, second.Fields) {
		return nil
	}
	repeat := fmt.Sprintf("the listing has %s twice", text.Brief(first.ID))
	if first.Line > 0 {
		repeat = fmt.Sprintf("lines %d and %d both list %s",
			min(first.Line, second.Line), max(first.Line, second.Line), text.Brief(first.ID))
	}
	return fmt.Errorf("%s, with different values: two documents probably have the same id, so the index loses one. "+
		"Give each its own id or, if they are one document, list it once", repeat)
}
