package script

import (
	"cmp"
	"context"
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// action runs a parsed command. A *queue.Refusal from it is a result, like a refused call, and so is a failedCheck.
// Any other error means that the store has failed.
type action func(*execution) error

// failedCheck says what is the case instead of what a command checks. The script goes on, and exits with status 1.
type failedCheck string

func (f failedCheck) Error() string { return string(f) }

func failedf(format string, values ...any) error { return failedCheck(fmt.Sprintf(format, values...)) }

// always is the parse of a command that takes no arguments.
func always(run action) func(*args) action { return func(*args) action { return run } }

// looking returns an action that reads the store.
func looking(read func(*execution, *engine.View) error) action {
	return func(x *execution) error {
		return x.look(func(v *engine.View) error { return read(x, v) })
	}
}

// lookingAt is looking for the item of the session's data source that id means.
func lookingAt(id string, read func(*execution, *engine.View, queue.Item) error) action {
	return looking(func(x *execution, v *engine.View) error {
		it, err := findItem(v, x.source, id)
		if err != nil {
			return err
		}
		return read(x, v, it)
	})
}

// execution is one run of a command.
type execution struct {
	*Session
	ctx    context.Context
	result Result

	calls   []uint64 // all that it made
	changes []uint64 // those that undo has to take back
	// keepsUndoHistory marks a command, such as undo, that changes the undo history itself.
	keepsUndoHistory bool
	// unrepeatable marks a command that would do something else in a new store. A demo holds its calls instead.
	unrepeatable bool
}

// say adds lines for a reader, which must be safe to print.
func (x *execution) say(lines ...string) { x.result.Text = append(x.result.Text, lines...) }

func (x *execution) sayf(format string, values ...any) { x.say(fmt.Sprintf(format, values...)) }

// warn points out something that the user may not have meant.
func (x *execution) warn(warnings ...string) {
	x.result.Warnings = append(x.result.Warnings, warnings...)
}

func (x *execution) look(use func(*engine.View) error) error { return x.app.Engine.Look(use) }

// requireFiles refuses a command that reads or writes files, if it came through the control route.
func (x *execution) requireFiles() error {
	if x.remote {
		return queue.Refusef(queue.PermissionDenied, "the control route cannot read or write the server's files")
	}
	return nil
}

// calling returns the action of a command that makes one call.
func calling(c queue.Call) action { return func(x *execution) error { return x.call(c) } }

// call makes the command's one call, in the session's data source, and reports it.
func (x *execution) call(c queue.Call) error {
	c.Connector = x.caller.name
	if c.Op.HasSource() || c.Op == queue.OpRequest {
		x.arrive(&c)
	}
	entry, err := x.stage(c)
	if err != nil {
		return err
	}
	x.result.entry = &entry
	if entry.Refusal != nil {
		return entry.Refusal
	}
	x.say(explain.Call(entry))
	switch c.Op {
	case queue.OpPush, queue.OpPoll, queue.OpIndex, queue.OpFail, queue.OpGet:
		x.result.Items = []Item{}
		for _, it := range entry.Items() {
			x.result.addItem(it, entry.At)
		}
	case queue.OpDelete, queue.OpSweep, queue.OpUnreserve, queue.OpExpire, queue.OpReset:
		x.result.Count = &entry.Count
	}
	return nil
}

// stage makes a call as it is, and keeps track of it. Session.Run waits for the disk.
func (x *execution) stage(c queue.Call) (queue.Entry, error) {
	c.Progress = func(done, total int) {
		if total == 0 {
			x.Progress(fmt.Sprintf("%s: %s", c.Op, text.Count(done, "item")))
		} else {
			x.Progress(fmt.Sprintf("%s: %s of %s", c.Op, text.Number(done), text.Count(total, "item")))
		}
	}
	entry, err := x.app.Engine.StageContext(x.ctx, c)
	if err != nil {
		return entry, err
	}
	x.calls = append(x.calls, entry.Seq)
	if entry.Changed() {
		x.changes = append(x.changes, entry.Seq)
	}
	if len(x.calls) == manyCalls {
		x.app.Engine.KeepJournalFrom(x.calls[0])
	}
	x.result.noteCall(entry)
	return entry, nil
}

// manyCalls is the size from which the journal keeps a command's calls as one, so that it can be undone however long
// it grows. A smaller command leaves the last large one in place.
const manyCalls = 100

// eachMatch visits the items of the session's data source that f selects.
func (x *execution) eachMatch(v *engine.View, f filter.Filter, order engine.Order, visit func(queue.Item)) error {
	err := v.Each(f.Narrow(engine.Scan{Source: x.source, Order: order}), func(it queue.Item) bool {
		if f.Item(it, v.Now) {
			visit(it)
		}
		return x.ctx.Err() == nil
	})
	return cmp.Or(err, x.ctx.Err())
}

// eachCallAfter visits the calls after a given one, newest first, until visit returns false.
func (x *execution) eachCallAfter(v *engine.View, after uint64, visit func(queue.Entry) bool) error {
	err := v.Entries(v.Seq, after, func(e queue.Entry) bool { return e.Seq != after && visit(e) && x.ctx.Err() == nil })
	return cmp.Or(err, x.ctx.Err())
}

// exactKeyword ends a command whose id must not be matched in another spelling. Saved scripts use it for a call that
// found no item, so that its replay finds none either.
const exactKeyword = "exact"

// findItem returns the item that a user means by id. The id as it is written wins over its other spellings, and an
// existing item over a deleted one. If the data source knows no spelling, the item is blank and has this id.
func findItem(v *engine.View, source, id string) (queue.Item, error) {
	best, err := v.Item(source, id)
	if err != nil || best.Exists() {
		return best, err
	}
	for _, spelling := range cloudsearch.Spellings(id)[1:] {
		it, err := v.Item(source, spelling)
		if err != nil || it.Exists() {
			return it, err
		}
		if best.LastCall() == 0 && it.LastCall() != 0 {
			best = it
		}
	}
	return best, nil
}

// storedID returns an id as the data source spells it. One that no item has stays as it is.
func (x *execution) storedID(id string) (stored string, err error) {
	stored = id
	if len(cloudsearch.Spellings(id)) > 1 {
		err = x.look(func(v *engine.View) error {
			it, err := findItem(v, x.source, id)
			if it.Exists() {
				stored = it.ID
			}
			return err
		})
	}
	return stored, err
}

// callingOnItem is calling for a call that needs an existing item, whose id may be given in any spelling.
func callingOnItem(a *args, c queue.Call) action {
	if c.ID == "" || a.lastKeyword(exactKeyword) {
		return calling(c)
	}
	return func(x *execution) (err error) {
		resolved := c
		if resolved.ID, err = x.storedID(c.ID); err != nil {
			return err
		}
		return x.call(resolved)
	}
}

// callCreating makes a call that creates the item if need be. It takes the id as it is written, as the service would,
// and warns if that makes a second item which reads the same as another.
func (x *execution) callCreating(c queue.Call) error {
	stored, err := x.storedID(c.ID)
	if err != nil {
		return err
	}
	if stored != c.ID {
		x.warn(fmt.Sprintf("%s is another item than %s, which the data source already has",
			text.Brief(c.ID), text.Brief(stored)))
	}
	return x.call(c)
}
