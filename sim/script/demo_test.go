package script

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

func savedDemo(t *testing.T, s *Session) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "demo.iq")
	if r := last(run(t, s, "save-demo "+text.Word(path))); !r.OK {
		t.Fatal(r.Message)
	}
	saved, err := os.ReadFile(path)
	must(t, err)
	return string(saved)
}

func TestADemoHoldsWhatWasDoneByHand(t *testing.T) {
	a := newApp(t, engine.Options{})
	must(t, FillWithSample(t.Context(), a))
	user := NewSession(a)
	run(t, user, lines("say hello; repo edit eng/design.md; show traversal; traverse; push mine; break"))
	run(t, NewSession(a), lines("connector sync; push theirs"))
	run(t, user, "undo")
	saved := savedDemo(t, user)
	got := withoutComments(saved)
	want := lines("sample;say hello;repo edit eng/design.md;show traversal;traverse;push mine;" +
		"undo off;together;connector sync;push theirs;undo on;pause 1s;connector;undo;")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	wantReplay(t, a, saved, "")
}

func TestADemoOfAFolderPlaysWithoutIt(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a", "b")
	a := newApp(t, engine.Options{})
	a.Folder = &repo.Folder{Path: dir}
	s := NewSession(a)
	run(t, s, lines("push c queue=C; traverse; undo; redo; traverse; undo; undo; undo; redo"))
	wantReplay(t, a, savedDemo(t, s), "")
}

func TestDemosReplayToTheSameState(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			a := newApp(t, engine.Options{})
			user, connector := NewSession(a), NewSession(a)
			for range 100 {
				switch line := randomLine(r); r.IntN(8) {
				case 0:
					run(t, connector, line)
				case 1:
					_, err := user.RunAsOne(t.Context(), mustParse(t, "push p\npush q queue=B"))
					must(t, err)
				case 2:
					run(t, user, []string{"step", "step phase", "repo edit eng/design.md"}[r.IntN(3)])
				default:
					run(t, user, line)
				}
			}
			wantReplay(t, a, savedDemo(t, user), "")
		})
	}
}

func withoutComments(script string) string {
	return regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(script, "")
}

func TestADemoLeavesOutDetours(t *testing.T) {
	cases := []struct{ name, done, want string }{
		{"panes passed through", "show calls; show doctor; show traversal; step", "show traversal;step;"},
		{"the last pane", "push a; show doctor; show calls", "push a;show calls;pause;"},
		{"undone edits", "push a; poll; repo edit eng/design.md; why a; undo; undo; index a", "push a;index a;"},
		{"a wrong key", "step; repo delete none; undo; push a", "push a;"},
		{"back to the same pane", "show calls; push a; show sim; show calls; poll", "show calls;push a;poll;"},
		{"an undo that was redone", "push a; undo; redo", "push a;"},
		{"a narrated undo", "push a; caption Take it back; undo", "push a;caption Take it back;undo;"},
		{"a repeated key", "step; step; step; push a; poll", "together;step;step;step;together;push a;together;poll;"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a := newApp(t, engine.Options{})
			s := NewSession(a)
			run(t, s, lines(c.done))
			saved := savedDemo(t, s)
			if got := withoutComments(saved); got != lines(c.want) {
				t.Errorf("got\n%s\nwant\n%s", got, lines(c.want))
			}
			wantReplay(t, a, saved, "")
		})
	}
}

func TestSavingADemoAgainLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".", "demo.iq")
	s := NewSession(newApp(t, engine.Options{}))
	save := func(command, wantPath string) {
		t.Helper()
		run(t, s, command+"\nsave-demo "+s.DemoPath())
		saved, err := os.ReadFile(wantPath)
		must(t, err)
		if !regexp.MustCompile(command).Match(saved) {
			t.Errorf("%s lacks %s:\n%s", wantPath, command, saved)
		}
	}
	save("push a", "demo-2.iq")
	save("push b", "demo-2.iq")
	must(t, os.WriteFile("demo-2.iq", []byte("edited"), 0o600))
	save("push c", "demo-2-2.iq")
	if edited, _ := os.ReadFile("demo-2.iq"); string(edited) != "edited" {
		t.Errorf("the edited demo became %q", edited)
	}
}

func TestAFileNameAddsNoCommandToAPrintedLine(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, verb := range []string{"save", "save-demo"} {
		name := "$(id);" + verb + ".iq"
		result, err := newTestSession(t).Run(t.Context(), mustParse(t, verb+" "+name)[0])
		must(t, err)
		if printed := strings.Join(result.Lines(), "\n"); strings.Count(printed, " '"+name+"'") != 2 {
			t.Errorf("want the name in single quotes in both commands, got: %s", printed)
		}
	}
}
