//go:build unix

package store_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info.Mode().Perm()
}

func wantPrivate(t *testing.T, dir string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		equal(t, "what others may do with "+path, modeOf(t, path)&0o077, 0)
		return err
	}))
}

func TestAStoreAndItsCopyArePrivate(t *testing.T) {
	dir, copied := filepath.Join(t.TempDir(), "new"), t.TempDir()
	must(t, os.Chmod(copied, 0o755))
	e := open(t, store.Options{Dir: dir})
	do(t, e, Call{Op: OpPush, ID: "a"})
	wantPrivate(t, dir)
	var stream bytes.Buffer
	must(t, e.WriteCopy(t.Context(), &stream))
	must(t, store.ReadCopy(copied, &stream))
	must(t, e.Close())
	wantPrivate(t, dir)
	wantPrivate(t, copied)
}

func TestAReleasedStoreBecomesPrivateButASharedFolderDoesNot(t *testing.T) {
	for _, shared := range []bool{false, true} {
		dir := copyWithout(t, killedFormat1(t), "nothing")
		notes := filepath.Join(dir, "notes.log")
		if shared {
			must(t, os.WriteFile(notes, nil, 0o644))
		}
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o755) }))
		must(t, open(t, store.Options{Dir: dir}).Close())
		if shared {
			equal(t, "the folder", modeOf(t, dir), 0o755)
			equal(t, "the user's file", modeOf(t, notes), 0o755)
			must(t, os.Remove(notes))
			must(t, os.Chmod(dir, 0o700))
		}
		wantPrivate(t, dir)
	}
}
