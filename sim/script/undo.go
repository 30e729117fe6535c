package script

import (
	"fmt"

	"github.com/indexq/indexq/engine"
)

const undoDepth = 10_000

// step is what one command changed, in the store and outside it.
type step struct {
	command       string
	calls         []uint64
	before, after *scene
}

func (s *Session) remember(done step) {
	if len(done.calls) > 0 || done.before != done.after {
		s.undo, s.redo = append(s.undo[max(0, len(s.undo)-undoDepth+1):], done), nil
	}
}

// Forget puts what has been done beyond undo.
func (s *Session) Forget() { s.undo, s.redo = nil, nil }

// reverse takes back the newest step of one stack, and puts that act on the other.
func (r *running) reverse(verb string, from, to *[]step) error {
	if len(*from) == 0 {
		return engine.Refusef(engine.FailedPrecondition, "there is nothing to %s", verb)
	}
	last := (*from)[len(*from)-1]
	*from = (*from)[:len(*from)-1]
	if len(last.calls) > 0 {
		entry, err := r.stage(engine.Call{Op: engine.OpRevert, Targets: last.calls})
		if err != nil {
			return err
		}
		if entry.Refusal != nil {
			return engine.Refusef(entry.Refusal.Code, "cannot %s %q: %s", verb, last.command, entry.Refusal)
		}
	}
	if last.before != last.after {
		r.world.scene.Store(last.before)
	}
	*to = append(*to, step{last.command, r.changes, last.after, last.before})
	r.say(fmt.Sprintf("%s: %s", map[string]string{"undo": "Undid", "redo": "Redid"}[verb], last.command))
	return nil
}
