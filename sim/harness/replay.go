package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
)

// This file is the loop of a person who debugs: the test runs, its failure is played again and held before the harm,
// the same story is played with the edited connector, and after a pass the test runs again. The test and the story are
// played by the code that plays them for the command line; all that is added is somebody who watches.

// TestStatus is how far the last test has come.
type TestStatus struct {
	Progress
	// Started holds the seeds that have started, in order.
	Started []SeedStatus
	// Report is the verdict. It is nil until there is one, and from when the connector may have been edited.
	Report *TestReport
	// Hang says what a run that seems to hang is doing, until any run ends.
	Hang string
	// Running is false before the first test, and once it has ended in any way.
	Running bool
}

// SeedStatus is one seed of a test.
type SeedStatus struct {
	Seed    int
	State   SeedState
	Hazards []string
}

// SeedState says how far a seed has come.
type SeedState uint8

// The states of a seed.
const (
	SeedRunning SeedState = iota
	SeedPassed
	SeedFailed
	SeedStopped
)

// Story is one play of the history in which a check failed. Its texts are safe to print.
type Story struct {
	// App holds the store that it is played on. Call Close once nothing reads that any more.
	App   *app.App
	Close func() error

	Seed int
	// Check, Message and Details tell the failure as it was last seen.
	Check   Check
	Message string
	Details []string
	// Again says that the failure was last seen in a replay, and not by the test.
	Again bool

	Runs    []Run
	Verdict StoryVerdict
	// Harm says what the request that is held would do, if it is the one that does the harm.
	Harm string
}

// StoryVerdict says what has come of a play.
type StoryVerdict uint8

// The verdicts on a story.
const (
	// Showing plays up to a failure that is known, and Trying finds out whether it is still there.
	Showing StoryVerdict = iota
	Trying
	Failed
	Passed
	// NotRepeated says that the failure that was to be shown did not come, and Unfired that a fault met no call.
	NotRepeated
	Unfired
	Stopped
)

// story is the failure that a person works on.
type story struct {
	history history
	failure *outcome // as it was last seen
	again   bool
	branch  *branch // of the last play, or nil
}

// test plays the seeds, and then shows their failure. A story that has passed stays until then.
func (c *Connector) test(ctx context.Context) error {
	o := c.options
	o.Progress = func(p Progress) { c.update(func(s *Status) { s.Test.Progress, s.Test.Hang = p, "" }) }
	t, err := newTester(o)
	if err != nil {
		return err
	}
	t.onSeed, t.onHang, t.savesNoRecord = c.noteSeed, c.noteHang, o.RecordDir == ""
	c.update(func(s *Status) { s.Test = TestStatus{Running: true, Progress: Progress{Seeds: t.options.Seeds}} })
	report, err := t.test(ctx)
	c.update(func(s *Status) {
		s.Test.Running = false
		if err == nil && (ctx.Err() == nil || !report.OK) {
			s.Test.Report = &report
		}
	})
	var failed *outcome
	if len(report.Failures) > 0 && err == nil && ctx.Err() == nil {
		failed = t.reported
	}
	if failed == nil && c.story != nil {
		return errors.Join(err, t.workspace.Close())
	}
	// Ids may hold the repository's path, so a story is played in the folders of the test that found it.
	err = errors.Join(err, c.endStory())
	if c.tester != nil {
		err = errors.Join(err, c.tester.workspace.Close())
	}
	c.tester, c.story = t, nil
	if failed == nil || err != nil {
		return err
	}
	t.meter = &meter{}
	c.story = &story{history: failed.history, failure: failed}
	_, err = c.play(ctx, Showing)
	return err
}

func (c *Connector) noteHang(diagnosis string) {
	if diagnosis != "" && diagnosis != c.Status().Test.Hang {
		c.update(func(s *Status) { s.Test.Hang = diagnosis })
	}
}

func (c *Connector) noteSeed(seed SeedStatus) {
	c.update(func(s *Status) {
		seeds := slices.DeleteFunc(slices.Clone(s.Test.Started), func(old SeedStatus) bool { return old.Seed == seed.Seed })
		s.Test.Started = append(seeds, seed)
		slices.SortFunc(s.Test.Started, func(a, b SeedStatus) int { return a.Seed - b.Seed })
	})
}

// replayThenTest gives the verdict first, and only then plays a story that still fails once more, to hold it.
func (c *Connector) replayThenTest(ctx context.Context) error {
	c.update(func(s *Status) { s.Test = TestStatus{} })
	st := c.story
	// What the connector needs was measured on one that could not finish, so only a new test can judge it fairly.
	wasUnsettled := st.failure.violation.check == Unsettled && len(st.history.steps) == 1
	verdict, err := c.play(ctx, Trying)
	switch {
	case err != nil:
		return err
	case verdict != Failed || wasUnsettled && st.failure.violation.check != Unsettled:
		return c.test(ctx)
	}
	report := TestReport{Seeds: 1, FirstSeed: st.history.seed, Rounds: c.tester.options.Rounds}
	report.Failures = []Failure{c.tester.failureOf(st.failure, true)}
	report.seeds = []*seedResult{{number: st.history.seed}}
	c.update(func(s *Status) { s.Test.Report = &report })
	if st.failure.violation.check == RemovedWhileLive {
		_, err = c.play(ctx, Showing)
	}
	return err
}

