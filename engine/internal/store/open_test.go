package store_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

func contentsOf(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			content, _ := os.ReadFile(path)
			files[path] = string(content)
		}
		return err
	}))
	return files
}

func TestRefusedFoldersStayUntouched(t *testing.T) {
	writing := func(name, content string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
	}
	for reason, prepare := range map[string]func(*testing.T, string){
		"not an indexq store":     writing("thesis.tex", "years of work"),
		"names no format":         writing(store.MarkerName, "something else"),
		"newer format 3":          writing(store.MarkerName, "indexq store, format 3\n"),
		"there is no store there": func(*testing.T, string) {},
		"in use":                  func(t *testing.T, dir string) { open(t, store.Options{Dir: dir}) },
	} {
		t.Run(reason, func(t *testing.T) {
			dir := t.TempDir()
			prepare(t, dir)
			before := contentsOf(t, dir)
			_, err := engine.Open(store.Options{Dir: dir, MustExist: true})
			if err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("got %v", err)
			}
			if !maps.Equal(before, contentsOf(t, dir)) {
				t.Error("the folder changed")
			}
		})
	}
}

func TestClockNeverRunsBackAcrossRestarts(t *testing.T) {
	dir, wall := t.TempDir(), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	onWall := store.Options{Dir: dir, Wall: func() time.Time { return wall }}
	e := open(t, onWall)
	do(t, e, Call{Op: OpAdvance, Duration: 4 * time.Hour})
	wall = wall.Add(time.Hour)
	want := wall.Add(4 * time.Hour)
	must(t, e.Close())

	wall = wall.Add(-48 * time.Hour)
	for _, options := range []store.Options{{Dir: dir}, onWall} {
		e = open(t, options)
		if got := e.Now().UTC(); !got.Equal(want) {
			t.Errorf("reopened at %v, want %v", got, want)
		}
		must(t, e.Close())
	}
	e = open(t, onWall)
	wall = wall.Add(time.Minute)
	if !e.Now().UTC().Equal(want.Add(time.Minute)) {
		t.Errorf("the clock does not run on: %v", e.Now().UTC())
	}
}

func TestAStoreThatLacksAFileOpensWholeOrStaysUntouched(t *testing.T) {
	closed, killed := t.TempDir(), t.TempDir()
	e := open(t, store.Options{Dir: closed})
	do(t, e, Call{Op: OpPush, ID: "in a table"})
	must(t, e.Close())
	e = open(t, store.Options{Dir: closed})
	do(t, e, Call{Op: OpPush, ID: "in a log"})
	e.DB().TestOnlyWaitForCleaning()
	must(t, os.CopyFS(killed, os.DirFS(closed)))
	must(t, e.Close())
	for state, original := range map[string]string{"closed": closed, "killed": killed} {
		patterns := []string{"*.log", "*.sst", "[^I]*"}
		for path := range contentsOf(t, original) {
			patterns = append(patterns, filepath.Base(path))
		}
		for _, pattern := range patterns {
			t.Run(state+" without "+pattern, func(t *testing.T) { opensWholeOrStaysUntouched(t, original, pattern) })
		}
	}
}

func copyWithout(t testing.TB, original fs.FS, pattern string) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, original))
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	for _, path := range paths {
		must(t, os.Remove(path))
	}
	return dir
}

func opensWholeOrStaysUntouched(t *testing.T, original, pattern string) {
	dir := copyWithout(t, os.DirFS(original), pattern)
	before := contentsOf(t, dir)
	e, err := engine.Open(store.Options{Dir: dir})
	if err != nil {
		if !strings.Contains(err.Error(), "partial copy") {
			t.Errorf("got %v, want an error that speaks of a partial copy", err)
		}
		if !maps.Equal(before, contentsOf(t, dir)) {
			t.Errorf("the folder changed: %v", err)
		}
		return
	}
	if census, err := e.Check(); err != nil || census.Items != 2 {
		t.Errorf("it opened with %d items, want 2: %v", census.Items, err)
	}
	must(t, e.Close())
}

func TestAClosedStoreNeedsNoLog(t *testing.T) {
	original := t.TempDir()
	e := open(t, store.Options{Dir: original})
	do(t, e, Call{Op: OpPush, ID: "a"})
	must(t, e.Close())
	equal(t, "items", total(t, open(t, store.Options{Dir: copyWithout(t, os.DirFS(original), "*.log")})), 1)
}

func TestTheMarkerFollowsTheLogs(t *testing.T) {
	disk := vfs.NewCrashableMem()
	e := open(t, store.Options{}.On(disk))
	// Each flush begins a log. Pebble soon takes old ones for that.
	for i := range 6 {
		must(t, e.DB().Flush())
		do(t, e, Call{Op: OpPush, ID: fmt.Sprint(i)})
		whole, partial := disk.CrashClone(vfs.CrashCloneCfg{}), disk.CrashClone(vfs.CrashCloneCfg{})
		equal(t, "items of a whole copy", total(t, open(t, store.Options{}.On(whole))), i+1)
		names, err := partial.List("store")
		must(t, err)
		newestLog := slices.Max(slices.DeleteFunc(names, func(name string) bool { return !store.IsLog(name) }))
		must(t, partial.Remove("store/"+newestLog))
		if _, err := engine.Open(store.Options{}.On(partial)); err == nil || !strings.Contains(err.Error(), newestLog) {
			t.Errorf("without %s: got %v, want an error that names it", newestLog, err)
		}
	}
}
