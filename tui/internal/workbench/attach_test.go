//go:build unix

package workbench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/sim/repo"
)

// attach serves the API beside the screen. stop also checks that no temporary folder is left.
func attach(t testing.TB, o harness.Options) (d driver, stop func()) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	d = start(t, Options{})
	closeAll, err := d.model.serve(t.Context(), d.app, Options{Listen: "127.0.0.1:0", Connector: &o})
	must(t, err)
	d.keys("7")
	return d, func() {
		must(t, closeAll())
		if left, _ := os.ReadDir(temporary); len(left) > 0 {
			t.Errorf("the temporary folder still holds %v", left)
		}
	}
}

// attached has a shell command as the connector.
func attached(t testing.TB, command string) (d driver, stop func()) {
	return attach(t, harness.Options{Command: []string{"sh", "-c", command}})
}

// until yields to other goroutines until a condition holds. The test's time limit ends it otherwise.
func until(holds func() bool) {
	for !holds() {
		runtime.Gosched()
	}
}

// awaitStatus passes the connector's changes on to the screen until a condition holds.
func (d driver) awaitStatus(holds func(harness.Status) bool) {
	d.t.Helper()
	for {
		must(d.t, d.send(connectorChanged{}))
		if holds(d.model.Status) {
			return
		}
		select {
		case <-d.model.Own.Connector.Changed():
		case <-time.After(2 * time.Minute):
			d.t.Fatalf("the connector has stopped changing:\n%s", d.screen())
		}
	}
}

func (d driver) awaitRest() { d.awaitStatus(func(s harness.Status) bool { return !s.Busy }) }

func (d driver) awaitHarm() {
	d.awaitStatus(func(s harness.Status) bool { return !s.Busy || s.Story != nil && s.Story.Harm != "" })
	d.sees("Story of seed")
	if d.model.Status.Busy {
		must(d.t, d.model.Current.App.Debugger.AwaitHeld(d.t.Context()))
	}
	d.wait(1)
}

func buildFoldersync(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "foldersync")
	output, err := exec.Command("go", "build", "-o", path, "../../../sim/examples/foldersync").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return path
}

// editable returns options whose connector is a shell script, and a way to save that.
func editable(t testing.TB, source string) (o harness.Options, save func(string)) {
	path := filepath.Join(t.TempDir(), "connector.sh")
	save = func(source string) { must(t, os.WriteFile(path, []byte(source+"\n"), 0o644)) }
	save(source)
	o = harness.Options{Command: []string{"sh", path}, FirstSeed: 1, Seeds: 1}
	return o, save
}

func TestAnAttachedConnectorRunsAndStops(t *testing.T) {
	d, stop := attached(t, `echo $$; echo "url is $INDEXQ_URL"; exec sleep 600`)
	d.sees("Press C to run", "C run")
	d.keys("C")
	until(func() bool { return d.app.Output.Printed() >= 2 })
	d.play(step{ticks: 1, sees: see("running", "url is "+d.model.Own.URL, "C stop")})
	d.keys("C")
	d.awaitRest()
	d.sees("was stopped", "C run")
	isGone := func(line int) {
		pid, err := strconv.Atoi(d.app.Output.All()[line].Text)
		must(t, err)
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("looking for the stopped process gave %v, want ESRCH", err)
		}
	}
	isGone(0)
	d.keys("C")
	until(func() bool { return d.app.Output.Printed() >= 4 })
	d.model.Own.Connector.Again() // as a save does: a connector never runs twice at once
	until(func() bool { return d.app.Output.Printed() >= 6 })
	isGone(2)
	stop()
	isGone(4)
}

func TestLongOutputWrapsBesideTheRuns(t *testing.T) {
	d, stop := attached(t, "echo "+strings.Repeat("so on and ", 12)+"the end")
	defer stop()
	d.resize(140, 40)
	d.keys("C")
	d.awaitRest()
	d.sees("» so on and", "the end")
}

func TestAFailedConnectorShowsOnItsTab(t *testing.T) {
	d, stop := attached(t, "exit 3")
	defer stop()
	d.keys("1C")
	d.awaitRest()
	d.sees("Runs(!)")
	d.play(step{keys: "7", sees: see("exited with status 3")})
}

func TestAConnectorThatCannotStartIsShownAsThat(t *testing.T) {
	d, stop := attach(t, harness.Options{Command: []string{"./not-there"}})
	defer stop()
	d.keys("C")
	d.awaitRest()
	d.sees("could not run", `cannot start "./not-there"`)
	d.keys("<ctrl+t>")
	d.awaitRest()
	d.sees("No verdict", `cannot start "./not-there"`)
}

