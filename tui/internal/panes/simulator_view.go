package panes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/model"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

func (p *simulator) View(c pane.Context) []string {
	if p.run == nil {
		return p.scenariosBox(c)
	}
	chartHeight := c.Height - p.run.workersHeight(c)
	charts := ui.Beside(
		p.run.backlogChart().Draw(c.Width/2, chartHeight),
		p.run.staleChart().Draw(c.Width-c.Width/2, chartHeight))
	return append(charts, p.workersBox(c)...)
}

// workersHeight leaves the charts the larger part.
func (s *simulation) workersHeight(c pane.Context) int {
	return min(len(s.now().Workers)+ui.BoxLines, max(3, c.Height*2/5))
}

func (s *simulation) visibleWorkers(c pane.Context) (first, end int) {
	return ui.Around(s.worker, len(s.now().Workers), s.workersHeight(c)-ui.BoxLines)
}

func (s *simulation) click(c pane.Context, at pane.Click) {
	first, end := s.visibleWorkers(c)
	if row := first + at.Y - (c.Height - s.workersHeight(c) + 1); row >= first && row < end {
		s.worker = row
	}
}

func (p *simulator) workersBox(c pane.Context) []string {
	now := p.run.now()
	var lines []string
	first, end := p.run.visibleWorkers(c)
	for i := first; i < end; i++ {
		worker := now.Workers[i]
		line := " " + ui.Fit(worker.Name, 11) + ui.Fit(cmp.Or(worker.Doing, ui.Dim.Render("idle")), 22)
		if len(worker.Holds) > 0 {
			line += fmt.Sprintf("holds %d: %s", len(worker.Holds), strings.Join(worker.Holds, " "))
		}
		lines = append(lines, ui.Row(i == p.run.worker, line, c.Width-ui.BoxColumns))
	}
	box := ui.Box{
		Title:       fmt.Sprintf("%s, seed %d", p.config.Strategy, p.config.Seed),
		TopRight:    text.Rough(now.Elapsed) + " · " + text.Count(now.Calls, "call"),
		BottomRight: p.status(),
	}
	if p.config.Bug != "" {
		box.Title += ", bug " + p.config.Bug.String()
	}
	return box.Draw(lines, c.Width, p.run.workersHeight(c))
}

func (p *simulator) status() string {
	now, state := p.run.now(), "paused"
	if p.run.playing {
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

func (s *simulation) chartSamples(values func(model.Snapshot) []int) []ui.Sample {
	return mapped(s.samples, func(one model.Snapshot) ui.Sample { return ui.Sample{At: one.Elapsed, Values: values(one)} })
}

func (s *simulation) backlogChart() ui.Chart {
	statuses := []queue.Status{queue.Error, queue.Modified, queue.NewItem}
	glyph := func(status queue.Status) string { return ui.StatusStyle(status).Render(ui.StatusGlyph(status)) }
	legend := mapped(statuses, func(status queue.Status) string {
		return fmt.Sprint(glyph(status), status.String()[:3], " ", s.now().Backlog[status])
	})
	return ui.Chart{
		Box:    ui.Box{Title: "Items to index", BottomRight: strings.Join(legend, " ")},
		Glyphs: mapped(statuses, glyph),
		Samples: s.chartSamples(func(one model.Snapshot) []int {
			return mapped(statuses, func(status queue.Status) int { return one.Backlog[status] })
		}),
	}
}

func (s *simulation) staleChart() ui.Chart {
	now := s.now()
	return ui.Chart{
		Box:     ui.Box{Title: "Stale documents", BottomRight: fmt.Sprintf("now %d of %d", now.Stale, now.Documents)},
		Glyphs:  []string{ui.Accent.Render("█")},
		Samples: s.chartSamples(func(one model.Snapshot) []int { return []int{one.Stale} }),
	}
}
