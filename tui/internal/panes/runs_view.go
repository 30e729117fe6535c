package panes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// besideFromWidth is the width from which a run's calls stand beside the list of runs, and not below it.
const besideFromWidth = 110

func (p *runs) View(c pane.Context) []string {
	switch {
	case p.showsDiff(c):
		return p.diff.View(c)
	case c.Status.Mode == harness.UnderTest && !c.InStory:
		return seedsBox(c.Status.Test, c.Width, c.Height)
	case len(runsOnScreen(c)) == 0 && c.InStory:
		return ui.Box{Title: "Story"}.DrawText(c.Width, c.Height, "", " The repository is being built.")
	case len(runsOnScreen(c)) == 0:
		return ui.Box{Title: "Runs"}.DrawText(c.Width, c.Height, "",
			" Press C to run your connector once, or ctrl+t to test it against changes and faults.")
	}
	list := p.list(c)
	box := ui.Box{Title: "Runs"}
	if c.InStory {
		box = ui.Box{Title: fmt.Sprint("Story of seed ", c.Status.Story.Seed), TopRight: describe.TestHeadline(c.Status)}
	}
	if list.hidden > 0 {
		box.BottomRight = ui.Dim.Render("↑ ↓ for " + text.Count(list.hidden, "more line"))
	}
	drawn := box.Draw(mapped(list.lines, func(l listLine) string { return l.text }), list.width, list.height)
	if list.width < c.Width {
		return ui.Beside(drawn, p.detail(c, c.Width-list.width, c.Height))
	}
	return append(drawn, p.detail(c, c.Width, c.Height-list.height)...)
}

// runList is the box that lists the runs, with the lines that fit into it.
type runList struct {
	lines         []listLine
	hidden        int
	width, height int
}

type listLine struct {
	text string
	at   runCursor
}

func (p *runs) list(c pane.Context) runList {
	list := runList{width: c.Width, height: c.Height}
	if c.Width >= besideFromWidth {
		list.width = c.Width * 45 / 100
	}
	all, at := runsOnScreen(c), p.cursor(c)
	first, end := ui.Around(at.run, len(all), c.Height)
	for i := first; i < end; i++ {
		list.lines = append(list.lines, runLines(all[i], i, at, list.width-ui.BoxColumns)...)
	}
	if list.width == c.Width {
		list.height = max(3, min(len(list.lines)+ui.BoxLines, c.Height*3/5))
	}
	// As much as fits of the run under the cursor is shown, and the cursor's own line in any case.
	room := list.height - ui.BoxLines
	cursorLine := slices.IndexFunc(list.lines, func(l listLine) bool { return l.at == at })
	runEnd := cursorLine
	for runEnd < len(list.lines) && list.lines[runEnd].at.run == at.run {
		runEnd++
	}
	top := max(0, min(cursorLine, runEnd-room))
	list.hidden = max(0, len(list.lines)-room)
	list.lines = list.lines[top:min(len(list.lines), top+room)]
	return list
}

func (p *runs) click(c pane.Context, at pane.Click) {
	if len(runsOnScreen(c)) == 0 {
		return
	}
	if list := p.list(c); at.X < list.width && at.Y >= 1 && at.Y <= len(list.lines) {
		p.chosen = &list.lines[at.Y-1].at
	}
}

// runLines lists the differences only of the run under the cursor.
func runLines(run harness.Run, number int, cursor runCursor, width int) (lines []listLine) {
	const indent = 11
	add := func(style ui.Style, paragraphs ...string) {
		for _, line := range ui.Wrap(width-1-indent, paragraphs...) {
			start, selected := "", false
			if len(lines) == 0 {
				start, selected = runMark(run)+" "+ui.Bold.Render(run.Title), cursor == runCursor{run: number}
			}
			row := ui.Row(selected, ui.Fit(start, indent)+style.Render(line), width)
			lines = append(lines, listLine{row, runCursor{run: number}})
		}
	}
	add(ui.Plain, run.Before...)
	if run.Fault != "" {
		add(ui.Warning, "fault: "+run.Fault)
	}
	style := ui.Dim
	if hasTrouble(run) || run.DifferenceCount > 0 {
		style = ui.Bad
	}
	add(style, describe.RunInBrief(run))
	if cursor.run != number {
		return lines
	}
	for i, d := range run.Differences {
		at := runCursor{number, i + 1}
		line := strings.Repeat(" ", indent) + ui.Bad.Render(d.Kind.String()) + " " + d.Name
		lines = append(lines, listLine{ui.Row(at == cursor, line, width), at})
	}
	return lines
}

