package panes

import (
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

// runs shows what a connector has done: its runs by hand, the seeds of its test, or the story of a failure. The report
// of a diff command lies over that until esc.
type runs struct {
	// chosen is where the user has put the cursor, or nil while it follows the newest run.
	chosen *runCursor
	calls  []callRow // the last of the run under the cursor
	held   []queue.Call
	diff   differences
}

// runCursor is on a run, or on one of its differences. Those count from 1.
type runCursor struct{ run, difference int }

// Available implements pane.Optional.
func (p *runs) Available(c pane.Context) bool { return c.Connector != nil || p.diff.isShown() }

// Badge implements pane.Badged.
func (p *runs) Badge(c pane.Context) string {
	if all := runsOnScreen(c); !c.InStory && len(all) > 0 && hasTrouble(all[len(all)-1]) {
		return "(!)"
	}
	return ""
}

// hasTrouble allows a run with a fault to end in any way.
func hasTrouble(r harness.Run) bool {
	return r.Fault == "" && r.Ended && !r.EndedWell || r.Diagnosis != ""
}

// runsOnScreen returns those of the store that the panes show.
func runsOnScreen(c pane.Context) []harness.Run {
	switch s := c.Status; {
	case c.InStory && s.Story != nil:
		return s.Story.Runs
	case s.Mode == harness.ByHand:
		return s.Runs
	}
	return nil
}

func (p *runs) showsDiff(c pane.Context) bool { return c.Connector == nil || p.diff.isShown() }

// cursor goes by itself to the harm that no call did, where there is one.
func (p *runs) cursor(c pane.Context) runCursor {
	all := runsOnScreen(c)
	if at := p.chosen; at != nil && at.run < len(all) {
		return runCursor{at.run, min(at.difference, len(all[at.run].Differences))}
	}
	at := runCursor{run: max(0, len(all)-1)}
	if story := c.Status.Story; c.InStory && story.Verdict == harness.Failed && len(all) > 0 {
		inTheIndex := slices.Contains([]harness.Check{harness.Missing, harness.Stale, harness.Extra}, story.Check)
		if inTheIndex && len(all[at.run].Differences) > 0 {
			at.difference = 1
		}
	}
	return at
}

// selected returns nil for what the cursor is not on.
func (p *runs) selected(c pane.Context) (*harness.Run, *harness.Difference) {
	all, at := runsOnScreen(c), p.cursor(c)
	switch {
	case len(all) == 0:
		return nil, nil
	case at.difference == 0:
		return &all[at.run], nil
	}
	return &all[at.run], &all[at.run].Differences[at.difference-1]
}

// move goes down through a run's differences, which only the run under the cursor lists.
func (p *runs) move(c pane.Context, by int) pane.Msg {
	all, at := runsOnScreen(c), p.cursor(c)
	if len(all) == 0 {
		return nil
	}
	switch to := at.difference + by; {
	case to >= 0 && to <= len(all[at.run].Differences):
		at.difference = to
	case by != 1 || at.run < len(all)-1:
		at = runCursor{run: pane.Clamp(at.run+by, len(all))}
	}
	p.chosen = &at
	return pane.ClearExplanation{}
}

func (p *runs) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.RunStarted:
		p.chosen = nil
	case pane.Click:
		if !p.showsDiff(c) {
			p.click(c, event)
			return pane.ClearExplanation{}
		}
	}
	return p.diff.Update(c, event)
}

func (p *runs) Actions(c pane.Context) []pane.Action {
	if p.diff.isShown() {
		return p.diff.Actions(c)
	}
	return append([]pane.Action{
		pane.On(pane.OpenKey, "inspect", func() pane.Msg { return p.open(c) }).
			Described("go to the run's calls, or show the history of the item that differs"),
		pane.On(wholeReportKey, "report", func() pane.Msg { return p.report(c) }),
		wholeOutputAction(c),
		pane.On(pane.RunKey, "compare", func() pane.Msg { return pane.Prompt(p.diff.command(c)) }).
			Described("compare the data source with a listing of the repository, now and after each run"),
	}, pane.Navigation(max(1, c.Height/4), func(by int) pane.Msg { return p.move(c, by) })...)
}

