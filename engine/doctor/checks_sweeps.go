package doctor

import (
	"maps"
	"math"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// The checks of what a connector sweeps, and when.

var massSweepCheck = check{
	mistake: MassSweep,
	about: Description{
		Sign: "A sweep removes at least 10 items, and over 20% of the data source.",
		Harm: "Documents that still exist cannot be found until a later traversal indexes them again.",
		Fix: "Sweep only after a traversal has listed the whole repository without an error, " +
			"and never after a feed of changes.",
		Innocent: "the documents really were deleted in bulk",
	},
	newState: stateOf[massSweep],
}

// isLargeShare reports whether some items are at least 10, and over 20% of all.
func isLargeShare(some, all int) bool { return some >= 10 && some*100 > all*20 }

type massSweep struct {
	// OnlyJustFilled says that every sweep reported so far took a label that had just been filled. They turn out to
	// be cases of wrong-sweep if the connector later shows a second label.
	OnlyJustFilled bool
}

func (s *massSweep) swept(c *call, sweep sweepSummary) {
	if sweep.wrongLabel && s.OnlyJustFilled {
		s.OnlyJustFilled = false
		c.withdraw()
	}
	if sweep.wrongLabel || !isLargeShare(sweep.own, c.Among) {
		return
	}
	s.OnlyJustFilled = sweep.justFilled && (s.OnlyJustFilled || !c.reported())
	c.report(occurrence{calls: []uint64{c.Seq}},
		"The sweep of %s removed %s of %s items (rule D4). The traversal before it may have stopped early.",
		c.label, c.Count, c.Among)
	c.eachChange(func(change *queue.Change) { c.blame(change.Before.ID) })
}

var wrongSweepCheck = check{
	mistake: WrongSweep,
	about: Description{
		Sign: "A connector with two labels sweeps the one that it has just filled.",
		Harm: "The documents that exist are removed, and the deleted ones stay.",
		Fix:  "Sweep the label of the previous traversal, and swap the labels only after the sweep.",
	},
	newState: stateOf[wrongSweep],
}

type wrongSweep struct{}

func (*wrongSweep) swept(c *call, sweep sweepSummary) {
	if !sweep.wrongLabel {
		return
	}
	c.report(occurrence{calls: []uint64{c.Seq}},
		"The label %s was swept just after it was filled, which removed %s of the items that the traversal had found "+
			"(rule D4).", c.label, sweep.own)
	c.eachChange(func(change *queue.Change) { c.blame(change.Before.ID) })
}

var neverSweptCheck = check{
	mistake: NeverSwept,
	about: Description{
		Sign: "Three sweeps in a row find a label empty, while the traversals between them fill others.",
		Harm: "Documents that are deleted in the repository stay in the index.",
		Fix: "Sweep the label that the previous traversal filled, spelt the same. " +
			"Save that label somewhere that outlives the process, and fill the other one next time.",
	},
	newState: stateOf[neverSwept],
}

const emptySweepsToReport = 3

type neverSwept struct{ ByLabel table[string, emptySweeps] }

// emptySweeps are the latest sweeps in a row that found one label empty.
type emptySweeps struct {
	Calls []uint64
	// Filled holds, for each of them, the label that was filled instead.
	Filled []string
}

func (s *neverSwept) swept(c *call, _ sweepSummary) {
	labels := &c.source.Labels
	// Once a label that was filled instead is swept too, deletions are noticed after all.
	maps.DeleteFunc(s.ByLabel, func(label string, run emptySweeps) bool {
		return slices.Contains(run.Filled, c.label) || labels.peek(label).LastFill > run.Calls[len(run.Calls)-1]
	})
	if c.Count > 0 {
		delete(s.ByLabel, c.label)
		return
	}
	isRetry := labels.LastFill <= labels.peek(c.label).LastSweep
	if isRetry || labels.LastFilled == c.label {
		return
	}
	run := s.ByLabel[c.label]
	run.Calls = append(run.Calls, c.Seq)
	run.Filled = append(run.Filled, labels.LastFilled)
	if len(run.Calls) > emptySweepsToReport {
		run.Calls, run.Filled = run.Calls[1:], run.Filled[1:]
	}
	s.ByLabel.put(c, c.label, run)
	if len(run.Calls) == emptySweepsToReport {
		c.report(occurrence{calls: run.Calls},
			"%s sweeps of %s in a row found it empty, because no traversal fills it. The last one filled %s.",
			emptySweepsToReport, c.label, labels.LastFilled)
	}
}

func (s *neverSwept) review(r *review) error {
	filled := r.source.Labels.LastFilled
	for label, run := range sortedRows(s.ByLabel) {
		if len(run.Calls) == emptySweepsToReport-1 && filled == run.Filled[len(run.Filled)-1] {
			r.willBecome(r.view.CountsOf(r.source.name, filled).Total(),
				"Two sweeps of %s in a row found it empty, and the items are under %s. A third will be never-swept.",
				label, filled)
		}
	}
	return nil
}

var droppedLabelCheck = check{
	mistake: DroppedLabel,
	about: Description{
		Sign: "A push or index that names no queue moves an item from its label to `default`.",
		Harm: "No poll or sweep of your labels finds the item, so it stays in the index after its document is deleted.",
		Fix:  "Name the queue in every push and index call, also in those that report an error.",
	},
	newState: stateOf[droppedLabel],
}

type droppedLabel struct{}

func dropsLabel(c *call, change *queue.Change) bool {
	return c.Call.Queue == "" && c.Rules.Has(queue.P10|queue.I2) &&
		change.Before.Exists() && change.Before.Queue != queue.DefaultQueue
}

func (*droppedLabel) wrote(c *call, change *queue.Change) {
	if dropsLabel(c, change) {
		c.report(c.occurrence(),
			"The %s of %s named no queue, which moved it from %s to default (rules P10, I2).",
			c.Call.Op, itemID(c.Call.ID), change.Before.Queue)
	}
}

var sweptContainerCheck = check{
	mistake: SweptContainer,
	about: Description{
		Sign: "A sweep takes items of another label, because their container had the swept one.",
		Harm: "Documents that the traversal has just found are removed from the index.",
		Fix:  "Push or index containers in every traversal too, even when they have not changed.",
	},
	newState: stateOf[sweptContainer],
}

type sweptContainer struct{}

func (*sweptContainer) swept(c *call, sweep sweepSummary) {
	if sweep.contained == 0 || sweep.wrongLabel {
		return
	}
	c.eachChange(func(change *queue.Change) {
		if item := &change.Before; item.Queue != c.label {
			c.report(occurrence{id: item.ID, calls: []uint64{c.Seq}},
				"The container %s was left under %s, so its sweep also removed %s, which had another label (rule D5).",
				itemID(item.Container), c.label, itemID(item.ID))
		}
	})
}

var sweptAfterErrorCheck = check{
	mistake: SweptAfterError,
	about: Description{
		Sign: "A push or index is refused, so the item stays under the old label, and the sweep takes it.",
		Harm: "A document that still exists is removed from the index.",
		Fix: "Do not sweep after a traversal in which a push or index failed for good. " +
			"Or first move that item to the new label, with a push of REPOSITORY_ERROR.",
		Innocent: "the document was deleted in the repository between the refusal and the sweep",
		Severe:   true,
	},
	newState: stateOf[sweptAfterError],
}

type sweptAfterError struct{ ByID table[string, refusedMove] }

// refusedMove is the latest refused call that would have taken an item off its label.
type refusedMove struct {
	At        traversalPoint
	Op        queue.Op
	Reason    string
	FromFault bool
	// NamesNoLabel is also true of a call whose body could not be read.
	NamesNoLabel bool
}

func (s *sweptAfterError) refused(c *call) {
	isWrite := c.Call.Op == queue.OpPush || c.Call.Op == queue.OpIndex
	if !isWrite || c.Found == nil || !c.Found.Exists() || c.Found.Queue == c.label {
		return
	}
	s.ByID.put(c, c.Call.ID, refusedMove{
		At:           c.source.Labels.pointOf(c),
		Op:           c.Call.Op,
		Reason:       c.Refusal.Code.String(),
		FromFault:    c.refusedByFault(),
		NamesNoLabel: c.Call.Queue == "",
	})
}

func (s *sweptAfterError) wrote(c *call, change *queue.Change) {
	if len(s.ByID) > 0 && change.Before.Queue != change.After.Queue {
		delete(s.ByID, c.Call.ID)
	}
}

func (s *sweptAfterError) removed(c *call, item *queue.Item) {
	move, ok := s.ByID[item.ID]
	delete(s.ByID, item.ID)
	if ok && c.Call.Op == queue.OpSweep && item.Queue == c.label && move.isOfLatestTraversal(&c.source.Labels) {
		c.report(occurrence{id: item.ID, calls: []uint64{move.At.Seq, c.Seq}, fromFault: move.FromFault},
			"The %s of %s in call %d was refused (%s), so it stayed under %s, and the sweep in call %d removed it "+
				"(rule D4).", move.Op, itemID(item.ID), move.At.Seq, move.Reason, c.label, c.Seq)
	}
}

// isOfLatestTraversal is false once a later traversal has had its own chance to list the item.
func (m refusedMove) isOfLatestTraversal(l *labels) bool {
	if m.NamesNoLabel {
		return l.LastSweep < m.At.Seq
	}
	return !l.startedOver(m.At)
}

func (s *sweptAfterError) review(r *review) error {
	items := 0
	for _, move := range s.ByID {
		if !move.NamesNoLabel && move.isOfLatestTraversal(&r.source.Labels) {
			items++
		}
	}
	r.willBecome(items, "%s: left under the old label by a refused call. A sweep now would be swept-after-error.",
		countOf(items, "item"))
	return nil
}

var unawaitedSweepCheck = check{
	mistake: UnawaitedSweep,
	about: Description{
		Sign: "Items are put under a label whose sweep has not finished. Only the fault `slow-sweep` makes one take time.",
		Harm: "A sweep that is still running may remove the items that were just put under its label.",
		Fix: "Poll the operation that deleteQueueItems returns until it is done, before you fill that label again. " +
			"Save its name, so that the next run can wait for it too.",
		Innocent: "the service removes only what had the label when the sweep was called, which indexq cannot tell",
		Severe:   true,
	},
	crashCanCause: true,
	newState:      stateOf[unawaitedSweep],
}

type unawaitedSweep struct {
	ByLabel      table[string, unfinishedSweep]
	SawSlowSweep bool
}

type unfinishedSweep struct {
	Seq   uint64
	Until queue.Time
	// AnswerDropped says that the connector never learnt which operation to wait for.
	AnswerDropped bool
}

func (s *unawaitedSweep) swept(c *call, _ sweepSummary) {
	maps.DeleteFunc(s.ByLabel, func(label string, sweep unfinishedSweep) bool {
		return label == c.label || sweep.Until <= c.At
	})
	if until := c.Call.Facts().UnfinishedUntil; until > c.At {
		s.SawSlowSweep = true
		s.ByLabel.put(c, c.label, unfinishedSweep{Seq: c.Seq, Until: until, AnswerDropped: c.answerDropped()})
	}
}

func (s *unawaitedSweep) operationDone(seq uint64) {
	maps.DeleteFunc(s.ByLabel, func(_ string, sweep unfinishedSweep) bool { return sweep.Seq == seq })
}

func (s *unawaitedSweep) wrote(c *call, _ *queue.Change) {
	if len(s.ByLabel) == 0 || c.Call.Op == queue.OpFail {
		return
	}
	if sweep := s.ByLabel[c.label]; c.At < sweep.Until {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{sweep.Seq, c.Seq}, fromFault: sweep.AnswerDropped},
			"The %s in call %d put %s under %s, while the sweep of that label in call %d had not finished.",
			c.Call.Op, c.Seq, itemID(c.Call.ID), c.label, sweep.Seq)
	}
}

