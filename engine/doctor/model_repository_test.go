package doctor_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// document is a file of the model repository, or a folder.
type document struct{ text, folder string }

// repository changes at random. No deleted id comes back, and no round deletes in bulk: both rightly get a warning.
type repository struct {
	random    *rand.Rand
	documents map[string]document
	idFormat  string
	folders   []string
	made      int
	// changed holds the ids that the latest round added, edited or deleted.
	changed []string
}

// Every repository keeps these two files unchanged, for bugs to aim at.
const victim, otherVictim = "kept-1", "kept-2"

func newRepository(random *rand.Rand, size int, withFolders bool) *repository {
	r := &repository{
		random:    random,
		documents: map[string]document{},
		idFormat:  pick(random, "%d", "docs/%d report.txt", "ファイル-%04d", "urn:x:%x"),
		folders:   []string{""},
	}
	if withFolders {
		r.folders = []string{"", "folder-1", "folder-2"}
	}
	for _, id := range append([]string{victim, otherVictim}, r.folders[1:]...) {
		r.documents[id] = document{text: id}
	}
	for range size {
		r.add()
	}
	r.changed = r.ids()
	return r
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (r *repository) ids() []string { return slices.Sorted(maps.Keys(r.documents)) }

func (r *repository) isFolder(id string) bool { return slices.Contains(r.folders, id) }

func (r *repository) add() {
	r.made++
	id := fmt.Sprintf(r.idFormat, r.made)
	r.documents[id] = document{text: fmt.Sprint("text ", r.made), folder: pick(r.random, r.folders...)}
	r.changed = append(r.changed, id)
}

// change deletes, edits and adds some files. Now and then it edits or adds in bulk.
func (r *repository) change() {
	stays := func(id string) bool { return id == victim || id == otherVictim || r.isFolder(id) }
	files := slices.DeleteFunc(r.ids(), stays)
	r.random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	deleted := min(len(files), 1+len(files)/25)
	edited := (len(files) - deleted) * pick(r.random, 0, 1, 1, 3, 3, 10) / 10
	r.changed = slices.Clone(files[:deleted+edited])
	for _, id := range files[:deleted] {
		delete(r.documents, id)
	}
	for _, id := range files[deleted : deleted+edited] {
		r.documents[id] = document{text: r.documents[id].text + "+", folder: r.documents[id].folder}
	}
	for range pick(r.random, 0, 1, 1, 2, 2, 3, 1+len(files)/2) {
		r.add()
	}
}
