package traverse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/internal/repo"
)

// The checkpoint holds the label to fill next, with a suffix while that is under way.
const (
	checkpointName = "traversal"
	underWay       = " under way"
)

// kindCheckpoint is set in a data source that a real folder has been traversed into.
const kindCheckpoint = "repository"

// Stepper moves a State on.
type Stepper struct {
	Engine *engine.Engine
	Repo   repo.Repository
	Source string
	// Call makes each call, so that the caller can keep track of them.
	Call func(engine.Call) (engine.Entry, error)
	// Listed hears how many documents a listing has found so far.
	Listed func(int)
}

func (t Stepper) call(c engine.Call) (engine.Entry, error) {
	c.Source, c.Connector = t.Source, "traversal"
	return t.Call(c)
}

func (t Stepper) save(value string) error {
	_, err := t.call(engine.Call{Op: engine.OpCheckpoint, ID: checkpointName, Payload: value})
	return err
}

// claim keeps the sample from sweeping a folder's items when --repo is forgotten.
func (t Stepper) claim() error {
	kind, err := t.checkpoint(kindCheckpoint)
	switch _, sample := t.Repo.(repo.Sample); {
	case err != nil:
	case sample && kind != "":
		err = engine.Refusef(engine.FailedPrecondition,
			"data source %s mirrors a folder, and traversing the sample would sweep its items: start with --repo, or switch to another source", text.Brief(t.Source))
	case !sample && kind == "":
		_, err = t.call(engine.Call{Op: engine.OpCheckpoint, ID: kindCheckpoint, Payload: "folder"})
	}
	return err
}

func (t Stepper) checkpoint(name string) (saved string, err error) {
	err = t.Engine.Look(func(v *engine.View) error {
		saved, err = v.Checkpoint(t.Source, name)
		return err
	})
	return saved, err
}

// Step makes the next call. It returns a remark where the call does not speak for itself.
func (t Stepper) Step(ctx context.Context, s State) (next State, remark string, err error) {
	switch s.Phase {
	case Idle:
		return t.start(ctx)
	case Push:
		remark, err = t.push(&s)
	case Poll:
		remark, err = t.poll(&s)
	case Fetch:
		s.Phase, remark = Index, fmt.Sprintf("Fetched %s from the repository.", text.Brief(s.held[0].ID))
	case Index:
		err = t.index(&s)
	case Sweep:
		remark, err = t.sweep(&s)
	case Swap:
		s.Phase, err = Idle, t.save(Other(s.Label))
		remark = fmt.Sprintf("The labels have swapped: the next traversal fills %s and sweeps %s.", Other(s.Label), s.Label)
	}
	return s, remark, err
}

func (t Stepper) start(ctx context.Context) (State, string, error) {
	saved, err := t.checkpoint(checkpointName)
	if err = cmp.Or(err, t.claim()); err != nil {
		return State{}, "", err
	}
	label, resumed := strings.CutSuffix(saved, underWay)
	s := State{Phase: Push, Label: cmp.Or(label, "A"), First: saved == ""}
	s.Listing, err = t.Repo.List(ctx, t.Listed)
	if ctx.Err() != nil {
		return State{}, "", ctx.Err()
	}
	remark := fmt.Sprintf("Listed %s. This traversal fills %s.", text.Count(len(s.Listing), "document"), s.Label)
	if err != nil {
		s.Blocked = text.Safe(err.Error())
		remark += " It will not sweep, because the listing is not whole: " + s.Blocked + "."
	}
	if len(s.Listing) == 0 {
		s.Phase = Poll
	}
	if !resumed {
		return s, remark, t.save(s.Label + underWay)
	}
	// What the interrupted traversal had polled would stay hidden for hours.
	_, err = t.call(engine.Call{Op: engine.OpUnreserve, Queue: s.Label})
	return s, remark + " The checkpoint shows that it was interrupted, so it begins again with the same label.", err
}

// Walk begins the walkthrough of one document, under the label that was filled last.
func (t Stepper) Walk(s State, id string) (State, error) {
	if s.Phase != Idle && !s.Single {
		return s, engine.Refusef(engine.FailedPrecondition, "a traversal is under way: finish it first")
	}
	saved, err := t.checkpoint(checkpointName)
	label, resumed := strings.CutSuffix(saved, underWay)
	if !resumed {
		label = Other(label)
	}
	return State{Phase: Push, Label: label, Single: true, single: id, Listing: s.Listing}, err
}

