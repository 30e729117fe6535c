package doctor

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/indexq/indexq/engine"
)

// RefusedWrite is a refused push, index or delete that nothing makes good.
const RefusedWrite Mistake = 14

var refusedWriteCheck = check{
	mistake: RefusedWrite,
	about: Description{
		Name: "refused-write",
		Sign: "A push, index or delete is refused, and no later call makes it good: " +
			"a success of the same kind, or a push of REPOSITORY_ERROR or REQUEUE. " +
			"A delete of an unknown id, a repeat of a call that succeeded and a case of `stale-version` do not count. " +
			"Each reason for refusal gives one finding.",
		Harm: "The index lacks the change, and the refusal leaves no mark on the item.",
		Fix: "Check the status of every call, and of every part of a batch. Retry 429 and 5xx with a backoff. " +
			"For other refusals correct the request, or push the item as REPOSITORY_ERROR.",
		Innocent: "the connector will try again, in this run or the next",
		Severe:   true,
	},
	newState: stateOf[refusedWrite],
}

// maxReasons bounds the findings of one data source. Further reasons share one.
const (
	maxReasons   = 20
	otherReasons = "other reasons"
)

var writeOps = [...]engine.Op{engine.OpPush, engine.OpIndex, engine.OpDelete}

type refusedWrite struct {
	// Pending holds the latest refusal of each kind for an id, until it is made good.
	Pending table[writeKey, pendingWrite]
	// Reasons holds each reason with the first message that gave it.
	Reasons []refusalReason
	// Requeued is 1 for the items whose last write was a REQUEUE.
	Requeued column[uint8]
	// Sweeps holds the refused sweeps that have not succeeded since, by label.
	Sweeps table[string, uint64]
	// Poll is the latest poll, if that was refused.
	Poll *refusedCall
}

type writeKey struct {
	ID string
	Op engine.Op
}

type pendingWrite struct {
	At     traversalPoint
	Reason int // in Reasons
	// IsAnswer says that it was a push in answer to a poll, for which any other answer will do.
	IsAnswer  bool
	FromFault bool
}

type refusalReason struct{ Name, Example string }

func (s *refusedWrite) refused(c *call) {
	if c.Call.Op == engine.OpSweep {
		s.Sweeps.put(c, c.label, c.Seq)
	}
	if c.Call.Op == engine.OpPoll {
		s.Poll = refusalOf(c)
	}
	s.settleByRefusal(c)
	if !s.losesSomething(c) {
		return
	}
	s.Pending.put(c, writeKey{c.Call.ID, c.Call.Op}, pendingWrite{
		At:        c.source.Labels.pointOf(c),
		Reason:    s.reasonFor(c.Refusal),
		IsAnswer:  c.handsBack() || c.Call.Type == engine.PushNotModified,
		FromFault: c.refusedByFault(),
	})
}

// settleByRefusal drops the earlier refusals that this one shows to be settled.
func (s *refusedWrite) settleByRefusal(c *call) {
	switch {
	case refusedForVersion(c.Entry): // the retry has got through, and is now a repeat or a case of stale-version
		delete(s.Pending, writeKey{c.Call.ID, c.Call.Op})
	case c.Call.Op == engine.OpDelete && c.Rules.Has(engine.D1): // the connector wants the item gone, and it is
		for _, op := range writeOps {
			delete(s.Pending, writeKey{c.Call.ID, op})
		}
	}
}

func (s *refusedWrite) losesSomething(c *call) bool {
	// The fields of a malformed call may not have been read, so they cannot show that it is harmless.
	malformed := c.Refusal.Code == engine.InvalidArgument && !c.refusedByFault()
	exists := c.Found != nil && c.Found.Exists()
	switch c.Call.Op {
	case engine.OpPush:
		return malformed || !exists || !s.repeatsPush(c)
	case engine.OpIndex:
		return malformed || !refusedForVersion(c.Entry) && !repeatsIndex(c)
	case engine.OpDelete:
		return exists && !refusedForVersion(c.Entry)
	}
	return false
}

