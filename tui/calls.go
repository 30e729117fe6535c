package tui

import (
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// callsPane shows the journal, newest last.
type callsPane struct {
	table  window[engine.Entry]
	filter filter.Filter
	frozen bool
	reveal uint64
	// explaining gives the box at the bottom to the selected call, until the next command.
	explaining bool
}

func (*callsPane) name() string { return "calls" }

func (p *callsPane) reader(m *model) reading {
	next, rows := *p, max(1, m.paneHeight()-3)
	return func(l *look) (func(), error) {
		var anchor *engine.Entry
		if e, ok := next.table.selected(); ok {
			anchor = &e
		}
		if next.reveal != 0 {
			anchor, next.table.cursor = &engine.Entry{Seq: next.reveal}, rows/2
		}
		next.frozen, next.reveal = next.frozen && !next.table.toEnd, 0
		next.table.toEnd = !next.frozen
		var err error
		next.table, err = next.table.slide(anchor, rows, func(a, b engine.Entry) bool { return a.Seq == b.Seq },
			func(from *engine.Entry, backward bool, visit func(engine.Entry) bool) error {
				first, last := l.LastReset, l.Seq
				if backward {
					first, last = last, first
				}
				if from != nil {
					first = max(l.LastReset, min(from.Seq, l.Seq))
				}
				return l.Entries(first, last, func(e engine.Entry) bool {
					if !next.filter.Call(e) {
						return l.keepScanning()
					}
					return visit(e)
				})
			})
		return func() { *p = next }, err
	}
}

func (m *model) jumpToCall(seq uint64) {
	if seq < m.now.oldest {
		m.tell("Too old", fmt.Sprintf("The journal no longer holds call %d.", seq))
		return
	}
	*m.calls = callsPane{frozen: true, reveal: seq, explaining: true}
	m.show("calls")
}

func (p *callsPane) bindings() []binding {
	onSelected := func(act func(*model, engine.Entry)) func(*model) {
		return func(m *model) {
			if e, ok := p.table.selected(); ok {
				act(m, e)
			} else {
				m.tell("No call", "That key acts on the call under the cursor, and there is none.")
			}
		}
	}
	return append([]binding{
		key("enter", "open", "show the request, the answer and the rules", onSelected(func(m *model, e engine.Entry) {
			m.overlay = &pager{title: fmt.Sprint("Call ", e.Seq), lines: describeCall(e)}
		})),
		key("space", "freeze", "freeze the list, or follow it again", func(*model) { p.frozen = !p.frozen }),
		key("/", "filter", "filter the calls, as in op=sweep or refused", func(m *model) { m.askFilter(filter.Calls, &p.filter) }),
		key("r", "rewind", "show the queues as they were after the call", onSelected(func(m *model, e engine.Entry) {
			m.rewindTo(e.Seq)
			m.queues.reveal = e.Call.ID
			m.show("queues")
		})),
		key("b", "break", "set a breakpoint", func(m *model) { m.askCommand("break op=") }),
		key("f", "fault", "inject a fault", func(m *model) { m.askCommand("fault ") }),
		key("s", "save", "save the calls as a script", func(m *model) { m.askCommand("save calls.iq") }),
		key("esc", "", "clear the filter", func(*model) { p.filter = noFilter }),
	}, moving(&p.table, func() { p.frozen, p.explaining = true, true })...)
}

func (p *callsPane) view(m *model, width, height int) []string {
	const method, result = 10, 19
	number, who, rules := len(fmt.Sprint(m.now.newest)), min(width/8, 24), max(width/5-2, 8)
	clock := 9 * min(width/100, 1)
	subject := min(width-4-number-clock-who-method-result-rules-6, 70)
	cells := func(seq, at string, s explain.Summary) string {
		return fmt.Sprint(fitRight(seq, number), " ", fit(at, clock), fit(s.Who, who), " ", fit(s.Method, method), " ",
			fitMiddle(s.Subject, subject), " ", fit(s.Result, result), " ", s.Rules)
	}
	lines := []string{dim.Render(" " + cells("#", "time", explain.Summary{Who: "connector", Method: "call", Subject: "item or label", Result: "result", Rules: "rules"}))}
	for i, e := range p.table.rows {
		s := explain.Summarize(e)
		if s.Rules = dim.Render(s.Rules); e.Refusal != nil {
			s.Result = red.Render(s.Result)
		}
		if wire := e.Call.Wire; wire != nil && wire.Note != "" {
			s.Rules = yellow.Render(text.Safe(wire.Note)) + " " + s.Rules
		}
		lines = append(lines, row(i == p.table.cursor, cells(fmt.Sprint(e.Seq), explain.Clock(e.At), s), width-4))
	}
	frame := box{title: "Calls", corner: green.Render("following")}
	if p.frozen {
		frame.corner = yellow.Render("frozen")
	}
	if !p.filter.Empty() {
		frame.title += " /" + p.filter.String()
	}
	if len(p.table.rows) == 0 {
		lines = append(lines, "", " No calls to show. Start with --listen and point a connector here.")
	}
	return frame.draw(lines, width, height)
}
