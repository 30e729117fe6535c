package script

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/repo"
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
	store := engine.Options{Dir: filepath.Join(dir, "store")}
	must(t, app.With(t.Context(), store, dir, func(_ context.Context, a *app.App) error {
		steps(NewSession(a))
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
		run(t, s, `traverse
			expect count=2
			expect docs/edited queue=B status=accepted version=000002
			expect kept version=000001
			expect healthy`)
	})
}

func TestFolderThatCannotBeReadLosesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "files")
	write(t, dir, "a", "b")
	must(t, app.With(t.Context(), engine.Options{}, dir, func(_ context.Context, a *app.App) error {
		s := NewSession(a)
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
	s := NewSession(newApp(t, engine.Options{Dir: filepath.Join(dir, "store")}))
	run(t, s, "traverse\nexpect refused FAILED_PRECONDITION\nexpect count=1\nsource other\ntraverse\nexpect count=9")
}

func TestChangesShowWhatTheNextTraversalFinds(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "kept", "edited", "removed")
	inProcess(t, dir, func(s *Session) {
		run(t, s, "traverse\nchanges")
		write(t, dir, "docs/added")
		must(t, os.WriteFile(filepath.Join(dir, "edited"), []byte("new text"), 0o644))
		must(t, os.Remove(filepath.Join(dir, "removed")))
		results := run(t, s, "changes\nexpect count=3 queue=A\ntraverse\nchanges")
		want := []string{
			"The next traversal will find: 1 added, 1 changed, 1 removed.",
			"added    docs/added",
			"changed  edited",
			"removed  removed",
		}
		if got := results[0].Text; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := *results[3].Count; got != 0 {
			t.Errorf("got %d changes after the traversal, want 0", got)
		}
	})
}

func TestATraversalLongerThanTheJournalCanBeUndone(t *testing.T) {
	dir := t.TempDir()
	for i := range 300 {
		write(t, dir, strconv.Itoa(i))
	}
	a := newApp(t, engine.Options{JournalCalls: 200})
	a.Folder = &repo.Folder{Path: dir}
	source := lines("traverse; expect count=300; push a; undo; undo; expect count=0; redo; expect count=300")
	for _, r := range run(t, NewSession(a), source) {
		if !r.OK {
			t.Errorf("%s: got %s, want success", r.Command, r.Message)
		}
	}
}

func TestATraversalRefusesWhatOthersHaveFilled(t *testing.T) {
	overHTTP := func(t *testing.T, s *Session) {
		_, err := s.app.Engine.Stage(queue.Call{
			Op: queue.OpIndex, Source: FirstSource, ID: "theirs", Queue: "B", Version: "1", Wire: &queue.Wire{Method: "POST"},
		})
		must(t, err)
	}
	byScript := func(source string) func(*testing.T, *Session) {
		return func(t *testing.T, s *Session) { run(t, s, lines(source)) }
	}
	fillers := map[string]func(*testing.T, *Session){
		"over HTTP":         overHTTP,
		"a named connector": byScript("connector sync; push theirs queue=B; connector"),
		"an import":         byScript("restore " + strconv.Quote(`{"name":"datasources/demo/items/theirs","queue":"B"}`)),
	}
	trimJournal := strings.Repeat("advance 1s;", 200)
	for name, fill := range fillers {
		for _, c := range []struct{ name, before, after string }{
			{name: "in a new source"},
			{name: "after a traversal", before: "traverse"},
			{name: "during a traversal", before: "step phase"},
			{name: "touched by hand", after: "push theirs queue=B; poll queue=B"},
			{name: "deleted and restored", after: "delete theirs; undo"},
			{name: "older than the journal", after: trimJournal},
			{name: "older than the journal, after a traversal", before: "traverse", after: trimJournal},
		} {
			t.Run(name+" "+c.name, func(t *testing.T) {
				s := NewSession(newApp(t, engine.Options{JournalCalls: 60}))
				run(t, s, lines(c.before))
				fill(t, s)
				run(t, s, lines(c.after))
				seq := s.app.Engine.Seq()
				for _, command := range []string{"traverse", "step", "step phase"} {
					wantContains(t, last(run(t, s, command)).Message, "such as theirs")
				}
				run(t, s, "walk theirs\nexpect refused FAILED_PRECONDITION")
				if s.app.Engine.Seq() != seq {
					t.Error("a refused traversal made a call")
				}
				run(t, s, lines("source other; traverse; expect count=9"))
			})
		}
	}
}

func TestATraversalKnowsItsOwnItemsWithoutTheJournal(t *testing.T) {
	trimJournal := strings.Repeat("advance 1s;", 200)
	s := NewSession(newApp(t, engine.Options{JournalCalls: 60}))
	run(t, s, lines("repo lock wiki/intro.md; traverse;"+trimJournal+
		"push mine queue=A; traverse; expect mine absent; expect count=9 queue=B"))
}

func TestOnlyARunScriptWritesAndOnlyScripts(t *testing.T) {
	dir := t.TempDir()
	for _, verb := range []string{"save", "save-demo"} {
		s, path := newTestSession(t), filepath.Join(dir, verb+".iq")
		played, err := s.Play(t.Context(), mustParse(t, verb+" "+path)[0])
		must(t, err)
		wantContains(t, played.Message, "writes no files")
		wantContains(t, last(run(t, s, verb+" "+filepath.Join(dir, ".profile"))).Message, "ends in .iq")
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			t.Fatalf("%s wrote %v", verb, files)
		}
		run(t, s, verb+" "+path)
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s wrote a file with the mode %v", verb, info.Mode())
		}
		must(t, os.Remove(path))
	}
}

func TestAFolderDoesNotSweepAnotherRepositorysItems(t *testing.T) {
	const refused = "expect refused FAILED_PRECONDITION\n"
	first, second := t.TempDir(), t.TempDir()
	write(t, first, "shared", "a", "b")
	write(t, second, "shared", "c")
	cases := []struct{ name, filledFrom, fill, traversed, then string }{
		{"another folder", first, "traverse", second, "traverse\n" + refused + "walk c\n" + refused + "expect count=3"},
		{"the sample", "", "traverse", second, "traverse\n" + refused + "expect count=9"},
		{"a walk of the sample", "", "walk wiki/intro.md\ntraverse", second, "traverse\n" + refused + "expect count=1"},
		{"another source", first, "traverse", second, "source other\ntraverse\nexpect count=2"},
		{"an emptied source", first, "traverse\nsweep A", second, "traverse\nexpect count=2"},
		{"a move", first, "traverse", second, "traversal-state origin moved\ntraverse\nexpect count=2"},
		{"no origin, the same folder", first, "traverse\ntraversal-state origin \"\"", first, "traverse\nexpect a queue=B"},
		{"no origin, another folder", first, "traverse\ntraversal-state origin \"\"", second, "traverse\n" + refused},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a := newApp(t, engine.Options{})
			if c.filledFrom != "" {
				a.Folder = &repo.Folder{Path: c.filledFrom}
			}
			run(t, NewSession(a), c.fill)
			a.Folder = &repo.Folder{Path: c.traversed}
			run(t, NewSession(a), c.then)
		})
	}
}

func TestALostPushCostsItsDocument(t *testing.T) {
	a := newApp(t, engine.Options{})
	s := NewSession(a)
	run(t, s, lines("step lose; expect refused FAILED_PRECONDITION"))
	run(t, s, lines("traverse; step; step lose; traverse; expect eng/design.md absent"))
	run(t, s, "expect count=8")
	wantReplay(t, a, last(run(t, s, "save -")).Script, "")
}
