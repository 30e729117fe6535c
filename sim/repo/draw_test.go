package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestEveryRoundHasEveryOrdinaryChange(t *testing.T) {
	for seed := 1; seed <= 20; seed++ {
		changes, _ := Draw(seed, 6, nil)
		for round, ofRound := range changes[1:] {
			for _, action := range []Action{Add, Edit, Append, Rename, Delete} {
				if !slices.ContainsFunc(ofRound, func(c Change) bool { return c.Action == action }) {
					t.Errorf("round %d of seed %d lacks the action %d: %v", round+1, seed, action, ofRound)
				}
			}
		}
	}
}

// Each hazard is written to disk alone. Every change must apply, and the folder must then equal the tree.
func TestAFolderFollowsItsTree(t *testing.T) {
	for _, h := range Hazards() {
		t.Run(string(h), func(t *testing.T) {
			changes, met := Draw(1, 4, []Hazard{h})
			if !slices.Equal(met, []Hazard{h}) {
				t.Fatalf("met %v", met)
			}
			if h.DependsOnFileSystem() && !CanHold(t.TempDir(), h) {
				t.Skip("this file system cannot hold it")
			}
			w := NewWriter(t.TempDir())
			for _, c := range slices.Concat(changes...) {
				checkChange(t, w, c)
			}
			checkFolder(t, w)
		})
	}
}

func checkChange(t *testing.T, w *Writer, c Change) {
	before := w.Tree[c.ID]
	numbers, err := w.Apply(c, time.Now())
	if err != nil || len(numbers) == 0 {
		t.Fatalf("%s: concerns %v, with the error %v", c, numbers, err)
	}
	keepsSize := len(before.Text) == len(w.Tree[c.ID].Text)
	if c.Action == Edit && keepsSize || c.Action == EditAtSameSize && !keepsSize {
		t.Errorf("%s: keeps its size: %t", c, keepsSize)
	}
}

func checkFolder(t *testing.T, w *Writer) {
	ids, _ := Folder{Path: w.Dir}.List(t.Context(), func(int) {})
	if len(ids) != len(w.Tree) {
		t.Errorf("the folder has %q, and the tree %d files", ids, len(w.Tree))
	}
	for id, d := range w.Tree {
		content, _ := os.ReadFile(filepath.Join(w.Dir, id))
		info, err := os.Stat(filepath.Join(w.Dir, id))
		if err != nil || string(content) != d.Text || !info.ModTime().Equal(w.times[d.Stamp]) {
			t.Errorf("%s differs from the tree (%v)", id, err)
		}
	}
}

func TestSpecialRounds(t *testing.T) {
	idle, _ := Draw(1, 4, []Hazard{IdleRound, Mode})
	deletions, _ := Draw(1, 4, []Hazard{OnlyDeletions, Mode})
	isOther := func(c Change) bool { return c.Action != Delete }
	if len(idle[2]) > 0 || len(deletions[2]) == 0 || slices.ContainsFunc(deletions[2], isOther) {
		t.Errorf("want an empty round and one of deletions, got %v and %v", idle[2], deletions[2])
	}
	if _, met := Draw(1, 2, []Hazard{Undone, IdleRound, Shrunk}); !slices.Equal(met, []Hazard{Shrunk}) {
		t.Errorf("two rounds met %v, want only shrink", met)
	}
}

func TestAppendWords(t *testing.T) {
	for text, want := range map[string]string{
		"docs%2Fa-zq0012n.txt#0":      "[zq0012n]",
		"<b>ZQ0001A</b> zq0001a zq00": "[zq0001a]",
		"zq0001 2e zqzq0003e":         "[zq0003e]",
		"zq0004uøж文 zq0005uÃ¸":        "[zq0004u]",
	} {
		if got := fmt.Sprint(AppendWords(nil, text)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAFolderFollowsATree(t *testing.T) {
	w, now := NewWriter(t.TempDir()), time.Now().Truncate(time.Second)
	steps := []struct {
		tree Tree
		want string
	}{
		{Tree{"a": {Text: "1"}, "b": {Text: "1"}}, "[a is added b is added]"},
		{Tree{"a": {Text: "1", Unreadable: true}, "b/c": {Text: "1"}}, "[b is deleted a is locked b/c is added]"},
		{Tree{"a": {Text: "1"}, "b": {Text: "2"}}, "[b/c is deleted a is unlocked b is added]"},
		{Tree{"a": {Text: "2"}, "b": {Text: "2"}}, "[a is edited]"},
	}
	for _, step := range steps {
		now = now.Add(time.Hour)
		changes := w.Tree.ChangesTo(step.tree)
		if got := fmt.Sprint(changes); got != step.want {
			t.Errorf("got %s, want %s", got, step.want)
		}
		for _, c := range changes {
			if _, err := w.Apply(c, now); err != nil {
				t.Fatal(err)
			}
		}
		info, err := os.Stat(filepath.Join(w.Dir, "a"))
		if err != nil || !info.ModTime().Equal(now) || (info.Mode()&0o200 == 0) != step.tree["a"].Unreadable {
			t.Errorf("after %s, a is %+v (%v); want the time %s, and no permissions only if locked", step.want, info, err, now)
		}
	}
	outside := Tree{"../outside": {}}
	w.Tree = Tree{}
	if _, err := w.Apply(w.Tree.ChangesTo(outside)[0], now); err == nil || len(w.Tree.ChangesTo(outside)) != 1 {
		t.Errorf("got %v; want an error, and the change still to be made", err)
	}
}
