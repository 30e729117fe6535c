package panes

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// calls shows the journal, newest last, with what a connector has printed among the calls.
type calls struct {
	entries   pane.Window[callRow]
	filter    filter.Filter
	frozen    bool // otherwise the cursor follows the newest call
	revealSeq uint64
	preview   []string
}

// callRow is a call, or a line of output. The entry of a line has only the Seq of the call before it.
type callRow struct {
	queue.Entry
	output app.OutputLine
}

func (r callRow) isOutput() bool { return r.output.Number != 0 }

func (r callRow) compare(other callRow) int {
	return cmp.Or(cmp.Compare(r.Seq, other.Seq), cmp.Compare(r.output.Number, other.output.Number))
}

func (p *calls) selectedCall() (queue.Entry, bool) {
	row, ok := p.entries.Selected()
	return row.Entry, ok && !row.isOutput()
}

var (
	wholeOutputKey = pane.Key("show the connector's output alone, to scroll and search it", "|")
	freezeKey      = pane.Key("freeze the list, or follow new calls again", "z")
	rewindKey      = pane.Key("show the queues as they were after the call", "@")
	breakpointKey  = pane.Key("set a breakpoint", "B")
	faultKey       = pane.Key("inject a fault", "*")
)

// goToCall shows a call of the journal.
func goToCall(c pane.Context, seq uint64) pane.Msg {
	if seq < c.Now.Oldest {
		return pane.Tell("Too old", fmt.Sprintf("The journal no longer holds call %d.", seq))
	}
	return pane.Batch{pane.RevealCall{Seq: seq}, pane.Show(Calls)}
}

func (p *calls) Explain(pane.Context) pane.Explanation {
	if row, ok := p.entries.Selected(); ok && p.frozen {
		explanation := pane.Explanation{Title: "Output", Lines: []string{row.output.Text}}
		if !row.isOutput() {
			explanation = describe.Explanation(row.Entry)
		}
		explanation.Pinned = true
		return explanation
	}
	return pane.Tell("Calls", "Every call to the queue is listed here, newest last. Press ↑ to go through them, "+
		"enter to open one, and B to hold a connector's requests at a breakpoint.")
}

func (p *calls) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.RevealCall:
		*p = calls{frozen: true, revealSeq: event.Seq}
	case pane.RunStarted:
		p.frozen = false
	case pane.ReadingAbandoned:
		p.filter = filter.Filter{}
	case pane.Click:
		if event.X < c.Width-previewWidth(c) && p.entries.Select(event.Y-firstRow) {
			return p.move(0)
		}
	}
	return nil
}

func (p *calls) move(by int) pane.Msg {
	p.frozen = by != pane.ToLast
	p.entries.Move(by)
	return pane.ClearExplanation{}
}

func (p *calls) Actions(c pane.Context) []pane.Action {
	onCall := func(act func(queue.Entry) pane.Msg) func() pane.Msg {
		return onSelected("call", p.selectedCall, act)
	}
	return append([]pane.Action{
		pane.On(pane.OpenKey, "open", onCall(func(e queue.Entry) pane.Msg {
			return c.Look(func(_ context.Context, v *engine.View) (pane.Msg, error) {
				lines, err := describe.Call(v, e)
				return dialog.NewPager(fmt.Sprint("Call ", e.Seq), lines), err
			})
		})).Described("show the call's request, answer, changes and rules"),
		pane.On(freezeKey, "freeze", toggle(&p.frozen)),
		filterAction(c, filter.Calls, &p.filter),
		pane.On(rewindKey, "rewind", onCall(func(e queue.Entry) pane.Msg {
			return pane.Batch{pane.Show(Queues), pane.Rewind(e.Seq), pane.RevealItem{ID: e.Call.ID}}
		})),
		pane.On(breakpointKey, "break", pane.Send(pane.Prompt("break op="))),
		pane.On(faultKey, "fault", pane.Send(pane.Prompt("fault "))),
		pane.On(pane.CopyKey, "copy", onCall(func(e queue.Entry) pane.Msg {
			return pane.Copy{What: "the call", Text: script.Format(e.Call)}
		})).Described("copy the call, as a command"),
		wholeOutputAction(c),
		clearFilterAction(&p.filter),
	}, pane.Navigation(len(p.entries.Rows), p.move)...)
}

