//go:build unix

package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/script"
)

// inShell returns a command in which $0 is the test connector.
func inShell(line string) []string { return append(process.Shell(line), testConnector) }

func TestUnsettledRuns(t *testing.T) {
	tests := []struct {
		name      string
		line      string
		timeLimit time.Duration
		want      string
	}{
		{"it fails", "echo broken; exit 3", 0, "In round 0, with no fault, the connector exited with status 3."},
		{"it makes no call", "true", 0, "made no call, although the store was empty. Check that it sends"},
		{"it never starts work", "exec sleep 600", 50 * time.Millisecond, "time limit of 50ms. It made no call."},
		{"it keeps its state elsewhere",
			`cd "$INDEXQ_REPO/.."; test -e ran$INDEXQ_ROUND || "$0" compare && : >ran$INDEXQ_ROUND`, 0,
			"It may keep its checkpoints outside INDEXQ_STATE."},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			report := runTest(t, Options{
				Command:   inShell(test.line),
				Rounds:    2,
				Jobs:      1,
				TimeLimit: test.timeLimit,
				RecordDir: t.TempDir(),

				awaitNextSecond: noWait,
			})
			if report.OK || report.Seeds != 1 || report.Failures[0].Check != Unsettled ||
				!strings.Contains(report.Failures[0].Message, test.want) {
				t.Errorf("want seed 1 unsettled with %q, got:\n%s", test.want, printed(report))
			}
		})
	}
}

func TestAFailingCommandIsNoVerdict(t *testing.T) {
	tests := []struct {
		name, change, list string
		want               string
		wantOutput         []string
	}{
		{"change", "echo no such table >&2; exit 4", "", "--change exited with status 4 in round 0 of seed 1",
			[]string{"no such table"}},
		{"list", "", "echo a; echo denied >&2; exit 5", "--list exited with status 5 in round 0 of seed 1",
			[]string{"a", "denied"}},
		{"list prints without end", "", "yes", "--list printed more than the limit of 64 MiB", nil},
		{"list prints no listing", "", `echo '{"id":'`, "--list did not print a listing", []string{`{"id":`}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			o := optionsFor(t, "compare")
			o.Change, o.List, o.Rounds, o.Seeds = test.change, test.list, 2, 1
			_, err := Test(t.Context(), o)
			got, ok := errors.AsType[*CommandError](err)
			if !ok || !strings.HasPrefix(got.Message, test.want) || !slices.Equal(got.Output, test.wantOutput) {
				t.Errorf("got %#v, want %q with the output %q", err, test.want, test.wantOutput)
			}
		})
	}
}

func TestAnInterruptedTestLeavesNoFolder(t *testing.T) {
	o := optionsFor(t, "ab")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(p Progress) {
		if p.Runs == 2 {
			cancel()
		}
	}
	_, err := Test(ctx, o)
	left, _ := filepath.Glob(filepath.Join(temporary, "*"))
	if !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v and the files %q, want a cancellation and none", err, left)
	}
}

func TestHavingJudgedNothingIsNoPass(t *testing.T) {
	elsewhere := inShell(`INDEXQ_REPO=internal/process "$0" compare`)
	tests := []struct {
		name    string
		options Options
		want    string
	}{
		{"nothing is indexed", Options{Command: inShell(`INDEXQ_REPO="$INDEXQ_STATE" "$0" compare`)}, "FAILED: missing"},
		{"another repository is read", Options{Command: elsewhere}, "FAILED: missing"},
		{"and its text is ignored", Options{Command: elsewhere, IgnoredFields: []string{"content"}}, "FAILED: untested"},
		{"the user's repository is empty", Options{Command: inShell(`"$0" compare`), Change: "true"},
			"no verdict: the connector indexed nothing"},
		{"the user's repository stays as it is", Options{Command: elsewhere, Change: "true"},
			"no verdict: no round changed the index"},
		{"every fault is off", Options{Command: inShell(`"$0" compare`), Without: Hazards()},
			"no verdict: no fault fired"},
		{"there is one round", Options{Command: elsewhere, Rounds: 1}, "at least 2 rounds"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			o := test.options
			o.Seeds, o.Rounds, o.RecordDir, o.awaitNextSecond = 1, cmp.Or(o.Rounds, 2), t.TempDir(), noWait
			report, err := Test(t.Context(), o)
			got := fmt.Sprint(err)
			if err == nil {
				got = printed(report)
			}
			if report.OK || !strings.Contains(got, test.want) {
				t.Errorf("want %q, got:\n%s", test.want, got)
			}
		})
	}
}

func TestAConnectorThatNeverCallsIsRunOnce(t *testing.T) {
	report := runTest(t, Options{Command: inShell("true"), RecordDir: t.TempDir()})
	if report.OK || report.Runs != 1 {
		t.Errorf("got %d runs and:\n%s", report.Runs, printed(report))
	}
}

