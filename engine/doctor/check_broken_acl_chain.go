package doctor

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/queue"
)

// BrokenACLChain is an item that inherits its ACL from one that is not indexed.
const BrokenACLChain Mistake = 26

var brokenACLChainCheck = check{
	mistake: BrokenACLChain,
	about: Description{
		Name: "broken-acl-chain",
		Sign: "An item inherits its ACL, directly or through others, from an item that is absent or was never indexed.",
		Harm: "Nobody can find the item, whatever its own readers, and its status does not show it (rules A8 and A9).",
		Fix: "Index the parent under exactly the name in `inheritAclFrom`. Before you delete a parent, delete its " +
			"children or index them with another one. If it is also their container, they go with it.",
	},
	crashCanCause: true,
	newState:      stateOf[itemCheck[brokenACLChain]],
}

type brokenACLChain struct{}

func (brokenACLChain) concerns(item *engine.Item) bool { return inheritsACL(item) }

func inheritsACL(item *engine.Item) bool { return item.ACLParent != engine.ItemKey{} }

func (brokenACLChain) judge(scan *itemScan, item *engine.Item) error {
	obstacle, missing, err := scan.checker.FindObstacle(*item)
	if err != nil || obstacle != access.MissingParent {
		return err
	}
	parent, err := queue.ACLParent(scan.view, missing)
	o := occurrenceIn(item, parent)
	state := phrase("is absent")
	switch {
	case parent.Exists():
		state = "is in the queue but was never indexed"
	case missing.Source != item.Source:
		state = phrase(formatMessage("is absent from the data source %s", []any{missing.Source}))
		if len(scan.view.Counts(missing.Source)) == 0 {
			o.innocent = "that data source, of which this store holds nothing, has the item"
		}
	}
	route := phrase("")
	if missing != item.ACLParent {
		route = phrase(formatMessage(", through %s,", []any{itemID(item.ACLParent.ID)}))
	}
	scan.report(o, "%s inherits its ACL%s from %s, which %s.", itemID(item.ID), route, itemID(missing.ID), state)
	return err
}
