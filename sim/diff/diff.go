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
	// IDColumn is as in ListingFile.
	IDColumn string
}

// diffRun is a Diff under way.
type diffRun struct {
	Diff
	comparison
	file  ListingFile
	index IndexReader
	// differences holds, for each kind, at least the first limit by id.
	differences [Stale + 1][]Difference
	limit       int

	givesDocuments bool            // the listing has fields other than hashes
	exportSources  map[string]bool // the data sources in the listing, if it is an export
	holdsOthers    map[string]bool // the ids that items of the index name as their container
	failed         int             // indexed items in ERROR
}

// Report returns the verdict, with up to limit items of each kind.
func (d Diff) Report(ctx context.Context, limit int) (_ *Report, err error) {
	d.Source, err = chooseSource(d.View, d.Source)
	unfinishedPulls, pullsErr := transfer.UnfinishedPulls(d.View)
	if err := cmp.Or(err, pullsErr); err != nil {
		return nil, err
	}
	r := &diffRun{Diff: d, limit: limit, exportSources: map[string]bool{}, holdsOthers: map[string]bool{}}
	r.index.View, r.report = d.View, r.keep
	if info, statErr := os.Stat(d.Path); statErr == nil && info.IsDir() && d.Path != "-" {
		err = r.compareWithFolder(ctx)
	} else {
		err = r.compareWithFile(ctx)
	}
	if err != nil {
		return nil, err
	}
	report := r.summarize(unfinishedPulls)
	return report, cmp.Or(r.addItems(ctx, report), d.View.Err())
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

// compareWithFolder gives hashes only to a data source that traverse fills, since a connector makes its own.
func (r *diffRun) compareWithFolder(ctx context.Context) error {
	r.file = ListingFile{Name: r.Path, Format: "a folder"}
	traversed, _ := r.View.Named(queue.NamedKey{Kind: queue.NamedTraversal, Scope: r.Source, Name: "repository"})
	folder := repo.Folder{Path: r.Path, Store: r.Store}
	ids, err := folder.List(ctx, func(int) {})
	if err != nil {
		return fmt.Errorf("the folder cannot be listed whole: %w", err)
	}
	return r.run(ctx, itemsOf(r.View, r.Source, r.describeItem), func(emit func(Entry) error) error {
		for _, id := range ids {
			entry := Entry{ID: id}
			// A file that cannot be read has no hash, and the report counts the items that had one.
			if traversed != "" {
				if hash, err := folder.Hash(id); err == nil {
					entry.Fields = map[string]string{HashField: hash}
				}
			}
			if err := emit(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *diffRun) compareWithFile(ctx context.Context) error {
	content, name, err := text.Open(r.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	r.file = ListingFile{Content: content, Name: name, IDColumn: r.IDColumn}
	if err := r.run(ctx, itemsOf(r.View, r.Source, r.describeItem), r.readFile); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// readFile notes what the rest of the comparison depends on.
func (r *diffRun) readFile(emit func(Entry) error) error {
	err := r.file.Read(func(entry Entry) error {
		if _, hasHash := entry.Fields[HashField]; len(entry.Fields) > 1 || len(entry.Fields) == 1 && !hasHash {
			r.givesDocuments = true
		}
		if entry.source != "" {
			r.exportSources[entry.source] = true
		}
		return emit(entry)
	})
	if err != nil || len(r.exportSources) < 2 {
		return err
	}
	if !r.exportSources[r.Source] {
		sources := slices.Sorted(maps.Keys(r.exportSources))
		return fmt.Errorf("the export has several data sources (%s), and none is %s: keep the lines of one",
			text.List(sources, len(sources)), text.Brief(r.Source))
	}
	r.exportSource = r.Source
	return nil
}

func (r *diffRun) describeItem(it queue.Item) Entry {
	r.holdsOthers[it.Container] = true
	if it.Version != "" && it.Status == queue.Error {
		r.failed++
	}
	if r.givesDocuments {
		return r.index.Entry(it)
	}
	return entryOfItem(it, nil)
}

func (r *diffRun) keep(d Difference) {
	if d.Kind == Extra && r.holdsOthers[d.StoredID] {
		// A connector need not give its containers a type.
		if it, _ := r.View.Item(r.Source, d.StoredID); it.ItemType == queue.ItemUnspecified && !it.Digest.HasContent {
			r.Extra--
			r.Containers++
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
	if r.Total() == 0 {
		return nil
	}
	causes := NewCauses(ctx, r.View)
	for kind, items := range [...]*[]Item{Missing: &report.Missing, Extra: &report.Extra, Stale: &report.Stale} {
		for _, d := range r.firstByID(r.differences[kind]) {
			if ctx.Err() == nil {
				*items = append(*items, causes.ItemFor(r.Source, d))
			}
		}
	}
	return ctx.Err()
}