func TestAFloodIsCountedAndCannotReachTheTerminal(t *testing.T) {
	d, stop := attached(t, `yes "$(printf 'noise\033[2J')" | head -n 200000; echo the end`)
	defer stop()
	d.keys("C")
	d.awaitRest()
	d.sees("the end", "200,001 lines of output")
	d.fitsAndIsSafe("after a flood")
	d.play(step{keys: "|/flood<enter>", sees: see("flood: 199,601 lines left out")})
}

func TestAConnectorThatPollsForEverGetsAHint(t *testing.T) {
	d, stop := attached(t, "true")
	defer stop()
	d.script("index a")
	items := d.model.Own.URL + "/v1/indexing/datasources/demo/items"
	for polls := 0; d.model.Own.ServerHint() == "" && polls < 1000; polls++ {
		post(items+":poll", "{}")
		post(items+"/a:push", `{"item":{"type":"NOT_MODIFIED"}}`)
	}
	d.play(step{ticks: 1, sees: see("HINT", "set accepted-hold 4h")})
}

func TestRunsByHandFollowTheSample(t *testing.T) {
	o, save := editable(t, `ls "$INDEXQ_STATE"; exec `+buildFoldersync(t))
	d, stop := attach(t, o)
	defer stop()
	d.resize(140, 40)
	run := func(keys string) {
		d.keys(keys)
		d.awaitRest()
	}
	run("C")
	d.sees("the sample repository has 9 files", "9 indexed; no difference")
	d.play(step{keys: "3k", sees: see("frozen")})
	d.script("repo edit eng/design.md text=fresh\nrepo delete sales/q3.doc")
	run("C")
	d.sees("following", "» next-label")
	d.play(step{keys: "7", sees: see("eng/design.md is edited", "1 indexed, 1 removed; no difference")})
	d.play(step{keys: "#", sees: see("exited with status 0", "It changed")})
	run("<esc><ctrl+n>y")
	d.script("expect count=0")
	printed := d.app.Output.Printed()
	run("C")
	d.sees("run 1", "8 indexed")
	if d.app.Output.Printed() != printed {
		t.Errorf("INDEXQ_STATE was not emptied: %v", d.app.Output.All())
	}

	listing := filepath.Join(t.TempDir(), "ids.txt")
	must(t, os.WriteFile(listing, []byte("late.md\n"), 0o644))
	d.script("repo add late.md")
	d.play(step{keys: ":diff " + listing + "<enter>", sees: see("9 differences")})
	run("C")
	d.sees("8 differences")

	save("true")
	d.script("repo edit late.md text=rewritten")
	run("<esc>C")
	d.play(step{keys: "j", cursorOn: "stale late.md", sees: see("In the repository", "rewritten", "In the index")})
}

func TestARunOnPartOfASnapshotDoesNotAgreeWithTheRepository(t *testing.T) {
	d, stop := attached(t, "true")
	defer stop()
	d.keys(":traverse<enter>7C")
	d.awaitRest()
	d.sees("no difference")

	const page = `{"items":[{"name":"datasources/demo/items/pushed"}],"nextPageToken":"more"}`
	records := transfer.Import{MarkIncomplete: true}.Records(strings.NewReader(page))
	_, err := d.app.Engine.Do(queue.Call{Op: queue.OpImport, Records: records})
	must(t, err)
	d.keys("C")
	d.awaitRest()
	if run := d.model.Status.Runs[1]; run.Compared != "" || !strings.Contains(run.NotCompared, "lacks some items") {
		t.Errorf("got Compared %q and NotCompared %q, want no verdict", run.Compared, run.NotCompared)
	}
}

func TestAFailureIsHeldEditedAndPassed(t *testing.T) {
	connector := buildFoldersync(t)
	o, save := editable(t, "exec "+connector)
	d, stop := attach(t, o)
	defer stop()
	d.keys("<ctrl+t>")
	d.awaitHarm()
	d.sees("FAILED: removed-while-live", "Held before the harm", "429, injected", "» skipping", "its push was refused")
	d.fitsAndIsSafe("held")
	d.keys("P")
	d.awaitRest()
	d.sees("1 removed; 1 difference", "missing handbook", "removed 1 (was held)")

	save("echo typo; exit 2")
	d.keys("C")
	d.awaitRest()
	d.sees("FAILED again: unsettled", "» typo")

	save("exec " + connector)
	d.keys("C")
	d.awaitHarm()
	d.sees("FAILED again: removed-while-live", "Held before the harm")

	save("exec " + connector + " -fixed")
	d.keys("C")
	d.awaitRest()
	d.sees("PASSED: 1 seed", "That was only seed 1", "✓ passed")
	d.keys("X")
	d.awaitRest()
	d.sees("Press C to run")
}

