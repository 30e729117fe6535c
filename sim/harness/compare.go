package harness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/script"
)

// index holds the indexed items of a store, in all data sources. Its items are shared, and never changed.
type index map[queue.ItemKey]*indexedItem

type indexedItem struct {
	diff.Entry
	// words are those of the built-in folder that search would find in it.
	words []repo.Word
}

// itemCache spares a session from reading the same document after every run. Equal items are then the same pointer.
type itemCache map[itemState]*indexedItem

type itemState struct {
	key       queue.ItemKey
	document  uint64
	hash      string
	container string
	failed    bool
}

// eachItem visits the items of all data sources. The view keeps any error.
func eachItem(v *engine.View, visit func(queue.Item)) {
	for _, source := range v.Sources() {
		_ = v.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it queue.Item) bool {
			visit(it)
			return true
		})
	}
}

func (c itemCache) snapshot(e *engine.Engine) (index, error) {
	taken := index{}
	return taken, e.Look(func(v *engine.View) error {
		reader := diff.IndexReader{View: v}
		eachItem(v, func(it queue.Item) {
			if it.Indexed() {
				taken[it.Key()] = c.get(&reader, it)
			}
		})
		return nil
	})
}

func (c itemCache) get(reader *diff.IndexReader, it queue.Item) *indexedItem {
	state := itemState{it.Key(), it.Digest.Document, it.Hashes.Content, it.Container, it.Status == queue.Error}
	cached := c[state]
	if cached != nil && it.ACLParent == (queue.ItemKey{}) { // inherited readers depend on other items
		return cached
	}
	entry := reader.Entry(it)
	if cached != nil && cached.Fields[diff.ReadersField] == entry.Fields[diff.ReadersField] {
		return cached
	}
	item := &indexedItem{Entry: entry, words: repo.AppendWords(nil, cloudsearch.DisplayID(it.ID))}
	for _, name := range slices.Sorted(maps.Keys(entry.Fields)) {
		item.words = repo.AppendWords(item.words, entry.Fields[name])
	}
	if it.ItemType == queue.VirtualContainerItem {
		item.words = slices.DeleteFunc(item.words, repo.Word.InText)
	}
	c[state] = item
	return item
}

func sortedKeys(x index) []queue.ItemKey {
	return slices.SortedFunc(maps.Keys(x), func(a, b queue.ItemKey) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.ID, b.ID))
	})
}

// baseline is what an index is compared with.
type baseline uint8

const (
	theFiles baseline = iota
	theListing
	theReference
)

func (w baseline) String() string {
	return [...]string{"the repository", "the listing", "a run from nothing"}[w]
}

// difference is an item, or a file that has none, about which an index is wrong.
type difference struct {
	diff.Difference
	source  string
	against baseline
	// why and file are set for a difference from the files. file is the Number of the one concerned, or 0.
	why  string
	file int
}

// item has no ID for a file that has no item.
func (d difference) item() queue.ItemKey {
	if d.against == theFiles {
		return queue.ItemKey{Source: d.source, ID: d.StoredID}
	}
	return queue.ItemKey{Source: d.source, ID: cmp.Or(d.StoredID, d.ID)}
}

// compare works out the differences of a run. The truth comes first. The reference judges all else, unless it is wrong
// itself.
func (s *session) compare(ctx context.Context, run *playedRun) (err error) {
	t := s.truths[s.round]
	if run == t.referenceRun {
		run.differences = t.referenceErrors
		return nil
	}
	run.differences, err = s.againstTruth(ctx, run.index, t)
	if err != nil || len(run.differences) > 0 || len(t.referenceErrors) > 0 || !t.referenceRun.endedWell() {
		return err
	}
	run.differences, err = s.againstReference(ctx, run.index, t.reference)
	if err != nil || !s.instability.isUnexamined(run.differences, s.displayID) {
		return err
	}
	if err := s.examineInstability(ctx, run.differences); err != nil {
		return err
	}
	run.differences, err = s.againstReference(ctx, run.index, t.reference)
	return err
}

func (s *session) againstTruth(ctx context.Context, x index, t *truth) (differences []difference, err error) {
	if t.files != nil {
		differences = t.files.compare(x, t.reference, s.calibration.sends)
	}
	if t.listing == nil {
		return differences, nil
	}
	// A listing names no data source, so all are taken together.
	sourceOf := map[string]string{}
	var entries []diff.Entry
	firstSource := script.FirstSource
	for _, key := range slices.Backward(sortedKeys(x)) {
		if _, seen := sourceOf[key.ID]; !seen {
			entries = append(entries, x[key].Entry)
		}
		sourceOf[key.ID], firstSource = key.Source, key.Source
	}
	options := diff.Options{FailedIsStale: true, IgnoredFields: s.options.IgnoredFields}
	t.listing.summary, err = diff.Compare(ctx, diff.Of(entries), diff.Of(t.listing.entries), options,
		func(d diff.Difference) {
			source := cmp.Or(sourceOf[d.StoredID], firstSource)
			differences = append(differences, difference{Difference: d, source: source, against: theListing})
		})
	if err != nil && ctx.Err() == nil {
		err = &CommandError{Message: fmt.Sprintf("--list %s: %v", s.when(), err)}
	}
	return differences, err
}

func (s *session) againstReference(ctx context.Context, x, reference index) ([]difference, error) {
	return compareIndexes(ctx, x, reference, s.options.IgnoredFields, func(key queue.ItemKey, field string) exemption {
		return s.instability.exemptionOf(s.displayID(key.ID), field)
	})
}

// compareIndexes compares whole documents, less what is ignored or exempt.
func compareIndexes(
	ctx context.Context, x, reference index, ignored []string, exempt func(queue.ItemKey, string) exemption,
) (differences []difference, err error) {
	unequal := func(from, other index) map[string][]diff.Entry {
		bySource := map[string][]diff.Entry{}
		for key, item := range from {
			if other[key] == item {
				continue
			}
			entry := item.Entry
			entry.Fields = map[string]string{}
			for name, value := range item.Fields {
				entry.Fields[name] = exempt(key, name).apply(value)
			}
			bySource[key.Source] = append(bySource[key.Source], entry)
		}
		return bySource
	}
	got, want := unequal(x, reference), unequal(reference, x)
	options := diff.Options{WholeDocuments: true, FailedIsStale: true, IgnoredFields: ignored}
	for _, source := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want))) {
		_, err := diff.Compare(ctx, diff.Of(got[source]), diff.Of(want[source]), options, func(d diff.Difference) {
			differences = append(differences, difference{Difference: d, source: source, against: theReference})
		})
		if err != nil {
			return nil, err
		}
	}
	return differences, nil
}
