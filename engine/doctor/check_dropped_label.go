package doctor

import "github.com/indexq/indexq/engine"

// DroppedLabel is a write that names no queue, and so takes an item out of its traversal's label.
const DroppedLabel Mistake = 4

var droppedLabelCheck = check{
	mistake: DroppedLabel,
	about: Description{
		Name: "dropped-label",
		Sign: "A push or index that names no queue moves an item from its label to `default`.",
		Harm: "No poll or sweep of your labels finds the item, so it stays in the index after its document is deleted.",
		Fix:  "Name the queue in every push and index call, also in those that report an error.",
	},
	newState: stateOf[droppedLabel],
}

type droppedLabel struct{}

func dropsLabel(c *call, change *engine.Change) bool {
	return c.Call.Queue == "" && c.Rules.Has(engine.P10|engine.I2) &&
		change.Before.Exists() && change.Before.Queue != engine.DefaultQueue
}

func (*droppedLabel) wrote(c *call, change *engine.Change) {
	if dropsLabel(c, change) {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}},
			"The %s of %s named no queue, which moved it from %s to default (rules P10, I2).",
			c.Call.Op, itemID(c.Call.ID), change.Before.Queue)
	}
}
