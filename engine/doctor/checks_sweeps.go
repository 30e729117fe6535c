package doctor

import (
	"maps"
	"math"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// The checks of what a connector sweeps, and when.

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
		c.check.record.withdraw()
	}
	if sweep.wrongLabel || !isLargeShare(sweep.own, c.Among) {
		return
	}
	s.OnlyJustFilled = sweep.justFilled && (s.OnlyJustFilled || !c.check.record.Evidence.exists())
	c.reportSweep("The sweep of %s removed %s of %s items (rule D4). The traversal before it may have stopped early.",
		c.label, c.Count, c.Among)
}

type wrongSweep struct{}

func (*wrongSweep) swept(c *call, sweep sweepSummary) {
	if sweep.wrongLabel {
		c.reportSweep("The label %s was swept just after it was filled, which removed %s of the items that the "+
			"traversal had found (rule D4).", c.label, sweep.own)
	}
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

func (s *neverSwept) review(r *review) {
	filled := r.source.Labels.LastFilled
	for label, run := range sortedRows(s.ByLabel) {
		if len(run.Calls) == emptySweepsToReport-1 && filled == run.Filled[len(run.Filled)-1] {
			r.open(NeverSwept, r.view.CountsOf(r.source.name, filled).Total(),
				"Two sweeps of %s in a row found it empty, and the items are under %s. A third will be never-swept.",
				label, filled)
		}
	}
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

type sweptContainer struct{}

func (*sweptContainer) swept(c *call, sweep sweepSummary) {
	if sweep.contained == 0 || sweep.wrongLabel {
		return
	}
	c.eachChange(func(change *queue.Change) {
		if item := &change.Before; item.Queue != c.label {
			c.report(caseOf(item.ID, c.Seq),
				"The container %s was left under %s, so its sweep also removed %s, which had another label (rule D5).",
				itemID(item.Container), c.label, itemID(item.ID))
		}
	})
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

func (s *sweptAfterError) review(r *review) {
	items := 0
	for _, move := range s.ByID {
		if !move.NamesNoLabel && move.isOfLatestTraversal(&r.source.Labels) {
			items++
		}
	}
	r.willBecome(items, "left under the old label by a refused call. A sweep now would be swept-after-error.")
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

func (s *unawaitedSweep) operationsDone(calls []uint64) {
	maps.DeleteFunc(s.ByLabel, func(_ string, sweep unfinishedSweep) bool { return slices.Contains(calls, sweep.Seq) })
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

func (s *unawaitedSweep) review(r *review) {
	if r.source.Labels.Sweeps > 0 && !s.SawSlowSweep {
		r.notJudged("waiting for sweeps: each one finished at once. `fault slow-sweep` makes them take time.")
	}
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
		c.check.record.Overflowed = true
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
		c.report(caseOf(item.ID, c.Seq),
			"The sweep of %s by %s removed %s, which %s had written last (rule D4).",
			c.label, sweeper, itemID(item.ID), s.Names[writer-1])
	}
}
