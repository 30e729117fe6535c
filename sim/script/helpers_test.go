package script

import (
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newApp returns an App whose store is checked when the test ends.
func newApp(t testing.TB, o engine.Options) *app.App {
	t.Helper()
	e, err := engine.Open(o)
	must(t, err)
	t.Cleanup(func() {
		_, err := e.Check()
		must(t, err)
		must(t, e.Close())
	})
	return app.New(e)
}

func newTestSession(t testing.TB) *Session {
	t.Helper()
	return NewSession(newApp(t, engine.Options{}))
}

// lines lets a test write a script on one line, with semicolons.
func lines(source string) string { return strings.ReplaceAll(source, ";", "\n") }

func mustParse(t testing.TB, source string) []Command {
	t.Helper()
	commands, err := Parse(strings.NewReader(source))
	must(t, err)
	return commands
}

// try runs a script whose expectations may fail.
func try(t testing.TB, s *Session, source string) (results []Result) {
	t.Helper()
	must(t, s.RunAll(t.Context(), mustParse(t, source), func(r Result) error {
		results = append(results, r)
		return nil
	}))
	return results
}

// run fails the test if an expectation does.
func run(t testing.TB, s *Session, source string) []Result {
	t.Helper()
	results := try(t, s, source)
	for _, r := range results {
		if r.Failed() {
			t.Errorf("line %d: %s: %s", r.Line, r.Command, r.Message)
		}
	}
	return results
}

func last(results []Result) Result { return results[len(results)-1] }

func wantContains(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want it to contain %q", got, want)
	}
}
