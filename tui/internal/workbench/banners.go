package workbench

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/ui"
)

// banners are the lines for what must never go unnoticed.
func (m *model) banners() (lines []string) {
	add := func(name, says string) {
		lines = append(lines, ui.Fit(" "+ui.Warning.Reverse(true).Render(name)+" "+says, m.terminal.width))
	}
	w := m.current
	if held := w.debugging.Held; len(held) > 0 {
		add(fmt.Sprint("HELD ", len(held)), script.Format(held[0].Call)+" · "+w.debugging.forecast)
	}
	if w.busy {
		add("BUSY", progress(w.largeCall)+" · Z cancels it")
	}
	if w.rewoundTo != nil {
		add("REWOUND", fmt.Sprintf("after call %d of %d, read only · [ ] move · esc returns", *w.rewoundTo, w.now.Newest))
	}
	if active := w.debugging.active(); len(active) > 0 {
		add(fmt.Sprint("ACTIVE ", len(active)), strings.Join(active, " · "))
	}
	if w.debugging.hint != "" {
		add("HINT", "A connector polls ACCEPTED items for ever. Try :set accepted-hold 4h")
	}
	if m.endpoint.exposed {
		add("OPEN", "Other machines can reach this server, and delete everything in it")
	}
	return lines
}

func progress(work engine.Work) string {
	if work.Total == 0 {
		return fmt.Sprintf("%s: %s so far", work.Op, text.Count(work.Done, "item"))
	}
	return fmt.Sprintf("%s: %s of %s", work.Op, text.Number(work.Done), text.Count(work.Total, "item"))
}

// active lists the faults and breakpoints that are in force.
func (d debugging) active() (all []string) {
	for _, fault := range d.Faults {
		all = append(all, fmt.Sprintf("fault %s (%s)", fault, text.Count(fault.Hits, "hit")))
	}
	for _, breakpoint := range d.Breakpoints {
		all = append(all, strings.TrimSpace("break "+breakpoint.String()))
	}
	if d.Stepping {
		all = append(all, "break at the next request")
	}
	return all
}
