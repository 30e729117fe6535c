package workbench

import (
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// panel decides what the box at the bottom explains: the last result, a connector's newest call, or the pane in front.
type panel struct {
	shown *pane.Explanation // nil leaves the panel to the pane
	// followed says that shown is a call that the user did not make.
	followed bool
	// welcome lasts until the panel first changes.
	welcome bool
	// explainedSeq is the newest call that needs no explaining any more.
	explainedSeq uint64
	// keptUntil is the tick from which a connector's call may take the place of shown.
	keptUntil int
}

const readingTime = 5 * pane.TicksPerSecond

func (w *workspace) explain(explanation pane.Explanation, ticks int) {
	w.panel = panel{shown: &explanation, explainedSeq: w.app.Engine.Seq(), keptUntil: ticks + readingTime}
}

func (p *panel) follow(explanation pane.Explanation, seq uint64) {
	*p = panel{shown: &explanation, followed: true, explainedSeq: seq}
}

func (p *panel) clear() { *p = panel{explainedSeq: p.explainedSeq} }

// explanation has no lines if the pane takes the panel's room.
func (w *workspace) explanation(c pane.Context) pane.Explanation {
	own := w.tab().Explain(c)
	switch {
	case w.panel.shown != nil && (!w.panel.followed || !own.Pinned):
		return *w.panel.shown
	case w.panel.welcome && len(own.Lines) > 0:
		return welcome(c, own)
	}
	return own
}

// welcome adds to the pane's own explanation only the keys that work on every pane.
func welcome(c pane.Context, own pane.Explanation) pane.Explanation {
	more := "New here? " + ui.Accent.Bold(true).Render("Press M for the whole story in one minute") +
		", L for lessons, or ? for help."
	if c.URL != "" && c.Connector == nil {
		more = "Point a connector at " + c.URL + " (indexq connect prints how). Press 3 for its calls, and 4 for " +
			"the mistakes that they reveal."
	}
	return pane.Explanation{Title: "Welcome", Lines: append(own.Lines, more)}
}

// explanationContent leads with the plain reason. The codes of the rules are one key away.
func explanationContent(e pane.Explanation, width int) (ui.Box, []string) {
	box, lines := ui.Box{Title: e.Title}, ui.Wrap(width, e.Lines...)
	if e.Bad {
		lines = ui.Paint(ui.Bad.Render, lines)
	}
	lines = append(lines, ui.Paint(ui.Warning.Render, ui.Wrap(width, e.Warnings...))...)
	if len(e.Rules) > 0 {
		box.TopRight = ui.Dim.Render("v shows the rules")
	}
	return box, lines
}
