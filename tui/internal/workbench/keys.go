package workbench

import (
	"context"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
)

// The keys that work on every pane.
var (
	undoKey        = pane.Key("undo", "u")
	redoKey        = pane.Key("redo", "R", "ctrl+r")
	clockKey       = pane.Key("advance the clock", "+")
	commandKey     = pane.Key("type a command; tab completes it, and ↑ recalls an earlier one", ":")
	detailsKey     = pane.Key("show the whole explanation, and the rules behind it", "v")
	sourceKey      = pane.Key("switch to another data source", "S")
	saveKey        = pane.Key("save what you have done as a script that plays as a demo", "W")
	rewindKey      = pane.Key("rewind the tables by one call", "[")
	forwardKey     = pane.Key("wind them forward by one call", "]")
	farRewindKey   = pane.Key("rewind by 50 calls", "{")
	farForwardKey  = pane.Key("wind forward by 50 calls", "}")
	lessonsKey     = pane.Key("list the lessons", "L")
	nextTabKey     = pane.Key("show the next pane", "tab")
	previousTabKey = pane.Key("show the previous pane", "shift+tab")
	helpKey        = pane.Key("list all keys and commands; / searches them", "?")
	suspendKey     = pane.Key("suspend indexq; fg in the shell resumes it", "ctrl+z")
	quitKey        = pane.Key("quit; q asks first if that would lose your work", "q", "ctrl+c")
)

// The keys that work only at times.
var (
	passKey     = pane.Key("let the held request run", "P")
	rejectKey   = pane.Key("fail the held request with a 503", "F")
	passOneKey  = pane.Key("let the held request run, and hold the next", "T")
	viewHeldKey = pane.Key("show the held request, and all that it would remove", "V")
	compareKey  = pane.Key("compare this moment with the present, or with another", "=")
	cancelKey   = pane.Key("cancel the sweep, import or reset; it then changes nothing", "Z")
)

// actions lists the keys in force. The first for a key wins.
func (m *model) actions() (all []pane.Action) {
	w, c := m.current, m.paneContext()
	if len(w.debugging.Held) > 0 {
		all = append(all, heldActions(w)...)
	}
	if w.busy {
		all = append(all, busyActions(w)...)
	}
	if w.rewoundTo != nil {
		all = append(all, rewoundActions(w)...)
	}
	if c.Connector != nil {
		all = append(all, connectorActions(w, m.attached)...)
	}
	if w.isStory && w.tab().Title == panes.Runs {
		all = append(all, storyActions(w)...)
	}
	if m.lesson != nil {
		all = append(all, m.lesson.actions(w)...)
	}
	if w.simulated {
		all = append(all, simulationActions()...)
	}
	var ofPane []pane.Action
	if c.Height > 0 { // no key acts on a pane behind a lesson's picture
		ofPane = w.tab().Actions(c)
	}
	return slices.Concat(all, ofPane, tabActions(w.tabs), m.globalActions())
}

func (m *model) globalActions() []pane.Action {
	rewindBy := func(calls int) func() pane.Msg { return func() pane.Msg { return m.current.rewindBy(calls) } }
	neighbour := func(by int) func() pane.Msg {
		return func() pane.Msg { return m.current.tabBar(m.paneContext()).neighbour(by) }
	}
	return []pane.Action{
		pane.On(nextTabKey, "", neighbour(1)),
		pane.On(previousTabKey, "", neighbour(-1)),
		pane.On(undoKey, "undo", pane.Send(pane.Run{"undo"})),
		pane.On(redoKey, "", pane.Send(pane.Run{"redo"})),
		pane.On(clockKey, "clock", clockForm),
		pane.On(commandKey, "command", pane.Send(pane.Prompt(""))),
		pane.On(detailsKey, "", m.wholeExplanation),
		pane.On(sourceKey, "", m.current.sourceMenu),
		pane.On(saveKey, "", m.current.savePrompt),
		pane.On(rewindKey, "", rewindBy(-1)),
		pane.On(forwardKey, "", rewindBy(1)),
		pane.On(farRewindKey, "", rewindBy(-50)),
		pane.On(farForwardKey, "", rewindBy(50)),
		pane.On(storyKey, "", m.playStory),
		pane.On(lessonsKey, "", pane.Send(showLessons{})),
		pane.On(helpKey, "help", pane.Send(showHelp{})),
		pane.On(suspendKey, "", pane.Send(suspend{})),
		pane.On(quitKey, "", pane.Send(askToQuit{})),
	}
}

func tabActions(tabs []panes.Tab) []pane.Action {
	actions := make([]pane.Action, len(tabs))
	for i, t := range tabs {
		digit := pane.Key("show the "+t.Title+" pane", tabDigits[i:i+1])
		actions[i] = pane.On(digit, "", pane.Send(pane.Show(t.Title)))
	}
	return actions
}

func clockForm() pane.Msg {
	by := "4h"
	commands := func() pane.Run { return pane.Run{pane.Command("advance", by)} }
	return dialog.CommandForm("Advance the clock", commands, dialog.Text("by", &by))
}

func heldActions(w *workspace) []pane.Action {
	// The number is that of the request on the screen, whose client may have left since.
	onOldest := func(format string) func() pane.Msg {
		return func() pane.Msg { return pane.Run{fmt.Sprintf(format, w.debugging.Held[0].Number)} }
	}
	return []pane.Action{
		pane.On(passKey, "let run", onOldest("pass %d")),
		pane.On(rejectKey, "refuse", onOldest("reject %d")),
		pane.On(passOneKey, "step", onOldest("pass %d step")),
		pane.On(viewHeldKey, "view", w.viewHeld),
	}
}

func (w *workspace) viewHeld() pane.Msg {
	held := w.debugging.Held[0]
	return pane.Context{App: w.app}.Look(func(_ context.Context, v *engine.View) (pane.Msg, error) {
		lines, err := forecast(v, held.Call)
		lines = slices.Concat(lines, []string{""}, describe.Request(held.Call))
		return dialog.NewPager(fmt.Sprint("Held request ", held.Number), lines), err
	})
}

func forecast(v *engine.View, call queue.Call) ([]string, error) {
	if call.Op == queue.OpSweep || call.Op == queue.OpDelete {
		loss, err := v.WouldRemove(call, describe.LossesShown)
		return describe.Loss(loss), err
	}
	sentence, err := explain.Forecast(v, call)
	return []string{sentence}, err
}

func rewoundActions(w *workspace) []pane.Action {
	return []pane.Action{
		pane.On(pane.ClearKey, "present", w.returnToPresent).Described("return to the present"),
		pane.On(compareKey, "compare", w.comparePrompt),
	}
}

func busyActions(w *workspace) []pane.Action {
	return []pane.Action{pane.On(cancelKey, "cancel", func() pane.Msg {
		w.app.Engine.CancelWork()
		return nil
	})}
}

func simulationActions() []pane.Action {
	return []pane.Action{pane.On(pane.LeaveKey, "leave", pane.Send(pane.Leave{}))}
}
