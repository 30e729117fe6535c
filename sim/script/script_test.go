package script

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

var rewrite = flag.Bool("rewrite", false, "write the expected output instead of checking it")

func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.iq")
	must(t, err)
	unseen := queue.AllRules.IDs()
	ran := 0
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			must(t, err)
			var got strings.Builder
			report := Report{Out: &got, Problems: &got, Rules: true}
			for _, r := range run(t, newTestSession(t), string(source)) {
				must(t, report.Add(r))
				unseen = slices.DeleteFunc(unseen, func(id string) bool { return slices.Contains(r.Rules, id) })
			}
			report.Close()
			checkGolden(t, strings.TrimSuffix(path, ".iq")+".out", got.String())
			ran++
		})
	}
	if ran == len(paths) && len(unseen) > 0 {
		t.Errorf("no script shows the rules %v", unseen)
	}
}

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *rewrite {
		must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	if want, _ := os.ReadFile(path); got != string(want) {
		t.Errorf("%s has changed; see how with -rewrite and git diff", path)
	}
}

func TestPollLimits(t *testing.T) {
	s := newTestSession(t)
	for i := range 150 {
		run(t, s, "push "+strings.Repeat("a", i+1))
	}
	run(t, s, lines("poll limit=0; expect count=20 reserved; poll limit=101; expect count=120 reserved"))
}

func TestWhatCommandsSay(t *testing.T) {
	long := strings.Repeat("x", 1500)
	acl := func(user string) string {
		return "document=" + text.Word(`{"acl":{"readers":[{"gsuitePrincipal":{"gsuiteUserEmail":"`+user+`"}}]}}`)
	}
	for _, c := range []struct{ name, script, want string }{
		{"label for queue", "push a label=A; unreserve LABEL=A; poll label=A", "Returned 1 item from A"},
		{"label in a sweep", "index a label=A; sweep label=A", "Removed 1 item"},
		{"a list decodes ids", "push docs%2Fa%20b; list", `"docs/a b"  default`},
		{"get in the other spelling", `push docs%2Fa%20b; get "docs/a b"`, `"docs/a b" is NEW_ITEM`},
		{"why in the other spelling", "push a/b; why a%2Fb", "Yes: a/b is next"},
		{"history of a deleted spelling", "push a%2Fb; delete a/b; history a/b", "delete by you: removed"},
		{"the written spelling wins", "push a%2Fb label=A; push a/b label=B; get a/b", "under B"},
		{"exact takes no other spelling", "push a%2Fb; delete a/b exact", "Refused with NOT_FOUND"},
		{"history has dates", "push a; history a", "#1 2026-01-05 09:00:00 push"},
		{"calls shorten ids", "push " + long + "; calls", "09:00:00 you push " + text.Shorten(long) + " →"},
		{"a refusal shortens its id", "get " + long, text.Shorten(long)},
		{"compare sees an ACL", "index a " + acl("ann@example.com") + "; index a " + acl("bo@example.com") + "; compare 1",
			"ann@example.com → "},
		{"a guess that decided", "push a; push a type=requeue", "indexq guesses that requeuing"},
		{"a rule by id", "rule p4", "P4 (assumed): "},
		{"the rules of the last call", "push a; list; rule", "P10 (documented): "},
		{"a traversal sweeps an id pushed by hand", "push mine queue=B; traverse", "add its document too: repo add mine"},
		{"a traversal polls an id pushed by hand", "push mine queue=A; traverse", "add its document too: repo add mine"},
		{"a checkpoint is not the traversal's", "traverse; checkpoint traversal A; traverse", "This traversal fills B"},
		{"an older saved script sets the traversal's",
			"connector traversal; checkpoint traversal B; connector; traverse", "This traversal fills B"},
		{"undo off", "push a; undo off; push b; undo on; undo", "Undid: push a"},
		{"sample", "sample; changes", "1 added, 2 changed, 1 removed, 1 unreadable"},
		{"sample keeps what is there", "push a; sample", "sample needs an empty store"},
		{"a verdict says what it examined", "index a; expect healthy", "Examined: 1 call"},
		{"the doctor names the other source", "source real; push a; source rael; doctor", "real"},
		{"a fault with any status", "fault 502 op=index after=2", "fault 502 op=index after=2  # fired 0 times"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantContains(t, strings.Join(last(run(t, newTestSession(t), lines(c.script))).Lines(), "\n"), c.want)
		})
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"single quotes", "push 'b'", "the quotation marks in 'b' are part of the value"},
		{"curly quotes", "push a payload=“x”", "the quotation marks in payload=“x”"},
		{"a second spelling", "push a%2Fb; push a/b", "a/b is another item than a%2Fb"},
		{"quotes inside quotes", `push "'b'"`, ""},
		{"an apostrophe", "push it's", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := strings.Join(last(run(t, newTestSession(t), lines(c.script))).Warnings, "\n")
			if !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestACheckpointLeavesTheSchemaAlone(t *testing.T) {
	a := newApp(t, engine.Options{})
	const schema = `{"objectDefinitions":[{"name":"page"}]}`
	_, err := a.Engine.Do(queue.Call{Op: queue.OpSchema, Source: FirstSource, Payload: schema})
	must(t, err)
	run(t, NewSession(a), "checkpoint schema hello")
	must(t, a.Engine.Look(func(v *engine.View) error {
		got, err := v.Schema(FirstSource)
		if got != schema {
			t.Errorf("got the schema %q, want %q", got, schema)
		}
		return err
	}))
}

func TestALargeCallShowsProgressAndCanBeCancelled(t *testing.T) {
	const items = 2500
	s := newTestSession(t)
	for i := range items {
		_, err := s.app.Engine.Stage(queue.Call{Op: queue.OpPush, Source: FirstSource, ID: strconv.Itoa(i)})
		must(t, err)
	}
	for _, command := range []string{"sweep default", "reset"} {
		t.Run(command, func(t *testing.T) {
			run(t, s, "fault 503")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var progress string
			s.Progress = func(p string) {
				progress = p
				cancel()
			}
			result, err := s.Run(ctx, mustParse(t, command)[0])
			must(t, err)
			if result.Error != "CANCELLED" || len(s.app.Debugger.State().Faults) == 0 {
				t.Errorf("got %q and the faults %v, want CANCELLED and no change", result.Error, s.app.Debugger.State().Faults)
			}
			wantContains(t, progress, "1,000")
			run(t, s, fmt.Sprint("expect count=", items))
		})
	}
}
