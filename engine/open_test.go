package engine

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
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
		"names no format":         writing(markerName, "something else"),
		"newer format 3":          writing(markerName, "indexq store, format 3\n"),
		"there is no store there": func(*testing.T, string) {},
		"in use":                  func(t *testing.T, dir string) { open(t, Options{Dir: dir}) },
	} {
		t.Run(reason, func(t *testing.T) {
			dir := t.TempDir()
			prepare(t, dir)
			before := contentsOf(t, dir)
			if _, err := Open(Options{Dir: dir, MustExist: true}); err == nil || !strings.Contains(err.Error(), reason) {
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
	onWall := Options{Dir: dir, Wall: func() time.Time { return wall }}
	e := open(t, onWall)
	do(t, e, Call{Op: OpAdvance, Duration: 4 * time.Hour})
	wall = wall.Add(time.Hour)
	want := wall.Add(4 * time.Hour)
	must(t, e.Close())

	wall = wall.Add(-48 * time.Hour)
	for _, options := range []Options{{Dir: dir}, onWall} {
		e = open(t, options)
		if got := e.Now().UTC(); !got.Equal(want) {
			t.Errorf("reopened at %v, want %v", got, want)
		}
		must(t, e.Close())
	}
	e = open(t, onWall)
	if wall = wall.Add(time.Minute); !e.Now().UTC().Equal(want.Add(time.Minute)) {
		t.Errorf("the clock does not run on: %v", e.Now().UTC())
	}
}

func TestAStoreThatLacksAFileOpensWholeOrStaysUntouched(t *testing.T) {
	original := t.TempDir()
	e := open(t, Options{Dir: original})
	do(t, e, Call{Op: OpPush, Source: "s", ID: "a"})
	must(t, e.Close())
	for path := range contentsOf(t, original) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.CopyFS(dir, os.DirFS(original)))
			must(t, os.Remove(filepath.Join(dir, filepath.Base(path))))
			before := contentsOf(t, dir)
			e, err := Open(Options{Dir: dir})
			if err != nil {
				if !maps.Equal(before, contentsOf(t, dir)) {
					t.Errorf("the folder changed: %v", err)
				}
				return
			}
			if census, err := e.Check(); err != nil || census.Items != 1 {
				t.Errorf("it opened with %d items: %v", census.Items, err)
			}
			must(t, e.Close())
		})
	}
}
