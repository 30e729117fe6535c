package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Action is a kind of change to a tree.
type Action uint8

// The actions. Those from Edit to Unlock all write a file that exists anew.
const (
	Add Action = iota
	Restore
	Edit
	EditAtSameSize
	EditAtSameSizeAndTime
	Append
	Shrink
	Empty
	Undo
	Lock
	Unlock
	Chmod
	Delete
	Rename
	Swap
	Link // a symbolic link is no part of the tree, since a connector may follow it or not
	ChmodFolder
	MoveFolder
	RemoveFolder
)

// Change is one change to a tree. One whose file or folder is not there does nothing, so any part of a list of changes
// can be played.
type Change struct {
	Action Action
	ID, To string
	// Document has the new Text and Stamp, or the new Mode. Its Number is always that of the file, or 0 for a folder.
	Document Document
	// Hazard is the one that the change belongs to, or "".
	Hazard Hazard
}

func (c Change) String() string {
	switch c.Action {
	case Chmod:
		return fmt.Sprintf("%s gets the mode %o", c.ID, c.Document.Mode)
	case ChmodFolder:
		return fmt.Sprintf("the folder %s gets the mode %o", c.ID, c.Document.Mode)
	case Rename:
		return c.ID + " is renamed to " + c.To
	case Link:
		return c.To + " is added, a symbolic link to " + c.ID
	case Swap:
		return c.ID + " and " + c.To + " swap their names"
	case MoveFolder:
		return "the folder " + c.ID + " is moved to " + c.To
	case RemoveFolder:
		return "the folder " + c.ID + " is removed"
	}
	return c.ID + " " + map[Action]string{
		Add:                   "is added",
		Restore:               "is restored with its old text and its old time",
		Edit:                  "is edited",
		EditAtSameSize:        "is edited and keeps its size",
		EditAtSameSizeAndTime: "is edited and keeps its size and its time",
		Append:                "gets a new last line",
		Shrink:                "shrinks to its first line",
		Empty:                 "is emptied",
		Undo:                  "gets its earlier text back",
		Lock:                  "is locked",
		Unlock:                "is unlocked",
		Delete:                "is deleted",
	}[c.Action]
}

// Apply makes a change in place, and returns the numbers of the files that it concerns: none if it did nothing.
func (t Tree) Apply(c Change) (numbers []int) {
	if c.Action >= ChmodFolder {
		return t.applyToFolder(c)
	}
	d, exists := t[c.ID]
	other, otherExists := t[c.To]
	switch {
	case c.Action == Add || c.Action == Restore:
		d = c.Document
		t[c.ID] = d
	case !exists || c.Action == Swap && !otherExists:
		return nil
	case c.Action == Swap:
		t[c.ID], t[c.To] = other, d
		return []int{d.Number, other.Number}
	case c.Action == Link:
	case c.Action == Rename:
		t[c.To] = d
		delete(t, c.ID)
	case c.Action == Delete:
		delete(t, c.ID)
	case c.Action == Chmod:
		d.Mode = c.Document.Mode
		t[c.ID] = d
	default:
		d.Text, d.Stamp, d.Unreadable = c.Document.Text, c.Document.Stamp, c.Document.Unreadable
		d.Revision++
		t[c.ID] = d
	}
	return []int{d.Number}
}

func (t Tree) applyToFolder(c Change) (numbers []int) {
	for _, id := range slices.Sorted(maps.Keys(t)) {
		rest, inside := strings.CutPrefix(id, c.ID+"/")
		if !inside {
			continue
		}
		numbers = append(numbers, t[id].Number)
		if c.Action == MoveFolder {
			t[c.To+"/"+rest] = t[id]
		}
		if c.Action != ChmodFolder {
			delete(t, id)
		}
	}
	return numbers
}

