package panes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/model"
	"github.com/indexq/indexq/tui/internal/ui"
)

func (p *simulator) View() []string {
	if !p.Simulated {
		return p.scenariosBox()
	}
	now := p.latest()
	statuses := []queue.Status{queue.Error, queue.Modified, queue.NewItem}
	legend := ui.Map(statuses, func(status queue.Status) string {
		return fmt.Sprint(statusGlyph(status), status.String()[:3], " ", now.Backlog[status])
	})
	backlog := ui.Chart{
		Box:    ui.Box{Title: "Items to index", BottomRight: strings.Join(legend, " ")},
		Glyphs: ui.Map(statuses, statusGlyph),
	}
	stale := ui.Chart{
		Box:    ui.Box{Title: "Stale documents", BottomRight: fmt.Sprintf("now %d of %d", now.Stale, now.Documents)},
		Glyphs: []string{ui.Accent.Render("█")},
	}
	for _, s := range p.samples {
		counts := ui.Map(statuses, func(status queue.Status) int { return s.Backlog[status] })
		backlog.Samples = append(backlog.Samples, ui.Sample{At: s.Elapsed, Values: counts})
		stale.Samples = append(stale.Samples, ui.Sample{At: s.Elapsed, Values: []int{s.Stale}})
	}
	height := p.Height - p.workersHeight()
	return append(ui.Beside(backlog.Draw(p.Width/2, height), stale.Draw(p.Width-p.Width/2, height)), p.workersBox()...)
}

func (p *simulator) scenariosBox() []string {
	width := p.Width - ui.BoxColumns
	lines := ui.Wrap(width, "Days of a connector's life in seconds: the real queue, a repository that changes, and "+
		"workers that crash. The same seed always gives the same run.", "")
	for i, s := range scenarios {
		line := fmt.Sprint(" ", ui.Accent.Bold(true).Render(strings.ToUpper(s.key)), "  ", s.title)
		lines = append(lines, ui.Row(i == p.scenario, line, width))
	}
	return ui.Box{Title: "Simulator"}.Draw(lines, p.Width, p.Height)
}

func (p *simulator) workers() ui.Rows[model.Activity] {
	return ui.Rows[model.Activity]{All: p.latest().Workers, Cursor: p.worker}
}

// workersHeight leaves the charts the larger part.
func (p *simulator) workersHeight() int {
	return min(len(p.latest().Workers)+ui.BoxLines, max(3, p.Height*2/5))
}

func (p *simulator) Click(_, y int) {
	if p.Simulated {
		workers, height := p.workers(), p.workersHeight()
		workers.Select(y-(p.Height-height+1), height-ui.BoxLines)
		p.worker = workers.Cursor
	}
}

func (p *simulator) workersBox() []string {
	now, height := p.latest(), p.workersHeight()
	box := ui.Box{
		Title:       fmt.Sprintf("%s, seed %d", p.config.Strategy, p.config.Seed),
		TopRight:    text.Rough(now.Elapsed) + " · " + text.Count(now.Calls, "call"),
		BottomRight: p.state(),
	}
	if p.config.Bug != "" {
		box.Title += ", bug " + p.config.Bug.String()
	}
	return box.Draw(p.workers().Visible(height-ui.BoxLines).Lines(p.Width-ui.BoxColumns, workerLine), p.Width, height)
}

func workerLine(worker model.Activity) string {
	line := " " + ui.Fit(worker.Name, 11) + ui.Fit(cmp.Or(worker.Doing, ui.Dim.Render("idle")), 22)
	if len(worker.Holds) > 0 {
		line += fmt.Sprintf("holds %d: %s", len(worker.Holds), strings.Join(worker.Holds, " "))
	}
	return line
}

func (p *simulator) state() string {
	now, state := p.latest(), "paused"
	if p.playing {
		state = "playing"
	}
	state += fmt.Sprintf(", speed %d of %d", p.speed+1, len(simulatorSpeeds))
	switch {
	case len(now.Violations) > 0:
		return ui.Bad.Render("✗ " + now.Violations[0].Message)
	case now.Done:
		return ui.Good.Render("✓ finished: the index equals the repository")
	case now.Down:
		return ui.Warning.Render("repository down") + " · " + state
	case now.Calm:
		return "no more changes · " + state
	}
	return state
}
