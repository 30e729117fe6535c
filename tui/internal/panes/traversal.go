package panes

import (
	"slices"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

// traversal shows the repository beside the two labels, one id a row.
type traversal struct {
	documents pane.Window[document]
	filter    filter.Filter
	revealID  string
	state     traverse.State
	changes   folderChanges
	playing   bool
	speed     int // an index of traversalSpeeds
}

// traversalSpeeds are in calls a second.
var traversalSpeeds = []int{1, 2, 5, 10, 100, 2000}

func newTraversal() *traversal { return &traversal{speed: 1} }

var (
	traverseKey       = pane.Key("finish the traversal, or run a whole one; it sweeps what it did not find", "t")
	addDocumentKey    = pane.Key("add a document to the sample repository", "a")
	modifyDocumentKey = pane.Key("modify the document in the sample repository", "m")
	removeDocumentKey = pane.Key("remove the document from the sample repository", "D")
	lockDocumentKey   = pane.Key("make the document unreadable, or readable again", "!")
	stopEarlyKey      = pane.Key("stop pushing early and sweep anyway, as a faulty connector does", "%")
	walkKey           = pane.Key("walk through push, poll, fetch and index for this one document", "O")
)

func (p *traversal) Explain(c pane.Context) pane.Explanation {
	switch {
	case c.Simulated:
		return pane.Tell("Traversal", "A simulation is on screen. Press X to end it.")
	case c.App.Folder != nil:
		return pane.Tell("Traversal", "Press t to traverse the folder, or n to go call by call. Then add, edit or "+
			"delete a file in another window: its row says so before the next traversal finds it.")
	}
	return pane.Tell("Traversal", "A traversal pushes every document under one label, and then sweeps the other. "+
		"Press n for its next call or t to finish it. Press a, m or D to change the repository.")
}

func (p *traversal) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.Tick:
		return pane.Batch{p.play(c, event), p.changes.tick(c, event.Count)}
	case pane.RevealItem:
		p.revealID = event.ID
	case pane.CommandFailed:
		p.playing = false
	case pane.SourceChanged:
		*p = traversal{speed: p.speed, changes: p.changes}
	case pane.ReadingAbandoned:
		p.filter = filter.Filter{}
	case pane.Click:
		if event.X < c.Width-stepsWidth(c) {
			p.documents.Select(event.Y - firstRow)
		}
	}
	return nil
}

// play stops where a traversal ends, whichever pane is in front.
func (p *traversal) play(c pane.Context, tick pane.Tick) pane.Msg {
	perSecond := traversalSpeeds[p.speed]
	if !p.playing || tick.Count%max(1, pane.TicksPerSecond/perSecond) != 0 {
		return nil
	}
	state := c.App.Traversal(c.Source)
	lastStep := state.Phase == traverse.Swap || state.Single && state.Phase == traverse.Index
	p.playing = !lastStep
	switch {
	case state.Phase == traverse.Push:
		pushes := min(perSecond/pane.TicksPerSecond, len(state.Listing)-state.Pushed)
		return slices.Repeat(pane.Run{"step"}, max(1, pushes))
	case state.Phase == traverse.Index && perSecond > pane.TicksPerSecond:
		return pane.Run{"step phase"}
	}
	return pane.Run{"step"}
}

func (p *traversal) Actions(c pane.Context) []pane.Action {
	if c.Simulated {
		return nil
	}
	onDocument := func(act func(document) pane.Msg) func() pane.Msg {
		return onSelected("document", p.documents.Selected, act)
	}
	byID := func(verb string) func() pane.Msg {
		return onDocument(func(d document) pane.Msg { return pane.Run{pane.Command(verb, d.ID)} })
	}
	sampleOnly := func(hint string) string {
		if c.App != nil && c.App.Folder != nil {
			return ""
		}
		return hint
	}
	return append([]pane.Action{
		pane.On(pane.StepKey, "next call", pane.Send(pane.Run{"step"})).Described("make the traversal's next call"),
		pane.On(pane.LongStepKey, "phase", pane.Send(pane.Run{"step phase"})).Described("finish the phase"),
		pane.On(traverseKey, "finish", pane.Send(pane.Run{"traverse"})),
		pane.On(pane.PlayKey, "play", toggle(&p.playing)),
		pane.On(removeDocumentKey, sampleOnly("remove"), byID("repo delete")),
		pane.On(modifyDocumentKey, sampleOnly("modify"), byID("repo edit")),
		pane.On(addDocumentKey, sampleOnly("add"), addDocumentForm),
		pane.On(lockDocumentKey, "", onDocument(toggleLock)),
		pane.On(stopEarlyKey, "stop early", pane.Send(pane.Run{"step stop"})),
		pane.On(walkKey, "walk one", byID("walk")),
		pane.On(pane.BackKey, "back", pane.Send(pane.Run{"undo"})).Described("undo the last step"),
		pane.On(pane.FasterKey, "", adjust(&p.speed, 1, len(traversalSpeeds))),
		pane.On(pane.SlowerKey, "", adjust(&p.speed, -1, len(traversalSpeeds))),
		pane.On(pane.OpenKey, "", onDocument(func(d document) pane.Msg { return openItem(c, c.Source, d.ID) })).
			Described("show the item's fields, history and document"),
		pane.On(pane.WhyKey, "", onDocument(func(d document) pane.Msg { return explainWhy(c, c.Source, d.ID) })),
		pane.On(pane.CopyKey, "", onDocument(func(d document) pane.Msg { return copyID(d.ID) })).
			Described("copy the document's id"),
		filterAction(c, filter.Items, &p.filter),
		clearFilterAction(&p.filter),
	}, pane.Navigation(len(p.documents.Rows), p.documents.Move)...)
}

// VisibleIDs implements pane.IDLister.
func (p *traversal) VisibleIDs() []string {
	return mapped(p.documents.Rows, func(d document) string { return d.ID })
}

func addDocumentForm() pane.Msg {
	id := "wiki/news.md"
	commands := func() pane.Run { return pane.Run{pane.Command("repo add", id)} }
	return dialog.CommandForm("Add a document", commands, dialog.Text("id", &id))
}

func toggleLock(d document) pane.Msg {
	if d.locked {
		return pane.Run{pane.Command("repo unlock", d.ID)}
	}
	return pane.Run{pane.Command("repo lock", d.ID)}
}