func TestAFailureThatDoesNotComeBackIsFlaky(t *testing.T) {
	once := filepath.Join(t.TempDir(), "once")
	must(t, os.WriteFile(once, nil, 0o600))
	o := Options{Seeds: 1, RecordDir: t.TempDir(), awaitNextSecond: noWait}
	o.Command = inShell("ONCE_FILE=" + text.ShellWord(once) + ` "$0" ab lose-once`)
	report := runTest(t, o)
	if report.OK || report.Failures[0].Check != Flaky || !strings.Contains(printed(report), "removed 1 item") {
		t.Errorf("want a flaky removal, got:\n%s", printed(report))
	}
}

func TestWaitingForEverAfterALostAnswer(t *testing.T) {
	t.Parallel()
	o := optionsFor(t, "ab wait-for-ever")
	o.FirstSeed, o.Seeds, o.Rounds, o.TimeLimit = 9, 1, 2, 5*time.Second
	report := runTest(t, o)
	if report.OK || !strings.Contains(printed(report), "after a fault that was over at once, the connector passed") {
		t.Errorf("want an unsettled run, got:\n%s", printed(report))
	}
}

func TestHazardsThatTheUserTurnsOn(t *testing.T) {
	from := func(connector string) string { return text.ShellWord(testConnector) + " " + connector }
	tests := []struct {
		name, connector string
		change          func(*Options)
		want            string
	}{
		{"an edit that keeps its time", "manifest newer-only", func(o *Options) { o.With = []string{"same-mtime"} },
			"keeps its size and its time"},
		{"lost state", "manifest", func(o *Options) { o.With = []string{"lost-state"} }, "INDEXQ_STATE is emptied"},
		{"no state to lose", "compare", func(o *Options) { o.With = []string{"lost-state"} }, "PASSED"},
		{"an upgrade", "compare", func(o *Options) { o.From = from("compare opaque-ids") }, "PASSED"},
		{"an upgrade that forgets the old items", "ab", func(o *Options) { o.From = from("compare opaque-ids") },
			"the earlier version (--from) makes this run"},
		{"a lag", "compare every-third-run", func(o *Options) { o.Lag = 2 }, "PASSED"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			o := optionsFor(t, test.connector)
			o.Seeds, o.Rounds, o.Without = 1, 3, []string{"mode"}
			test.change(&o)
			if got := printed(runTest(t, o)); !strings.Contains(got, test.want) {
				t.Errorf("want %q, got:\n%s", test.want, got)
			}
		})
	}
}

func TestAnInterruptedSearchKeepsItsFailure(t *testing.T) {
	o := optionsFor(t, "ab drop-429")
	ctx, cancel := context.WithCancel(t.Context())
	o.Seeds, o.Progress = 1, func(p Progress) {
		if p.Failure != "" {
			cancel()
		}
	}
	report, err := Test(ctx, o)
	must(t, err)
	if _, err := os.Stat(report.Failures[0].Record); err != nil || !strings.Contains(printed(report), "The story:") {
		t.Errorf("want the failure as it was found, and its record (%v), got:\n%s", err, printed(report))
	}
}

func TestAShellGetsBackEveryWord(t *testing.T) {
	for _, word := range []string{"", "a b", "it's", "$(exit 1)`x`\\", "one\ntwo\n", "\x1b[2J\t\r", "\xff é\u202e%s"} {
		quoted := text.ShellWord(word)
		got, err := exec.Command("/bin/sh", "-c", "printf %s "+quoted).Output()
		if line := strings.ReplaceAll(quoted, "\n", ""); err != nil || string(got) != word || text.Safe(line) != line {
			t.Errorf("%q is written as %q, which gives %q, %v", word, quoted, got, err)
		}
	}
}

func TestAVerdictSaysWhatTheListingLeftOpen(t *testing.T) {
	list := text.ShellWord(testConnector) + " list"
	tests := []struct {
		name, list string
		ok         bool
		want       string
	}{
		{"parts that it does not give", list, true, "a run from nothing also makes in: URLs, structured data."},
		{"repeated ids", list + "; " + list, false, "The listing repeats "},
		{"a key that is not read", list + ` | sed 's/^{/{"acl":1,/'`, true, "were not read: acl."},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			o := optionsFor(t, "compare own-repository")
			o.List, o.Seeds, o.Rounds = test.list, 1, 2
			report := runTest(t, o)
			if report.OK != test.ok || !strings.Contains(printed(report), test.want) {
				t.Errorf("want ok=%t and %q, got:\n%s", test.ok, test.want, printed(report))
			}
		})
	}
}

