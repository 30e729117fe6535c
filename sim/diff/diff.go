package diff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/repo"
)

// Diff compares a data source with a listing of its repository.
type Diff struct {
	View *engine.View
	// Source may be empty if only one data source has items.
	Source string
	// Path names a folder, a file, or - for standard input.
	Path string
	// Store is the store's own folder, which is no part of a folder's listing. It may be empty.
	Store string
	// IDColumn is as in ListingOptions.
	IDColumn string
}

// diffRun is a Diff under way.
type diffRun struct {
	Diff
	index      IndexReader
	comparison comparison
	// differences holds, for each kind, at least the first limit by id.
	differences [Stale + 1][]Difference
	limit       int
	err         error // the first while the differences were reported

	givesDocuments bool            // the listing has fields other than hashes
	exportSources  map[string]bool // the data sources in the listing, if it is an export
	containers     map[string]bool // the ids that items of the index name as their container
	failed         int             // indexed items in ERROR
}

// Report returns the verdict, with up to limit items of each kind.
func (d Diff) Report(ctx context.Context, limit int) (_ *Report, err error) {
	d.Source, err = chooseSource(d.View, d.Source)
	if err != nil {
		return nil, err
	}
	unfinishedPulls, err := transfer.UnfinishedPulls(d.View)
	if err != nil {
		return nil, err
	}
	listing, err := d.open(ctx)
	if err != nil {
		return nil, err
	}
	defer listing.close()
	run := &diffRun{Diff: d, limit: limit, exportSources: map[string]bool{}, containers: map[string]bool{}}
	run.index.View, run.comparison.report = d.View, run.keep
	err = run.comparison.run(ctx, itemsOf(d.View, d.Source, run.describeItem), run.watch(listing.Entries))
	if err := cmp.Or(err, run.err); err != nil {
		return nil, fmt.Errorf("%s: %w", listing.name, err)
	}
	report := &Report{Overview: run.summarize(listing, unfinishedPulls)}
	return report, run.addItems(ctx, report)
}

// chooseSource falls back on the calls when no data source has items, as after a sweep of everything.
func chooseSource(v *engine.View, named string) (string, error) {
	sources := v.Sources()
	switch {
	case named != "":
		return named, nil
	case len(sources) == 1:
		return sources[0], nil
	case len(sources) > 1:
		return "", fmt.Errorf("several data sources have items (%s): choose one with --source",
			text.List(sources, len(sources)))
	}
	var latest string
	err := v.Entries(v.Seq, v.LastReset, func(e queue.Entry) bool {
		latest = e.Call.Source
		return latest == ""
	})
	return latest, err
}

// watch passes the listing on, and notes what the rest of the comparison depends on.
func (r *diffRun) watch(listing Listing) Listing {
	return func(yield func(Entry, error) bool) {
		for entry, err := range listing {
			if _, hasHash := entry.Fields[HashField]; len(entry.Fields) > 1 || len(entry.Fields) == 1 && !hasHash {
				r.givesDocuments = true
			}
			if entry.source != "" {
				r.exportSources[entry.source] = true
			}
			if !yield(entry, err) {
				return
			}
		}
		if len(r.exportSources) < 2 {
			return
		}
		r.comparison.exportSource = r.Source
		if !r.exportSources[r.Source] {
			sources := slices.Sorted(maps.Keys(r.exportSources))
			yield(Entry{}, fmt.Errorf("the export has several data sources (%s), and none is %s: keep the lines of one",
				text.List(sources, len(sources)), text.Brief(r.Source)))
		}
	}
}

func (r *diffRun) describeItem(it queue.Item) (entry Entry, err error) {
	if it.Container != "" {
		r.containers[it.Container] = true
	}
	if r.givesDocuments {
		entry, err = r.index.Entry(it)
	} else {
		entry = entryOfItem(it, nil)
	}
	if entry.State == Failed {
		r.failed++
	}
	return entry, err
}

func (r *diffRun) keep(d Difference) {
	if d.Kind == Extra && r.containers[d.StoredID] {
		// A connector need not give its containers a type.
		it, err := r.View.Item(r.Source, d.StoredID)
		r.err = cmp.Or(r.err, err)
		if it.ItemType == queue.ItemUnspecified && !it.Digest.HasContent {
			r.comparison.summary.Extra--
			r.comparison.summary.Containers++
			return
		}
	}
	if d.Kind == Extra {
		d.ID = cloudsearch.DisplayID(d.ID)
	}
	kept := append(r.differences[d.Kind], d)
	if len(kept)/2 > r.limit {
		kept = r.firstByID(kept)
	}
	r.differences[d.Kind] = kept
}

func (r *diffRun) firstByID(differences []Difference) []Difference {
	slices.SortFunc(differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.StoredID, b.StoredID))
	})
	return differences[:min(len(differences), r.limit)]
}

// addItems gives the report its differences, with their causes.
func (r *diffRun) addItems(ctx context.Context, report *Report) error {
	if report.Counts.differences() == 0 {
		return nil
	}
	causes, err := NewCauses(ctx, r.View, r.Source)
	if err != nil {
		return err
	}
	for kind, items := range [...]*[]Item{Missing: &report.Missing, Extra: &report.Extra, Stale: &report.Stale} {
		for _, d := range r.firstByID(r.differences[kind]) {
			item, err := causes.ItemFor(d)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			*items = append(*items, item)
		}
	}
	return nil
}

// input is an open listing.
type input struct {
	ListingFile
	name  string
	close func()
}

func (d Diff) open(ctx context.Context) (input, error) {
	if info, err := os.Stat(d.Path); err == nil && info.IsDir() && d.Path != "-" {
		return d.openFolder(ctx)
	}
	file, name, err := text.Open(d.Path)
	if err != nil {
		return input{}, err
	}
	listing, err := ReadListing(file, ListingOptions{Name: d.Path, IDColumn: d.IDColumn})
	if err != nil {
		file.Close()
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	return input{listing, name, func() { file.Close() }}, nil
}

// openFolder gives hashes only to a data source that traverse fills, since a connector makes its hashes its own way.
func (d Diff) openFolder(ctx context.Context) (input, error) {
	kind, err := d.View.Named(queue.NamedKey{Kind: queue.NamedTraversal, Scope: d.Source, Name: "repository"})
	if err != nil {
		return input{}, err
	}
	folder := repo.Folder{Path: d.Path, Store: d.Store}
	ids, err := folder.List(ctx, func(int) {})
	if err != nil {
		return input{}, fmt.Errorf("the folder cannot be listed whole: %w", err)
	}
	entries := func(yield func(Entry, error) bool) {
		for _, id := range ids {
			entry := Entry{ID: id}
			// A file that cannot be read has no hash, and the report counts the items that had one.
			if kind != "" {
				if hash, err := folder.Hash(id); err == nil {
					entry.Fields = map[string]string{HashField: hash}
				}
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
	return input{ListingFile{Format: "a folder", Entries: entries}, d.Path, func() {}}, nil
}
