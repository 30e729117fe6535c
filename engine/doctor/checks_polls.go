package doctor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// The checks of what workers poll, and how they answer.

// leakedReservation notices that a reservation has run out when its item next changes, or else in the review.
type leakedReservation struct{ ByID table[string, reservation] }

type reservation struct {
	Poll    uint64
	Until   queue.Time
	Refused *refusedCall // the worker's latest
}

func (s *leakedReservation) refused(c *call) {
	held, ok := s.ByID[c.Call.ID]
	if ok && c.Found != nil && c.At < held.Until {
		held.Refused = refusalOf(c)
		s.ByID[c.Call.ID] = held
	}
}

func (s *leakedReservation) changed(c *call, change *queue.Change) {
	id, after := change.After.ID, &change.After
	if change.Before.Hold == queue.Reserved {
		held, ok := s.ByID[id]
		ranOut := ok && held.Until <= c.At
		if ranOut {
			held.tellLeak(id, c.report)
		}
		if ranOut || after.Hold != queue.Reserved || after.Until != held.Until {
			delete(s.ByID, id)
		}
	}
	// A connector cannot answer a poll whose answer it never got.
	if c.Call.Op == queue.OpPoll && after.Hold == queue.Reserved && !c.answerDropped() {
		s.ByID.put(c, id, reservation{Poll: c.Seq, Until: after.Until})
	}
}

func (held reservation) tellLeak(id string, report func(occurrence, string, ...any)) {
	answer := held.Refused
	if answer == nil {
		report(caseOf(id, held.Poll),
			"The poll in call %d reserved %s, and no answer came before the reservation ran out (rules L4, L5).",
			held.Poll, itemID(id))
		return
	}
	report(occurrence{id: id, calls: []uint64{held.Poll, answer.Seq}, certain: true, fromFault: answer.FromFault},
		"The poll in call %d reserved %s. The worker's %s in call %d was refused (%s), and the reservation ran out "+
			"(rules L4, L5).", held.Poll, itemID(id), answer.Op, answer.Seq, phrase(answer.Reason))
}

func (s *leakedReservation) review(r *review) {
	var first reservation
	var firstID string
	unanswered := 0
	for id, held := range sortedRows(s.ByID) {
		if held.Until <= r.view.Now {
			held.tellLeak(id, r.report)
			continue
		}
		if unanswered == 0 || held.Until < first.Until {
			first, firstID = held, id
		}
		unanswered++
	}
	r.willBecome(unanswered,
		"polled and not answered, such as %s in call %d. With no answer, that will be leaked-reservation in %s.",
		itemID(firstID), first.Poll, phrase(text.Rough(first.Until.Sub(r.view.Now))))
}

const failuresToReport = 5

type poisonItem struct{ Failures column[uint8] }

func (s *poisonItem) wrote(c *call, change *queue.Change) {
	// After a processing error, an index call proves nothing yet: its processing may fail again.
	if c.Rules.Has(queue.P7) || c.Rules.Has(queue.I1) && change.Before.ProcessingError == "" {
		s.Failures.set(c.item, 0)
		return
	}
	if !c.Rules.Has(queue.P8|queue.I5) || change.Before.HoldAt(c.At) == queue.Backoff {
		return
	}
	if s.Failures.countUp(c.item, failuresToReport) {
		injected := c.Call.Op == queue.OpFail && c.Call.Facts().Fault != ""
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}, fromFault: injected},
			"%s has failed %s times in a row. As an ERROR it keeps coming back ahead of all other work (rules P8, L1).",
			itemID(c.Call.ID), failuresToReport)
	}
}

func (s *poisonItem) removed(c *call, _ *queue.Item) { s.Failures.set(c.item, 0) }

func (*poisonItem) review(r *review) {
	items := 0
	for _, counts := range r.view.Counts(r.source.name) {
		items += counts.ByStatus[queue.Error]
	}
	if !r.reported {
		r.willBecome(items, "in ERROR. The fifth failure in a row will be poison-item.")
	}
}

const requeuesToReport = 10

type endlessRequeue struct{ Requeues column[uint8] }

func (s *endlessRequeue) wrote(c *call, _ *queue.Change) {
	if c.accepts() || c.Rules.Has(queue.P8) {
		s.Requeues.set(c.item, 0)
	}
	if !c.Rules.Has(queue.P9) {
		return
	}
	if s.Requeues.countUp(c.item, requeuesToReport) {
		c.report(c.occurrence(),
			"%s has been requeued %s times in a row. REQUEUE has no backoff, so it comes back at once (rule P9).",
			itemID(c.Call.ID), requeuesToReport)
	}
}

