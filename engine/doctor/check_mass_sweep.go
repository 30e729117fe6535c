package doctor

import "github.com/indexq/indexq/engine"

// MassSweep is a sweep that removes a large part of a data source.
const MassSweep Mistake = 1

var massSweepCheck = check{
	mistake: MassSweep,
	about: Description{
		Name: "mass-sweep",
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
	c.eachChange(func(change *engine.Change) { c.blame(change.Before.ID) })
}