func (s *unawaitedSweep) review(r *review) error {
	if r.source.Labels.Sweeps > 0 && !s.SawSlowSweep {
		r.notJudged("waiting for sweeps: each one finished at once. `fault slow-sweep` makes them take time.")
	}
	return nil
}

var sharedLabelCheck = check{
	mistake: SharedLabel,
	about: Description{
		Sign:     "A sweep removes items that another `connectorName` wrote last.",
		Harm:     "Connectors that share a label remove one another's documents.",
		Fix:      "Give each connector labels of its own, or a data source of its own.",
		Innocent: "both names belong to one connector, which lists the whole repository under either",
	},
	newState: stateOf[sharedLabel],
}

type sharedLabel struct {
	// Writers holds, for each item, the number of the connector that wrote it last, or 0 if that gave no name.
	Writers column[uint16]
	// Names holds the connectors' names from number 1 on, and Numbers is its inverse.
	Names   []string
	Numbers table[string, uint16]
}

func (s *sharedLabel) wrote(c *call, _ *queue.Change) {
	if c.Call.Op != queue.OpFail {
		s.Writers.set(c.item, s.numberOf(c))
	}
}

func (s *sharedLabel) numberOf(c *call) uint16 {
	name := c.Call.Connector
	if number, known := s.Numbers[name]; known || name == "" {
		return number
	}
	if len(s.Names) == math.MaxUint16 {
		c.overflowed()
		return 0
	}
	s.Names = append(s.Names, name)
	s.Numbers.put(c, name, uint16(len(s.Names)))
	return uint16(len(s.Names))
}

func (s *sharedLabel) removed(c *call, item *queue.Item) {
	writer := s.Writers.get(c.item)
	s.Writers.set(c.item, 0)
	sweeper := c.Call.Connector
	if c.Call.Op == queue.OpSweep && writer != 0 && sweeper != "" && s.Names[writer-1] != sweeper {
		c.report(occurrence{id: item.ID, calls: []uint64{c.Seq}},
			"The sweep of %s by %s removed %s, which %s had written last (rule D4).",
			c.label, sweeper, itemID(item.ID), s.Names[writer-1])
	}
}
