package script

import (
	"sync/atomic"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
)

const undoDepth = 10_000

// undoStep is what one command changed, in the store and outside it.
type undoStep struct {
	command       string
	calls         []uint64
	before, after *app.Memory
	// inDemos says that a saved demo holds the command, so that an undo there takes back the same.
	inDemos bool
}

func (s undoStep) changed() bool { return len(s.calls) > 0 || s.before != s.after }

// undoHistory holds what undo and redo can take back, the newest last.
type undoHistory struct {
	done, undone []undoStep
	group        *undoStep   // if set, it gathers the steps that are added
	off          atomic.Bool // steps are not added
}

// UndoIsOff reports whether undo would skip the next command. It may be called while a command runs.
func (s *Session) UndoIsOff() bool { return s.undo.off.Load() }

func (h *undoHistory) add(step undoStep) {
	if h.off.Load() || !step.changed() {
		return
	}
	if h.group != nil {
		h.group.calls = append(h.group.calls, step.calls...)
		h.group.after = step.after
		return
	}
	h.done = append(h.done[max(0, len(h.done)-undoDepth+1):], step)
	h.undone = nil
}

func (h *undoHistory) endGroup() {
	group := *h.group
	h.group = nil
	h.add(group)
}

// reverse takes back the newest step of one stack, and puts that act on the other.
func (x *execution) reverse(verbName, pastTense string, from, to *[]undoStep) error {
	x.keepsUndoHistory = true
	x.unrepeatable = true
	if len(*from) == 0 {
		return queue.Refusef(queue.FailedPrecondition, "there is nothing to %s", verbName)
	}
	last := (*from)[len(*from)-1]
	if len(last.calls) > 0 {
		entry, err := x.stage(queue.Call{Op: queue.OpRevert, Targets: last.calls})
		if err != nil {
			return err
		}
		if refusal := entry.Refusal; refusal != nil {
			// A step that can never be taken back must not block the older ones.
			if refusal.Code != queue.Cancelled {
				*from = (*from)[:len(*from)-1]
			}
			return queue.Refusef(refusal.Code, "cannot %s %q: %s", verbName, last.command, refusal)
		}
	}
	if last.before != last.after {
		x.app.RestoreMemory(last.before)
	}
	x.unrepeatable = !last.inDemos
	*from = (*from)[:len(*from)-1]
	last.calls = x.changes
	last.before, last.after = last.after, last.before
	*to = append(*to, last)
	x.say(pastTense + ": " + last.command)
	return nil
}
