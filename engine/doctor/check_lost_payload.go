package doctor

import "github.com/indexq/indexq/engine"

// LostPayload is an index call that clears the item's payload.
const LostPayload Mistake = 11

var lostPayloadCheck = check{
	mistake: LostPayload,
	about: Description{
		Name:     "lost-payload",
		Sign:     "An index call leaves out the item's payload, and so clears it.",
		Harm:     "The next worker that polls the item does not get what the connector had noted about it.",
		Fix:      "Copy the payload of the polled item into the index call.",
		Innocent: "the payload is needed only between push and index",
	},
	newState: stateOf[lostPayload],
}

type lostPayload struct{}

func (*lostPayload) wrote(c *call, change *engine.Change) {
	if c.Call.Op == engine.OpIndex && change.Before.Payload != "" && change.After.Payload == "" {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}},
			"The index call for %s had no payload, which cleared the one that it had (rule I2).", itemID(c.Call.ID))
	}
}