func wholeOutputAction(c pane.Context) pane.Action {
	action := pane.On(wholeOutputKey, "", func() pane.Msg {
		lines := mapped(c.App.Output.All(), outputText)
		if len(lines) == 0 {
			return pane.Tell("No output", "No connector has printed anything here.")
		}
		return dialog.NewPager("Output", lines)
	})
	if c.Connector != nil {
		action.Hint = "output"
	}
	return action
}

func outputText(line app.OutputLine) string {
	if line.LeftOut == 0 {
		return line.Text
	}
	return ui.Warning.Render("(flood: "+text.Count(int(line.LeftOut), "line")+" left out)") + " " + line.Text
}

func (p *calls) Read(c pane.Context) pane.Reading {
	next := *p
	return func(s *pane.Snapshot) (pane.Apply, error) {
		rows := tableRows(c.Height)
		anchor := next.entries.Anchor()
		if next.revealSeq != 0 {
			anchor = &callRow{Entry: queue.Entry{Seq: next.revealSeq}}
			next.entries.Cursor, next.revealSeq = rows/2, 0
		}
		if !next.frozen {
			next.entries.Move(pane.ToLast)
		}
		err := next.entries.Slide(journal(s, &c.App.Output, wholeJournal(s.View), &next.filter), anchor, rows)
		next.preview = nil
		if entry, ok := next.selectedCall(); ok && previewWidth(c) > 0 && err == nil {
			next.preview, err = describe.Call(s.View, entry)
		}
		return func() pane.Msg {
			*p = next
			return nil
		}, err
	}
}

// span holds the calls and the lines of output after start, up to end.
type span struct {
	start, end harness.Position
	// withFirstOutput takes in the lines before its first call.
	withFirstOutput bool
}

// wholeJournal begins with the last reset.
func wholeJournal(v *engine.View) span {
	return span{
		start:           harness.Position{Call: max(v.LastReset, 1) - 1},
		end:             harness.Position{Call: v.Seq, Line: math.MaxUint64},
		withFirstOutput: v.LastReset == 0,
	}
}

// outputAfter returns the span's lines between a call and the next.
func (s span) outputAfter(call uint64, output *app.Output) (rows []callRow) {
	for _, line := range output.After(call) {
		if line.Number > s.start.Line && line.Number <= s.end.Line && (call > s.start.Call || s.withFirstOutput) {
			rows = append(rows, callRow{queue.Entry{Seq: call}, line})
		}
	}
	return rows
}

// journal lists the rows of a span. A filter, which may be nil, selects calls and hides the output.
func journal(s *pane.Snapshot, output *app.Output, within span, f *filter.Filter) pane.List[callRow] {
	if f != nil && !f.Empty() {
		output = &app.Output{}
	}
	scan := func(from *callRow, backward bool, visit func(callRow) bool) (err error) {
		first, last := within.start.Call+1, within.end.Call
		if from != nil && backward {
			last = min(last, from.Seq)
		} else if from != nil {
			first = max(first, min(from.Seq, last))
		}
		goesOn := true
		visitAll := func(rows []callRow) bool {
			goesOn = goesOn && visitFrom(rows, from, backward, visit)
			return goesOn
		}
		visitCall := func(e queue.Entry) bool {
			if f != nil && !f.Call(e) {
				return s.Skip()
			}
			return visitAll(append([]callRow{{Entry: e}}, within.outputAfter(e.Seq, output)...))
		}
		before := within.outputAfter(within.start.Call, output)
		switch {
		case first > last:
			visitAll(before)
		case backward:
			err = s.Entries(last, first, visitCall)
			visitAll(before)
		case visitAll(before):
			err = s.Entries(first, last, visitCall)
		}
		return err
	}
	return pane.List[callRow]{Same: func(a, b callRow) bool { return a.compare(b) == 0 }, Scan: scan}
}

