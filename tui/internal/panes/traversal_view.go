package panes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/figure"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

func (p *traversal) View(c pane.Context) []string {
	f := p.figure(c)
	f.Rows = mapped(p.documents.Rows, func(d document) figure.Row {
		return figure.Row{Name: d.name(), Item: d.Item, Presence: d.presence}
	})
	return f.Draw()
}

// figure has all but the rows.
func (p *traversal) figure(c pane.Context) figure.Figure {
	f := figure.Figure{
		Width:      c.Width,
		Height:     c.Height,
		Now:        c.Now.Time,
		Motion:     p.motion,
		Progress:   p.progress,
		Own:        p.state,
		Labels:     p.labels,
		Cursor:     p.documents.Cursor,
		Repository: "documents",
		Counted:    p.counted,
		Total:      p.total,
		Empty:      "The queue is empty.",
	}
	if len(f.Labels) == 0 {
		f.Labels = []engine.Counts{{}} // no call has named one yet
	}
	if c.Presenting {
		f.Cursor = -1
	}
	switch {
	case p.repository == unseenRepository && p.watching(c):
		f.Repository = "ids seen"
	case p.repository == folderRepository:
		f.Repository = text.Safe(c.App.Folder.Path)
		f.Footnote = "On disk: " + ui.Dim.Render("not compared yet")
	}
	if p.changes.known(c) && p.repository == folderRepository {
		f.Footnote = "On disk: " + p.changes.Summary()
	}
	const narrationFromHeight = 20
	underWay := p.state.Phase != traverse.Idle && !c.Presenting && c.Height >= narrationFromHeight
	if next := "Next: " + p.state.Narration(); underWay && f.Footnote == "" && ui.Width(next) < c.Width {
		f.Footnote = ui.Dim.Render(next)
	}
	if hidden := p.total - len(p.documents.Rows); hidden > 0 && p.filter.Empty() && !p.counted {
		f.Below = ui.Dim.Render("+" + text.Number(hidden) + " more")
	}
	if p.state.Phase == traverse.Push && !p.state.Single && f.Below == "" {
		f.Below = ui.Dim.Render(text.Number(p.state.Pushed) + " of " + text.Number(len(p.state.Listing)) + " pushed")
	}
	if p.playing {
		f.Status = ui.Good.Render(fmt.Sprintf("playing, %d/s", traversalSpeeds[p.speed]))
	} else if p.state.Label != "" && !c.Presenting {
		f.Status = ui.Dim.Render(fmt.Sprintf("paused, %d/s", traversalSpeeds[p.speed]))
	}
	if !p.filter.Empty() {
		f.Footnote = ui.Warning.Render("/" + p.filter.String())
		f.Empty = "No document matches. Press esc to clear the filter."
	}
	return f
}

// chooseLabels returns the traversal's two labels or else the fullest, in byte order, so that neither changes its side.
func chooseLabels(all []engine.Counts, progress traverse.Progress, builtIn bool) (chosen []engine.Counts) {
	slices.SortStableFunc(all, func(a, b engine.Counts) int { return cmp.Compare(b.Total(), a.Total()) })
	names := []string{progress.Filling, progress.Old}
	if builtIn {
		names = []string{"A", "B"}
	}
	for _, label := range all {
		names = append(names, label.Queue)
	}
	for _, name := range names {
		isNamed := func(label engine.Counts) bool { return label.Queue == name }
		if name == "" || len(chosen) == 2 || slices.ContainsFunc(chosen, isNamed) {
			continue
		}
		label := engine.Counts{Queue: name}
		if i := slices.IndexFunc(all, isNamed); i >= 0 {
			label = all[i]
		}
		chosen = append(chosen, label)
	}
	slices.SortFunc(chosen, func(a, b engine.Counts) int { return cmp.Compare(a.Queue, b.Queue) })
	return chosen
}
