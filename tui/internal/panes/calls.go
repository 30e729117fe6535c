package panes

import (
	"context"
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// calls shows the journal, newest last.
type calls struct {
	entries   pane.Window[engine.Entry]
	filter    filter.Filter
	frozen    bool // otherwise the cursor follows the newest call
	revealSeq uint64
	preview   []string
}

var (
	freezeKey     = pane.Key("freeze the list, or follow new calls again", "z")
	rewindKey     = pane.Key("show the queues as they were after the call", "@")
	breakpointKey = pane.Key("set a breakpoint", "B")
	faultKey      = pane.Key("inject a fault", "*")
)

// goToCall shows a call of the journal.
func goToCall(c pane.Context, seq uint64) pane.Msg {
	if seq < c.Now.Oldest {
		return pane.Tell("Too old", fmt.Sprintf("The journal no longer holds call %d.", seq))
	}
	return pane.Batch{pane.RevealCall{Seq: seq}, pane.Show(Calls)}
}

func (p *calls) Explain(pane.Context) pane.Explanation {
	if entry, ok := p.entries.Selected(); ok && p.frozen {
		explanation := describe.Explanation(entry)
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
	onCall := func(act func(engine.Entry) pane.Msg) func() pane.Msg {
		return onSelected("call", p.entries.Selected, act)
	}
	return append([]pane.Action{
		pane.On(pane.OpenKey, "open", onCall(func(e engine.Entry) pane.Msg {
			return c.Look(func(_ context.Context, v *engine.View) (pane.Msg, error) {
				lines, err := describe.Call(v, e)
				return dialog.NewPager(fmt.Sprint("Call ", e.Seq), lines), err
			})
		})).Described("show the call's request, answer, changes and rules"),
		pane.On(freezeKey, "freeze", toggle(&p.frozen)),
		filterAction(c, filter.Calls, &p.filter),
		pane.On(rewindKey, "rewind", onCall(func(e engine.Entry) pane.Msg {
			return pane.Batch{pane.Show(Queues), pane.Rewind(e.Seq), pane.RevealItem{ID: e.Call.ID}}
		})),
		pane.On(breakpointKey, "break", pane.Send(pane.Prompt("break op="))),
		pane.On(faultKey, "fault", pane.Send(pane.Prompt("fault "))),
		pane.On(pane.CopyKey, "copy", onCall(func(e engine.Entry) pane.Msg {
			return pane.Copy{What: "the call", Text: script.Format(e.Call)}
		})).Described("copy the call, as a command"),
		clearFilterAction(&p.filter),
	}, pane.Navigation(len(p.entries.Rows), p.move)...)
}

func (p *calls) Read(c pane.Context) pane.Reading {
	next := *p
	return func(s *pane.Snapshot) (pane.Apply, error) {
		rows := tableRows(c.Height)
		anchor := next.entries.Anchor()
		if next.revealSeq != 0 {
			anchor = &engine.Entry{Seq: next.revealSeq}
			next.entries.Cursor, next.revealSeq = rows/2, 0
		}
		if !next.frozen {
			next.entries.Move(pane.ToLast)
		}
		err := next.entries.Slide(journal(s, next.filter), anchor, rows)
		next.preview = nil
		if entry, ok := next.entries.Selected(); ok && previewWidth(c) > 0 && err == nil {
			next.preview, err = describe.Call(s.View, entry)
		}
		return func() pane.Msg {
			*p = next
			return nil
		}, err
	}
}

// journal lists the calls since the last reset that a filter selects.
func journal(s *pane.Snapshot, f filter.Filter) pane.List[engine.Entry] {
	return pane.List[engine.Entry]{
		Same: func(a, b engine.Entry) bool { return a.Seq == b.Seq },
		Scan: func(from *engine.Entry, backward bool, visit func(engine.Entry) bool) error {
			first, last := s.LastReset, s.Seq
			if backward {
				first, last = last, first
			}
			if from != nil {
				first = max(s.LastReset, min(from.Seq, s.Seq))
			}
			return s.Entries(first, last, func(e engine.Entry) bool {
				if !f.Call(e) {
					return s.Skip()
				}
				return visit(e)
			})
		},
	}
}

func (p *calls) View(c pane.Context) []string {
	side := previewWidth(c)
	list := p.listBox(c, c.Width-side, c.Height)
	if side == 0 {
		return list
	}
	title := "Call"
	if entry, ok := p.entries.Selected(); ok {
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
		return box.Draw(p.rows(c, width-ui.BoxColumns), width, height)
	case !p.filter.Empty():
		return box.DrawText(width, height, "", " No call matches. Press esc to clear the filter.")
	case c.URL != "":
		return box.DrawText(width, height, "", " No calls yet. A connector can reach the queue at "+c.URL+".")
	}
	return box.DrawText(width, height, "", " No calls yet. Start with --listen to let a connector call the queue.")
}

func (p *calls) rows(c pane.Context, width int) []string {
	summaries := mapped(p.entries.Rows, explain.Summarize)
	callers := mapped(summaries, func(s explain.Summary) string { return s.Who })
	callerWidth := max(min(ui.Widest(callers), width/6), len("caller"))
	callers = ui.Shorten(callers, callerWidth)
	table, subjects := ui.NewTable(width, mapped(summaries, func(s explain.Summary) string { return s.Subject }),
		ui.Column{Title: "#", Width: len(fmt.Sprint(c.Now.Newest)), Right: true},
		ui.Column{Title: "time", Width: 8, DropOrder: 1},
		ui.Column{Title: "caller", Width: callerWidth, DropOrder: 2},
		ui.Column{Title: "call", Width: 10},
		ui.Column{Title: "item or label"},
		ui.Column{Title: "result", Width: 20},
	)
	lines := []string{table.Heading()}
	for i, e := range p.entries.Rows {
		selected, s := i == p.entries.Cursor, summaries[i]
		lines = append(lines,
			table.Row(selected, fmt.Sprint(e.Seq), explain.Clock(e.At), callers[i], s.Method, subjects[i], result(e, s)))
	}
	return lines
}

// result also shows what the debugger did to the call.
func result(e engine.Entry, s explain.Summary) string {
	cell := s.Result
	if e.Refusal != nil {
		cell = ui.Bad.Render(cell)
	}
	if wire := e.Call.Wire; wire != nil && wire.Note != "" {
		cell += " " + ui.Warning.Render(text.Safe(wire.Note))
	}
	return cell
}
