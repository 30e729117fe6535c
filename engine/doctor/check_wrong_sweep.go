package doctor

import "github.com/indexq/indexq/engine"

// WrongSweep is a sweep of the label that was just filled.
const WrongSweep Mistake = 2

var wrongSweepCheck = check{
	mistake: WrongSweep,
	about: Description{
		Name: "wrong-sweep",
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
	c.eachChange(func(change *engine.Change) { c.blame(change.Before.ID) })
}