func TestWhatAFailureLeaves(t *testing.T) {
	o := optionsFor(t, "ab drop-429")
	o.Command = append(o.Command, "it's")
	o.RepeatFlags = []string{"--rounds", "2"}
	o.Rounds, o.Seeds = 2, 2
	report := runTest(t, o)
	if len(report.Failures) != 1 || report.Seeds != 1 {
		t.Fatalf("want one failure of seed 1, got:\n%s", printed(report))
	}
	failure := report.Failures[0]

	t.Run("a command that repeats it", func(t *testing.T) {
		want := "indexq test --seed 1 --rounds 2 -- " + text.ShellWord(testConnector) + ` ab drop-429 'it'\''s'`
		if failure.Repeat != want {
			t.Errorf("got %s, want %s", failure.Repeat, want)
		}
	})
	t.Run("a record that loses the item again", func(t *testing.T) {
		saved, err := os.ReadFile(failure.Record)
		must(t, err)
		if !bytes.Contains(saved, []byte(failure.Schedule[0])) || !bytes.Contains(saved, []byte("\nindex ")) {
			t.Errorf("want the fault as a caption, and the item's index call, in:\n%s", saved)
		}
		commands := parse(t, string(saved))
		must(t, app.With(t.Context(), engine.Options{}, "", func(ctx context.Context, a *app.App) error {
			return script.NewSession(a).Prepare(ctx, commands)
		}))
	})
	t.Run("a record that has been edited stays", func(t *testing.T) {
		must(t, os.WriteFile(failure.Record, []byte("say mine\n"), 0o600))
		again := runTest(t, o).Failures[0].Record
		if kept, _ := os.ReadFile(failure.Record); string(kept) != "say mine\n" || again == "" {
			t.Errorf("the edited record holds %q, and the new one is at %q", kept, again)
		}
	})
	t.Run("JUnit", func(t *testing.T) {
		written, err := report.JUnit(nil)
		must(t, err)
		var read junitSuites
		must(t, xml.Unmarshal(written, &read))
		if suite := read.Suite; suite.Tests != 1 || suite.Failures != 1 || suite.Cases[0].Name != "seed 1" ||
			suite.Cases[0].Failure.Type != "removed-while-live" || suite.Cases[0].Failure.Text != printed(report) {
			t.Errorf("want seed 1 with the whole report as its failure, got:\n%s", written)
		}
	})
}

func TestAConnectorThatCountsInWholeSeconds(t *testing.T) {
	tests := []struct {
		name, connector string
		wantOK          bool
		want            string
	}{
		{"correct", "compare", true, "so each run had a second of its own"},
		{"with a bug", "compare no-deletions", false, "FAILED: extra"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			seconds, err := os.Create(filepath.Join(t.TempDir(), "seconds"))
			must(t, err)
			defer seconds.Close()
			o := Options{Seeds: 1, Rounds: 2, RecordDir: t.TempDir()}
			o.Command = inShell("SECONDS_FILE=" + text.ShellWord(seconds.Name()) + ` "$0" ` + test.connector)
			o.awaitNextSecond = func(context.Context, time.Time) error {
				_, err := seconds.WriteString(".")
				return err
			}
			report := runTest(t, o)
			if report.OK != test.wantOK || !strings.Contains(printed(report), test.want) {
				t.Errorf("want ok=%t and %q, got:\n%s", test.wantOK, test.want, printed(report))
			}
		})
	}
}

func TestAFailureSaysWhoGainedOrLostAccess(t *testing.T) {
	o := optionsFor(t, "ab hash-without-acl own-repository")
	o.Seeds, o.Rounds = 1, 2
	report := runTest(t, o)
	if len(report.Failures) != 1 || len(report.Failures[0].Items) != 1 {
		t.Fatalf("want one stale item, got:\n%s", printed(report))
	}
	failure := report.Failures[0]
	want := []AccessChange{{Item: failure.Items[0], Gained: []string{"everyone"}, Lost: []string{}}}
	if !reflect.DeepEqual(failure.Access, want) || !strings.Contains(printed(report), "everyone gained access") {
		t.Errorf("got %+v, want %+v, also in:\n%s", failure.Access, want, printed(report))
	}
}

func TestGuessesNameTheRulesThatAConnectorDependsOn(t *testing.T) {
	o := optionsFor(t, "compare own-version")
	o.Guesses, o.Seeds, o.Rounds = true, 1, 2
	report := runTest(t, o)
	var tried, depends []string
	for _, g := range report.Guesses {
		if g.Tried {
			tried = append(tried, g.Rule)
		}
		if g.Depends && strings.Contains(g.Repeat, "--seed 1 --reverse "+g.Rule) {
			depends = append(depends, g.Rule)
		}
	}
	if !report.OK || !slices.Equal(tried, []string{"L7", "D2", "D3"}) || !slices.Equal(depends, []string{"D2"}) {
		t.Errorf("want a pass that tries L7, D2 and D3, and depends on D2, got:\n%s", printed(report))
	}
}