func (s *endlessRequeue) removed(c *call, _ *queue.Item) { s.Requeues.set(c.item, 0) }

func (s *endlessRequeue) review(r *review) {
	r.willBecome(s.Requeues.below(requeuesToReport),
		"requeued, and not processed since. The tenth time in a row will be endless-requeue.")
}

type acceptedUnindexed struct{}

func (*acceptedUnindexed) wrote(c *call, change *queue.Change) {
	if c.Rules.Has(queue.P7) && change.Before.Version == "" {
		c.report(c.occurrence(),
			"%s was pushed as NOT_MODIFIED without ever being indexed, which made it ACCEPTED (rule P7).",
			itemID(c.Call.ID))
	}
}

const (
	starvedAfter = time.Hour
	// passedOverFor spares a connector that wakes up and polls one status after another.
	passedOverFor = 10 * time.Minute
	// lookAgainAfter is the least time between two looks at all labels.
	lookAgainAfter = time.Minute
	// backlogExamples is how many of a backlog's items a finding names.
	backlogExamples = 10
)

var workStatuses = [...]queue.Status{queue.Error, queue.Modified, queue.NewItem}

// starved shows a poll only to the labels in Touched, so that a poll costs no more for there being many labels.
// To the others it makes no difference before NextDue.
type starved struct {
	ByLabel table[string, *backlogs]
	// Touched holds the label of the latest poll, and those whose items have changed since.
	Touched []string
	// NextDue is when the first backlog that has been passed over will be starved, or 0.
	NextDue queue.Time
}

// backlogs is the work under one label.
type backlogs struct {
	ByStatus [queue.Accepted]backlog // only those of workStatuses are used
	Touched  bool
}

// backlog is the work of one status under one label.
type backlog struct {
	Count    int
	Examples []string
	// Since is from when work has waited without a poll for it.
	Since queue.Time
	// PassedOver is the time of the first poll since then that asked for something else.
	PassedOver queue.Time
	// MaybeOld says that this may be the old label of a traversal, where what is left only awaits the sweep.
	// Fresh work under it, once others have been polled, shows that it is not.
	MaybeOld, OthersPolled bool
	Reported               bool
}

// of returns the backlogs of a label, for a call that concerns them.
func (s *starved) of(c *call, label string) *backlogs {
	all := s.ByLabel[label]
	if all == nil {
		all = &backlogs{}
		s.ByLabel.put(c, label, all)
	}
	if !all.Touched && s.ByLabel[label] != nil {
		all.Touched = true
		s.Touched = append(s.Touched, label)
	}
	return all
}

func isWork(item *queue.Item) bool { return item.Exists() && item.Status != queue.Accepted }

func (s *starved) changed(c *call, change *queue.Change) {
	before, after := &change.Before, &change.After
	if before.Status == after.Status && before.Queue == after.Queue {
		return
	}
	var left *backlog
	if isWork(before) {
		left = &s.of(c, before.Queue).ByStatus[before.Status]
		s.leave(c, left, before.ID)
	}
	// An import is not the connector's doing, and a dropped label is a finding of its own.
	if !after.Exists() || c.Call.Op == queue.OpImport || dropsLabel(c, change) {
		return
	}
	if before.Exists() && before.Queue != after.Queue {
		old := s.of(c, before.Queue)
		for _, status := range workStatuses {
			old.ByStatus[status].MaybeOld = true
		}
	}
	if !isWork(after) {
		return
	}
	joined := &s.of(c, after.Queue).ByStatus[after.Status]
	joined.join(c, after)
	// Work that polls have passed over goes on waiting under its new label.
	if before.Status == after.Status && left.PassedOver != 0 && after.Until <= left.PassedOver {
		joined.Since = min(joined.Since, left.Since)
		joined.PassedOver = min(cmp.Or(joined.PassedOver, left.PassedOver), left.PassedOver)
	}
}

func (s *starved) leave(c *call, b *backlog, id string) {
	if b.Count == 0 {
		return
	}
	b.Count--
	if i := slices.Index(b.Examples, id); i >= 0 {
		b.Examples = slices.Delete(b.Examples, i, i+1)
	}
	if c.Call.Op == queue.OpSweep && b.Reported {
		b.Reported = false
		if !s.anyReported() { // all that seemed starved was only waiting for its sweep
			c.check.record.withdraw()
		}
	}
}

