package model

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/sim/repo"
)

const root = "/"

// document is a file or a folder. Its id is its path, so a move gives it a new
// one, and no id is used twice.
type document struct {
	id string
	repo.Document
	gone bool   // the repository has no such id
	site string // only a planted bug sets it
}

func folderAt(id string, number int) document {
	return document{id: id, Document: repo.Document{Folder: true, Number: number}}
}

func (d document) hash() string { return strconv.Itoa(d.Number) + "." + strconv.Itoa(d.Revision) }

// payload stands for what a connector notes for its workers.
func (d document) payload() string {
	if d.Folder {
		return "folder"
	}
	return "file"
}

func (d document) container() string {
	if d.id == root {
		return ""
	}
	return path.Dir(d.id)
}

// message is what an index call sends of the document.
func (d document) message() *cloudsearch.Document {
	url := fmt.Sprintf("https://%s.example/%d", cmp.Or(d.site, "files"), d.Number)
	return &cloudsearch.Document{
		ACL:      &cloudsearch.ACL{Readers: []cloudsearch.Principal{cloudsearch.Everyone()}},
		Metadata: &cloudsearch.Metadata{SourceRepositoryURL: url},
		Content:  &cloudsearch.Content{InlineContent: []byte(d.Text), ContentFormat: cloudsearch.FormatText},
	}
}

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

func (r *repository) get(id string) document {
	d, exists := r.documents[id]
	return document{id: id, Document: d, gone: !exists}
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

func (r *repository) pickFile() document {
	for len(r.files) > 0 {
		i := r.random.IntN(len(r.files))
		if d := r.get(r.files[i]); !d.gone {
			return d
		}
		last := len(r.files) - 1
		r.files[i] = r.files[last]
		r.files = r.files[:last]
	}
	return document{gone: true}
}

// change adds, edits, moves or deletes something.
func (r *repository) change(sleep func(time.Duration)) {
	file := r.pickFile()
	n := r.random.IntN(100)
	switch {
	case file.gone || n < 18:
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

// existing keeps the order of ids. In byte order a folder comes before what it holds.
func (r *repository) existing(ids []string) (documents []document) {
	for _, id := range ids {
		if d := r.get(id); !d.gone {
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
