package diff

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/repo"
)

// Read reads a listing in any form that transfer.ReadListing knows.
func Read(r io.Reader) Listing {
	return func(yield func(Entry, error) bool) {
		listing, err := transfer.ReadListing(r, "")
		if err != nil {
			yield(Entry{}, err)
			return
		}
		entriesOf(listing)(yield)
	}
}

func entriesOf(listing transfer.Listing) Listing {
	return func(yield func(Entry, error) bool) {
		for item, err := range listing.Items {
			if !yield(entryOfListed(item), err) {
				return
			}
		}
	}
}

func entryOfListed(item transfer.Listed) Entry {
	if record := item.Record; record != nil {
		entry := entryOfItem(record.Item, record.Document)
		entry.source = record.Item.Source
		if !record.Item.Exists() {
			entry.State = NeverIndexed
		}
		return entry
	}
	entry := Entry{ID: item.ID, Line: item.Line, mayBePadded: item.MayBePadded, Fields: map[string]string{}}
	give := func(field string, value *string) {
		if value != nil {
			entry.Fields[field] = *value
		}
	}
	give(HashField, item.Hash)
	give(TitleField, item.Title)
	give(URLField, item.URL)
	give(TextField, item.Text)
	return entry
}

// input is an open listing.
type input struct {
	name, format   string
	ignoredColumns []string
	entries        Listing
	close          func()
}

func (d Diff) open(ctx context.Context) (input, error) {
	if info, err := os.Stat(d.Path); err == nil && info.IsDir() && d.Path != "-" {
		return d.openFolder(ctx)
	}
	file, name, err := text.Open(d.Path)
	if err != nil {
		return input{}, err
	}
	listing, err := transfer.ReadListing(file, d.Path)
	if err != nil {
		file.Close()
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	return input{
		name:           name,
		format:         listing.Format,
		ignoredColumns: listing.IgnoredColumns,
		entries:        entriesOf(listing),
		close:          func() { file.Close() },
	}, nil
}

// openFolder gives hashes only to a data source that traverse fills, since a connector makes its hashes its own way.
func (d Diff) openFolder(ctx context.Context) (input, error) {
	kind, err := d.View.Named(engine.NamedKey{Kind: engine.NamedTraversal, Scope: d.Source, Name: "repository"})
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
	return input{name: d.Path, format: "a folder", entries: entries, close: func() {}}, nil
}
