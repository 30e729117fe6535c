package panes

import (
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/figure"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// traversal draws the repository, the connector and the labels. It follows whoever makes the calls.
type traversal struct {
	itemList
	scene
	changes folderChanges
	// steered says that the user has moved the cursor, which then no longer follows a connector.
	steered bool
	playing bool
	speed   int // an index of traversalSpeeds
}

// traversalSpeeds are in calls a second.
var traversalSpeeds = []int{1, 2, 5, 10, 100, 2000}

const usualTraversalSpeed = 1

func (p *traversal) explanation() describe.Explanation {
	switch {
	case p.Connector != nil && p.repository == treeRepository:
		return describe.Tell("Traversal", "Your connector finds these files in INDEXQ_REPO. Press a, m or D to add, edit "+
			"or delete one, and ! to make it unreadable. Then press C to run the connector.")
	case p.watching():
		return describe.Tell("Traversal", "These are the connector's calls: it fills one label, and sweeps the other "+
			"with deleteQueueItems. Press enter for a document's history, or w to ask why a poll does not return it.")
	case p.Builtin.Single && p.Builtin.Phase != traverse.Idle:
		return describe.Tell("One document", p.Builtin.Narration(), "Press n for the next step.")
	case p.Builtin.Phase != traverse.Idle:
		return describe.Tell("Traversal", "A traversal pushes every document under one label, and sweeps the other.",
			p.Builtin.Narration(), "Press n for the next call, or t to finish.")
	case p.App.Folder != nil:
		return describe.Tell("Traversal", "Press t to traverse the folder, or n to go call by call. Then add, edit or "+
			"delete a file in another window: its row says so before the next traversal finds it.")
	}
	return describe.Tell("Traversal", "A traversal pushes every document under one label, and then sweeps the other. "+
		"Press n for its next call or t to finish it. Press a, m or D to change the repository.")
}

// watching reports whether the items are a connector's, which the built-in traversal leaves alone.
func (p *traversal) watching() bool {
	return p.Simulated || p.Progress.Foreign || p.Connector != nil && p.Builtin.Label == ""
}

func (p *traversal) Click(_, y int) { p.steered = p.items.Select(y-p.figure().FirstRow()) || p.steered }

// tick shows the next frame. What happens behind another pane is not shown later.
func (p *traversal) tick() {
	if p.playing && p.Work.Ticks%max(1, TicksPerSecond/traversalSpeeds[p.speed]) == 0 {
		p.playOn()
	}
	if p.Front != Traversal {
		p.Motion, p.wasHidden = figure.Motion{}, true
		return
	}
	p.compareFolder()
	p.Motion.Tick()
	newest := p.Motion.Newest()
	follows := p.watching() && !p.steered && !p.Counted && p.Motion.Moving()
	if follows && newest != "" && p.rowOf(newest) < 0 {
		p.revealID, p.Work.Outdated = newest, true
	}
}

// playOn stops where a traversal ends.
func (p *traversal) playOn() {
	state, perTick := p.App.Traversal(p.Source), traversalSpeeds[p.speed]/TicksPerSecond
	lastStep := state.Phase == traverse.Swap || state.Single && state.Phase == traverse.Index
	p.playing = !lastStep
	switch {
	case state.Phase == traverse.Push:
		p.Run(slices.Repeat([]string{"step"}, max(1, min(perTick, len(state.Listing)-state.Pushed)))...)
	case state.Phase == traverse.Index && perTick > 1:
		p.Run("step phase")
	default:
		p.Run("step")
	}
}

func (p *traversal) Actions() (actions []keys.Action) {
	onlyLooks := p.watching() || p.repository == unseenRepository
	if !p.Simulated {
		actions = p.traversingActions(onlyLooks)
	}
	return slices.Concat(actions, []keys.Action{
		keys.Open.On(hintIf(onlyLooks, "history"), p.onDocument(func(d queue.Item) { p.openItem(p.Source, d.ID) })).
			Described("show the item's fields, history and document"),
		keys.Why.On(hintIf(onlyLooks, "why"), p.onDocument(func(d queue.Item) { p.explainWhy(p.Source, d.ID) })),
		keys.Copy.On("", p.onDocument(func(d queue.Item) { p.copyID(d.ID) })).Described("copy the document's id"),
		p.filterAction(filter.Items, &p.filter),
		clearFilterAction(&p.filter),
	}, keys.Moves(len(p.items.All), func(by int) {
		p.steered = true
		p.items.Move(by)
	}))
}

func (p *traversal) onDocument(act func(queue.Item)) func() {
	return onSelected(p.Workspace, "document", p.items.Selected, act)
}

// traversingActions drive the built-in traversal, and change the sample.
func (p *traversal) traversingActions(onlyLooks bool) []keys.Action {
	byID := func(verb string) func() {
		return p.onDocument(func(d queue.Item) { p.Run(Line(verb, p.repositoryID(d))) })
	}
	toggleLock := byID("repo lock")
	if p.items.Cursor < len(p.Rows) && p.Rows[p.items.Cursor].Presence == figure.Unreadable {
		toggleLock = byID("repo unlock")
	}
	own, sample := !onlyLooks, p.repository == treeRepository
	return []keys.Action{
		keys.Step.On(hintIf(own, "next call"), p.Runner("step")).Described("make the traversal's next call"),
		keys.LongStep.On(hintIf(own, "phase"), p.Runner("step phase")).Described("finish the phase"),
		keys.On("t", hintIf(own, "finish"), "finish the traversal, or run a whole one; it sweeps what it did not find",
			p.Runner("traverse")),
		keys.Play.On(hintIf(own, "play"), toggle(&p.playing)),
		keys.On("D", hintIf(sample, "remove"), "remove the document from the sample repository", byID("repo delete")),
		keys.On("m", hintIf(sample, "modify"), "modify the document in the sample repository", byID("repo edit")),
		keys.On("a", hintIf(sample, "add"), "add a document to the sample repository", func() {
			id := "wiki/news.md"
			p.Form("Add a document", func() []string { return []string{Line("repo add", id)} }, dialog.Text("id", &id))
		}),
		keys.On("!", "", "make the document unreadable, or readable again", toggleLock),
		keys.On("^", hintIf(own, "lose push"), "lose the next push, as a connector does that does not retry",
			p.Runner("step lose")),
		keys.On("%", hintIf(own, "stop early"), "stop pushing early and sweep anyway, as a faulty connector does",
			p.Runner("step stop")),
		keys.On("O", hintIf(own, "walk one"), "walk through push, poll, fetch and index for this one document", byID("walk")),
		keys.Back.On(hintIf(own, "back"), p.Runner("undo")).Described("undo the last step"),
		keys.Faster.On("", adjust(&p.speed, 1, len(traversalSpeeds))),
		keys.Slower.On("", adjust(&p.speed, -1, len(traversalSpeeds))),
	}
}

func hintIf(shown bool, hint string) string {
	if shown {
		return hint
	}
	return ""
}

func (p *traversal) View() []string { return p.figure().Draw() }

func (p *traversal) figure() figure.Figure {
	f := figure.Figure{
		Scene:      p.Scene,
		Width:      p.Width,
		Height:     p.Height,
		Now:        p.Now.Time,
		Cursor:     p.items.Cursor,
		Repository: "documents",
		Footnote:   p.footnote(),
		Empty:      "The queue is empty.",
	}
	if len(f.Labels) == 0 {
		f.Labels = []engine.Counts{{}} // no call has named one yet
	}
	if p.Presenting {
		f.Cursor = -1
	}
	if p.repository == folderRepository {
		f.Repository = text.Safe(p.App.Folder.Path)
	} else if p.repository == unseenRepository && p.watching() {
		f.Repository = "ids seen"
	}
	if hidden := p.Total - len(p.items.All); hidden > 0 && p.filter.Empty() && !p.Counted {
		f.Below = ui.Dim.Render("+" + text.Number(hidden) + " more")
	} else if p.Builtin.Phase == traverse.Push && !p.Builtin.Single {
		f.Below = ui.Dim.Render(text.Number(p.Builtin.Pushed) + " of " + text.Number(len(p.Builtin.Listing)) + " pushed")
	}
	if p.playing {
		f.Status = ui.Good.Render(fmt.Sprintf("playing, %d/s", traversalSpeeds[p.speed]))
	} else if p.Builtin.Label != "" && !p.Presenting {
		f.Status = ui.Dim.Render(fmt.Sprintf("paused, %d/s", traversalSpeeds[p.speed]))
	}
	if !p.filter.Empty() {
		f.Empty = noMatch("document")
	}
	return f
}

func (p *traversal) footnote() string {
	const narrationFromHeight = 20
	switch next := "Next: " + p.Builtin.Narration(); {
	case !p.filter.Empty():
		return ui.Warning.Render("/" + p.filter.String())
	case p.repository == folderRepository && p.knowsChanges():
		return "On disk: " + p.changes.Summary()
	case p.repository == folderRepository:
		return "On disk: " + ui.Dim.Render("not compared yet")
	case p.Builtin.Phase != traverse.Idle && !p.Presenting && p.Height >= narrationFromHeight && ui.Width(next) < p.Width:
		return ui.Dim.Render(next)
	}
	return ""
}
