package diff

import (
	"context"
	"maps"
	"slices"
)

type comparison struct {
	options Options
	report  func(Difference)
	// exportSource, if set, leaves out the entries of an export's other data sources.
	exportSource string
	summary      Summary
}

// run reads the truth to its end before it reads the index.
func (c *comparison) run(ctx context.Context, index, truth Listing) error {
	c.summary.Compared = map[string]int{}
	sorted := newSorter(ctx)
	defer sorted.close()
	if err := addListing(sorted, truthSide, truth); err != nil {
		return err
	}
	if err := addListing(sorted, indexSide, index); err != nil {
		return err
	}
	return eachGroup(sorted, c.compareGroup)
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
