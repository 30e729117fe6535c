package panes

import (
	"slices"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/figure"
	"github.com/indexq/indexq/tui/internal/pane"
)

// traversal draws the repository, the connector and the labels. It follows whoever makes the calls.
type traversal struct {
	scene
	filter  filter.Filter
	changes folderChanges
	// steered says that the user has moved the cursor, which then no longer follows a connector.
	steered bool
	playing bool
	speed   int // an index of traversalSpeeds
}

// traversalSpeeds are in calls a second.
var traversalSpeeds = []int{1, 2, 5, 10, 100, 2000}

func newTraversal() *traversal { return &traversal{speed: 1} }

// Moving implements pane.Animated.
func (p *traversal) Moving() bool { return p.motion.Moving() }

var (
	traverseKey       = pane.Key("finish the traversal, or run a whole one; it sweeps what it did not find", "t")
	addDocumentKey    = pane.Key("add a document to the sample repository", "a")
	modifyDocumentKey = pane.Key("modify the document in the sample repository", "m")
	removeDocumentKey = pane.Key("remove the document from the sample repository", "D")
	lockDocumentKey   = pane.Key("make the document unreadable, or readable again", "!")
	stopEarlyKey      = pane.Key("stop pushing early and sweep anyway, as a faulty connector does", "%")
	losePushKey       = pane.Key("lose the next push, as a connector does that does not retry", "^")
	walkKey           = pane.Key("walk through push, poll, fetch and index for this one document", "O")
)

func (p *traversal) Explain(c pane.Context) pane.Explanation {
	switch {
	case c.Connector != nil && c.App.Folder == nil:
		return pane.Tell("Traversal", "Your connector finds these files in INDEXQ_REPO. Press a, m or D to add, edit or "+
			"delete one, and ! to make it unreadable. Then press C to run the connector.")
	case p.watching(c):
		return pane.Tell("Traversal", "These are the connector's calls: it fills one label, and sweeps the other "+
			"with deleteQueueItems. Press enter for a document's history, or w to ask why a poll does not return it.")
	case p.state.Single && p.state.Phase != traverse.Idle:
		return pane.Tell("One document", p.state.Narration(), "Press n for the next step.")
	case p.state.Phase != traverse.Idle:
		return pane.Tell("Traversal", "A traversal pushes every document under one label, and sweeps the other.",
			p.state.Narration(), "Press n for the next call, or t to finish.")
	case c.App.Folder != nil:
		return pane.Tell("Traversal", "Press t to traverse the folder, or n to go call by call. Then add, edit or "+
			"delete a file in another window: its row says so before the next traversal finds it.")
	}
	return pane.Tell("Traversal", "A traversal pushes every document under one label, and then sweeps the other. "+
		"Press n for its next call or t to finish it. Press a, m or D to change the repository.")
}

// watching reports whether the items are a connector's, which the built-in traversal leaves alone.
func (p *traversal) watching(c pane.Context) bool {
	return c.Simulated || p.progress.Foreign || c.Connector != nil && p.state.Label == ""
}

// animate shows the next frame. What happens behind another pane is not shown later.
func (p *traversal) animate(c pane.Context) pane.Msg {
	if !c.InFront {
		p.motion, p.wasHidden = figure.Motion{}, true
		return nil
	}
	p.motion.Tick()
	newest := p.motion.Newest()
	follows := p.watching(c) && !p.steered && !p.counted && p.motion.Moving()
	if follows && newest != "" && p.rowOf(newest) < 0 {
		p.revealID = newest
		return pane.Refresh{}
	}
	return nil
}

func (p *traversal) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.Tick:
		return pane.Batch{p.animate(c), p.play(c, event), p.changes.tick(c, event.Count)}
	case pane.RevealItem:
		p.revealID = event.ID
	case pane.CommandFailed:
		p.playing = false
	case pane.SourceChanged:
		*p = traversal{speed: p.speed, changes: p.changes}
	case pane.ReadingAbandoned:
		p.filter = filter.Filter{}
	case pane.Click:
		p.steered = p.documents.Select(event.Y-p.figure(c).FirstRow()) || p.steered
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
	var traversing []pane.Action
	if !c.Simulated {
		traversing = p.traversingActions(c)
	}
	open := pane.On(pane.OpenKey, "", p.onDocument(func(d document) pane.Msg { return openItem(c, c.Source, d.ID) }))
	why := pane.On(pane.WhyKey, "", p.onDocument(func(d document) pane.Msg { return explainWhy(c, c.Source, d.ID) }))
	if p.watching(c) || p.repository == unseenRepository {
		open.Hint, why.Hint = "history", "why"
		for i, action := range traversing {
			editsSample := slices.Contains([]string{"remove", "modify", "add"}, action.Hint)
			if !editsSample || p.repository != treeRepository {
				traversing[i].Hint = ""
			}
		}
	}
	looking := []pane.Action{
		open.Described("show the item's fields, history and document"),
		why,
		pane.On(pane.CopyKey, "", p.onDocument(func(d document) pane.Msg { return copyID(d.ID) })).
			Described("copy the document's id"),
		filterAction(c, filter.Items, &p.filter),
		clearFilterAction(&p.filter),
	}
	return slices.Concat(traversing, looking, pane.Navigation(len(p.documents.Rows), func(by int) pane.Msg {
		p.steered = true
		return p.documents.Move(by)
	}))
}

func (p *traversal) onDocument(act func(document) pane.Msg) func() pane.Msg {
	return onSelected("document", p.documents.Selected, act)
}

// traversingActions drive the built-in traversal, and change the sample.
func (p *traversal) traversingActions(c pane.Context) []pane.Action {
	byID := func(verb string) func() pane.Msg {
		return p.onDocument(func(d document) pane.Msg { return pane.Run{pane.Command(verb, p.repositoryID(c, d))} })
	}
	sampleOnly := func(hint string) string {
		if c.App != nil && c.App.Folder != nil {
			return ""
		}
		return hint
	}
	return []pane.Action{
		pane.On(pane.StepKey, "next call", pane.Send(pane.Run{"step"})).Described("make the traversal's next call"),
		pane.On(pane.LongStepKey, "phase", pane.Send(pane.Run{"step phase"})).Described("finish the phase"),
		pane.On(traverseKey, "finish", pane.Send(pane.Run{"traverse"})),
		pane.On(pane.PlayKey, "play", toggle(&p.playing)),
		pane.On(removeDocumentKey, sampleOnly("remove"), byID("repo delete")),
		pane.On(modifyDocumentKey, sampleOnly("modify"), byID("repo edit")),
		pane.On(addDocumentKey, sampleOnly("add"), addDocumentForm),
		pane.On(lockDocumentKey, "", p.onDocument(func(d document) pane.Msg {
			return toggleLock(p.repositoryID(c, d), d.presence == figure.Unreadable)
		})),
		pane.On(losePushKey, "lose push", pane.Send(pane.Run{"step lose"})),
		pane.On(stopEarlyKey, "stop early", pane.Send(pane.Run{"step stop"})),
		pane.On(walkKey, "walk one", byID("walk")),
		pane.On(pane.BackKey, "back", pane.Send(pane.Run{"undo"})).Described("undo the last step"),
		pane.On(pane.FasterKey, "", adjust(&p.speed, 1, len(traversalSpeeds))),
		pane.On(pane.SlowerKey, "", adjust(&p.speed, -1, len(traversalSpeeds))),
	}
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

func toggleLock(id string, locked bool) pane.Msg {
	if locked {
		return pane.Run{pane.Command("repo unlock", id)}
	}
	return pane.Run{pane.Command("repo lock", id)}
}
