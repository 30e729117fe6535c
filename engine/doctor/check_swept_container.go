package doctor

import "github.com/indexq/indexq/engine"

// SweptContainer is a sweep that takes live items with their container.
const SweptContainer Mistake = 5

var sweptContainerCheck = check{
	mistake: SweptContainer,
	about: Description{
		Name: "swept-container",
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
	c.eachChange(func(change *engine.Change) {
		if item := &change.Before; item.Queue != c.label {
			c.report(occurrence{id: item.ID, calls: []uint64{c.Seq}},
				"The container %s was left under %s, so its sweep also removed %s, which had another label (rule D5).",
				itemID(item.Container), c.label, itemID(item.ID))
		}
	})
}
