package script

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/traverse"
)

var traverseVerb = &verb{
	name: "traverse",
	help: "Run one whole A/B traversal of the repository, or finish the one under way.",
	parse: func(*args) action {
		return stepping(func(_, now traverse.State) bool { return now.Phase != traverse.Idle })
	},
}

var stepVerb = &verb{
	name:     "step",
	operands: "[phase|stop|lose]",
	help: "Make the traversal's next call. With phase, make all the calls of its current phase. " +
		"With stop, skip the remaining pushes, as a connector does whose listing breaks off unnoticed. " +
		"With lose, the next push is refused, and not tried again.",
	keywords: []string{"phase", "stop", "lose"},
	parse: func(a *args) action {
		extent, given := a.optional()
		if !given {
			return stepping(func(_, _ traverse.State) bool { return false })
		}
		switch choose(a, "step", extent, a.verb.keywords) {
		case "phase":
			return stepping(inFirstPhase)
		case "lose":
			return traversing(losePush)
		}
		return traversing(stopPushing)
	},
}

// inFirstPhase counts the listing as part of the pushes.
func inFirstPhase(first, now traverse.State) bool {
	if first.Phase == traverse.Idle {
		return now.Phase == traverse.Push
	}
	return first.SamePhase(now)
}

func stopPushing(x *execution, _ traverse.Stepper, s traverse.State) (traverse.State, error) {
	next, err := s.StopEarly()
	if err == nil {
		x.sayf("Stopped with %s not pushed. The traversal goes on as if it had seen everything.",
			text.Count(len(s.Listing)-s.Pushed, "document"))
	}
	return next, err
}

func losePush(x *execution, t traverse.Stepper, s traverse.State) (traverse.State, error) {
	next, id, err := t.LosePush(s)
	if err == nil {
		x.result.Touched = id
		x.sayf("The push of %s is lost, so nothing moves it to %s.", explain.ID(id), s.Label)
	}
	return next, err
}

var walkVerb = &verb{
	name:     "walk",
	operands: "ID",
	help:     "Begin a walkthrough of one document: push, poll, fetch and index. Use step to go through it.",
	traits:   takesID,
	parse: func(a *args) action {
		id := a.required("an id")
		return traversing(func(x *execution, t traverse.Stepper, s traverse.State) (traverse.State, error) {
			x.result.Touched = id
			next, err := t.Walk(x.ctx, s, id)
			if err == nil {
				x.sayf("The walkthrough of %s begins.", explain.ID(id))
			}
			return next, err
		})
	},
}

// traversing returns the action of a command that moves the traversal of the session's data source on.
func traversing(move func(*execution, traverse.Stepper, traverse.State) (traverse.State, error)) action {
	return func(x *execution) error {
		if err := x.useRepository(); err != nil {
			return err
		}
		return x.app.UpdateMemory(func() error {
			stepper := traverse.Stepper{
				Engine: x.app.Engine,
				Repo:   x.app.Repository(),
				Source: x.source,
				Call:   x.stage,
				Listed: func(found int) { x.Progress("listing: " + text.Count(found, "file")) },
			}
			next, err := move(x, stepper, x.app.Traversal(x.source))
			x.app.SetTraversal(x.source, next)
			return err
		})
	}
}

// useRepository comes before a command reads the repository, which may be a folder.
func (x *execution) useRepository() error {
	if x.app.Folder == nil {
		return nil
	}
	x.unrepeatable = true
	return x.requireFiles()
}

// stepping returns an action that makes one step of the traversal, and more while goOn says so.
func stepping(goOn func(first, now traverse.State) bool) action {
	return traversing(func(x *execution, stepper traverse.Stepper, first traverse.State) (traverse.State, error) {
		const stepsBetweenUpdates = 50
		account := traversalAccount{x: x}
		stepper.Call = account.stage
		state := first
		for {
			next, remark, err := stepper.Step(x.ctx, state)
			account.noteStep(state.Phase, remark)
			state = next
			err = cmp.Or(err, x.ctx.Err())
			if err != nil || !goOn(first, state) {
				account.tell(state)
				return state, err
			}
			if account.steps%stepsBetweenUpdates == 0 {
				x.Progress(tally(state))
				x.app.SetTraversal(x.source, state)
			}
		}
	})
}

