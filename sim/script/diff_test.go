package script

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
)

func TestDiffCommand(t *testing.T) {
	tests := []struct {
		name, script string
		passes       bool
		want         string
	}{
		{"no difference", "index a\ndiff repo/ids.txt", true, "No differences"},
		{"a difference", "push a\ndiff repo/ids.txt", false, "missing  a: pushed and never polled"},
		{"another data source", "index a\nsource x\ndiff repo/ids.txt", false, "Others have items: demo"},
		{"a folder that holds the store", "index ids.txt\ndiff repo", true, "Compared 1 id"},
		{"no such file", "index a\ndiff absent.txt", false, "cannot compare: open absent.txt"},
		{"a refusal that is expected", "diff absent.txt\nexpect refused INVALID_ARGUMENT", true, "cannot compare"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			commands, err := Parse(strings.NewReader(test.script))
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			report := Report{Out: &out, Problems: io.Discard}
			err = app.With(t.Context(), engine.Options{Dir: "repo/store"}, "", func(ctx context.Context, a *app.App) error {
				if err := os.WriteFile("repo/ids.txt", []byte("a\n"), 0o600); err != nil {
					return err
				}
				return NewSession(a).RunAll(ctx, commands, report.Add)
			})
			if passed := report.Close(); err != nil || passed != test.passes || !strings.Contains(out.String(), test.want) {
				t.Errorf("got passed=%v, %v:\n%s\nwant passed=%v and %q", passed, err, &out, test.passes, test.want)
			}
		})
	}
}

func TestDiffReadsNoFileForTheControlRoute(t *testing.T) {
	err := app.With(t.Context(), engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		results, err := runForControlRoute(ctx, a, "diff .")
		if err == nil && !strings.Contains(string(results[0]), `"error":"PERMISSION_DENIED"`) {
			t.Errorf("got %s; want PERMISSION_DENIED", results[0])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