// runMark is a tick only where the index is known to be right.
func runMark(run harness.Run) string {
	switch {
	case !run.Ended:
		return ui.Warning.Render("●")
	case hasTrouble(run) || run.DifferenceCount > 0:
		return ui.Bad.Render("✗")
	case run.Compared == "":
		return "·"
	}
	return ui.Good.Render("✓")
}

// detail shows the seeds that go on after a story has passed, the two sides of a difference, or the calls of a run.
func (p *runs) detail(c pane.Context, width, height int) []string {
	run, d := p.selected(c)
	storyIsOver := c.InStory && (c.Status.Test.Running || c.Status.Test.Report != nil && c.Status.Test.Report.OK)
	switch {
	case storyIsOver && p.chosen == nil:
		return seedsBox(c.Status.Test, width, height)
	case d != nil && d.Want != nil:
		want, got := fromFirstDifference(d.Want, d.Got)
		return ui.Beside(
			preview("In the repository", want, width/2, height),
			preview("In the index", got, width-width/2, height),
		)
	}
	box := ui.Box{Title: "Calls and output of " + run.Title, TopRight: ui.Good.Render("running")}
	switch {
	case run.EndedWell:
		box.TopRight = run.Ending
	case run.Ended:
		box.TopRight = ui.Bad.Render(run.Ending)
	case len(p.held) > 0:
		box.TopRight = ui.Warning.Render("held")
	}
	rows := mostTelling(p.calls, max(1, height-ui.BoxLines-len(p.held)))
	if len(rows) < len(p.calls) {
		box.BottomRight = ui.Dim.Render("enter shows all")
	}
	if printed := linesPrinted(*run, c); printed > app.OutputHead+app.OutputTail {
		box.BottomLeft = ui.Warning.Render(text.Count(printed, "line") + " of output")
	}
	lines := callLines(c, rows, -1, width-ui.BoxColumns)[1:]
	for _, call := range p.held {
		s := explain.Summarize(queue.Entry{Call: call})
		lines = append(lines, ui.Warning.Bold(true).Render(fmt.Sprintf(" → %s %s is held", s.Method, s.Subject)))
	}
	if len(lines) == 0 {
		return box.DrawText(width, height, " No call and no output.")
	}
	return box.Draw(lines, width, height)
}

func linesPrinted(run harness.Run, c pane.Context) int {
	if run.Ended {
		return int(run.End.Line - run.Start.Line)
	}
	return int(c.App.Output.Printed() - run.Start.Line)
}

// mostTelling keeps so many rows, in their order: the last, then those that a fault struck, then output and refusals,
// and of each kind the newest.
func mostTelling(rows []callRow, n int) []callRow {
	if len(rows) <= n {
		return rows
	}
	weight := func(r callRow) int {
		switch {
		case r.compare(rows[len(rows)-1]) == 0:
			return 3
		case r.Call.Facts().Fault != "":
			return 2
		case r.isOutput() || r.Refusal != nil:
			return 1
		}
		return 0
	}
	kept := slices.SortedStableFunc(slices.Values(rows), func(a, b callRow) int { return weight(a) - weight(b) })
	return slices.SortedFunc(slices.Values(kept[len(kept)-n:]), callRow.compare)
}

// fromFirstDifference leaves out the lines with which two long texts both begin.
func fromFirstDifference(a, b []string) (_, _ []string) {
	const context = 1
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same <= context+1 {
		return a, b
	}
	note := []string{ui.Dim.Render("… " + text.Count(same-context, "equal line"))}
	return slices.Concat(note, a[same-context:]), slices.Concat(note, b[same-context:])
}

func seedsBox(test harness.TestStatus, width, height int) []string {
	box := ui.Box{Title: "Seeds and their hazards", TopRight: text.Count(test.Runs, "run")}
	if len(test.Started) == 0 && test.Running {
		return box.DrawText(width, height, "", " The connector first runs alone, on a small and plain repository.")
	}
	states := map[harness.SeedState]string{
		harness.SeedRunning: ui.Warning.Render("● running"),
		harness.SeedPassed:  ui.Good.Render("✓ passed "),
		harness.SeedFailed:  ui.Bad.Render("✗ failed "),
		harness.SeedStopped: ui.Dim.Render("· stopped"),
	}
	seeds := test.Started[max(0, len(test.Started)-(height-ui.BoxLines)):]
	return box.Draw(mapped(seeds, func(seed harness.SeedStatus) string {
		return fmt.Sprintf("%3d %s  %s", seed.Seed, states[seed.State], strings.Join(seed.Hazards, ", "))
	}), width, height)
}