func TestHarmWithNoCallShowsBothDocuments(t *testing.T) {
	connector := buildFoldersync(t)
	o, _ := editable(t, `test -e "$INDEXQ_STATE/next-label" || exec `+connector)
	o.Without = []string{"subfolders"}
	d, stop := attach(t, o)
	defer stop()
	d.keys("<ctrl+t>")
	d.awaitRest()
	d.sees("FAILED", "In the repository", "In the index")
	d.fitsAndIsSafe("with two documents")
}

func TestASaveRunsTheConnectorAgain(t *testing.T) {
	o, save := editable(t, "echo first")
	o.Watch = []string{filepath.Dir(o.Command[1])}
	d, stop := attach(t, o)
	defer stop()
	save("echo the second version")
	d.awaitStatus(func(s harness.Status) bool { return len(s.Runs) > 0 && !s.Busy })
	d.sees("» the second version")
}

// BenchmarkDebuggingLoop makes one whole measurement: run it with -benchtime 1x.
func BenchmarkDebuggingLoop(b *testing.B) {
	connector := buildFoldersync(b)
	b.Run("verdict", func(b *testing.B) {
		for _, startUp := range []string{"0", "0.3", "1"} {
			timeVerdict(b, connector, startUp)
		}
	})
	b.Run("keys", func(b *testing.B) { timeKeysBesideSeeds(b, connector) })
}

// timeVerdict compares the time from the key to the verdict with that of two runs of the same connector by hand.
func timeVerdict(b *testing.B, connector, startUp string) {
	o, save := editable(b, "exec "+connector)
	d, stop := attach(b, o)
	defer stop()
	d.keys("<ctrl+t>")
	d.awaitHarm()
	save(fmt.Sprintf("sleep %s; exec %s", startUp, connector))
	var verdicts, runs []time.Duration
	for range 7 {
		start, before := time.Now(), d.model.Status.Test.Report
		d.keys("C")
		d.awaitStatus(func(s harness.Status) bool { return s.Test.Report != nil && s.Test.Report != before })
		d.Screen()
		verdicts = append(verdicts, time.Since(start))
		d.awaitHarm()
	}
	story := len(d.model.Status.Story.Runs)
	d.keys("X")
	d.awaitRest()
	for range 7 {
		start := time.Now()
		d.keys("C")
		d.awaitRest()
		runs = append(runs, time.Since(start))
	}
	verdict, run := quantile(verdicts, 0.5), quantile(runs, 0.5)
	b.Logf("start-up of %s s: the verdict takes %.0f ms, %.2f times the story's %d runs of %.0f ms",
		startUp, verdict, verdict/run/float64(story), story, run)
}

func timeKeysBesideSeeds(b *testing.B, connector string) {
	d, stop := attach(b, harness.Options{Command: []string{connector, "-fixed"}})
	defer stop()
	d.resize(140, 40)
	d.keys("<ctrl+t>")
	var times []time.Duration
	for keys := strings.Split("3 7 j 1 7 k", " "); d.model.Status.Busy; {
		<-time.After(10 * time.Millisecond) // a fast typist, who leaves the seeds the machine
		times = append(times, d.timeKeys(keys[len(times)%len(keys)]))
	}
	b.Logf("%d keys while 20 seeds run: %.2f ms (99th percentile %.2f)",
		len(times), quantile(times, 0.5), quantile(times, 0.99))
}

func TestARepositoryIsDrawnOnlyBesideItsOwnIDs(t *testing.T) {
	for _, repository := range []string{"the sample", "a folder"} {
		t.Run(repository, func(t *testing.T) {
			d, stop := attached(t, "true")
			defer stop()
			if repository == "a folder" {
				d.app.Folder = &repo.Folder{Path: t.TempDir()}
				must(t, os.CopyFS(d.app.Folder.Path, fstest.MapFS{"eng/roadmap.md": {}, "eng/runbook.md": {}}))
			}
			d.keys("2")
			d.play(step{ticks: 20, sees: see("roadmap.md")})
			d.script("connector own\npush page-17 queue=A")
			d.play(step{ticks: 20, sees: see("ids seen", " page-17")})
			d.doesNotSee("roadmap", "(page-17)", "On disk", "D remove")
			d.play(step{keys: "12", sees: see("the connector's calls"), seesNo: see("INDEXQ_REPO")})
			d.script("connector own\npush eng%2Frunbook.md queue=A")
			d.play(step{ticks: 20, sees: see("roadmap.md"), seesNo: see("ids seen")})
		})
	}
}
