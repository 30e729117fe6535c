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
	"github.com/indexq/indexq/tui/internal/ui"
)

// besideFromWidth is the width from which a run's calls stand beside the list of runs, and not below it.
const besideFromWidth = 110

func (p *runs) View() []string {
	switch {
	case p.Connector == nil:
		return ui.Box{Title: "Diff"}.Notice(p.Width, p.Height,
			"Press . to compare the index with a listing of your repository: a folder, or a file with one id a "+
				"line, CSV or JSON Lines. Each item that is missing, extra or stale is listed with its cause.")
	case p.Status.Mode == harness.UnderTest && !p.InStory:
		return seedsBox(p.Status.Test, p.Width, p.Height)
	case len(p.all()) == 0 && p.InStory:
		return ui.Box{Title: "Story"}.Notice(p.Width, p.Height, "The repository is being built.")
	case len(p.all()) == 0:
		return ui.Box{Title: "Runs"}.Notice(p.Width, p.Height,
			"Press C to run your connector once, or ctrl+t to test it against changes and faults.")
	}
	list := p.list()
	box := ui.Box{Title: "Runs"}
	if p.InStory {
		box = ui.Box{Title: fmt.Sprint("Story of seed ", p.Status.Story.Seed), TopRight: describe.TestHeadline(p.Status)}
	}
	if list.hidden > 0 {
		box.BottomRight = ui.Dim.Render("↑ ↓ for " + text.Count(list.hidden, "more line"))
	}
	drawn := box.Draw(ui.Map(list.lines, func(l listLine) string { return l.text }), list.width, list.height)
	if list.width < p.Width {
		return ui.Beside(drawn, p.detail(p.Width-list.width, p.Height))
	}
	return append(drawn, p.detail(p.Width, p.Height-list.height)...)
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

func (p *runs) list() runList {
	list := runList{width: p.Width, height: p.Height}
	if p.Width >= besideFromWidth {
		list.width = p.Width * 45 / 100
	}
	all, at := p.all(), p.cursor()
	shown := ui.Rows[harness.Run]{All: all, Cursor: at.run}.Visible(p.Height)
	for i, run := range shown.All {
		list.lines = append(list.lines, runLines(run, at.run-shown.Cursor+i, at, list.width-ui.BoxColumns)...)
	}
	if list.width == p.Width {
		list.height = max(3, min(len(list.lines)+ui.BoxLines, p.Height*3/5))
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

func (p *runs) Click(x, y int) {
	if len(p.all()) == 0 {
		return
	}
	if list := p.list(); x < list.width && y >= 1 && y <= len(list.lines) {
		p.chosen = &list.lines[y-1].at
	}
	p.Panel.Clear()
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
func (p *runs) detail(width, height int) []string {
	run, d := p.selected()
	storyIsOver := p.InStory && (p.Status.Test.Running || p.Status.Test.Report != nil && p.Status.Test.Report.OK)
	switch {
	case storyIsOver && p.chosen == nil:
		return seedsBox(p.Status.Test, width, height)
	case d != nil && d.Want != nil:
		want, got := fromFirstDifference(d.Want, d.Got)
		return ui.Beside(
			preview("In the repository", want, width/2, height),
			preview("In the index", got, width-width/2, height),
		)
	}
	box := ui.Box{Title: "Calls and output of " + run.Title, TopRight: ui.Good.Render("running")}
	held, lastLine := p.Now.Held, p.App.Output.Printed()
	if run.Ended {
		lastLine = run.End.Line
	}
	if run.Ended || p.RewoundTo != nil {
		held = nil
	}
	switch {
	case run.EndedWell:
		box.TopRight = run.Ending
	case run.Ended:
		box.TopRight = ui.Bad.Render(run.Ending)
	case len(held) > 0:
		box.TopRight = ui.Warning.Render("held")
	}
	all := wrapOutput(p.lastCalls.All, width-ui.BoxColumns-len(fmt.Sprint(p.Now.Newest, "  > ")))
	rows := mostTelling(all, max(1, height-ui.BoxLines-len(held)))
	if len(rows) < len(all) {
		box.BottomRight = ui.Dim.Render("enter shows all")
	}
	if printed := int(lastLine - run.Start.Line); printed > app.OutputHead+app.OutputTail {
		box.BottomLeft = ui.Warning.Render(text.Count(printed, "line") + " of output")
	}
	lines := p.callTable(ui.Rows[callRow]{All: rows, Cursor: -1}, width-ui.BoxColumns)[1:]
	for _, request := range held {
		s := explain.Summarize(queue.Entry{Call: request.Call})
		lines = append(lines, ui.Warning.Bold(true).Render(fmt.Sprintf(" → %s %s is held", s.Method, s.Subject)))
	}
	if len(lines) == 0 {
		return box.DrawText(width, height, " No call and no output.")
	}
	return box.Draw(lines, width, height)
}

// wrapOutput gives a long line of output a few rows.
func wrapOutput(rows []callRow, width int) (wrapped []callRow) {
	const mostRows = 4
	for _, row := range rows {
		for _, line := range ui.Wrap(width, ui.Truncate(outputText(row.output), mostRows*width)) {
			row.output.Text, row.output.LeftOut = line, 0
			wrapped = append(wrapped, row)
		}
	}
	return wrapped
}

// mostTelling keeps so many rows, in their order: the last, then those that a fault struck, then output and refusals,
// and of each kind the newest.
func mostTelling(rows []callRow, n int) []callRow {
	if len(rows) <= n {
		return rows
	}
	weight := func(r callRow) int {
		switch {
		case r.same(rows[len(rows)-1]):
			return 3
		case r.Call.Facts().Fault != "":
			return 2
		case r.isOutput() || r.Refusal != nil:
			return 1
		}
		return 0
	}
	kept := slices.SortedStableFunc(slices.Values(rows), func(a, b callRow) int { return weight(a) - weight(b) })
	return slices.SortedStableFunc(slices.Values(kept[len(kept)-n:]), callRow.compare)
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
		return box.Notice(width, height, "The connector first runs alone, on a small and plain repository.")
	}
	states := map[harness.SeedState]string{
		harness.SeedRunning: ui.Warning.Render("● running"),
		harness.SeedPassed:  ui.Good.Render("✓ passed "),
		harness.SeedFailed:  ui.Bad.Render("✗ failed "),
		harness.SeedStopped: ui.Dim.Render("· stopped"),
	}
	seeds := test.Started[max(0, len(test.Started)-(height-ui.BoxLines)):]
	return box.Draw(ui.Map(seeds, func(seed harness.SeedStatus) string {
		return fmt.Sprintf("%3d %s  %s", seed.Seed, states[seed.State], strings.Join(seed.Hazards, ", "))
	}), width, height)
}
