package panes

import (
	"cmp"
	"fmt"
	"math"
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
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// calls shows the journal, newest last, with what a connector has printed among the calls.
type calls struct {
	base
	entries   window[callRow]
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

func (r callRow) same(other callRow) bool { return r.compare(other) == 0 }

func (p *calls) selectedCall() (queue.Entry, bool) {
	row, ok := p.entries.Selected()
	return row.Entry, ok && !row.isOutput()
}

// goToCall shows a call of the journal.
func (w *Workspace) goToCall(seq uint64) {
	if seq < w.Now.Oldest {
		w.Tell("Too old", fmt.Sprintf("The journal no longer holds call %d.", seq))
		return
	}
	w.calls = calls{base: base{w}, frozen: true, revealSeq: seq}
	w.Show(Calls)
}

func (p *calls) explanation() describe.Explanation {
	switch row, ok := p.entries.Selected(); {
	case !ok || !p.frozen:
		return describe.Tell("Calls", "Every call to the queue is listed here, newest last. Press ↑ to go through them, "+
			"enter to open one, and B to hold a connector's requests at a breakpoint.")
	case row.isOutput():
		return describe.Tell("Output", row.output.Text).Pin()
	default:
		return describe.CallInBrief(row.Entry).Pin()
	}
}

func (p *calls) Click(x, y int) {
	if x < p.Width-p.previewWidth() && p.entries.Select(y-firstRow) {
		p.move(0)
	}
}

func (p *calls) move(by int) {
	p.frozen = by != keys.ToLast
	p.entries.Move(by)
	p.Panel.Clear()
}

func (p *calls) Actions() []keys.Action {
	onCall := func(act func(queue.Entry)) func() { return onSelected(p.Workspace, "call", p.selectedCall, act) }
	return append([]keys.Action{
		keys.Open.On("open", onCall(func(e queue.Entry) {
			read := func(v *engine.View) []string { return describe.Call(v, e) }
			p.PageFromStore(fmt.Sprint("Call ", e.Seq), p.RewoundTo, read)
		})).Described("show the call's request, answer, changes and rules"),
		keys.On("z", "freeze", "freeze the list, or follow new calls again", toggle(&p.frozen)),
		p.filterAction(filter.Calls, &p.filter),
		keys.On("@", "rewind", "show the queues as they were after the call", onCall(func(e queue.Entry) {
			p.Show(Queues)
			p.rewind(e.Seq)
			p.revealItem(e.Call.ID)
		})),
		keys.On("B", "break", "set a breakpoint", p.Prompter("break op=")),
		keys.On("*", "fault", "inject a fault", p.Prompter("fault ")),
		keys.Copy.On("copy", onCall(func(e queue.Entry) { p.Copy("the call", script.Format(e.Call)) })).
			Described("copy the call, as a command"),
		p.wholeOutputAction(),
		clearFilterAction(&p.filter),
	}, keys.Moves(len(p.entries.All), p.move)...)
}

func (w *Workspace) wholeOutputAction() keys.Action {
	action := keys.On("|", "", "show the connector's output alone, to scroll and search it", func() {
		if lines := w.App.Output.All(); len(lines) > 0 {
			w.Page("Output", ui.Map(lines, outputText))
		} else {
			w.Tell("No output", "No connector has printed anything here.")
		}
	})
	if w.Connector != nil {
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

func (p *calls) keep(read *Workspace) {
	p.entries, p.preview, p.revealSeq = read.calls.entries, read.calls.preview, 0
}

func (p *calls) read(s *snapshot) {
	rows, anchor := tableRows(p.Height), p.entries.anchor()
	if p.revealSeq != 0 {
		anchor, p.entries.Cursor = &callRow{Entry: queue.Entry{Seq: p.revealSeq}}, rows/2
	}
	if !p.frozen {
		p.entries.Move(keys.ToLast)
	}
	p.entries.slide(wholeJournal(s.View).scanner(s, &p.App.Output, p.filter), callRow.same, anchor, rows)
	p.preview = nil
	if entry, ok := p.selectedCall(); ok && p.previewWidth() > 0 {
		p.preview = describe.Call(s.View, entry)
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
func (within span) outputAfter(call uint64, output *app.Output) (rows []callRow) {
	for _, line := range output.After(call) {
		inSpan := line.Number > within.start.Line && line.Number <= within.end.Line
		if inSpan && (call > within.start.Call || within.withFirstOutput) {
			rows = append(rows, callRow{queue.Entry{Seq: call}, line})
		}
	}
	return rows
}

// scanner lists the rows of the span. A filter selects calls, and hides the output.
func (within span) scanner(s *snapshot, output *app.Output, f filter.Filter) scanner[callRow] {
	if !f.Empty() {
		output = &app.Output{}
	}
	return func(from *callRow, backward bool, visit func(callRow) bool) {
		first, last := within.start.Call+1, within.end.Call
		if from != nil && backward {
			last = min(last, from.Seq)
		} else if from != nil {
			first = max(first, min(from.Seq, last))
		}
		goesOn := true
		visitAll := func(rows []callRow) bool {
			goesOn = goesOn && scanSorted(rows, callRow.compare, from, backward, visit)
			return goesOn
		}
		visitCall := func(e queue.Entry) bool {
			if !f.Call(e) {
				return s.skip()
			}
			return visitAll(append([]callRow{{Entry: e}}, within.outputAfter(e.Seq, output)...))
		}
		before := within.outputAfter(within.start.Call, output)
		switch {
		case first > last:
			visitAll(before)
		case backward:
			_ = s.Entries(last, first, visitCall)
			visitAll(before)
		case visitAll(before):
			_ = s.Entries(first, last, visitCall)
		}
	}
}

func (p *calls) View() []string {
	title := "Call"
	if entry, ok := p.selectedCall(); ok {
		title = fmt.Sprint("Call ", entry.Seq)
	}
	return p.withPreview(p.listBox(p.Width-p.previewWidth()), title, p.preview)
}

func (p *calls) listBox(width int) []string {
	box := ui.Box{Title: "Calls", TopRight: ui.Good.Render("following")}
	if p.frozen {
		box.TopRight = ui.Warning.Render("frozen")
	}
	empty := "No calls yet. Start with --listen to let a connector call the queue."
	switch {
	case !p.filter.Empty():
		box.Title, empty = "Calls /"+p.filter.String(), noMatch("call")
	case p.Connector != nil:
		empty = "No calls yet. Press C to run the connector."
	case p.URL != "":
		empty = "No calls yet. A connector can reach the queue at " + p.URL + "."
	}
	if len(p.entries.All) == 0 {
		return box.Notice(width, p.Height, empty)
	}
	return box.Draw(p.callTable(p.entries.Rows, width-ui.BoxColumns), width, p.Height)
}

// callTable returns a heading, and a line for each row.
func (w *Workspace) callTable(rows ui.Rows[callRow], width int) []string {
	digits := len(fmt.Sprint(w.Now.Newest))
	lines := rows.Table(width, callRow.cells,
		ui.Column{Title: "#", Width: digits, Right: true},
		ui.Column{Title: "time", Width: 8, DropOrder: 1},
		ui.Column{Title: "caller", Width: width / 6, Names: true, DropOrder: 2},
		ui.Column{Title: "call", Width: 10},
		ui.Column{Title: "item or label"},
		ui.Column{Title: "result", Width: 21},
	)
	for i, row := range rows.All {
		if row.isOutput() {
			line := strings.Repeat(" ", digits+1) + ui.Dim.Render("» ") + outputText(row.output)
			lines[1+i] = ui.Row(i == rows.Cursor, line, width)
		}
	}
	return lines
}

// cells also shows what a fault or a breakpoint did to the call.
func (r callRow) cells() []string {
	if r.isOutput() {
		return make([]string, 6)
	}
	s, wire := explain.Summarize(r.Entry), r.Call.Facts()
	switch {
	case r.Refusal != nil && wire.Fault != "":
		s.Result, wire.Note = ui.Bad.Render(text.Safe(wire.Fault)+", injected"), ""
	case r.Refusal != nil:
		s.Result = ui.Bad.Render(s.Result)
	case r.Call.Op == queue.OpSweep && r.Count > 0:
		s.Result = "removed " + text.Number(r.Count)
	}
	if note := strings.Replace(wire.Note, "held", "was held", 1); note != "" {
		s.Result += " " + ui.Warning.Render("("+text.Safe(note)+")")
	}
	return []string{fmt.Sprint(r.Seq), explain.Clock(r.At), s.Who, s.Method, s.Subject, s.Result}
}
