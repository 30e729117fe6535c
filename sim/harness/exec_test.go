//go:build unix

package harness

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

// writerFunc lets a test act on a command's output.
type writerFunc func(string)

func (f writerFunc) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func runExec(t *testing.T, ctx context.Context, setUp string, o Options) (report ExecReport) {
	commands := parse(t, setUp)
	store := engine.Options{Wall: time.Now}
	must(t, app.With(ctx, store, "internal/process", func(ctx context.Context, a *app.App) (err error) {
		if err := script.NewSession(a).Prepare(ctx, commands); err != nil {
			return err
		}
		report, err = Exec(ctx, a, o)
		return err
	}))
	return report
}

func TestExec(t *testing.T) {
	tests := []struct {
		name, setUp, line string
		wantOK            bool
		wantExit          int
		want              string
	}{
		{"a correct run", "", `"$0" ab`, true, 0, "1 sweep, 1 unreserve"},
		{"a command that fails", "", `"$0" ab; exit 7`, false, 7, "The command exited with status 7."},
		{"no call", "", `test -s "$INDEXQ_KEY" -a -d "$INDEXQ_STATE"`, false, 0, "The command made no call."},
		{"only wrong routes", "", `INDEXQ_URL=$INDEXQ_URL/x "$0" ab; true`, false, 0, "The command made no call."},
		{"a finding", "fault 429 op=index times=1", `"$0" fresh drop-429`, false, 0, "refused-write"},
		{"a fault that never fires", "fault 503 op=delete", `"$0" ab`, false, 0, `503 op=delete" never fired`},
		{"no item", "", `INDEXQ_REPO=$INDEXQ_STATE/empty; mkdir "$INDEXQ_REPO"; "$0" ab`, false, 0, "Nothing was examined"},
		{"a sweep that is given up", "fault 500 op=sweep", `"$0" ab; true`, false, 0, "The last sweep in demo was refused"},
		{"a poll that is not answered", "source other\npush a\npoll", `"$0" ab`, false, 0, "exited with 1 item polled"},
		{"a fault that kills", "fault kill-after op=poll", `exec "$0" ab`, false, 137, "A fault killed the command."},
		{"a wait for a slow sweep", "fault slow-sweep for=1h", `"$0" ab`, true, 0, " operation"},
		{"a wait for a backoff", "set accepted-hold 4h\nset backoff 1h\nfault 500 op=index times=4",
			`"$0" workers`, true, 0, "4 refused"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			o := Options{Command: inShell(test.line), TimeLimit: time.Minute}
			report := runExec(t, t.Context(), test.setUp, o)
			got := printed(report)
			if report.OK != test.wantOK || report.Exit != test.wantExit || !strings.Contains(got, test.want) {
				t.Errorf("want ok=%t, the status %d and %q, got:\n%s", test.wantOK, test.wantExit, test.want, got)
			}
		})
	}
}

func TestASlowSweepOutlastsTheProcess(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("it needs curl")
	}
	options := engine.Options{Dir: t.TempDir(), Wall: time.Now}
	run := func(setUp, line string) (report ExecReport) {
		must(t, app.With(t.Context(), options, "", func(ctx context.Context, a *app.App) (err error) {
			must(t, script.NewSession(a).Prepare(ctx, parse(t, setUp)))
			report, err = Exec(ctx, a, Options{Command: inShell(line), TimeLimit: time.Minute})
			return err
		}))
		return report
	}
	operation := filepath.Join(t.TempDir(), "operation")
	t.Setenv("OPERATION", operation)
	run("fault slow-sweep for=1h", `curl -s "$INDEXQ_URL/v1/indexing/datasources/s/items:deleteQueueItems" -d '{}' |
		grep -o 'operations/[0-9]*' >"$OPERATION"`)
	report := run("", `until curl -s "$INDEXQ_URL/v1/$(cat "$OPERATION")" | grep -q '"done":true'; do :; done`)
	if report.Exit != 0 || report.CallsByKind["operation"] < 2 {
		t.Errorf("want a wait that ends, got:\n%s", printed(report))
	}
}

func TestAConnectorThatPollsForEverGetsAHint(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	output := writerFunc(func(s string) {
		if strings.Contains(s, "hint:") {
			interrupt()
		}
	})
	report := runExec(t, ctx, "", Options{Command: inShell(`"$0" workers`), Output: output, TimeLimit: time.Minute})
	got := printed(report)
	if report.OK || !strings.Contains(got, "interrupted") || !strings.Contains(got, "accepted-hold") {
		t.Errorf("want an interruption that names accepted-hold, got:\n%s", got)
	}
}

func TestAConnectorThatNeverExitsIsStoppedWhenIdle(t *testing.T) {
	o := Options{Command: inShell(`"$0" ab; exec sleep 600`), Idle: 200 * time.Millisecond, TimeLimit: time.Minute}
	report := runExec(t, t.Context(), "", o)
	if report.Exit != 0 || len(report.Problems) > 0 || report.Calls == 0 {
		t.Errorf("want a run that made calls and ended well, got:\n%s", printed(report))
	}
}

func TestTheSampleIsTheRepositoryUnlessThereIsAFolder(t *testing.T) {
	var output strings.Builder
	must(t, app.With(t.Context(), engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		must(t, script.NewSession(a).Prepare(ctx, parse(t, "repo add new/plan.md text=launch\nrepo delete wiki/intro.md")))
		const line = `cd "$INDEXQ_REPO" && cat new/plan.md && test ! -e wiki/intro.md`
		report, err := Exec(ctx, a, Options{Command: inShell(line), Output: &output})
		if report.Exit != 0 || output.String() != "launch" {
			t.Errorf("the command exited with %d and printed %q", report.Exit, &output)
		}
		must(t, err)
		must(t, script.NewSession(a).Prepare(ctx, parse(t, "repo add ../outside")))
		if _, err := Exec(ctx, a, Options{Command: inShell(line)}); err == nil {
			t.Error("a document was written outside INDEXQ_REPO")
		}
		return nil
	}))
}
