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

type comparison struct {
	options Options
	report  func(Difference)
	// exportSource, if set, leaves out the entries of an export's other data sources.
	exportSource string
	summary      Summary
}

func (c *comparison) run(ctx context.Context, index, truth Listing) error {
	c.summary.Compared = map[string]int{}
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
				c.summary.Repeated.note(want)
			}
			continue
		}
		c.summary.Listed++
		c.summary.Coverage.note(want)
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
		c.summary.Missing++
	} else {
		c.summary.Indexed++
		c.summary.Matched++
		difference.Fields = c.compareFields(got.Fields, want.Fields)
		failed := c.options.FailedIsStale && got.State == Failed && want.State != Failed
		if len(difference.Fields) == 0 && !failed {
			return
		}
		difference.Kind = Stale
		c.summary.Stale++
	}
	difference.SimilarID = similarID(indexGroup, difference.ID)
	c.report(difference)
}

func (c *comparison) judgeUnlisted(got Entry, truthGroup []Entry) {
	if got.State == NeverIndexed {
		return
	}
	c.summary.Indexed++
	if got.Container && !c.options.WholeDocuments {
		c.summary.Containers++
		return
	}
	c.summary.Extra++
	c.report(Difference{
		Kind:      Extra,
		ID:        got.ID,
		StoredID:  got.ID,
		SimilarID: similarID(truthGroup, got.ID),
		Failed:    got.State == Failed,
	})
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
	const advice = "two documents probably have the same id, so the index loses one. " +
		"Give each its own id or, if they are one document, list it once"
	if maps.Equal(first.Fields, second.Fields) {
		return nil
	}
	if first.Line == 0 {
		return fmt.Errorf("the listing has %s twice, with different values: %s", text.Brief(first.ID), advice)
	}
	return fmt.Errorf("lines %d and %d both list %s, with different values: %s",
		min(first.Line, second.Line), max(first.Line, second.Line), text.Brief(first.ID), advice)
}
