package script

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/internal/repo"
)

var rewrite = flag.Bool("rewrite", false, "write the expected output instead of checking it")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newWorld returns a world whose store is checked when the test ends.
func newWorld(t testing.TB, o engine.Options) *World {
	t.Helper()
	e, err := engine.Open(o)
	must(t, err)
	t.Cleanup(func() {
		_, err := e.Check()
		must(t, err)
		must(t, e.Close())
	})
	return NewWorld(e, nil)
}

// run fails the test if an expectation does.
func run(t testing.TB, s *Session, script string) (results []Result) {
	t.Helper()
	commands, err := Parse(strings.NewReader(script))
	must(t, err)
	must(t, s.RunAll(t.Context(), commands, func(r Result) error {
		if results = append(results, r); r.Failed() {
			t.Errorf("line %d: %s: %s", r.Line, r.Command, r.Message)
		}
		return nil
	}))
	return results
}

func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.iq")
	must(t, err)
	unseen := engine.AllRules.IDs()
	for _, path := range paths {
		script, err := os.ReadFile(path)
		must(t, err)
		var got strings.Builder
		report := Report{Out: &got, Problems: &got}
		for _, r := range run(t, newWorld(t, engine.Options{}).NewSession(), string(script)) {
			must(t, report.Add(r))
			unseen = slices.DeleteFunc(unseen, func(id string) bool { return slices.Contains(r.Rules, id) })
		}
		report.Close()
		golden := strings.TrimSuffix(path, ".iq") + ".out"
		if *rewrite {
			must(t, os.WriteFile(golden, []byte(got.String()), 0o644))
		}
		if want, _ := os.ReadFile(golden); got.String() != string(want) {
			t.Errorf("%s has changed; see how with -rewrite and git diff", golden)
		}
	}
	if len(unseen) > 0 {
		t.Errorf("no script shows the rules %v", unseen)
	}
}

func TestPollLimits(t *testing.T) {
	s := newWorld(t, engine.Options{}).NewSession()
	for i := range 150 {
		run(t, s, "push "+strings.Repeat("a", i+1))
	}
	run(t, s, "poll limit=0\nexpect count=20 reserved\npoll limit=101\nexpect count=120 reserved")
}

func TestExpectationsCanFail(t *testing.T) {
	s := newWorld(t, engine.Options{}).NewSession()
	run(t, s, "push a queue=A\npush b queue=A\npoll queue=A\nindex b\npoll queue=A")
	for _, wrong := range []string{"a absent", "c", "a queue=B", "a !reserved", "a status!=new_item", "a id=b*", "count=1", "count=2 ready",
		"polled a", "refused NOT_FOUND", "healthy", "finding starved"} {
		command, err := ParseLine("expect " + wrong)
		must(t, err)
		if r, _ := s.Run(t.Context(), command); !r.Failed() {
			t.Errorf("expect %s holds", wrong)
		}
	}
}

func TestControlRouteTouchesNoFile(t *testing.T) {
	w, path := newWorld(t, engine.Options{}), filepath.Join(t.TempDir(), "saved.iq")
	w.Folder = &repo.Folder{Path: filepath.Dir(path)}
	for _, script := range []string{"save " + text.Word(path), "traverse", "step", "walk a"} {
		results, err := w.Control(t.Context(), script)
		if must(t, err); !strings.Contains(string(results[0]), "PERMISSION_DENIED") {
			t.Errorf("%s: %s", script, results[0])
		}
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the file was written")
	}
}
