package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
)

// doctorPane shows the stage's findings.
type doctorPane struct {
	static
	// The cursor follows a finding, since new ones may sort before it.
	mistake, source string
	visits          int // Enter goes through the finding's calls in turn
	ignored         []string
	ignoreChanges   int
}

func (*doctorPane) name() string { return "doctor" }

func (p *doctorPane) cursor(m *model) int {
	return max(0, slices.IndexFunc(m.findings, func(f doctor.Finding) bool { return f.Name == p.mistake && f.Source == p.source }))
}

func (p *doctorPane) bindings() []binding {
	onSelected := func(by int, act func(*model, doctor.Finding)) func(*model) {
		return func(m *model) {
			if len(m.findings) == 0 {
				m.tell("No finding", "That key acts on a finding, and there is none.")
				return
			}
			f := m.findings[max(0, min(p.cursor(m)+by, len(m.findings)-1))]
			p.mistake, p.source = f.Name, f.Source
			act(m, f)
		}
	}
	moved := func(*model, doctor.Finding) { p.visits = 0 }
	return []binding{
		key("enter", "go to call", "go to the call that shows the finding; again for the next", onSelected(0, func(m *model, f doctor.Finding) {
			m.jumpToCall(f.Calls[p.visits%len(f.Calls)])
			p.visits++
		})),
		key("w", "why", "ask why about its first item", onSelected(0, func(m *model, f doctor.Finding) {
			if len(f.Items) == 0 {
				m.tell("No item", "This finding is about labels, not about an item.")
				return
			}
			m.run(command("source", f.Source), command("why", f.Items[0]))
		})),
		key("i", "ignore", "ignore findings of that name", onSelected(0, func(m *model, f doctor.Finding) { m.run("ignore " + f.Name) })),
		key("I", "", "stop ignoring one", func(m *model) {
			if len(p.ignored) == 0 {
				m.tell("Nothing ignored", "No finding is ignored.")
				return
			}
			m.run(fmt.Sprintf("ignore %s off", p.ignored[0]))
		}),
		key("down j", "", "next finding", onSelected(1, moved)),
		key("up k", "", "finding before", onSelected(-1, moved)),
	}
}

func (p *doctorPane) view(m *model, width, height int) []string {
	frame := box{title: "Findings"}
	if len(p.ignored) > 0 {
		frame.corner = dim.Render("ignoring " + strings.Join(p.ignored, ", "))
	}
	if len(m.findings) == 0 {
		return frame.draw(wrap([]string{"", " " + green.Render("No findings."), "",
			" The doctor reads every call, and watches for 13 mistakes that connectors make. To see one, press 5 and plant a bug in a simulation."}, width-4), width, height)
	}
	cursor := p.cursor(m)
	first, end := around(cursor, len(m.findings), max(1, height/4))
	var lines []string
	for i := first; i < end; i++ {
		f, style := m.findings[i], yellow
		if f.Severity == "error" {
			style = red
		}
		lines = append(lines, row(i == cursor, fmt.Sprint(" ", style.Render(fit(f.Severity, 9)), fit(f.Name, 20), fit(text.Count(f.ItemCount, "item"), 15), text.Safe(f.Source)), width-4))
	}
	frame.foot = fmt.Sprintf("%d of %d", cursor+1, len(m.findings))
	detail := doctor.Lines(m.findings[cursor : cursor+1])[1:]
	for i := range detail {
		detail[i] = strings.TrimSpace(detail[i])
	}
	return append(frame.draw(lines, width, len(lines)+2),
		box{title: m.findings[cursor].Name}.draw(wrap(slices.Insert(detail, len(detail)-1, ""), width-4), width, height-len(lines)-2)...)
}