// traversalAccount gathers what to say about some steps of a traversal.
type traversalAccount struct {
	x         *execution
	steps     int
	listing   string   // the remark on the listing
	firstCall []string // as a command, and explained
	remarks   []string
	omitted   int // remarks on single documents
}

func (t *traversalAccount) stage(c queue.Call) (queue.Entry, error) {
	entry, err := t.x.stage(c)
	switch {
	case err != nil || c.Op == queue.OpTraversal:
	case c.Op == queue.OpSweep:
		t.x.result.Count = &entry.Count
	case t.firstCall == nil:
		t.firstCall = []string{Format(entry.Call), explain.Call(entry)}
	}
	return entry, err
}

func (t *traversalAccount) noteStep(phase traverse.Phase, remark string) {
	const mostRemarks = 5
	t.steps++
	aboutOneDocument := phase == traverse.Push || phase == traverse.Index
	switch {
	case remark == "":
	case phase == traverse.Idle:
		t.listing = remark
	case aboutOneDocument && len(t.remarks) >= mostRemarks:
		t.omitted++
	default:
		t.remarks = append(t.remarks, remark)
	}
}

func (t *traversalAccount) tell(last traverse.State) {
	if t.listing != "" {
		t.x.say(t.listing)
	}
	if t.steps == 1 {
		t.x.say(t.firstCall...)
	} else {
		t.x.result.Touched = ""
		t.x.sayf("Under %s: %s.", last.Label, tally(last))
	}
	t.x.say(t.remarks...)
	if t.omitted > 0 {
		t.x.sayf("%s had gone from the repository too.", text.Count(t.omitted, "other document"))
	}
}

func tally(s traverse.State) string {
	sentence := text.Number(s.Indexed) + " indexed"
	if !s.Single {
		sentence = fmt.Sprintf("%s of %s pushed, %s", text.Number(s.Pushed), text.Number(len(s.Listing)), sentence)
	}
	if s.Unreadable > 0 {
		sentence += ", " + text.Count(s.Unreadable, "repository error")
	}
	if s.Refused > 0 {
		sentence += ", " + text.Number(s.Refused) + " refused because the name is too long"
	}
	return sentence
}

// sampleEdit is a way to change a document of the sample repository.
type sampleEdit struct {
	name string
	// done completes "the document is … the repository".
	done    string
	creates bool
	apply   func(sample repo.Tree, id, content string) repo.Tree
}

func (e sampleEdit) String() string { return e.name }

var sampleEdits = []sampleEdit{
	{name: "add", done: "added to", creates: true, apply: writeDocument},
	{name: "edit", done: "edited in", apply: writeDocument},
	{name: "delete", done: "deleted from", apply: func(s repo.Tree, id, _ string) repo.Tree { return s.Without(id) }},
	{name: "lock", done: "locked in", apply: setUnreadable(true)},
	{name: "unlock", done: "unlocked in", apply: setUnreadable(false)},
}

// writeDocument makes up a new text if content is empty.
func writeDocument(sample repo.Tree, id, content string) repo.Tree {
	document := sample[id]
	document.Text = cmp.Or(content, cmp.Or(document.Text, id)+"+")
	return sample.With(id, document)
}

func setUnreadable(unreadable bool) func(sample repo.Tree, id, content string) repo.Tree {
	return func(sample repo.Tree, id, _ string) repo.Tree {
		return sample.With(id, repo.Document{Text: sample[id].Text, Unreadable: unreadable})
	}
}

