package doctor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
)

// Starved is work that no poll asks for.
const Starved Mistake = 13

var starvedCheck = check{
	mistake: Starved,
	about: Description{
		Name: "starved",
		Sign: "Work waits for an hour under a label or status that no poll asks for, while others are polled. " +
			"An old label that awaits its sweep does not count.",
		Harm:     "New and changed documents never reach the index.",
		Fix:      "Poll the label that you push to, and ask for ERROR, MODIFIED and NEW_ITEM.",
		Innocent: "the worker for that label is not running",
	},
	crashCanCause: true,
	newState:      stateOf[starved],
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

var workStatuses = [...]engine.Status{engine.Error, engine.Modified, engine.NewItem}

// starved shows a poll only to the labels in Touched, so that a poll costs no more for there being many labels.
// To the others it makes no difference before NextDue.
type starved struct {
	ByLabel table[string, *backlogs]
	// Touched holds the label of the latest poll, and those whose items have changed since.
	Touched []string
	// NextDue is when the first backlog that has been passed over will be starved, or 0.
	NextDue engine.Time
}

// backlogs is the work under one label.
type backlogs struct {
	ByStatus [engine.Accepted]backlog // only those of workStatuses are used
	Touched  bool
}

// backlog is the work of one status under one label.
type backlog struct {
	Count    int
	Examples []string
	// Since is from when work has waited without a poll for it.
	Since engine.Time
	// PassedOver is the time of the first poll since then that asked for something else.
	PassedOver engine.Time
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

func isWork(item *engine.Item) bool { return item.Exists() && item.Status != engine.Accepted }

func (s *starved) changed(c *call, change *engine.Change) {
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
	if !after.Exists() || c.Call.Op == engine.OpImport || dropsLabel(c, change) {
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
	if c.Call.Op == engine.OpSweep && b.Reported {
		b.Reported = false
		if !s.anyReported() { // all that seemed starved was only waiting for its sweep
			c.withdraw()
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

func (b *backlog) join(c *call, item *engine.Item) {
	inUseAgain := b.MaybeOld && b.OthersPolled && item.Status != engine.Error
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
	if c.Call.Op != engine.OpPoll {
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

func (b *backlog) tell(c *call, label string, status engine.Status) {
	b.Reported = true
	c.report(occurrence{calls: []uint64{c.Seq}},
		"%s waited as %s under %s for over an hour. Polls came meanwhile, and none asked for that label and "+
			"status (rules L1, L3).", countOf(b.Count, "item"), status, label)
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
func (b *backlog) due() engine.Time {
	return max(b.Since.Add(starvedAfter), b.PassedOver.Add(passedOverFor))
}

// starvesAfterPoll takes note of a poll, and reports whether the backlog has now been passed over for too long.
func (b *backlog) starvesAfterPoll(c *call, label string, status engine.Status) bool {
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

func (s *starved) review(r *review) error {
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
			case status != engine.Error:
				waiting += counts.ByStatus[status]
			}
		}
	}
	r.willBecome(passedOver,
		"%s: waiting under a label or status that the polls do not ask for. After an hour that will be starved.",
		countOf(passedOver, "item"))
	r.unfinished(waiting, "%s: new or modified, and not indexed yet.", countOf(waiting, "item"))
	return nil
}
