package panes

import (
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// runs shows what a connector has done: its runs by hand, the seeds of its test, or the story of a failure.
type runs struct {
	base
	// chosen is where the user has put the cursor, or nil while it follows the newest run.
	chosen    *runCursor
	lastCalls window[callRow] // of the run under the cursor
}

// runCursor is on a run, or on one of its differences. Those count from 1.
type runCursor struct{ run, difference int }

// RunStarted lets the panes follow a new run of the connector.
func (w *Workspace) RunStarted() { w.runs.chosen, w.calls.frozen = nil, false }

// RunEnded renews the diff, if one is shown.
func (w *Workspace) RunEnded() {
	if w.diff.renewing = w.diff.report != nil && w.RewoundTo == nil; w.diff.renewing {
		w.Run(w.diff.command)
	}
}

// hasTrouble allows a run with a fault to end in any way.
func hasTrouble(r harness.Run) bool {
	return r.Fault == "" && r.Ended && !r.EndedWell || r.Diagnosis != ""
}

// all returns the runs on this store.
func (p *runs) all() []harness.Run {
	switch {
	case p.InStory:
		return p.Status.Story.Runs
	case p.Connector != nil && p.Status.Mode == harness.ByHand:
		return p.Status.Runs
	}
	return nil
}

// cursor goes by itself to the harm that no call did, where there is one.
func (p *runs) cursor() runCursor {
	all := p.all()
	if at := p.chosen; at != nil && at.run < len(all) {
		return runCursor{at.run, min(at.difference, len(all[at.run].Differences))}
	}
	at := runCursor{run: max(0, len(all)-1)}
	if story := p.Status.Story; p.InStory && story.Verdict == harness.Failed && len(all) > 0 {
		if slices.Contains([]harness.Check{harness.Missing, harness.Stale, harness.Extra}, story.Check) {
			at.difference = min(1, len(all[at.run].Differences))
		}
	}
	return at
}

// selected returns nil for what the cursor is not on.
func (p *runs) selected() (*harness.Run, *harness.Difference) {
	switch all, at := p.all(), p.cursor(); {
	case len(all) == 0:
		return nil, nil
	case at.difference == 0:
		return &all[at.run], nil
	default:
		return &all[at.run], &all[at.run].Differences[at.difference-1]
	}
}

// move goes down through a run's differences, which only the run under the cursor lists.
func (p *runs) move(by int) {
	all, at := p.all(), p.cursor()
	switch to := at.difference + by; {
	case len(all) == 0:
		return
	case to >= 0 && to <= len(all[at.run].Differences):
		at.difference = to
	case by != 1 || at.run < len(all)-1:
		at = runCursor{run: ui.Clamp(at.run+by, len(all))}
	}
	p.chosen = &at
	p.Panel.Clear()
}

func (p *runs) Actions() []keys.Action {
	return append([]keys.Action{
		keys.Open.On("inspect", p.open).Described("go to the run's calls, or show the history of the item that differs"),
		keys.Report.On("report", p.report),
		p.wholeOutputAction(),
		keys.Ask.On("compare", func() {
			if p.App.Folder != nil {
				p.Prompt(Line("diff", p.App.Folder.Path))
			} else {
				p.Prompt("diff ")
			}
		}).Described("compare the data source with a listing of the repository, now and after each run"),
	}, keys.Moves(max(1, p.Height/4), p.move)...)
}

func (p *runs) open() {
	switch run, d := p.selected(); {
	case run == nil:
		p.tellNone("run")
	case d != nil && d.Item.ID != "":
		p.openItem(d.Item.Source, d.Item.ID, bothSides(d)...)
	case d != nil:
		p.Page(d.Name, bothSides(d))
	case run.Calls > 0:
		p.goToCall(run.Start.Call + 1)
	default:
		p.Show(Calls)
	}
}

func bothSides(d *harness.Difference) []string {
	return slices.Concat([]string{d.Kind.String() + ": " + d.Why},
		describe.Section("In the repository", d.Want...), describe.Section("In the index", d.Got...))
}

// report shows all that is known of the run under the cursor, and the report of the test.
func (p *runs) report() {
	var ofTest []string
	if report := p.Status.Test.Report; report != nil && p.Connector != nil && p.Status.Mode == harness.UnderTest {
		ofTest = append(ui.Map(report.Lines(), text.Safe), "")
	}
	switch run, _ := p.selected(); {
	case run != nil:
		p.look(jobs.Query, nil, func(ctx context.Context, v *engine.View) (func(), error) {
			const shown = 1000
			changes, err := v.Compare(ctx, run.Start.Call, spanOf(*run, v).end.Call)
			changed := describe.AndMore(ui.Map(changes[:min(len(changes), shown)], explain.Change), len(changes)-shown)
			changed = describe.Section("It changed "+text.Count(len(changes), "item"), changed...)
			return func() { p.Page("Report", slices.Concat(ofTest, describe.Run(*run), changed)) }, err
		})
	case ofTest != nil:
		p.Page("Report", ofTest)
	default:
		p.Tell("No report", "There is a report once a run has started, or a test has ended.")
	}
}

func spanOf(run harness.Run, v *engine.View) span {
	s := span{start: run.Start, end: wholeJournal(v).end, withFirstOutput: true}
	if run.Ended {
		s.end = harness.Position{Call: min(run.End.Call, s.end.Call), Line: run.End.Line}
	}
	return s
}

func (p *runs) keep(read *Workspace) { p.lastCalls = read.runs.lastCalls }

func (p *runs) read(s *snapshot) {
	const callsRead = 100 // how far back in a run the pane looks for refusals and output to show
	p.lastCalls = window[callRow]{moveBy: keys.ToLast}
	if run, _ := p.selected(); run != nil {
		p.lastCalls.slide(spanOf(*run, s.View).scanner(s, &p.App.Output, filter.Filter{}), callRow.same, nil, callsRead)
	}
}

func (p *runs) explanation() describe.Explanation {
	switch run, d := p.selected(); {
	case p.Connector == nil:
		return noExplanation
	case d != nil && (p.chosen != nil || !p.InStory):
		return describe.Tell(d.Kind.String()+": "+d.Name, d.Why).Pin()
	case p.Status.Mode == harness.UnderTest || p.Status.Problem != nil:
		return describe.Test(p.Status, p.Connector.Watched()).Pin()
	default:
		return describe.RunByHand(run, p.App.Folder == nil).Pin()
	}
}
