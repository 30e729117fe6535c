package workbench

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/panes"
)

// connectorChanged spares a verdict the wait for the next tick.
type connectorChanged struct{}

// forwardChanges returns when ctx ends.
func forwardChanges(ctx context.Context, connector *harness.Connector, program *tea.Program) {
	for {
		select {
		case <-connector.Changed():
			program.Send(connectorChanged{})
		case <-ctx.Done():
			return
		}
	}
}

// followConnector keeps the screen on the store that the connector is playing on. A lesson or a simulation holds
// that back until it is left.
func (m *model) followConnector() {
	if m.Current.Connector == nil {
		return
	}
	before, now := m.Status, m.Current.Connector.Status()
	if now.Version == before.Version && m.Current.InStory == (now.Story != nil) {
		return
	}
	m.Status, m.Work.Outdated = now, true
	if now.Story == nil && m.Current.InStory || now.Story != nil && now.Story.App != m.Current.App {
		m.showStory(now.Story)
	}
	if old := before.Story; old != nil && (now.Story == nil || now.Story.App != old.App) {
		m.Current.Start(jobs.Short, func(context.Context) (func(), error) { return nil, old.Close() })
	}
	was, is := milestonesOf(before), milestonesOf(now)
	if was != is {
		m.Current.Panel.Clear()
	}
	if is.started > was.started {
		m.Current.RunStarted()
	}
	if is.ended > was.ended {
		m.Current.RunEnded()
	}
}

// milestones are what the user must not miss a change of.
type milestones struct {
	started, ended int // runs
	busy, testing  bool
	verdict        harness.StoryVerdict
	harm           string
}

func milestonesOf(s harness.Status) milestones {
	runs, now := s.Runs, milestones{busy: s.Busy, testing: s.Test.Running}
	if s.Story != nil {
		runs, now.verdict, now.harm = s.Story.Runs, s.Story.Verdict, s.Story.Harm
	}
	now.started, now.ended = len(runs), len(runs)
	if len(runs) > 0 && !runs[len(runs)-1].Ended {
		now.ended--
	}
	return now
}

// showStory puts a story's store on screen in place of any other, or for nil the user's own.
func (m *model) showStory(story *harness.Story) {
	m.Work.DropReading()
	m.Dialog = nil // it may read the store that goes
	m.LeaveAll()
	if story != nil {
		w := m.NewWorkspace(story.App)
		w.InStory, w.Connector = true, m.Own.Connector
		w.Close = func() error { return nil } // the connector may still be running on it
		w.Now.Time = m.Own.Now.Time           // until the first reading, so that the screen does not go blank
		m.Enter(w)
	}
	m.Current.Front, m.Work.Stale = panes.Runs, true
}

func (m *model) connectorActions() []keys.Action {
	w, connector := m.Current, m.Current.Connector
	request := func(do func()) func() {
		return func() {
			do()
			w.Panel.Clear()
		}
	}
	again := keys.On("C", "run", "run the connector, or stop it; in a test, play the story or the test again",
		request(connector.Again))
	test := keys.On("ctrl+t", "test", "test the connector on all seeds, or stop the test", request(func() {
		connector.Test()
		w.Show(panes.Runs)
	}))
	afresh := keys.On("ctrl+n", "afresh", "start afresh, with an empty store and an empty INDEXQ_STATE", m.confirmAfresh)
	if m.Status.Test.Running {
		test.Hint, test.Do = "stop the test", request(connector.Stop)
	}
	if m.Status.Mode == harness.ByHand {
		if m.Status.Busy {
			again.Hint, again.Do = "stop", request(connector.Stop)
		}
		return []keys.Action{again, test, afresh}
	}
	again.Hint = "test again"
	if w.InStory {
		again.Hint = "play again"
	}
	afresh.Hint, afresh.Do = "", func() { w.Tell("In a test", "Each story starts afresh. X leaves the test.") }
	return []keys.Action{again, test, afresh, keys.Leave.On("", request(connector.LeaveTest))}
}

func (m *model) confirmAfresh() {
	lost := "This removes every item, in all data sources, and the connector's checkpoints. It cannot be undone."
	if m.Own.App.Engine.Durable() {
		lost += " The store is the one on disk."
	}
	m.Dialog = &dialog.Confirm{
		Title:      "Start afresh?",
		Paragraphs: []string{lost, "The repository stays as it is."},
		YesHint:    "start afresh",
		Yes:        m.Own.Connector.StartAfresh,
	}
}
