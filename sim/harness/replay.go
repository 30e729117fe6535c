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
	// Report is the verdict. It is nil until there is one, and from when the connector may have been edited.
	Report *TestReport
	// Running is false before the first test, and once it has ended in any way.
	Running bool
}

// Story is one play of the history in which a check failed. Its texts are safe to print.
type Story struct {
	// App holds the store that it is played on. Call Close once nothing reads that any more.
	App   *app.App
	Close func() error

	// Failure is as it was last seen.
	*Failure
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

// story is the failure that a person works on. It tells them of each play as that goes on.
type story struct {
	*Connector
	history history
	failed  *playback // as it was last seen
	again   bool
	// branch is that of the last play, or nil. purpose is Showing or Trying.
	branch  *branch
	purpose StoryVerdict
}

// test plays the seeds, and then shows their failure. A story that has passed stays until then.
func (c *Connector) test(ctx context.Context) error {
	o := c.options
	o.Progress = func(p Progress) { c.update(func(s *Status) { s.Test.Progress = p }) }
	t, err := newTester(o)
	if err != nil {
		return err
	}
	t.onScreen, c.tested = true, true
	c.update(func(s *Status) { s.Test = TestStatus{Running: true, Progress: Progress{Seeds: t.options.Seeds}} })
	report, err := t.test(ctx)
	c.update(func(s *Status) {
		s.Test.Running = false
		if err == nil && (ctx.Err() == nil || !report.OK) {
			s.Test.Report = &report
		}
	})
	var failed *playback
	if err == nil && ctx.Err() == nil {
		failed = report.seeds[len(report.seeds)-1].failed
	}
	if failed == nil {
		return errors.Join(err, t.workspace.Close())
	}
	// Ids may hold the repository's path, so a story is played in the folders of the test that found it.
	err = c.closeStory()
	t.meter = &meter{}
	c.story = &story{Connector: c, history: failed.asPlayed(), failed: failed}
	if err == nil {
		_, err = c.story.play(ctx, Showing)
	}
	return err
}

// replayThenTest gives the verdict first, and only then plays a story that still fails once more, to hold it.
func (st *story) replayThenTest(ctx context.Context) error {
	st.update(func(s *Status) { s.Test = TestStatus{} })
	// What the connector needs was measured on one that could not finish, so only a new test can judge it fairly.
	wasUnsettled := st.failed.failure.Check == Unsettled && len(st.history.steps) == 1
	verdict, err := st.play(ctx, Trying)
	f := st.failed.failure
	switch {
	case err != nil:
		return err
	case verdict != Failed || wasUnsettled && f.Check != Unsettled:
		return st.test(ctx)
	}
	report := TestReport{Seeds: 1, FirstSeed: f.Seed, Rounds: st.failed.options.Rounds}
	report.Failures = []Failure{st.failed.reportedFailure(true)}
	report.seeds = []*seedResult{{number: f.Seed}}
	st.update(func(s *Status) { s.Test.Report = &report })
	if f.Check == RemovedWhileLive {
		_, err = st.play(ctx, Showing)
	}
	return err
}

// endPlay removes the folders of the last play. Its store stays open for whoever shows it.
func (st *story) endPlay() error {
	if st.branch == nil {
		return nil
	}
	session := st.branch.session
	st.branch = nil
	return session.close()
}

// closeStory also removes the folders of the test that found it.
func (c *Connector) closeStory() error {
	st := c.story
	if st == nil {
		return nil
	}
	c.story = nil
	return errors.Join(st.endPlay(), st.failed.workspace.Close())
}

func (c *Connector) leaveStory() error {
	err := c.closeStory()
	c.update(func(s *Status) { s.Story = nil })
	return err
}

// play plays the story from an empty store.
func (st *story) play(ctx context.Context, purpose StoryVerdict) (StoryVerdict, error) {
	st.purpose = purpose
	if err := st.newBranch(ctx); err != nil {
		return Stopped, err
	}
	b, verdict := st.branch, Passed
	err := b.playToEnd(ctx)
	switch {
	case err != nil:
		verdict = Stopped
	case b.failure != nil:
		verdict = Failed
		st.failed, st.again = b.playback, st.again || purpose == Trying
	case purpose == Showing:
		verdict = NotRepeated
	case len(withFaults(b.played)) < len(withFaults(st.history.steps)):
		verdict = Unfired
	}
	st.update(func(s *Status) {
		s.Story.Verdict, s.Story.Harm = verdict, ""
		s.Story.Failure, s.Story.Again = st.failed.failure, st.again
	})
	return verdict, err
}

// newBranch takes the place of the last one, and takes over its breakpoints.
func (st *story) newBranch(ctx context.Context) error {
	last, t := st.branch, st.failed.tester
	if err := st.endPlay(); err != nil {
		return err
	}
	b, err := t.begin(ctx, st.history, t.paced)
	if err != nil {
		return err
	}
	st.branch, b.watcher = b, st
	b.app.Folder = &repo.Folder{Path: b.repositoryDir()}
	for _, mistake := range b.options.IgnoredFindings {
		b.app.Doctor.Ignore(mistake, true)
	}
	if last != nil {
		for _, breakpoint := range last.app.Debugger.State().Breakpoints {
			b.app.Debugger.AddBreakpoint(breakpoint)
		}
	}
	closeStore := sync.OnceValue(b.app.Engine.Close)
	st.stores = append(st.stores, closeStore)
	st.update(func(s *Status) {
		s.Story = &Story{App: b.app, Close: closeStore, Failure: st.failed.failure, Again: st.again, Verdict: st.purpose}
	})
	return nil
}

// beginRun takes the fault that is armed, or nil.
func (st *story) beginRun(f *fault, spec *runSpec) {
	b := st.branch
	soFar := playback{session: b.session, failure: st.failed.failure}
	soFar.runs = append(slices.Clip(b.runs), &playedRun{round: b.round})
	shown := Run{Title: fmt.Sprint("round ", b.round)}
	for _, line := range soFar.story()[len(b.runs)] {
		line = strings.TrimSuffix(strings.TrimPrefix(line, shown.Title+": "), andRuns)
		if strings.HasPrefix(line, "round ") { // one in which the connector did not run
			line = "earlier, in " + line
		}
		shown.Before = append(shown.Before, text.Safe(line))
	}
	if f != nil {
		shown.Fault = b.describeFault(f)
	}
	st.addRun(b.app, shown, spec)
	if st.purpose == Showing && st.failed.failure.Check == RemovedWhileLive && b.round == st.failed.last().round {
		st.holdHarm(spec)
	}
}

// holdHarm holds each call that would remove an item of the failure, until the person has let one run.
func (st *story) holdHarm(spec *runSpec) {
	b, items := st.branch, st.failed.failure.keys
	start := b.app.Engine.Seq()
	show := func(harm string) {
		st.update(func(s *Status) {
			if s.Story != nil && s.Story.App == b.app { // a call can outlast its play
				s.Story.Harm = harm
			}
		})
	}
	var passed atomic.Bool
	spec.observers = append(spec.observers, func(e queue.Entry) func() {
		if e.Call.Facts().Held && e.Refusal == nil && e.Total > 0 && removes(&e.Call) {
			passed.Store(true)
			show("")
		}
		return nil
	})
	b.app.Debugger.HoldIf(func(c *queue.Call) bool {
		if passed.Load() || !removes(c) {
			return false
		}
		harm := b.harmOf(*c, items, start)
		if harm != "" {
			show(harm)
		}
		return harm != ""
	})
}

func removes(c *queue.Call) bool { return c.Op == queue.OpSweep || c.Op == queue.OpDelete }

// harmOf says which of the items a call would remove, and why the first, or is "". The run began after the call start.
func (b *branch) harmOf(c queue.Call, items []queue.ItemKey, start uint64) (harm string) {
	_ = b.app.Engine.Look(func(v *engine.View) error { // if the store has failed, so will the call
		loss, err := v.WouldRemove(c, math.MaxInt)
		live := only(loss.Sample, func(it queue.Item) bool { return it.Indexed() && slices.Contains(items, it.Key()) })
		if len(live) == 0 {
			return err
		}
		var names []string
		for _, it := range live {
			names = append(names, b.displayID(it.ID))
		}
		harm = fmt.Sprintf("This %s would remove %s, which the repository still has.", c.Op, text.List(names, len(names)))
		if c.Op == queue.OpSweep && live[0].Queue == c.Label() {
			harm += " " + whyLeftBehind(v, live[0], start)
		}
		return nil
	})
	return harm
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

func (st *story) endRun(run *playedRun, err error) {
	a := st.branch.app
	a.Debugger.HoldIf(nil)
	st.changeLastRun(a, func(r *Run) {
		r.end(a, run.runResult, st.options.SDK, err)
		if r.Fault != "" && run.fault == nil {
			r.Fault += " (it never fired)"
		}
	})
}

// showDifferences shows how the index differs after the last run. The checks may allow that for some more runs.
func (st *story) showDifferences(ctx context.Context) (err error) {
	b := st.branch
	run, t := b.last(), b.now()
	differences := run.differences
	if len(differences) == 0 {
		differences, err = b.againstTruth(ctx, run.index, t)
	}
	var shown []Difference
	err = cmp.Or(err, b.app.Engine.Look(func(v *engine.View) error {
		causes := diff.NewCauses(context.WithoutCancel(ctx), v)
		for _, d := range differences[:min(len(differences), differencesShown)] {
			why, item := d.cause(causes, v)
			want, got := b.documents(d, run.index[d.item()], t)
			shown = append(shown, Difference{d.Kind, text.Safe(b.displayID(d.ID)), why, item, want, got})
		}
		return nil
	}))
	st.changeLastRun(b.app, func(r *Run) {
		r.Differences, r.DifferenceCount, r.Compared = shown, len(differences), "the repository"
		if !t.known() && len(differences) == 0 {
			r.Compared, r.NotCompared = "", "without --list, indexq does not know what the repository holds"
		}
	})
	return err
}

// documents returns the two sides of a difference. indexed may be nil.
func (s *session) documents(d difference, indexed *indexedItem, t *truth) (want, got []string) {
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
			content, _ := os.ReadFile(filepath.Join(s.repositoryDir(), filepath.FromSlash(t.files.files[i].path)))
			return documentLines(string(content)), indexedLines(indexed)
		}
	case t.reference[d.item()] != nil:
		return indexedLines(t.reference[d.item()]), indexedLines(indexed)
	}
	return nil, nil
}
