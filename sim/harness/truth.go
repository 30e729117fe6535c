package harness

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/sim/diff"
)

// What the index should hold: the reference, and the listing if there is one.

// snapshot holds the items of a store, by data source.
type snapshot map[string][]diff.Entry

func takeSnapshot(e *engine.Engine) (snapshot, error) {
	taken := snapshot{}
	return taken, e.Look(func(v *engine.View) (err error) {
		for _, source := range v.Sources() {
			taken[source], err = diff.Collect(diff.Index(v, source))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// reference is the index that the connector builds from nothing.
type reference struct {
	items   snapshot
	indexed map[engine.ItemKey]bool
	access  *access.Snapshot
	builtAt time.Time
}

func (p *playing) buildReference(ctx context.Context, round int) (*reference, error) {
	r := &reference{indexed: map[engine.ItemKey]bool{}}
	err := p.withStore(ctx, func(ctx context.Context, store testStore) error {
		result, err := p.runConnector(ctx, store, round, nil)
		if err != nil {
			return err
		}
		if err := p.judgeRun(moment{inReference, round}, result, true); err != nil {
			return err
		}
		r.items, err = takeSnapshot(store.app.Engine)
		if err != nil {
			return err
		}
		return store.app.Engine.Look(func(v *engine.View) (err error) {
			r.access, err = access.TakeSnapshot(ctx, v)
			return err
		})
	})
	r.builtAt = time.Now()
	for source, entries := range r.items {
		for _, entry := range entries {
			if entry.State != diff.NeverIndexed {
				r.indexed[engine.ItemKey{Source: source, ID: entry.ID}] = true
			}
		}
	}
	return r, err
}

func (p *playing) currentReference(ctx context.Context, round int) (r *reference, err error) {
	if p.reference == nil {
		p.reference, err = p.buildReference(ctx, round)
	}
	return p.reference, err
}

// listing is what the List command printed.
type listing struct {
	entries []diff.Entry
	ids     map[string]bool // each as listed, and decoded
}

func (p *playing) currentListing(ctx context.Context, round int) (*listing, error) {
	if p.listing != nil {
		return p.listing, nil
	}
	entries, err := p.list(ctx, p.store.env, round)
	if err != nil {
		return nil, err
	}
	p.listing = &listing{entries: entries, ids: map[string]bool{}}
	for _, entry := range entries {
		p.listing.ids[entry.ID] = true
		p.listing.ids[cloudsearch.DisplayID(entry.ID)] = true
	}
	return p.listing, nil
}

// repositoryHolds reports whether the repository holds an item now. An id need not be the name of a file, so without a
// listing only the connector can tell, by building a reference.
func (p *playing) repositoryHolds(ctx context.Context, round int, item engine.ItemKey) (bool, error) {
	if p.options.List == "" {
		r, err := p.currentReference(ctx, round)
		return r.indexed[item], err
	}
	l, err := p.currentListing(ctx, round)
	if err != nil {
		return false, err
	}
	return l.ids[item.ID] || l.ids[cloudsearch.DisplayID(item.ID)], nil
}

// difference is an item about which the index is wrong.
type difference struct {
	diff.Difference
	source      string
	fromListing bool
}

func (d difference) item() engine.ItemKey {
	return engine.ItemKey{Source: d.source, ID: cmp.Or(d.StoredID, d.ID)}
}

// isOnOneSide reports whether only the index has the item, or only the reference.
func (d difference) isOnOneSide() bool { return !d.fromListing && d.Kind != diff.Stale }

// compare returns where the index differs from the reference, and from the listing.
func (p *playing) compare(ctx context.Context, round int) ([]difference, error) {
	index, err := takeSnapshot(p.store.app.Engine)
	if err != nil {
		return nil, err
	}
	r, err := p.currentReference(ctx, round)
	if err != nil {
		return nil, err
	}
	p.seen.compared = max(p.seen.compared, len(r.indexed))
	differences, err := p.againstReference(ctx, index, r.items)
	inFields := slices.ContainsFunc(differences, func(d difference) bool { return len(d.Fields) > 0 })
	if err == nil && inFields && p.unstable == nil {
		err = p.findInstability(ctx, round)
		if err == nil {
			differences, err = p.againstReference(ctx, index, r.items)
		}
	}
	if err != nil || p.options.List == "" {
		return differences, err
	}
	l, err := p.currentListing(ctx, round)
	if err != nil {
		return nil, err
	}
	more, err := p.againstListing(ctx, index, l)
	return append(differences, more...), err
}

func (p *playing) againstReference(ctx context.Context, index, reference snapshot) ([]difference, error) {
	options := diff.Options{WholeDocuments: true, FailedIsStale: true, IgnoredFields: p.options.IgnoredFields}
	if p.unstable != nil {
		options.IgnoredFields = slices.Concat(options.IgnoredFields, p.unstable.fields)
	}
	sources := slices.AppendSeq(slices.Collect(maps.Keys(index)), maps.Keys(reference))
	slices.Sort(sources)
	var differences []difference
	for _, source := range slices.Compact(sources) {
		_, err := diff.Compare(ctx, diff.Of(index[source]), diff.Of(reference[source]), options,
			func(d diff.Difference) {
				if !p.unstable.explains(engine.ItemKey{Source: source, ID: d.ID}, d) {
					differences = append(differences, difference{Difference: d, source: source})
				}
			})
		if err != nil {
			return nil, err
		}
	}
	return differences, nil
}

// againstListing takes all data sources together, since a listing names none.
func (p *playing) againstListing(ctx context.Context, index snapshot, l *listing) ([]difference, error) {
	sources := slices.Sorted(maps.Keys(index))
	sourceOf := map[string]string{}
	var all []diff.Entry
	for _, source := range sources {
		for _, entry := range index[source] {
			if _, seen := sourceOf[entry.ID]; !seen {
				sourceOf[entry.ID] = source
				all = append(all, entry)
			}
		}
	}
	var differences []difference
	options := diff.Options{FailedIsStale: true, IgnoredFields: p.options.IgnoredFields}
	summary, err := diff.Compare(ctx, diff.Of(all), diff.Of(l.entries), options, func(d diff.Difference) {
		source := sourceOf[d.StoredID]
		if source == "" && len(sources) > 0 {
			source = sources[0]
		}
		differences = append(differences, difference{Difference: d, source: source, fromListing: true})
	})
	p.seen.addListing(summary.Coverage, summary.Repeated)
	return differences, err
}
