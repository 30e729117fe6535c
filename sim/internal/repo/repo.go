// Package repo holds the repositories that a traversal can walk: a sample in
// memory, and a real folder.
package repo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"slices"
)

// Repository is a set of documents.
type Repository interface {
	// List returns the ids in byte order, and tells progress how many it has
	// found. With an error, the list is what could be found.
	List(ctx context.Context, progress func(found int)) ([]string, error)
	// Hash reads a document. Only fs.ErrNotExist means that it is gone.
	Hash(id string) (string, error)
}

// Sample is a repository in memory. Treat it as immutable: With and Without
// return copies, so an old value is an old state.
type Sample map[string]Document

// Document is one document of a Sample.
type Document struct {
	Text       string
	Unreadable bool
}

// NewSample returns the documents of a small company.
func NewSample() Sample {
	sample := Sample{}
	for _, id := range []string{
		"eng/design.md", "eng/oncall.md", "eng/roadmap.md", "eng/runbook.md", "hr/benefits.pdf",
		"hr/handbook.pdf", "sales/deck.ppt", "sales/q3.doc", "wiki/intro.md",
	} {
		sample[id] = Document{Text: id}
	}
	return sample
}

// With returns the sample with one document added or replaced.
func (s Sample) With(id string, d Document) Sample {
	clone := maps.Clone(s)
	clone[id] = d
	return clone
}

// Without returns the sample less one document.
func (s Sample) Without(id string) Sample {
	clone := maps.Clone(s)
	delete(clone, id)
	return clone
}

// List implements Repository.
func (s Sample) List(context.Context, func(int)) ([]string, error) {
	return slices.Sorted(maps.Keys(s)), nil
}

// Hash implements Repository. Its hashes are short enough to compare by eye.
func (s Sample) Hash(id string) (string, error) {
	switch d, exists := s[id]; {
	case !exists:
		return "", fs.ErrNotExist
	case d.Unreadable:
		return "", errors.New("the document is locked")
	default:
		sum := sha256.Sum256([]byte(d.Text))
		return hex.EncodeToString(sum[:3]), nil
	}
}
