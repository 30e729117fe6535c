package traverse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

// Connector is the name in which a traversal makes its calls.
const Connector = "traversal"

// Stepper moves its State on.
type Stepper struct {
	State
	Engine *engine.Engine
	Repo   repo.Repository
	Source string
	// Call makes each call, so that the caller can keep track of them.
	Call func(queue.Call) (queue.Entry, error)
	// Listed is told how many documents a listing has found so far.
	Listed func(int)
}

func (t *Stepper) call(c queue.Call) (queue.Entry, error) {
	c.Source, c.Connector = t.Source, Connector
	entry, err := t.Call(c)
	if entry.Seq == t.checked+1 {
		t.checked++
	}
	return entry, err
}

// Step makes the next call. It returns a remark where the call alone does not explain what happened.
func (t *Stepper) Step(ctx context.Context) (remark string, err error) {
	if t.Phase == Idle {
		return t.start(ctx)
	}
	if err := t.checkOwnership(ctx, t.checked); err != nil { // a connector may write between two steps
		return "", err
	}
	switch t.Phase {
	case Push:
		return t.push()
	case Poll:
		return t.poll()
	case Fetch:
		t.Phase = Index
		return fmt.Sprintf("Fetched %s from the repository.", explain.ID(t.polled[0].ID)), nil
	case Index:
		return t.index()
	case Sweep:
		return t.sweep()
	}
	t.Phase = Idle
	remark = fmt.Sprintf("The labels have swapped: the next traversal fills %s and sweeps %s.", Other(t.Label), t.Label)
	return remark, t.save(labelRecord, Other(t.Label))
}

// begin takes the data source for a traversal or a walkthrough. It returns what loadLabel does.
func (t *Stepper) begin(ctx context.Context) (label string, interrupted bool, err error) {
	label, interrupted, err = t.loadLabel()
	if err := cmp.Or(err, t.checkOwnership(ctx, 0)); err != nil {
		return "", false, err
	}
	return label, interrupted, t.claimSource(ctx, label != "")
}

func (t *Stepper) start(ctx context.Context) (remark string, err error) {
	label, interrupted, err := t.begin(ctx)
	if err != nil {
		return "", err
	}
	listing, err := t.Repo.List(ctx, t.Listed)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	t.State = State{Phase: Push, Label: cmp.Or(label, "A"), First: label == "", Listing: listing, checked: t.checked}
	remark = fmt.Sprintf("Listed %s. This traversal fills %s.", text.Count(len(listing), "document"), t.Label)
	if err != nil {
		t.Blocked = text.Safe(err.Error())
		remark += " It will not sweep, because the listing is incomplete: " + t.Blocked + "."
	}
	if len(listing) == 0 {
		t.Phase = Poll
	}
	if !interrupted {
		return remark, t.save(labelRecord, t.Label+underWay)
	}
	// What the interrupted traversal had polled would stay reserved for hours.
	_, err = t.call(queue.Call{Op: queue.OpUnreserve, Queue: t.Label})
	return remark + " The last traversal was interrupted, so this one uses the same label.", err
}

// Walk begins the walkthrough of one document, under the label that was filled last.
func (t *Stepper) Walk(ctx context.Context, id string) error {
	if t.Phase != Idle && !t.Single {
		return queue.Refusef(queue.FailedPrecondition, "a traversal is under way: finish it first")
	}
	label, interrupted, err := t.begin(ctx)
	if _, isSample := t.Repo.(repo.Tree); isSample && err == nil && label == "" {
		err = t.save(originRecord, sampleOrigin) // no label will tell that the sample has been here
	}
	if err != nil {
		return err
	}
	if !interrupted {
		label = Other(label)
	}
	t.State = State{Phase: Push, Label: label, Single: true, singleID: id, Listing: t.Listing}
	return nil
}

// nextToPush returns the next id, and counts it as pushed.
func (s *State) nextToPush() string {
	s.Pushed++
	if s.Single || s.Pushed == len(s.Listing) {
		s.Phase = Poll
	}
	if s.Single {
		return s.singleID
	}
	return s.Listing[s.Pushed-1]
}