// endStory removes the folders of the last play. Its store stays open for whoever shows it.
func (c *Connector) endStory() error {
	if c.story == nil || c.story.branch == nil {
		return nil
	}
	session := c.story.branch.session
	c.story.branch = nil
	return session.close()
}

func (c *Connector) leaveStory() error {
	err := c.endStory()
	c.update(func(s *Status) { s.Story = nil })
	c.story = nil
	return err
}

// play plays the story from an empty store, for one of the purposes Showing and Trying.
func (c *Connector) play(ctx context.Context, purpose StoryVerdict) (StoryVerdict, error) {
	st := c.story
	b, err := c.newStoryBranch(ctx, purpose)
	if err != nil {
		return Stopped, err
	}
	result, err := b.playToEnd(ctx)
	verdict := Passed
	switch {
	case err != nil:
		verdict = Stopped
	case result.violation != nil:
		verdict = Failed
		st.failure, st.again = result, st.again || purpose == Trying
	case purpose == Showing:
		verdict = NotRepeated
	case len(result.history.faults()) < len(st.history.faults()):
		verdict = Unfired
	}
	b.watcher.change(func(shown *Story) {
		shown.Verdict, shown.Harm = verdict, ""
		st.describe(shown)
	})
	return verdict, err
}

func (st *story) describe(shown *Story) {
	v := st.failure.violation
	shown.Seed, shown.Again = st.history.seed, st.again
	shown.Check, shown.Message, shown.Details = v.check, v.message, v.details
}

// newStoryBranch takes the place of the last one, and takes over its breakpoints.
func (c *Connector) newStoryBranch(ctx context.Context, purpose StoryVerdict) (*branch, error) {
	st, last := c.story, c.story.branch
	if err := c.endStory(); err != nil {
		return nil, err
	}
	b, err := c.tester.begin(ctx, st.history, c.tester.paced)
	if err != nil {
		return nil, err
	}
	st.branch = b
	b.app.Folder = &repo.Folder{Path: b.repositoryDir()}
	for _, mistake := range b.options.IgnoredFindings {
		b.app.Doctor.Ignore(mistake, true)
	}
	if last != nil {
		for _, breakpoint := range last.app.Debugger.State().Breakpoints {
			b.app.Debugger.AddBreakpoint(breakpoint)
		}
	}
	shown := &Story{App: b.app, Close: sync.OnceValue(b.app.Engine.Close), Verdict: purpose}
	st.describe(shown)
	c.stores = append(c.stores, shown.Close)
	b.watcher = &storyWatcher{branch: b, connector: c, failure: st.failure, holdsHarm: purpose == Showing}
	b.watcher.list = runList{app: b.app, publish: func(runs []Run) { b.watcher.change(func(s *Story) { s.Runs = runs }) }}
	c.update(func(s *Status) { s.Story = shown })
	return b, nil
}

// storyWatcher tells a person of a branch as it is played.
type storyWatcher struct {
	branch    *branch
	connector *Connector
	failure   *outcome
	holdsHarm bool
	list      runList
}

func (w *storyWatcher) change(change func(*Story)) {
	w.connector.update(func(s *Status) {
		if s.Story != nil && s.Story.App == w.branch.app {
			s.Story = new(*s.Story)
			change(s.Story)
		}
	})
}

// beginRun takes the fault that is armed, or nil.
func (w *storyWatcher) beginRun(run *playedRun, f fault, spec *runSpec) {
	b := w.branch
	soFar := outcome{trace: b.trace(), violation: w.failure.violation}
	soFar.trace.runs = append(slices.Clip(b.runs), &playedRun{round: run.round})
	shown := Run{Title: fmt.Sprint("round ", run.round)}
	for _, line := range soFar.story()[len(b.runs)] {
		line = strings.TrimSuffix(strings.TrimPrefix(line, shown.Title+": "), andRuns)
		if strings.HasPrefix(line, "round ") { // one in which the connector did not run
			line = "earlier, in " + line
		}
		shown.Before = append(shown.Before, text.Safe(line))
	}
	if f != nil {
		shown.Fault = f.describe(func(id string) string { return text.Safe(b.displayID(id)) })
	}
	w.list.begin(shown, spec)
	if w.holdsHarm && w.failure.violation.check == RemovedWhileLive && run.round == w.failure.trace.last().round {
		w.holdHarm(spec)
	}
}

// holdHarm holds each call that would remove an item of the failure, until the person has let one run.
func (w *storyWatcher) holdHarm(spec *runSpec) {
	var passed atomic.Bool
	observe := spec.observe
	spec.observe = func(e queue.Entry) func() {
		if e.Call.Facts().Held && e.Refusal == nil && e.Total > 0 && removes(&e.Call) {
			passed.Store(true)
			w.change(func(s *Story) { s.Harm = "" })
		}
		return observe(e)
	}
	w.branch.app.Debugger.HoldIf(func(c *queue.Call) bool {
		if passed.Load() || !removes(c) {
			return false
		}
		harm := w.harmOf(*c)
		if harm != "" {
			w.change(func(s *Story) { s.Harm = harm })
		}
		return harm != ""
	})
}

