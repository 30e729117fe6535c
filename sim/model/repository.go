package model

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/indexq/indexq/sim/repo"
)

// repository is a tree that changes by itself. It has a random source of its own, so that every strategy meets the
// same changes.
type repository struct {
	random         *rand.Rand
	documents      repo.Tree
	children       map[string]map[string]bool
	files, folders []string // to pick from; they may name what has gone
	lastNumber     int
	// feed lists additions and edits, like a query by time of modification. A
	// change token is a position in it. It knows nothing of deletions.
	feed    []string
	changed func(id string, deleted bool)
}

func newRepository(random *rand.Rand, docs int, changed func(id string, deleted bool)) *repository {
	r := &repository{
		random:    random,
		documents: repo.Tree{},
		children:  map[string]map[string]bool{},
		changed:   changed,
	}
	r.put(folderAt(root, 0))
	for range docs/12 + 1 {
		r.addFolder()
	}
	for range docs {
		r.addFile()
	}
	return r
}

func (r *repository) get(id string) (d document, exists bool) {
	d.id = id
	d.Document, exists = r.documents[id]
	return d, exists
}

func (r *repository) put(d document) {
	d.Revision++
	d.Text = fmt.Sprintf("Revision %d of document %d", d.Revision, d.Number)
	r.documents[d.id] = d.Document
	r.feed = append(r.feed, d.id)
	if r.children[d.container()] == nil {
		r.children[d.container()] = map[string]bool{}
	}
	r.children[d.container()][d.id] = true
	r.changed(d.id, false)
}

func (r *repository) remove(id string) {
	delete(r.children[document{id: id}.container()], id)
	delete(r.children, id)
	delete(r.documents, id)
	r.changed(id, true)
}

func (r *repository) addFolder() {
	r.lastNumber++
	r.folders = append(r.folders, fmt.Sprintf("/folder-%04d", r.lastNumber))
	r.put(folderAt(r.folders[len(r.folders)-1], r.lastNumber))
}

func (r *repository) addFile() {
	r.lastNumber++
	r.files = append(r.files, fmt.Sprintf("%s/doc-%04d", r.folders[r.random.IntN(len(r.folders))], r.lastNumber))
	r.put(document{id: r.files[len(r.files)-1], Document: repo.Document{Number: r.lastNumber}})
}

func (r *repository) pickFile() (document, bool) {
	for len(r.files) > 0 {
		i := r.random.IntN(len(r.files))
		if d, exists := r.get(r.files[i]); exists {
			return d, true
		}
		last := len(r.files) - 1
		r.files[i] = r.files[last]
		r.files = r.files[:last]
	}
	return document{}, false
}

// change adds, edits, moves or deletes something.
func (r *repository) change(sleep func(time.Duration)) {
	file, exists := r.pickFile()
	n := r.random.IntN(100)
	switch {
	case !exists || n < 18:
		r.addFile()
	case n < 80:
		r.put(file)
	case n < 88:
		r.remove(file.id)
		r.addFile()
	case n < 98:
		r.remove(file.id)
	case n < 99:
		r.addFolder()
	case len(r.folders) > 1 && 20*len(r.children[file.container()]) < len(r.documents):
		// A folder goes some minutes after its files, so that no worker is
		// still indexing one of them into a container that has been deleted.
		folder := file.container()
		r.folders = slices.DeleteFunc(r.folders, func(id string) bool { return id == folder })
		for _, child := range r.childrenOf(folder) {
			r.remove(child.id)
		}
		sleep(5 * time.Minute)
		r.remove(folder)
	}
}

type fetchResult uint8

const (
	found fetchResult = iota
	gone
	unreadable
)

func (r *repository) fetch(id string) (document, fetchResult) {
	if d, exists := r.get(id); exists {
		return d, found
	}
	return document{}, gone
}

// existing keeps the order of ids. In byte order a folder comes before what it holds.
func (r *repository) existing(ids []string) (documents []document) {
	for _, id := range ids {
		if d, exists := r.get(id); exists {
			documents = append(documents, d)
		}
	}
	return documents
}

func (r *repository) childrenOf(folder string) []document {
	return r.existing(slices.Sorted(maps.Keys(r.children[folder])))
}

func (r *repository) after(id string) []document {
	ids := slices.Sorted(maps.Keys(r.documents))
	first, _ := slices.BinarySearch(ids, id+"\x00")
	return r.existing(ids[first:])
}

func (r *repository) since(token int) []document {
	return r.existing(slices.Compact(slices.Sorted(slices.Values(r.feed[token:]))))
}
