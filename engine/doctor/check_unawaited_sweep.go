package doctor

import (
	"maps"

	"github.com/indexq/indexq/engine"
)

// UnawaitedSweep is a write under a label whose sweep is still running.
const UnawaitedSweep Mistake = 24

var unawaitedSweepCheck = check{
	mistake: UnawaitedSweep,
	about: Description{
		Name: "unawaited-sweep",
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
	Until engine.Time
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

func (s *unawaitedSweep) wrote(c *call, _ *engine.Change) {
	if len(s.ByLabel) == 0 || c.Call.Op == engine.OpFail {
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
