package harness

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
)

// fileTruth is the built-in folder in one round, by the words in its names and texts. Every current word must be in
// the index, and no retired one, whatever the ids look like.
type fileTruth struct {
	files   []trueFile // by path
	changes []appliedChange
	current map[repo.Word]bool
	// owners holds the files that have each word, or that had it last.
	owners map[repo.Word][]*trueFile
}

type trueFile struct {
	path   string
	number int
	name   repo.Word
	text   []repo.Word
}

// appliedChange is a change that did something.
type appliedChange struct {
	repo.Change
	round      int
	files      []int // their numbers
	modeBefore fs.FileMode
}

// next returns the truth after a round.
func (t *fileTruth) next(tree repo.Tree, changes []appliedChange) *fileTruth {
	next := &fileTruth{changes: changes, current: map[repo.Word]bool{}, owners: map[repo.Word][]*trueFile{}}
	for _, id := range slices.Sorted(maps.Keys(tree)) {
		name := repo.AppendWords(nil, path.Base(id))[0]
		d := tree[id]
		next.files = append(next.files, trueFile{id, d.Number, name, repo.AppendWords(nil, d.Text)})
	}
	for i, f := range next.files {
		for _, word := range repo.AppendWords(slices.Clone(f.text), f.path) {
			next.current[word] = true
			next.owners[word] = append(next.owners[word], &next.files[i])
		}
	}
	for word, owners := range t.owners {
		if !next.current[word] {
			next.owners[word] = owners
		}
	}
	return next
}

// sent says which words a connector puts into the index at all.
type sent struct{ names, text bool }

// nameOf returns the word of the one file that an item names, or "". A folder's item may name many.
func (item *indexedItem) nameOf() (name repo.Word) {
	for _, word := range item.words {
		if word.Place() == repo.InName && name != "" {
			return ""
		}
		if word.Place() == repo.InName {
			name = word
		}
	}
	return name
}

// filesOf returns the numbers of the files that an item is, or was, made from.
func (t *fileTruth) filesOf(item *indexedItem) (numbers []int) {
	if item == nil {
		return nil
	}
	name := item.nameOf()
	for _, word := range item.words {
		if word == name || name == "" && word.InText() {
			for _, f := range t.owners[word] {
				numbers = append(numbers, f.number)
			}
		}
	}
	return numbers
}

// compare returns where an index differs from the files. The reference only tells an item that should be gone from one
// that should be written again.
func (t *fileTruth) compare(x, reference index, sends sent) (differences []difference) {
	named := map[repo.Word][]queue.ItemKey{}
	inUnnamed := map[repo.Word][]queue.ItemKey{}
	reported := map[int]bool{}
	for _, key := range sortedKeys(x) {
		item := x[key]
		if d, wrong := t.judgeItem(item, reference[key] != nil); wrong {
			d.ID, d.StoredID, d.source = key.ID, key.ID, key.Source
			differences = append(differences, d)
			reported[d.file] = reported[d.file] || d.Kind == diff.Stale
		}
		name := item.nameOf()
		named[name] = append(named[name], key)
		for _, word := range item.words {
			if name == "" {
				inUnnamed[word] = append(inUnnamed[word], key)
			}
		}
	}
	for _, f := range t.files {
		keys, lacking := named[f.name], repo.Word("")
		if sends.text {
			keys, lacking = f.findText(x, keys, inUnnamed)
		}
		isAbsent := len(keys) == 0 && (lacking != "" || len(x) == 0 || sends.names && len(inUnnamed[f.name]) == 0)
		if (isAbsent || lacking != "") && !reported[f.number] {
			differences = append(differences, f.lacks(lacking, keys, len(t.owners[f.name]) > 1))
		}
	}
	return differences
}

// findText looks for the file's words in the items with its name, and then in those with no name. It returns the items
// of the file, and the first word that it did not find. Two files with one text need two items, so it takes what it
// finds out of inUnnamed.
func (f trueFile) findText(x index, named []queue.ItemKey, inUnnamed map[repo.Word][]queue.ItemKey) (
	keys []queue.ItemKey, lacking repo.Word,
) {
	keys = slices.Clip(named)
	for _, word := range f.text {
		holds := func(key queue.ItemKey) bool { return slices.Contains(x[key].words, word) }
		switch {
		case slices.ContainsFunc(named, holds):
		case len(inUnnamed[word]) > 0:
			keys = append(keys, inUnnamed[word][0])
			inUnnamed[word] = inUnnamed[word][1:]
		default:
			lacking = cmp.Or(lacking, word)
		}
	}
	return keys, lacking
}

// judgeItem looks for words that an item should not have.
func (t *fileTruth) judgeItem(item *indexedItem, inReference bool) (d difference, wrong bool) {
	d.Kind = diff.Extra
	if inReference {
		d.Kind = diff.Stale
	}
	if files := t.filesOf(item); len(files) > 0 {
		d.file = files[0]
	}
	name := item.nameOf()
	for _, word := range item.words {
		owners := t.owners[word]
		isOwn := slices.ContainsFunc(owners, func(f *trueFile) bool { return f.name == name })
		switch {
		case len(owners) == 0:
		case !t.current[word] && word.InText() && t.current[name]:
			d.why = "it has text that " + owners[0].path + " no longer has"
		case !t.current[word] && word.InText():
			d.why = "it has text of " + owners[0].path + " that the repository no longer has"
		case !t.current[word]:
			d.why = "it has the name of " + owners[0].path + ", where the repository no longer has a file"
		case word.InText() && t.current[name] && !isOwn:
			d.why = "it has the text of another file, " + owners[0].path
		}
		if d.why != "" {
			return d, true
		}
	}
	d.Kind, d.Failed = diff.Stale, item.State == diff.Failed
	return d, d.Failed
}

var placesInText = map[repo.Place]string{
	repo.AtStart:     "words near the start of",
	repo.InMiddle:    "words in the middle of",
	repo.AtEnd:       "words near the end of",
	repo.BeyondASCII: "letters outside ASCII in",
}

// lacks describes a file that is not whole in the index. keys are the items that have some of it.
func (f trueFile) lacks(word repo.Word, keys []queue.ItemKey, sharesItsName bool) difference {
	d := difference{Difference: diff.Difference{Kind: diff.Missing, ID: f.path}, file: f.number}
	switch {
	case len(keys) == 0:
	case sharesItsName:
		d.why = "no item has its text; a file with a similar name may have taken its id"
	default:
		d.Kind, d.ID, d.StoredID, d.source = diff.Stale, keys[0].ID, keys[0].ID, keys[0].Source
		d.why = fmt.Sprintf("the index lacks the %s %s", placesInText[word.Place()], f.path)
	}
	return d
}