func (p *runs) open(c pane.Context) pane.Msg {
	switch run, d := p.selected(c); {
	case run == nil:
		return pane.Tell("No run", "That key acts on the run under the cursor, and there is none.")
	case d != nil && d.Item.ID != "":
		return openItem(c, d.Item.Source, d.Item.ID, slices.Concat([]string{d.Kind.String() + ": " + d.Why}, sides(d))...)
	case d != nil:
		return dialog.NewPager(d.Name, slices.Concat([]string{d.Kind.String() + ": " + d.Why}, sides(d)))
	case run.Calls > 0:
		return goToCall(c, run.Start.Call+1)
	}
	return pane.Show(Calls)
}

func sides(d *harness.Difference) []string {
	return slices.Concat(describe.Section("In the repository", d.Want...), describe.Section("In the index", d.Got...))
}

// report shows all that is known of the run under the cursor, and the report of the test.
func (p *runs) report(c pane.Context) pane.Msg {
	var ofTest []string
	if report := c.Status.Test.Report; report != nil && c.Status.Mode == harness.UnderTest {
		ofTest = append(mapped(report.Lines(), text.Safe), "")
	}
	run, _ := p.selected(c)
	if run == nil && ofTest == nil {
		return pane.Tell("No report", "There is a report once a run has started, or a test has ended.")
	}
	if run == nil {
		return dialog.NewPager("Report", ofTest)
	}
	c.RewoundTo = nil
	return c.Look(func(ctx context.Context, v *engine.View) (pane.Msg, error) {
		changes, err := v.Compare(ctx, run.Start.Call, spanOf(*run, v).end.Call)
		const shown = 1000
		changed := mapped(changes[:min(len(changes), shown)], explain.Change)
		if more := len(changes) - shown; more > 0 {
			changed = append(changed, "and "+text.Number(more)+" more")
		}
		return dialog.NewPager("Report", slices.Concat(ofTest, describe.Run(*run),
			describe.Section("It changed "+text.Count(len(changes), "item"), changed...))), err
	})
}

func spanOf(run harness.Run, v *engine.View) span {
	all := wholeJournal(v)
	s := span{start: run.Start, end: all.end, withFirstOutput: true}
	if run.Ended {
		s.end = harness.Position{Call: min(run.End.Call, all.end.Call), Line: run.End.Line}
	}
	return s
}

// callsRead is how far back in a run the pane looks for refusals and output to show.
const callsRead = 100

func (p *runs) Read(c pane.Context) pane.Reading {
	run, _ := p.selected(c)
	return func(s *pane.Snapshot) (pane.Apply, error) {
		var window pane.Window[callRow]
		var held []queue.Call
		var err error
		if run != nil {
			window.Move(pane.ToLast)
			err = window.Slide(journal(s, &c.App.Output, spanOf(*run, s.View), nil), nil, callsRead)
		}
		if run != nil && !run.Ended && c.RewoundTo == nil {
			for _, h := range c.App.Debugger.State().Held {
				held = append(held, h.Call)
			}
		}
		return func() pane.Msg {
			p.calls, p.held = window.Rows, held
			return nil
		}, err
	}
}

func (p *runs) Explain(c pane.Context) pane.Explanation {
	if p.showsDiff(c) {
		return p.diff.Explain(c)
	}
	run, d := p.selected(c)
	var explanation pane.Explanation
	switch {
	case d != nil && (p.chosen != nil || !c.InStory):
		explanation = pane.Explanation{Title: d.Kind.String() + ": " + d.Name, Lines: []string{d.Why}}
	case c.Status.Mode == harness.UnderTest || c.Status.Problem != nil:
		explanation = describe.Test(c.Status, c.Connector.Watched())
	default:
		explanation = describe.RunByHand(run, c.App.Folder == nil)
	}
	explanation.Pinned = true
	return explanation
}