// repeatsPush reports whether an earlier push has already done to the item what the refused one would.
func (s *refusedWrite) repeatsPush(c *call) bool {
	sent, found := &c.Call, c.Found
	hold := found.HoldAt(c.At)
	if sent.Type == engine.PushRequeue {
		return hold != engine.Reserved && s.Requeued.get(c.item) != 0
	}
	if found.Queue != c.label || sent.Payload != "" && sent.Payload != found.Payload {
		return false
	}
	switch sent.Type {
	case engine.PushModified:
		return found.Status == engine.Modified || found.Status == engine.NewItem
	case engine.PushNotModified:
		return found.Status == engine.Accepted && hold != engine.Reserved
	case engine.PushRepositoryError:
		return hold == engine.Backoff
	}
	latest, waiting := c.source.Pushes.latest(c.item)
	return sent.Hashes.AgreeWith(found.Hashes) || waiting && latest == shorten(&sent.Hashes)
}

// particulars matches what differs between refusals for one reason: quoted values and numbers.
var particulars = regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|\b\d[\d,]*\b`)

func (s *refusedWrite) reasonFor(refusal *engine.Refusal) int {
	message := reasonOf(refusal)
	name := refusal.Code.String() + ": " + particulars.ReplaceAllString(message, "…")
	find := func() int { return slices.IndexFunc(s.Reasons, func(r refusalReason) bool { return r.Name == name }) }
	if len(s.Reasons) >= maxReasons && find() < 0 {
		name = otherReasons
	}
	if i := find(); i >= 0 {
		return i
	}
	s.Reasons = append(s.Reasons, refusalReason{Name: name, Example: refusal.Code.String() + ": " + message})
	return len(s.Reasons) - 1
}

func (s *refusedWrite) wrote(c *call, _ *engine.Change) {
	if c.Call.Op == engine.OpFail {
		return
	}
	if c.Rules.Has(engine.P9) {
		s.Requeued.set(c.item, 1)
	} else {
		s.Requeued.set(c.item, 0)
	}
	if len(s.Pending) == 0 {
		return
	}
	push := writeKey{c.Call.ID, engine.OpPush}
	if c.Call.Op == engine.OpPush && c.Call.Type != engine.PushNotModified || s.Pending[push].IsAnswer {
		delete(s.Pending, push)
	}
	// An index call also settles a refused delete: the connector wants the document after all.
	if c.Call.Op == engine.OpIndex || c.handsBack() {
		delete(s.Pending, writeKey{c.Call.ID, engine.OpIndex})
		delete(s.Pending, writeKey{c.Call.ID, engine.OpDelete})
	}
}

// removed settles the refusals of an item that is gone, unless they are why a sweep took it.
func (s *refusedWrite) removed(c *call, item *engine.Item) {
	s.Requeued.set(c.item, 0)
	for _, op := range writeOps {
		key := writeKey{item.ID, op}
		pending, ok := s.Pending[key]
		leftBehind := ok && c.Call.Op == engine.OpSweep && op != engine.OpDelete && pending.At.Label != c.label &&
			!c.source.Labels.startedOver(pending.At)
		if !leftBehind {
			delete(s.Pending, key)
		}
	}
}

func (s *refusedWrite) succeeded(c *call) {
	if c.Call.Op == engine.OpSweep {
		delete(s.Sweeps, c.label)
	}
	if c.Call.Op == engine.OpPoll {
		s.Poll = nil
	}
}

func (s *refusedWrite) review(r *review) error {
	inOrder := slices.SortedFunc(maps.Keys(s.Pending), func(a, b writeKey) int {
		return cmp.Compare(s.Pending[a].At.Seq, s.Pending[b].At.Seq)
	})
	for _, key := range inOrder {
		pending := s.Pending[key]
		reason := s.Reasons[pending.Reason]
		r.reportFor(reason.Name, occurrence{id: key.ID, calls: []uint64{pending.At.Seq}, fromFault: pending.FromFault},
			"The %s of %s in call %d was refused, and no later call made it good. The first refusal of this kind said: %s.",
			key.Op, itemID(key.ID), pending.At.Seq, phrase(reason.Example))
	}
	for label, seq := range sortedRows(s.Sweeps) {
		items := r.view.CountsOf(r.source.name, label).Total()
		r.unfinished(items, "%s: still under %s, whose sweep in call %d was refused and has not succeeded since.",
			countOf(items, "item"), label, seq)
	}
	if s.Poll != nil {
		r.notJudged("the workers: the latest poll, call %d, was refused (%s).", s.Poll.Seq, phrase(s.Poll.Reason))
	}
	return nil
}