// visitFrom visits the rows that a scan from a row reaches, and reports whether to go on. It may reorder them.
func visitFrom(rows []callRow, from *callRow, backward bool, visit func(callRow) bool) bool {
	direction := 1
	if backward {
		direction = -1
		slices.Reverse(rows)
	}
	for _, row := range rows {
		if (from == nil || direction*row.compare(*from) >= 0) && !visit(row) {
			return false
		}
	}
	return true
}

func (p *calls) View(c pane.Context) []string {
	side := previewWidth(c)
	list := p.listBox(c, c.Width-side, c.Height)
	if side == 0 {
		return list
	}
	title := "Call"
	if entry, ok := p.selectedCall(); ok {
		title = fmt.Sprint("Call ", entry.Seq)
	}
	return ui.Beside(list, preview(title, p.preview, side, c.Height))
}

func (p *calls) listBox(c pane.Context, width, height int) []string {
	box := ui.Box{Title: "Calls", TopRight: ui.Good.Render("following")}
	if p.frozen {
		box.TopRight = ui.Warning.Render("frozen")
	}
	if !p.filter.Empty() {
		box.Title += " /" + p.filter.String()
	}
	switch {
	case len(p.entries.Rows) > 0:
		return box.Draw(callLines(c, p.entries.Rows, p.entries.Cursor, width-ui.BoxColumns), width, height)
	case !p.filter.Empty():
		return box.DrawText(width, height, "", " No call matches. Press esc to clear the filter.")
	case c.Connector != nil:
		return box.DrawText(width, height, "", " No calls yet. Press C to run the connector.")
	case c.URL != "":
		return box.DrawText(width, height, "", " No calls yet. A connector can reach the queue at "+c.URL+".")
	}
	return box.DrawText(width, height, "", " No calls yet. Start with --listen to let a connector call the queue.")
}

// callLines returns a heading, and a line for each row.
func callLines(c pane.Context, rows []callRow, cursor, width int) []string {
	summaries := make([]explain.Summary, len(rows))
	for i, row := range rows {
		if !row.isOutput() {
			summaries[i] = explain.Summarize(row.Entry)
		}
	}
	callers := mapped(summaries, func(s explain.Summary) string { return s.Who })
	callerWidth := max(min(ui.Widest(callers), width/6), len("caller"))
	callers = ui.Shorten(callers, callerWidth)
	table, subjects := ui.NewTable(width, mapped(summaries, func(s explain.Summary) string { return s.Subject }),
		ui.Column{Title: "#", Width: len(fmt.Sprint(c.Now.Newest)), Right: true},
		ui.Column{Title: "time", Width: 8, DropOrder: 1},
		ui.Column{Title: "caller", Width: callerWidth, DropOrder: 2},
		ui.Column{Title: "call", Width: 10},
		ui.Column{Title: "item or label"},
		ui.Column{Title: "result", Width: 21},
	)
	lines := []string{table.Heading()}
	indent := strings.Repeat(" ", len(fmt.Sprint(c.Now.Newest))+1) + ui.Dim.Render("» ")
	for i, row := range rows {
		e, s := row.Entry, summaries[i]
		if row.isOutput() {
			lines = append(lines, ui.Row(i == cursor, indent+outputText(row.output), width))
			continue
		}
		lines = append(lines,
			table.Row(i == cursor, fmt.Sprint(e.Seq), explain.Clock(e.At), callers[i], s.Method, subjects[i], result(e, s)))
	}
	return lines
}

// result also shows what a fault or a breakpoint did to the call.
func result(e queue.Entry, s explain.Summary) string {
	cell, wire := s.Result, e.Call.Facts()
	switch {
	case e.Refusal != nil && wire.Fault != "":
		return ui.Bad.Render(text.Safe(wire.Fault) + ", injected")
	case e.Refusal != nil:
		cell = ui.Bad.Render(cell)
	case e.Call.Op == queue.OpSweep && e.Count > 0:
		cell = "removed " + text.Number(e.Count)
	}
	if note := strings.Replace(wire.Note, "held", "was held", 1); note != "" {
		cell += " " + ui.Warning.Render("("+text.Safe(note)+")")
	}
	return cell
}