func (t *Stepper) push() (remark string, err error) {
	id := t.nextToPush()
	hash, err := t.Repo.Hash(id)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("%s is not in the repository any more, so it is not pushed.", explain.ID(id)), nil
	}
	if err != nil {
		return "", t.reportError(id, err)
	}
	entry, err := t.call(queue.Call{Op: queue.OpPush, ID: id, Queue: t.Label, Hashes: queue.Hashes{Content: hash}})
	if entry.Refusal != nil {
		t.Refused++
	}
	return "", err
}

// LosePush has the next push refused, and goes on as a connector does that does not try it again.
func (t *Stepper) LosePush() (id string, err error) {
	if t.Phase != Push || t.Single {
		return "", queue.Refusef(queue.FailedPrecondition, "a push can be lost only while a traversal pushes")
	}
	id = t.nextToPush()
	_, err = t.call(queue.Call{
		Op:     queue.OpPush,
		ID:     id,
		Queue:  t.Label,
		Refuse: queue.Refusef(queue.Unavailable, "the push was lost"),
		Wire:   &queue.Wire{Injected: true},
	})
	return id, err
}

// StopEarly gives up pushing, as a connector does that mistakes an error for the end of its listing.
func (t *Stepper) StopEarly() error {
	if t.Phase != Push || t.Single {
		return queue.Refusef(queue.FailedPrecondition, "a traversal can be stopped early only while it pushes")
	}
	t.Phase = Poll
	return nil
}

// reportError names the label, so that the sweep does not remove an unreadable document.
func (t *Stepper) reportError(id string, cause error) error {
	t.Unreadable++
	_, err := t.call(queue.Call{
		Op:    queue.OpPush,
		ID:    id,
		Queue: t.Label,
		Type:  queue.PushRepositoryError,
		Error: &queue.RepositoryError{Message: strings.ToValidUTF8(fmt.Sprintf("%.2000s", cause), "?")},
	})
	return err
}

func (t *Stepper) poll() (remark string, err error) {
	statuses := queue.StatusSet(0).With(queue.Modified).With(queue.NewItem)
	if !t.skipErrors {
		statuses = statuses.With(queue.Error)
	}
	entry, err := t.call(queue.Call{Op: queue.OpPoll, Queue: t.Label, Statuses: statuses})
	if err != nil {
		return "", err
	}
	t.polled = entry.Items()
	t.Phase = t.phaseForPolled(Sweep)
	switch t.Phase {
	case Idle:
		return "There is nothing to index. Edit the document and walk it again.", nil
	case Sweep:
		return t.describeUnfinished()
	}
	return "", nil
}

// phaseForPolled returns the phase that handles the next polled item. With none left, a traversal goes to otherwise.
func (s State) phaseForPolled(otherwise Phase) Phase {
	switch {
	case s.Single && len(s.polled) > 0:
		return Fetch
	case s.Single:
		return Idle
	case len(s.polled) > 0:
		return Index
	}
	return otherwise
}

func (t *Stepper) describeUnfinished() (remark string, err error) {
	err = t.Engine.Look(func(v *engine.View) error {
		counts := v.CountsOf(t.Source, t.Label)
		if unfinished := counts.Total() - counts.ByStatus[queue.Accepted]; unfinished > 0 {
			remark = fmt.Sprintf("Reserved or waiting, and so left for later: %s.", text.Count(unfinished, "item"))
		}
		return nil
	})
	return remark, err
}

func (t *Stepper) index() (remark string, err error) {
	it := t.polled[0]
	t.polled = t.polled[1:]
	t.Phase = t.phaseForPolled(Poll)
	hash, err := t.Repo.Hash(it.ID)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = t.call(queue.Call{Op: queue.OpDelete, ID: it.ID, AutoVersion: true})
		return fmt.Sprintf("Deleted %s: the traversal polled it, and the repository has no such document.%s",
			explain.ID(it.ID), t.adviceToKeep(it)), err
	}
	if err != nil {
		t.skipErrors = true
		return "", t.reportError(it.ID, err)
	}
	t.Indexed++
	_, err = t.call(queue.Call{
		Op:          queue.OpIndex,
		ID:          it.ID,
		Queue:       t.Label,
		AutoVersion: true,
		Payload:     it.Payload,
		Hashes:      queue.Hashes{Content: hash},
	})
	return "", err
}

