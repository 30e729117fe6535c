package workbench

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
)

// attachment is the connector that was given after --, as the screen last saw it. Its zero value is none.
type attachment struct {
	connector *harness.Connector
	status    harness.Status
}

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
	a := &m.attached
	if a.connector == nil || m.lesson != nil || m.current.simulated {
		return
	}
	before, now := a.status, a.connector.Status()
	if now.Version == before.Version && m.current.isStory == (now.Story != nil) {
		return
	}
	a.status, m.work.outdated = now, true
	if now.Story == nil && m.current.isStory || now.Story != nil && now.Story.App != m.current.app {
		m.showStory(now.Story)
	}
	if old := before.Story; old != nil && (now.Story == nil || now.Story.App != old.App) {
		m.route(pane.Job(func(context.Context) (pane.Msg, error) { return nil, old.Close() }))
	}
	was, is := milestonesOf(before), milestonesOf(now)
	if was != is {
		m.current.panel.clear()
	}
	if is.started > was.started {
		m.route(pane.RunStarted{})
	}
	if is.ended > was.ended {
		m.route(pane.RunEnded{})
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
	m.work.dropReading()
	m.dialog = nil // it may read the store that goes
	m.leaveUntil(func(*workspace) bool { return false })
	if story != nil {
		w := newWorkspace(story.App)
		w.parent, w.isStory = m.current, true
		w.close = func() error { return nil } // the connector may still be running on it
		w.now = m.current.now                 // until the first reading, so that the screen does not go blank
		m.current = w
	}
	m.current.front = m.current.tabIndex(panes.Runs)
	m.work.stale = true
}

// The keys for a connector.
var (
	connectorKey = pane.Key("run the connector, or stop it; in a test, play the story or the test again", "C")
	testKey      = pane.Key("test the connector on all seeds, or stop the test", "ctrl+t")
	afreshKey    = pane.Key("start afresh, with an empty store and an empty INDEXQ_STATE", "ctrl+n")
)

func connectorActions(w *workspace, a attachment) []pane.Action {
	request := func(do func(*harness.Connector)) func() pane.Msg {
		return func() pane.Msg {
			do(a.connector)
			return pane.ClearExplanation{}
		}
	}
	again := pane.On(connectorKey, "run", request((*harness.Connector).Again))
	test := pane.On(testKey, "test", func() pane.Msg {
		a.connector.Test()
		return pane.Batch{pane.Show(panes.Runs), pane.ClearExplanation{}}
	})
	if a.status.Test.Running {
		test = pane.On(testKey, "stop the test", request((*harness.Connector).Stop))
	}
	if a.status.Mode == harness.ByHand {
		if a.status.Busy {
			again = pane.On(connectorKey, "stop", request((*harness.Connector).Stop))
		}
		return []pane.Action{again, test, pane.On(afreshKey, "afresh", func() pane.Msg { return confirmAfresh(w, a) })}
	}
	again.Hint = "test again"
	if w.isStory {
		again.Hint = "play again"
	}
	return []pane.Action{
		again,
		test,
		pane.On(pane.LeaveKey, "", request((*harness.Connector).LeaveTest)),
		pane.On(afreshKey, "", pane.Send(pane.Tell("In a test", "Each story starts afresh. X leaves the test."))),
	}
}

func confirmAfresh(w *workspace, a attachment) pane.Msg {
	lost := "This removes every item, in all data sources, and the connector's checkpoints. It cannot be undone."
	if w.app.Engine.Durable() {
		lost += " The store is the one on disk."
	}
	return &dialog.Confirm{
		Title:      "Start afresh?",
		Paragraphs: []string{lost, "The repository stays as it is."},
		YesHint:    "start afresh",
		Yes: pane.Apply(func() pane.Msg {
			a.connector.StartAfresh()
			return nil
		}),
	}
}

// storyActions lets the key that steps back elsewhere do so in a story too.
func storyActions(w *workspace) []pane.Action {
	return []pane.Action{pane.On(pane.BackKey, "", func() pane.Msg { return w.rewindBy(-1) })}
}

// panelTellsHarm reports whether the pane in front says what is held, so that no banner has to.
func (m *model) panelTellsHarm() bool {
	w, story := m.current, m.attached.status.Story
	return w.isStory && w.tab().Title == panes.Runs && story != nil && story.Harm != "" && len(w.debugging.Held) == 1
}
