package script

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
)

func write(t *testing.T, dir string, names ...string) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(name), 0o644))
	}
}

// inProcess runs steps as a new process would, with its store inside the repository.
func inProcess(t *testing.T, dir string, steps func(*Session)) {
	must(t, WithWorld(t.Context(), engine.Options{Dir: filepath.Join(dir, "store")}, dir, func(_ context.Context, w *World) error {
		steps(w.NewSession())
		return nil
	}))
}

func TestFolderAcrossRestarts(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "kept", "docs/edited", "docs/deleted", ".git/config", "docs/.git/config")
	must(t, os.Symlink("kept", filepath.Join(dir, "link")))
	must(t, os.Symlink(".", filepath.Join(dir, "loop")))
	inProcess(t, dir, func(s *Session) { run(t, s, "traverse\nexpect count=3\nexpect count=3 queue=A status=accepted") })

	must(t, os.WriteFile(filepath.Join(dir, "docs/edited"), []byte("new text"), 0o644))
	must(t, os.Remove(filepath.Join(dir, "docs/deleted")))
	inProcess(t, dir, func(s *Session) { run(t, s, "step phase\nstep\nexpect docs/edited reserved queue=B") })
	inProcess(t, dir, func(s *Session) {
		run(t, s, "traverse\nexpect count=2\nexpect docs/edited queue=B status=accepted version=000002\nexpect kept version=000001\nexpect healthy")
	})
}

func TestFolderThatCannotBeReadLosesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "files")
	write(t, dir, "a", "b")
	must(t, WithWorld(t.Context(), engine.Options{}, dir, func(_ context.Context, w *World) error {
		s := w.NewSession()
		run(t, s, "traverse\nstep")
		must(t, os.Rename(dir, dir+"-unmounted"))
		run(t, s, "traverse\nexpect count=2 queue=B status=error searchable")
		run(t, s, "traverse\nexpect refused UNAVAILABLE\nexpect count=2 queue=B")
		must(t, os.Rename(dir+"-unmounted", dir))
		run(t, s, "advance 1m\ntraverse\nexpect count=2 queue=A status=accepted")
		return nil
	}))
}

func TestPartOfAFolderThatCannotBeListed(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a", "b")
	inProcess(t, dir, func(s *Session) { run(t, s, "traverse") })
	// A path too long to open stops even root, as permissions would not.
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	must(t, root.MkdirAll(strings.Repeat(strings.Repeat("d", 200)+"/", 25), 0o755))
	must(t, root.Remove("b"))
	inProcess(t, dir, func(s *Session) {
		run(t, s, "traverse\nexpect refused UNAVAILABLE\nexpect b queue=A\nexpect a queue=B")
	})
}

func TestTheSampleDoesNotSweepAFoldersItems(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "kept")
	inProcess(t, dir, func(s *Session) { run(t, s, "traverse") })
	s := newWorld(t, engine.Options{Dir: filepath.Join(dir, "store")}).NewSession()
	run(t, s, "traverse\nexpect refused FAILED_PRECONDITION\nexpect count=1\nsource other\ntraverse\nexpect count=9")
}
