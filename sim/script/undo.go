package script

import (
	"context"
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
)

const undoDepth = 10_000

// step is what one command changed, in the store and outside it.
type step struct {
	command       string
	calls         []uint64
	before, after *app.Memory
}

func (s *Session) remember(done step) {
	switch {
	case len(done.calls) == 0 && done.before == done.after:
	case s.joined != nil:
		s.joined.calls, s.joined.after = append(s.joined.calls, done.calls...), done.after
	default:
		s.undo, s.redo = append(s.undo[max(0, len(s.undo)-undoDepth+1):], done), nil
	}
}

// RunAsOne runs commands so that one undo takes them all back.
func (s *Session) RunAsOne(ctx context.Context, commands []Command) (results []Result, err error) {
	if len(commands) > 1 {
		now := s.app.Memory()
		s.joined = &step{command: fmt.Sprintf("%s and %d more", commands[0].Text, len(commands)-1), before: now, after: now}
		defer func() {
			all := *s.joined
			s.joined = nil
			s.remember(all)
		}()
	}
	err = s.RunAll(ctx, commands, func(r Result) error {
		results = append(results, r)
		return nil
	})
	return results, err
}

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
		r.app.RestoreMemory(last.before)
	}
	*to = append(*to, step{last.command, r.changes, last.after, last.before})
	r.say(fmt.Sprintf("%s: %s", map[string]string{"undo": "Undid", "redo": "Redid"}[verb], last.command))
	return nil
}
