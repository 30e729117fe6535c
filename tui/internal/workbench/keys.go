package workbench

import (
	"context"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/panes"
	"github.com/indexq/indexq/tui/internal/ui"
)

// actions lists the keys in force. The first for a key wins.
func (m *model) actions() (all []keys.Action) {
	w := m.Current
	if len(w.Now.Held) > 0 {
		all = append(all, m.heldActions()...)
	}
	if m.busy {
		all = append(all, m.cancelAction())
	}
	if w.RewoundTo != nil {
		all = append(all, m.rewoundActions()...)
	}
	if w.Connector != nil {
		all = append(all, m.connectorActions()...)
	}
	if w.InStory && w.Front == panes.Runs {
		all = append(all, keys.Back.On("", m.rewinder(1)))
	}
	if w.InLesson {
		all = append(all, m.lesson.actions()...)
	}
	if w.Simulated {
		all = append(all, m.leaveAction())
	}
	if m.Height > 0 { // no key acts on a pane behind a lesson's picture
		all = append(all, w.Pane().Actions()...)
	}
	return append(all, m.globalActions()...)
}

func (m *model) globalActions() (digits []keys.Action) {
	w := m.Current
	for t := range panes.Tabs {
		digits = append(digits, keys.On(digit(t), "", "show the "+t.String()+" pane", func() { w.Show(t) }))
	}
	neighbour := func(by int) func() { return func() { w.Show(panes.Tab(ui.Cycle(int(w.Front)+by, w.TabsShown()))) } }
	return append(digits,
		keys.On("tab", "", "show the next pane", neighbour(1)),
		keys.On("shift+tab", "", "show the previous pane", neighbour(-1)),
		keys.On("u", "undo", "undo", w.Runner("undo")),
		keys.On("R ctrl+r", "", "redo", w.Runner("redo")),
		keys.On("+", "clock", "advance the clock", func() {
			by := "4h"
			w.Form("Advance the clock", func() []string { return []string{panes.Line("advance", by)} }, dialog.Text("by", &by))
		}),
		keys.On(":", "command", "type a command; tab completes it, and ↑ recalls an earlier one", w.Prompter("")),
		keys.On("v", "", "show the whole explanation, and the rules behind it", m.showWholePanel),
		keys.On("S", "", "switch to another data source", m.chooseSource),
		keys.On("W", "", "save what you have done as a script that plays as a demo", m.offerSave),
		keys.On("[", "", "rewind the tables by one call", m.rewinder(1)),
		keys.On("]", "", "wind them forward by one call", m.rewinder(-1)),
		keys.On("{", "", "rewind by 50 calls", m.rewinder(50)),
		keys.On("}", "", "wind forward by 50 calls", m.rewinder(-50)),
		keys.On("M", "", "play the story of the queue, in one minute", m.playStory),
		keys.On("L", "", "list the lessons", m.showLessons),
		keys.On("?", "help", "list all keys and commands; / searches them", m.showHelp),
		keys.On("ctrl+z", "", "suspend indexq; fg in the shell resumes it", nil), // it waits for nothing: see handle
		keys.On("q ctrl+c", "", "quit; q asks first if that would lose your work", m.askToQuit),
	)
}

func (m *model) rewinder(calls int) func() { return func() { m.Current.RewindBy(calls) } }

func (m *model) leaveAction() keys.Action { return keys.Leave.On("leave", m.Leave) }

func (m *model) cancelAction() keys.Action {
	cancel := func() { m.Current.App.Engine.CancelWork() }
	return keys.On("Z", "cancel", "cancel the sweep, import or reset; it then changes nothing", cancel)
}

func (m *model) rewoundActions() []keys.Action {
	w := m.Current
	compare := func() { m.Prompt(fmt.Sprintf("compare %d %d", *w.RewoundTo, w.Now.Newest)) }
	return []keys.Action{
		keys.Clear.On("present", w.ReturnToPresent).Described("return to the present"),
		keys.On("=", "compare", "compare this moment with the present, or with another", compare),
	}
}

func (m *model) heldActions() []keys.Action {
	// The number is that of the request on the screen, whose client may have left since.
	onOldest := func(format string) func() {
		return func() { m.Current.Run(fmt.Sprintf(format, m.Current.Now.Held[0].Number)) }
	}
	return []keys.Action{
		keys.On("P", "let run", "let the held request run", onOldest("pass %d")),
		keys.On("F", "refuse", "fail the held request with a 503", onOldest("reject %d")),
		keys.On("T", "step", "let the held request run, and hold the next", onOldest("pass %d step")),
		keys.On("V", "view", "show the held request, and all that it would remove", m.viewHeld),
	}
}

func (m *model) viewHeld() {
	held := m.Current.Now.Held[0]
	m.Current.PageFromStore(fmt.Sprint("Held request ", held.Number), nil, func(v *engine.View) []string {
		return describe.Held(v, held.Call)
	})
}

func (m *model) commandPrompt(start string) {
	ids, labels := m.Current.Pane().VisibleIDs(), m.Current.Now.LabelNames()
	m.Dialog = dialog.Prompt{
		Sign:     ":",
		Title:    "Command",
		History:  m.history,
		Complete: func(line string) ([]string, string) { return script.Complete(line, ids, labels) },
		Accept:   m.acceptCommand,
	}.Starting(start)
}

func (m *model) acceptCommand(line string) error {
	switch strings.TrimSpace(line) {
	case "q", "quit":
		m.askToQuit()
	case "help":
		m.showHelp()
	default:
		command, err := script.ParseLine(line)
		if err != nil || command.Verb == "" {
			return err
		}
		m.history = append(m.history, command.Text)
		m.Current.Run(line)
	}
	return nil
}

func (m *model) chooseSource() {
	w, menu := m.Current, &dialog.Menu{Title: "Data source", First: 1}
	for _, source := range w.Now.Sources {
		menu.Add(source, w.Runner(panes.Line("source", source)))
	}
	menu.Add("another…", w.Prompter("source "))
	m.Dialog = menu
}

func (m *model) offerSave() {
	w := m.Current
	w.Start(jobs.Short, func(context.Context) (func(), error) {
		return w.Prompter(panes.Line("save-demo", w.Session.DemoPath())), nil
	})
}

func (m *model) askToQuit() {
	if !m.Own.Session.HasUnsavedWork() {
		m.Quitting = true
		return
	}
	lost := "The store is in memory, so your commands and captions will be lost."
	if m.Own.App.Engine.Durable() {
		lost = "The store is saved, but your captions and your changes to the sample repository will be lost."
	}
	advice := "To keep them as a script, press esc and then W."
	if m.Current != m.Own {
		advice = "To keep them as a script, press esc, then X until you are back in your own store, and then W."
	}
	m.Dialog = &dialog.Confirm{
		Title:      "Quit without saving?",
		Paragraphs: []string{lost, advice},
		YesHint:    "quit",
		Yes:        func() { m.Quitting = true },
	}
}