// adviceToKeep speaks to a user who pushed an id by hand. What a traversal has indexed has a hash.
func (t *Stepper) adviceToKeep(removed queue.Item) string {
	if _, isSample := t.Repo.(repo.Tree); !isSample || removed.Hashes.Content != "" {
		return ""
	}
	return fmt.Sprintf(" To keep an id that you push by hand, add its document too: repo add %s", text.Brief(removed.ID))
}

func (t *Stepper) sweep() (remark string, err error) {
	if t.Blocked != "" {
		t.Phase = Idle
		return "", queue.Refusef(queue.Unavailable,
			"nothing was swept and the labels stay, because the repository cannot be listed completely: %s", t.Blocked)
	}
	entry, err := t.call(queue.Call{Op: queue.OpSweep, Queue: Other(t.Label)})
	if err != nil {
		return "", err
	}
	if entry.Refusal != nil {
		return "", entry.Refusal // the labels must not swap before a sweep has run
	}
	t.Phase = Swap
	return t.describeSweep(entry), nil
}

func (t *Stepper) describeSweep(entry queue.Entry) string {
	var gone, stillThere []string
	var advice string
	for _, change := range entry.Changes {
		if _, err := t.Repo.Hash(change.Before.ID); !errors.Is(err, fs.ErrNotExist) {
			stillThere = append(stillThere, change.Before.ID)
			continue
		}
		gone = append(gone, change.Before.ID)
		advice = cmp.Or(advice, t.adviceToKeep(change.Before))
	}
	removed := text.Count(entry.Count, "item")
	switch {
	case len(stillThere) > 0:
		return fmt.Sprintf("The sweep removed %s. Wrongly lost, since the repository still has them: %s.",
			removed, explain.IDs(stillThere, len(stillThere)))
	case len(gone) > 0:
		return fmt.Sprintf("Removed %s (%s) that the repository does not have. "+
			"What a traversal does not find keeps the old label %s, which is then swept.%s",
			removed, explain.IDs(gone, entry.Count), entry.Call.Label(), advice)
	}
	return explain.Call(entry)
}

// What a traversal keeps in the store, for each data source. The names and values are part of the stored format.
const (
	// labelRecord holds the label to fill next, followed by underWay until that traversal has finished.
	labelRecord = "traversal"
	underWay    = " under way"
	// kindRecord holds folderKind once a real folder has been traversed into the data source.
	kindRecord = "repository"
	folderKind = "folder"
	// originRecord says which repository filled the data source: a hash of the folder's path, sampleOrigin, or
	// movedOrigin, by which the user hands the data source to the next folder.
	originRecord = "origin"
	sampleOrigin = "sample"
	movedOrigin  = "moved"
)

// IsRecordName reports whether a traversal keeps a value under this name.
func IsRecordName(name string) bool { return name == labelRecord || name == kindRecord }

func (t *Stepper) load(name string) (value string, err error) {
	err = t.Engine.Look(func(v *engine.View) error {
		value, err = v.Named(queue.NamedKey{Kind: queue.NamedTraversal, Scope: t.Source, Name: name})
		return err
	})
	return value, err
}

func (t *Stepper) save(name, value string) error {
	_, err := t.call(queue.Call{Op: queue.OpTraversal, ID: name, Payload: value})
	return err
}

// loadLabel returns the label to fill next, or "" before the first traversal.
func (t *Stepper) loadLabel() (label string, interrupted bool, err error) {
	saved, err := t.load(labelRecord)
	label, interrupted = strings.CutSuffix(saved, underWay)
	return label, interrupted, err
}
