package workbench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
)

// workspace is a store with its panes. A lesson or a simulation has one of its own, and leaves the user's alone.
type workspace struct {
	app     *app.App
	session *script.Session // for jobs only
	// parent is where leaving leads. The user's own workspace has neither that nor close.
	parent    *workspace
	close     func() error
	closed    bool
	simulated bool
	isStory   bool // of a failure of the connector

	tabs  []panes.Tab
	front int
	panel panel

	source string
	// sourceChosen stops the screen from following a connector to its data source.
	sourceChosen   bool
	rewoundTo      *uint64
	highlightAfter uint64
	// commandsRun counts what the user has run here, as opposed to a lesson.
	commandsRun int

	now       pane.Moment
	debugging debugging
	doctor    doctorRuns
	// busy says that largeCall was under way at the last tick.
	busy      bool
	largeCall engine.Work
}

// debugging is what the last reading found of the debugger and the server.
type debugging struct {
	faults.State
	version  uint64
	printed  uint64 // lines of output
	forecast string // for the oldest held request
	hint     string
}

func newWorkspace(a *app.App) *workspace {
	seq := a.Engine.Seq()
	return &workspace{
		app:            a,
		session:        script.NewSession(a),
		tabs:           panes.New(),
		panel:          panel{explainedSeq: seq},
		source:         script.FirstSource,
		highlightAfter: seq,
	}
}

// simulation returns a workspace for a simulation, with the pane that runs it in front.
func (w *workspace) simulation(request pane.EnterSimulation) *workspace {
	child := newWorkspace(request.App)
	child.parent, child.close, child.simulated = w, request.Close, true
	child.front = slices.IndexFunc(w.tabs, func(t panes.Tab) bool { return t.Pane == request.Owner })
	child.tabs[child.front].Pane = request.Owner
	return child
}

func (w *workspace) tab() panes.Tab { return w.tabs[w.front] }

func (w *workspace) tabIndex(name string) int {
	return slices.IndexFunc(w.tabs, func(t panes.Tab) bool { return t.Answers(name) })
}

func (w *workspace) availableTabs(c pane.Context) []panes.Tab {
	return slices.DeleteFunc(slices.Clone(w.tabs), func(t panes.Tab) bool {
		optional, ok := t.Pane.(pane.Optional)
		return ok && !optional.Available(c) && t != w.tab()
	})
}

// show brings a pane to the front, and with it that pane's own explanation.
func (w *workspace) show(name string) pane.Msg {
	if _, err := text.Choose("pane", strings.ToLower(name), panes.Names()); err != nil {
		return pane.Problem("show "+name, err)
	}
	if index := w.tabIndex(name); index != w.front {
		w.front = index
		w.panel.clear()
	}
	return nil
}

func (w *workspace) broadcast(c pane.Context, event pane.Event) (replies pane.Batch) {
	for i, t := range w.tabs {
		if listener, ok := t.Pane.(pane.Listener); ok {
			c.InFront = i == w.front
			replies = append(replies, listener.Update(c, event))
		}
	}
	return replies
}

func (w *workspace) playing() bool {
	return slices.ContainsFunc(w.tabs, func(t panes.Tab) bool {
		player, ok := t.Pane.(pane.Player)
		return ok && player.Playing()
	})
}

func (w *workspace) moving() bool {
	animated, ok := w.tab().Pane.(pane.Animated)
	return ok && animated.Moving()
}

func (w *workspace) update(msg pane.Msg) {
	switch msg := msg.(type) {
	case pane.Rewind:
		w.rewind(uint64(msg))
	case pane.Highlight:
		w.highlightAfter = uint64(msg)
	case pane.ClearExplanation:
		w.panel.clear()
	}
}

// tick reports whether the screen needs a new reading.
func (w *workspace) tick(ticks int) (outdated bool) {
	changed := w.app.Engine.Seq() != w.now.Newest || w.app.Debugger.Version() != w.debugging.version ||
		w.app.Output.Printed() != w.debugging.printed
	everySecond := ticks%pane.TicksPerSecond == 0
	if everySecond && changed && w.rewoundTo == nil {
		w.highlightAfter = w.now.Newest
	}
	changesByItself := !w.now.ManualClock || w.app.Folder != nil
	return changed || everySecond && changesByItself || ticks == w.panel.keptUntil
}

func (w *workspace) rewind(seq uint64) {
	w.rewoundTo = &seq
	w.highlightAfter = max(seq, 1) - 1
	w.panel = panel{} // the reading explains the call
}

func (w *workspace) rewindBy(calls int) pane.Msg {
	at := w.now.Newest
	if w.rewoundTo != nil {
		at = *w.rewoundTo
	}
	target := uint64(max(int(at)+calls, int(w.now.Oldest)-1, 0))
	if target > w.now.Newest {
		return w.returnToPresent()
	}
	return pane.Rewind(target)
}

func (w *workspace) returnToPresent() pane.Msg {
	w.rewoundTo = nil
	w.highlightAfter = w.now.Newest
	return pane.Tell("The present", "The tables are live again.")
}

func (w *workspace) comparePrompt() pane.Msg {
	return pane.Prompt(fmt.Sprintf("compare %d %d", *w.rewoundTo, w.now.Newest))
}

func (w *workspace) sourceMenu() pane.Msg {
	menu := &dialog.Menu{Title: "Data source", First: 1}
	for _, source := range w.now.Sources {
		menu.Entries = append(menu.Entries, dialog.Entry{Text: source, Msg: pane.Run{pane.Command("source", source)}})
	}
	menu.Entries = append(menu.Entries, dialog.Entry{Text: "another…", Msg: pane.Prompt("source ")})
	return menu
}

func (w *workspace) setSource(source string) pane.Msg {
	if source == w.source {
		return nil
	}
	w.source, w.sourceChosen = source, true
	return pane.SourceChanged{}
}
