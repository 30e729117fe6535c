package doctor

import "github.com/indexq/indexq/engine"

// AcceptedUnindexed is NOT_MODIFIED for an item that was never indexed.
const AcceptedUnindexed Mistake = 12

var acceptedUnindexedCheck = check{
	mistake: AcceptedUnindexed,
	about: Description{
		Name: "accepted-unindexed",
		Sign: "NOT_MODIFIED is pushed for an item that was never indexed.",
		Harm: "The document cannot be found, and the queue no longer shows it as work to do.",
		Fix:  "Index every polled item that has no version, whatever your own records say.",
	},
	newState: stateOf[acceptedUnindexed],
}

type acceptedUnindexed struct{}

func (*acceptedUnindexed) wrote(c *call, change *engine.Change) {
	if c.Rules.Has(engine.P7) && change.Before.Version == "" {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{c.Seq}},
			"%s was pushed as NOT_MODIFIED without ever being indexed, which made it ACCEPTED (rule P7).",
			itemID(c.Call.ID))
	}
}