// ChangesTo returns the changes that give a tree the texts and the locks of another. Deletions come first, since a file
// may have made room for a folder.
func (t Tree) ChangesTo(other Tree) (changes []Change) {
	for _, id := range slices.Sorted(maps.Keys(t)) {
		if _, stays := other[id]; !stays {
			changes = append(changes, Change{Action: Delete, ID: id})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(other)) {
		c := Change{Action: Edit, ID: id, Document: other[id]}
		switch was, existed := t[id]; {
		case !existed:
			c.Action = Add
		case c.Document.Unreadable && !was.Unreadable:
			c.Action = Lock
		case c.Document.Text == was.Text && c.Document.Unreadable == was.Unreadable:
			continue
		case c.Document.Text == was.Text:
			c.Action = Unlock
		}
		changes = append(changes, c)
	}
	return changes
}

// Writer keeps a folder on disk in step with a tree. It changes files in place and moves them by renaming, as people
// do, so inodes and the times of folders behave as they would.
type Writer struct {
	Dir   string
	Tree  Tree
	times map[int]time.Time // by stamp
}

// NewWriter takes an empty folder.
func NewWriter(dir string) *Writer {
	return &Writer{Dir: dir, Tree: Tree{}, times: map[int]time.Time{}}
}

// Apply is Tree.Apply, also on disk. A stamp that is new stands for now or, if it is negative, for next year.
func (w *Writer) Apply(c Change, now time.Time) (numbers []int, err error) {
	root, err := os.OpenRoot(w.Dir) // an id cannot lead out of it
	if err != nil {
		return nil, err
	}
	defer root.Close()
	numbers = w.Tree.Apply(c)
	if len(numbers) == 0 {
		return nil, nil
	}
	from, to := c.ID, c.To
	switch c.Action {
	case Chmod, ChmodFolder:
		err = root.Chmod(from, c.Document.Mode)
	case Delete, RemoveFolder:
		err = root.RemoveAll(from)
	case Rename, MoveFolder:
		err = cmp.Or(root.MkdirAll(path.Dir(to), 0o755), root.Rename(from, to))
	case Link:
		err = root.Symlink(filepath.FromSlash(from), to)
	case Swap:
		err = cmp.Or(root.Rename(from, from+"~"), root.Rename(to, from), root.Rename(from+"~", to))
	default:
		err = w.write(root, from, now)
	}
	// A tree has no empty folder. Remove fails at the first one that holds something.
	for dir := path.Dir(from); err == nil && dir != "." && root.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
	return numbers, err
}

func (w *Writer) write(root *os.Root, id string, now time.Time) error {
	d := w.Tree[id]
	if _, known := w.times[d.Stamp]; !known || d.Stamp == 0 {
		w.times[d.Stamp] = now
		if d.Stamp < 0 {
			w.times[d.Stamp] = now.AddDate(1, 0, 0)
		}
	}
	mode := cmp.Or(d.Mode, usualMode)
	if info, err := root.Stat(id); err == nil && !info.IsDir() {
		_ = root.Chmod(id, mode) // it may be locked
	}
	if err := cmp.Or(root.MkdirAll(path.Dir(id), 0o755), root.WriteFile(id, []byte(d.Text), mode)); err != nil {
		delete(w.Tree, id) // so that ChangesTo asks for it again
		return err
	}
	if d.Unreadable {
		mode = 0
	}
	return cmp.Or(root.Chtimes(id, now, w.times[d.Stamp]), root.Chmod(id, mode)) // whatever the umask is
}

// CanHold reports whether the file system keeps the names and modes of a hazard. It writes them to dir.
func CanHold(dir string, h Hazard) bool {
	if os.MkdirAll(dir, 0o755) != nil {
		return false
	}
	w := NewWriter(dir)
	changes, _ := Draw(1, 2, []Hazard{h})
	for _, c := range slices.DeleteFunc(slices.Concat(changes...), func(c Change) bool { return c.Hazard != h }) {
		if _, err := w.Apply(c, time.Now()); err != nil {
			return false
		}
	}
	ids, err := Folder{Path: dir}.List(context.Background(), func(int) {})
	lostItsMode := func(id string) bool {
		info, err := os.Stat(filepath.Join(dir, id))
		return err != nil || w.Tree[id].Mode != usualMode && info.Mode().Perm() != w.Tree[id].Mode
	}
	return err == nil && slices.Equal(ids, slices.Sorted(maps.Keys(w.Tree))) && !slices.ContainsFunc(ids, lostItsMode)
}
