// Package repo is the one model of a repository. A [Tree] holds documents in memory: it is the workbench's sample,
// the simulator's repository, and the state of the folder that indexq test writes. A [Folder] is one on disk.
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

// Tree is a repository in memory. Its keys are paths with slashes. With and Without return copies, so a holder that
// uses only those can keep an old value as an old state.
type Tree map[string]Document

// Document is a file or a folder of a Tree.
type Document struct {
	Text       string
	Folder     bool
	Unreadable bool
	// Number stays with a document when it is edited, and Revision counts its edits. The sample leaves both at 0.
	Number, Revision int
	// Mode and Stamp are for a Writer. Documents with one Stamp other than 0 get one modification time.
	Mode  fs.FileMode
	Stamp int
}

// NewSample returns the documents of a small company.
func NewSample() Tree {
	sample := Tree{}
	for _, id := range []string{
		"eng/design.md", "eng/oncall.md", "eng/roadmap.md", "eng/runbook.md", "hr/benefits.pdf",
		"hr/handbook.pdf", "sales/deck.ppt", "sales/q3.doc", "wiki/intro.md",
	} {
		sample[id] = Document{Text: id}
	}
	return sample
}

// With returns the tree with one document added or replaced.
func (t Tree) With(id string, d Document) Tree {
	clone := maps.Clone(t)
	clone[id] = d
	return clone
}

// Without returns the tree less one document.
func (t Tree) Without(id string) Tree {
	clone := maps.Clone(t)
	delete(clone, id)
	return clone
}

// List implements Repository.
func (t Tree) List(context.Context, func(int)) ([]string, error) {
	return slices.Sorted(maps.Keys(t)), nil
}

// Hash implements Repository. Its hashes are short enough to compare by eye.
func (t Tree) Hash(id string) (string, error) {
	switch d, exists := t[id]; {
	case !exists:
		return "", fs.ErrNotExist
	case d.Unreadable:
		return "", errors.New("the document is locked")
	default:
		sum := sha256.Sum256([]byte(d.Text))
		return hex.EncodeToString(sum[:3]), nil
	}
}