var repoVerb = &verb{
	name:     "repo",
	operands: strings.Join(lowerNames(sampleEdits), "|") + " ID",
	options:  []option{{name: "text", value: "TEXT"}},
	help:     "Change a document of the sample repository. A locked document cannot be read.",
	traits:   takesID,
	keywords: lowerNames(sampleEdits),
	parse: func(a *args) action {
		edit := choose(a, "change", a.required("a change"), sampleEdits)
		id := a.required("an id")
		content := a.option("text")
		return func(x *execution) error {
			return x.app.UpdateMemory(func() error { return editSample(x, edit, id, content) })
		}
	},
}

func editSample(x *execution, edit sampleEdit, id, content string) error {
	sample := x.app.Sample()
	_, exists := sample[id]
	switch {
	case x.app.Folder != nil:
		x.unrepeatable = true
		return queue.Refusef(queue.FailedPrecondition,
			"indexq only reads %s: change its files with another program", text.Brief(x.app.Folder.Path))
	case id == "":
		return queue.Refusef(queue.InvalidArgument, "the document's id is empty")
	case edit.creates && exists:
		return queue.Refusef(queue.FailedPrecondition, "the repository already has %s", text.Brief(id))
	case !edit.creates && !exists:
		return queue.Refusef(queue.NotFound, "the repository has no document %s", text.Brief(id))
	}
	x.app.SetSample(edit.apply(sample, id, content))
	x.result.Touched = id
	x.sayf("%s is %s the repository. The queue learns of that only from the next traversal.", text.Brief(id), edit.done)
	return nil
}

var changesVerb = &verb{
	name:   "changes",
	help:   "Show which documents of the repository were added, changed or removed since they were indexed.",
	traits: printsList,
	parse:  func(*args) action { return showChanges },
}

func showChanges(x *execution) error {
	if err := x.useRepository(); err != nil {
		return err
	}
	changes, err := x.app.PendingChanges(x.ctx, x.source)
	if err != nil {
		return err
	}
	x.result.Count = new(len(changes.Added) + len(changes.Changed) + len(changes.Removed))
	x.sayf("The next traversal will find: %s.", changes.Summary())
	for _, id := range slices.Concat(changes.Added, changes.Changed, changes.Removed) {
		x.sayf("%-7s  %s", changes.Of(id), text.Word(id))
	}
	return nil
}

var sampleVerb = &verb{
	name: "sample",
	help: "Fill an empty store as the workbench does at its start: with the sample repository, half-way through its " +
		"second traversal.",
	traits: silent,
	parse:  func(*args) action { return fillWithSample },
}

const sampleScript = `
traverse
advance 3h
repo lock eng/oncall.md
repo edit eng/roadmap.md
repo edit eng/runbook.md
repo add eng/style.md
repo delete sales/q3.doc
step
step
step
advance 20s
step
step
step
step
connector worker-2
poll queue=B status=modified limit=1
connector
advance 15s
`

// FillWithSample fills an empty App with the sample repository, part-way through its life.
func FillWithSample(ctx context.Context, a *app.App) error {
	commands, err := Parse(strings.NewReader(sampleScript))
	if err != nil {
		return err
	}
	first := a.Engine.Seq() + 1
	err = NewSession(a).Prepare(ctx, commands)
	a.SetSampleCalls(app.CallRange{First: first, Last: a.Engine.Seq()})
	return err
}

func fillWithSample(x *execution) error {
	x.unrepeatable = true // a demo finds the sample's calls through the App
	x.keepsUndoHistory = true
	err := x.look(func(v *engine.View) error {
		if x.app.Folder != nil || len(v.Sources()) > 0 {
			return queue.Refusef(queue.FailedPrecondition, "sample needs an empty store, and no --repo")
		}
		return nil
	})
	if err != nil {
		return err
	}
	x.app.ResetMemory()
	x.undo = undoHistory{}
	x.say("The sample repository is indexed, and its second traversal is under way.")
	return FillWithSample(x.ctx, x.app)
}