func (s *starved) anyReported() bool {
	for _, all := range s.ByLabel {
		if slices.ContainsFunc(all.ByStatus[:], func(b backlog) bool { return b.Reported }) {
			return true
		}
	}
	return false
}

func (b *backlog) join(c *call, item *queue.Item) {
	inUseAgain := b.MaybeOld && b.OthersPolled && item.Status != queue.Error
	if inUseAgain {
		b.MaybeOld = false
	}
	b.Count++
	if b.Count == 1 || inUseAgain {
		b.Since, b.PassedOver = max(c.At, item.Until), 0
	}
	if len(b.Examples) < backlogExamples {
		b.Examples = append(b.Examples, item.ID)
	}
}

func (s *starved) succeeded(c *call) {
	if c.Call.Op != queue.OpPoll {
		return
	}
	s.of(c, c.label)
	labels := s.Touched
	due := s.NextDue != 0 && c.At >= s.NextDue
	if due {
		labels, s.NextDue = slices.Collect(maps.Keys(s.ByLabel)), 0
	}
	slices.Sort(labels)
	for _, label := range labels {
		s.polled(c, label)
	}
	if due && s.NextDue != 0 {
		s.NextDue = max(s.NextDue, c.At.Add(lookAgainAfter))
	}
	// The polled label has yet to learn of the next poll for another one.
	s.Touched = s.Touched[:0]
	s.of(c, c.label)
}

// polled shows a poll to the backlogs of one label.
func (s *starved) polled(c *call, label string) {
	all := s.ByLabel[label]
	all.Touched = false
	for _, status := range workStatuses {
		b := &all.ByStatus[status]
		if b.starvesAfterPoll(c, label, status) {
			b.tell(c, label, status)
		} else if b.Count > 0 && b.PassedOver != 0 {
			s.NextDue = min(cmp.Or(s.NextDue, b.due()), b.due())
		}
	}
}

func (b *backlog) tell(c *call, label string, status queue.Status) {
	b.Reported = true
	c.report(caseOf("", c.Seq),
		"%s waited as %s under %s for over an hour. Polls came meanwhile, and none asked for that label and "+
			"status (rules L1, L3).", phrase(text.Count(b.Count, "item")), status, label)
	for _, id := range b.Examples {
		c.blame(id)
	}
}

// isOnlyState reports whether the backlog has items, and all of them hold the connector's own state.
func (b *backlog) isOnlyState(source *sourceState) bool {
	isDocument := func(id string) bool { return !source.StateItems.has(id) }
	return b.Count > 0 && b.Count == len(b.Examples) && !slices.ContainsFunc(b.Examples, isDocument)
}

// due is when a backlog that has been passed over counts as starved.
func (b *backlog) due() queue.Time {
	return max(b.Since.Add(starvedAfter), b.PassedOver.Add(passedOverFor))
}

// starvesAfterPoll takes note of a poll, and reports whether the backlog has now been passed over for too long.
func (b *backlog) starvesAfterPoll(c *call, label string, status queue.Status) bool {
	if label == c.label && c.Call.Statuses.Selects(status) {
		b.Since, b.PassedOver = c.At, 0
		b.MaybeOld, b.OthersPolled = true, false
		return false
	}
	b.OthersPolled = true
	if b.Count == 0 || b.isOnlyState(c.source) || b.MaybeOld && label != c.label {
		return false
	}
	b.PassedOver = cmp.Or(b.PassedOver, c.At)
	return c.At >= b.due()
}

func (s *starved) review(r *review) {
	passedOver, waiting := 0, 0
	for _, counts := range r.view.Counts(r.source.name) {
		all := cmp.Or(s.ByLabel[counts.Queue], &backlogs{})
		for _, status := range workStatuses {
			switch b := &all.ByStatus[status]; {
			case b.isOnlyState(r.source):
			case b.Reported:
				r.concernsAtLeast(b.Count)
			case b.PassedOver != 0:
				passedOver += counts.ByStatus[status]
			case status != queue.Error:
				waiting += counts.ByStatus[status]
			}
		}
	}
	r.willBecome(passedOver,
		"waiting under a label or status that the polls do not ask for. After an hour that will be starved.")
	r.unfinished(waiting, "new or modified, and not indexed yet.")
}