func removes(c *queue.Call) bool { return c.Op == queue.OpSweep || c.Op == queue.OpDelete }

// harmOf says which items of the failure a call would remove, and why the first. It is "" if there are none.
func (w *storyWatcher) harmOf(c queue.Call) (harm string) {
	_ = w.branch.app.Engine.Look(func(v *engine.View) error { // if the store has failed, so will the call
		loss, err := v.WouldRemove(c, math.MaxInt)
		live := slices.DeleteFunc(loss.Sample, func(it queue.Item) bool {
			return !it.Indexed() || !slices.Contains(w.failure.violation.items, it.Key())
		})
		if len(live) == 0 {
			return err
		}
		var names []string
		for _, it := range live {
			names = append(names, w.branch.displayID(it.ID))
		}
		harm = fmt.Sprintf("This %s would remove %s, which the repository still has.", c.Op, text.List(names, len(names)))
		if c.Op == queue.OpSweep && live[0].Queue == c.Label() {
			harm += " " + whyLeftBehind(v, live[0], w.runStart())
		}
		return nil
	})
	return harm
}

func (w *storyWatcher) runStart() uint64 {
	if s := w.connector.Status().Story; s != nil && len(s.Runs) > 0 {
		return s.Runs[len(s.Runs)-1].Start.Call
	}
	return 0
}

// whyLeftBehind says why an item has the label that is being swept, from the calls after the one numbered start.
func whyLeftBehind(v *engine.View, it queue.Item, start uint64) string {
	label := text.Brief(it.Queue)
	why := fmt.Sprintf("It kept the label %s because no call of this run named it.", label)
	_ = v.Entries(v.Seq, start+1, func(e queue.Entry) bool { // without the journal, the first sentence stands
		switch {
		case e.Seq <= start || e.Call.Source != it.Source || e.Call.ID != it.ID || e.Call.Op == queue.OpGet:
			return true
		case e.Refusal != nil:
			why = fmt.Sprintf("It kept the label %s because its %s was refused (call %d).", label, e.Call.Name(), e.Seq)
		default:
			why = fmt.Sprintf("Its %s (call %d) left it with the label %s.", e.Call.Name(), e.Seq, label)
		}
		return false
	})
	return why
}

func (w *storyWatcher) endRun(run *playedRun, err error) {
	w.branch.app.Debugger.HoldIf(nil)
	w.list.changeLast(func(r *Run) {
		r.end(w.branch.app, run.runResult, w.branch.options.SDK, err)
		if r.Fault != "" && run.fault == nil {
			r.Fault += " (it never fired)"
		}
	})
}

// compare shows how the index differs after the last run. The checks may allow that for some more runs.
func (w *storyWatcher) compare(ctx context.Context) (err error) {
	b := w.branch
	run, t := b.runs[len(b.runs)-1], b.truths[b.round]
	differences := run.differences
	if len(differences) == 0 {
		differences, err = b.againstTruth(ctx, run.index, t)
	}
	var shown []Difference
	err = cmp.Or(err, b.app.Engine.Look(func(v *engine.View) error {
		causes := causeFinder{view: v, bySource: map[string]*diff.Causes{}}
		for _, d := range differences[:min(len(differences), differencesShown)] {
			why, item, err := causes.of(ctx, d)
			if err != nil {
				return err
			}
			want, got := w.documents(d, run.index[d.item()], t)
			shown = append(shown, Difference{d.Kind, text.Safe(b.displayID(d.ID)), why, item, want, got})
		}
		return nil
	}))
	w.list.changeLast(func(r *Run) {
		r.Differences, r.DifferenceCount, r.Compared, r.NotCompared = shown, len(differences), "the repository", ""
		if !t.known() && len(differences) == 0 {
			r.Compared, r.NotCompared = "", "without --list, indexq does not know what the repository holds"
		}
	})
	return err
}

// documents returns the two sides of a difference. indexed may be nil.
func (w *storyWatcher) documents(d difference, indexed *indexedItem, t *truth) (want, got []string) {
	for _, field := range d.Fields {
		heading := text.Safe(field.Name) + ":"
		want = slices.Concat(want, []string{heading}, documentLines(field.Want))
		got = slices.Concat(got, []string{heading}, documentLines(field.Got))
	}
	switch {
	case want != nil:
		return want, got
	case d.Kind == diff.Extra:
		return []string{"(not there)"}, indexedLines(indexed)
	case d.against == theFiles:
		if i := slices.IndexFunc(t.files.files, func(f trueFile) bool { return f.number == d.file }); i >= 0 {
			// A file that cannot be read shows as one with no text.
			content, _ := os.ReadFile(filepath.Join(w.branch.repositoryDir(), filepath.FromSlash(t.files.files[i].path)))
			return documentLines(string(content)), indexedLines(indexed)
		}
	case t.reference[d.item()] != nil:
		return indexedLines(t.reference[d.item()]), indexedLines(indexed)
	}
	return nil, nil
}
