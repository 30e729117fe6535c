package script

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

func TestControlRouteTouchesNoFile(t *testing.T) {
	a, path := newApp(t, engine.Options{}), filepath.Join(t.TempDir(), "saved.iq")
	a.Folder = &repo.Folder{Path: filepath.Dir(path)}
	file := text.Word(path)
	for _, command := range []string{"save " + file, "save-demo " + file, "traverse", "step", "walk a", "changes"} {
		t.Run(strings.Fields(command)[0], func(t *testing.T) {
			results, err := runForControlRoute(t.Context(), a, command)
			must(t, err)
			wantContains(t, string(results[0]), "PERMISSION_DENIED")
			if _, err := os.Stat(path); err == nil {
				t.Error("the file was written")
			}
		})
	}
}

func TestControlRouteSeesTheSample(t *testing.T) {
	a := newApp(t, engine.Options{})
	must(t, FillWithSample(t.Context(), a))
	run(t, NewSession(a), "expect eng/design.md queue=B")
	results, err := runForControlRoute(t.Context(), a, "get eng/design.md")
	must(t, err)
	wantContains(t, string(results[0]), `"id":"eng/design.md"`)
}

func TestRunRemote(t *testing.T) {
	a, path := newApp(t, engine.Options{}), filepath.Join(t.TempDir(), "saved.iq")
	server := httptest.NewServer(NewServer(a, rest.Options{}))
	defer server.Close()
	save := "save " + text.Word(path)
	var out, problems strings.Builder
	report := Report{Out: &out, Problems: &problems}
	commands := mustParse(t, lines("source s; push a; push b; list; fault 503; fault clear;"+save+" a;"+save))
	must(t, RunRemote(t.Context(), server.URL, commands, report.Add))

	wantContains(t, out.String(), "b  default  NEW_ITEM")
	wantContains(t, out.String(), "Saved 1 call.")
	wantContains(t, problems.String(), `line 6: warning: the fault "503" never fired`)
	wantContains(t, problems.String(), "line 8: "+save+": cannot save")
	if report.Err() == nil {
		t.Error("got no error for a save over an existing file, want one")
	}
	saved, err := os.ReadFile(path)
	must(t, err)
	run(t, newTestSession(t), string(saved)+lines("source s; expect a ready; expect count=1"))
}
