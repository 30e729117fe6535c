package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim"
)

func (p *simPane) view(_ *model, width, height int) []string {
	if p.run == nil {
		return box{title: "Simulator"}.draw(wrap([]string{"",
			" Days of a connector's life in seconds: the real queue, a repository that changes, and workers that crash. A seed decides everything, so a run repeats.",
			"", " Press s to choose a strategy, and perhaps a bug for the doctor to find."}, width-4), width, height)
	}
	run, c := p.run, p.config
	workersHeight := min(len(run.now.Workers)+2, max(3, height/2))
	var workers []string
	first, end := around(run.worker, len(run.now.Workers), workersHeight-2)
	for i := first; i < end; i++ {
		w := run.now.Workers[i]
		holds := ""
		if len(w.Holds) > 0 {
			holds = fmt.Sprintf("holds %d: %s", len(w.Holds), strings.Join(w.Holds, " "))
		}
		workers = append(workers, row(i == run.worker, " "+fit(w.Name, 11)+fit(cmp.Or(w.Doing, dim.Render("idle")), 22)+holds, width-4))
	}
	frame := box{title: fmt.Sprintf("%s, seed %d", c.Strategy, c.Seed), foot: p.verdict(),
		corner: fmt.Sprintf("%s · %s", text.Rough(run.now.Elapsed), text.Count(run.now.Calls, "call"))}
	if c.Bug != 0 {
		frame.title += ", bug " + c.Bug.String()
	}
	var backlog []series
	var legend []string
	for _, status := range engine.Statuses()[:3] {
		backlog = append(backlog, series{byStatus[status], statusGlyphs[status], func(s sim.Snapshot) int { return s.Backlog[status] }})
		legend = append(legend, byStatus[status].Render(fmt.Sprint(statusGlyphs[status], status.String()[:3], " ", run.now.Backlog[status])))
	}
	stale := []series{{accent, "█", func(s sim.Snapshot) int { return s.Stale }}}
	return append(beside(
		chart(box{title: "Backlog", foot: strings.Join(legend, " ")}, run.past, backlog, width/2, height-workersHeight),
		chart(box{title: "Stale", foot: fmt.Sprintf("%d of %d documents", run.now.Stale, run.now.Documents)}, run.past, stale, width-width/2, height-workersHeight)),
		frame.draw(workers, width, workersHeight)...)
}

func (p *simPane) verdict() string {
	now := p.run.now
	switch {
	case len(now.Violations) > 0:
		return red.Render("✗ " + now.Violations[0].Message)
	case now.Done:
		return green.Render("✓ finished: the index equals the repository")
	}
	state := map[bool]string{false: "paused", true: "playing"}[p.run.playing] + fmt.Sprintf(", speed %d of %d", p.speed+1, len(simSpeeds))
	if now.Down {
		return yellow.Render("repository down") + " · " + state
	} else if now.Calm {
		return "no more changes · " + state
	}
	return state
}

type series struct {
	style lipgloss.Style
	glyph string
	value func(sim.Snapshot) int
}

// chart stacks the series over the whole run. Where samples must share a column, it shows their highest.
func chart(frame box, past []sim.Snapshot, all []series, width, height int) []string {
	sum := func(s sim.Snapshot) (total int) {
		for _, one := range all {
			total += one.value(s)
		}
		return total
	}
	rows, highest, columns := max(1, height-2), 1, make([]sim.Snapshot, min(len(past), width-4))
	for i := range columns {
		shared := past[i*len(past)/len(columns) : (i+1)*len(past)/len(columns)]
		columns[i] = slices.MaxFunc(shared, func(a, b sim.Snapshot) int { return sum(a) - sum(b) })
		highest = max(highest, sum(columns[i]))
	}
	if len(past) > 0 {
		frame.title += ", " + text.Rough(past[len(past)-1].Elapsed-past[0].Elapsed)
	}
	lines := make([]string, rows)
	for _, s := range columns {
		filled, total := 0, 0
		for _, one := range all {
			glyph := one.style.Render(one.glyph)
			for total += one.value(s); filled < (total*rows+highest-1)/highest; filled++ {
				lines[filled] += glyph
			}
		}
		for ; filled < rows; filled++ {
			lines[filled] += " "
		}
	}
	slices.Reverse(lines)
	frame.corner = dim.Render("max " + text.Number(highest))
	return frame.draw(lines, width, height)
}