func (t Stepper) push(s *State) (remark string, err error) {
	id := s.single
	if !s.Single {
		id = s.Listing[s.Pushed]
	}
	if s.Pushed++; s.Single || s.Pushed == len(s.Listing) {
		s.Phase = Poll
	}
	hash, err := t.Repo.Hash(id)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("%s is not in the repository any more, so it is not pushed.", text.Brief(id)), nil
	}
	if err != nil {
		return "", t.reportError(s, id, err)
	}
	entry, err := t.call(engine.Call{Op: engine.OpPush, ID: id, Queue: s.Label, Hashes: engine.Hashes{Content: hash}})
	if entry.Refusal != nil {
		s.Refused++
	}
	return "", err
}

// reportError names the label, so that the sweep spares an unreadable document.
func (t Stepper) reportError(s *State, id string, cause error) error {
	s.Unreadable++
	message := strings.ToValidUTF8(fmt.Sprintf("%.2000s", cause), "?")
	_, err := t.call(engine.Call{Op: engine.OpPush, ID: id, Queue: s.Label, Type: engine.PushRepositoryError, Error: &engine.RepositoryError{Message: message}})
	return err
}

func (t Stepper) poll(s *State) (remark string, err error) {
	statuses := engine.StatusSet(0).With(engine.Modified).With(engine.NewItem)
	if !s.retryLess {
		statuses = statuses.With(engine.Error)
	}
	entry, err := t.call(engine.Call{Op: engine.OpPoll, Queue: s.Label, Statuses: statuses})
	switch s.held = entry.Items(); {
	case len(s.held) > 0 && s.Single:
		s.Phase = Fetch
	case len(s.held) > 0:
		s.Phase = Index
	case s.Single:
		s.Phase, remark = Idle, "There is nothing to index. Edit the document and walk it again."
	default:
		s.Phase = Sweep
		err = cmp.Or(err, t.Engine.Look(func(v *engine.View) error {
			counts := v.CountsOf(t.Source, s.Label)
			if hidden := counts.Total() - counts.ByStatus[engine.Accepted]; hidden > 0 {
				remark = fmt.Sprintf("Left for later, being reserved or waiting: %s.", text.Count(hidden, "item"))
			}
			return nil
		}))
	}
	return remark, err
}

func (t Stepper) index(s *State) error {
	it := s.held[0]
	switch s.held = s.held[1:]; {
	case s.Single && len(s.held) > 0:
		s.Phase = Fetch
	case s.Single:
		s.Phase = Idle
	case len(s.held) == 0:
		s.Phase = Poll
	}
	hash, err := t.Repo.Hash(it.ID)
	c := engine.Call{Op: engine.OpIndex, ID: it.ID, Queue: s.Label, AutoVersion: true, Payload: it.Payload, Hashes: engine.Hashes{Content: hash}}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c = engine.Call{Op: engine.OpDelete, ID: it.ID, AutoVersion: true}
	case err != nil:
		s.retryLess = true
		return t.reportError(s, it.ID, err)
	default:
		s.Indexed++
	}
	_, err = t.call(c)
	return err
}

func (t Stepper) sweep(s *State) (remark string, err error) {
	if s.Blocked != "" {
		s.Phase = Idle
		return "", engine.Refusef(engine.Unavailable, "nothing was swept and the labels stay, because the repository cannot be listed whole: %s", s.Blocked)
	}
	s.Phase = Swap
	entry, err := t.call(engine.Call{Op: engine.OpSweep, Queue: Other(s.Label)})
	var alive []string
	for _, c := range entry.Changes {
		if _, err := t.Repo.Hash(c.Before.ID); !errors.Is(err, fs.ErrNotExist) {
			alive = append(alive, c.Before.ID)
		}
	}
	if len(alive) > 0 {
		remark = fmt.Sprintf("The sweep removed %s. Wrongly lost, since the repository still has them: %s.", text.Count(entry.Count, "item"), text.List(alive, len(alive)))
	}
	return remark, err
}
