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

var repositoryVerbs = []*Verb{{
	usage:  "traverse",
	Help:   "Run one whole A/B traversal of the repository, or finish the one under way.",
	traits: usesRepository,
	parse:  always(stepping(func(_, now traverse.State) bool { return now.Phase != traverse.Idle })),
}, {
	usage: "step [phase|stop|lose]",
	Help: "Make the traversal's next call. With phase, make all the calls of its current phase. " +
		"With stop, skip the remaining pushes, as a connector does whose listing breaks off unnoticed. " +
		"With lose, the next push is refused, and not tried again.",
	traits: usesRepository,
	parse: func(a *args) action {
		if len(a.words) == 0 {
			return stepping(func(_, _ traverse.State) bool { return false })
		}
		switch choose(a, "step", a.optional(), []string{"phase", "stop", "lose"}) {
		case "phase":
			return stepping(traverse.State.SamePhase)
		case "lose":
			return traversing(losePush)
		}
		return traversing(stopPushing)
	},
}, {
	usage:  "walk ID",
	Help:   "Begin a walkthrough of one document: push, poll, fetch and index. Use step to go through it.",
	traits: usesRepository | takesID,
	parse: func(a *args) action {
		id := a.required("an id")
		return traversing(func(x *execution, t *traverse.Stepper) error {
			x.result.Touched = id
			err := t.Walk(x.ctx, id)
			if err == nil {
				x.sayf("The walkthrough of %s begins.", explain.ID(id))
			}
			return err
		})
	},
}, {
	usage:  "repo " + strings.Join(sampleEdits, "|") + " ID [text=TEXT]",
	Help:   "Change a document of the sample repository. A locked document cannot be read.",
	traits: usesRepository | takesID,
	parse: func(a *args) action {
		edit := choose(a, "change", a.required("a change"), sampleEdits)
		id := a.required("an id")
		content := a.option("text")
		return func(x *execution) error {
			return x.app.UpdateMemory(func() error { return editSample(x, edit, id, content) })
		}
	},
}, {
	usage:  "changes",
	Help:   "Show which documents of the repository were added, changed or removed since they were indexed.",
	traits: usesRepository | printsList,
	parse:  always(showChanges),
}, {
	usage: "sample",
	Help: "Fill an empty store as the workbench does at its start: with the sample repository, half-way through its " +
		"second traversal.",
	traits: usesRepository | silent,
	parse:  always(looking(fillWithSample)),
}}

func stopPushing(x *execution, t *traverse.Stepper) error {
	err := t.StopEarly()
	if err == nil {
		x.sayf("Stopped with %s not pushed. The traversal goes on as if it had seen everything.",
			text.Count(len(t.Listing)-t.Pushed, "document"))
	}
	return err
}

func losePush(x *execution, t *traverse.Stepper) error {
	id, err := t.LosePush()
	if err == nil {
		x.result.Touched = id
		x.sayf("The push of %s is lost, so nothing moves it to %s.", explain.ID(id), t.Label)
	}
	return err
}

// traversing returns the action of a command that moves the traversal of the session's data source on.
func traversing(move func(*execution, *traverse.Stepper) error) action {
	return func(x *execution) error {
		if err := x.useRepository(); err != nil {
			return err
		}
		return x.app.UpdateMemory(func() error {
			t := &traverse.Stepper{
				State:  x.app.Traversal(x.source),
				Engine: x.app.Engine,
				Repo:   x.app.Repository(),
				Source: x.source,
				Call:   x.stage,
				Listed: func(found int) { x.Progress("listing: " + text.Count(found, "file")) },
			}
			err := move(x, t)
			x.app.SetTraversal(x.source, t.State)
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
	return traversing(func(x *execution, t *traverse.Stepper) error {
		const stepsBetweenUpdates = 50
		account := traversalAccount{x: x}
		t.Call = account.stage
		first := t.State
		for {
			phase := t.Phase
			remark, err := t.Step(x.ctx)
			account.noteStep(phase, remark)
			err = cmp.Or(err, x.ctx.Err())
			if err != nil || !goOn(first, t.State) {
				account.tell(t.State)
				return err
			}
			if account.steps%stepsBetweenUpdates == 0 {
				x.Progress(tally(t.State))
				x.app.SetTraversal(x.source, t.State)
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

var sampleEdits = []string{"add", "edit", "delete", "lock", "unlock"}

// editSample makes up a new text for an added or edited document if content is empty.
func editSample(x *execution, edit, id, content string) error {
	sample := x.app.Sample()
	document, exists := sample[id]
	switch {
	case x.app.Folder != nil:
		x.unrepeatable = true
		return queue.Refusef(queue.FailedPrecondition,
			"indexq only reads %s: change its files with another program", text.Brief(x.app.Folder.Path))
	case id == "":
		return queue.Refusef(queue.InvalidArgument, "the document's id is empty")
	case edit == "add" && exists:
		return queue.Refusef(queue.FailedPrecondition, "the repository already has %s", text.Brief(id))
	case edit != "add" && !exists:
		return queue.Refusef(queue.NotFound, "the repository has no document %s", text.Brief(id))
	case edit == "delete":
		x.app.SetSample(sample.Without(id))
	case edit == "lock" || edit == "unlock":
		x.app.SetSample(sample.With(id, repo.Document{Text: document.Text, Unreadable: edit == "lock"}))
	default:
		document.Text = cmp.Or(content, cmp.Or(document.Text, id)+"+")
		x.app.SetSample(sample.With(id, document))
	}
	done := cmp.Or(map[string]string{"add": "added to", "delete": "deleted from"}[edit], edit+"ed in")
	x.result.Touched = id
	x.sayf("%s is %s the repository. The queue learns of that only from the next traversal.", text.Brief(id), done)
	return nil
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

func fillWithSample(x *execution, v *engine.View) error {
	x.unrepeatable = true // a demo finds the sample's calls through the App
	x.keepsUndoHistory = true
	if x.app.Folder != nil || len(v.Sources()) > 0 {
		return queue.Refusef(queue.FailedPrecondition, "sample needs an empty store, and no --repo")
	}
	x.app.ResetMemory()
	x.undo = undoHistory{}
	x.say("The sample repository is indexed, and its second traversal is under way.")
	return FillWithSample(x.ctx, x.app)
}
