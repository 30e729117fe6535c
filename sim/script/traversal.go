package script

import (
	"cmp"
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
)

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

func (t *traversalAccount) stage(c engine.Call) (engine.Entry, error) {
	entry, err := t.x.stage(c)
	switch {
	case err != nil || c.Op == engine.OpTraversal:
	case c.Op == engine.OpSweep:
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
