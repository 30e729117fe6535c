package doctor

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
)

// ACLCycle is inheritance that never reaches a root, or not within the limit.
const ACLCycle Mistake = 27

var aclCycleCheck = check{
	mistake: ACLCycle,
	about: Description{
		Name: "acl-cycle",
		Sign: "The inheritance of an item's ACL runs in a circle, or through more than 20 levels.",
		Harm: "Nobody can find the item (rules A7 and A10).",
		Fix: "Give the top of each tree an ACL without `inheritAclFrom`. Do not follow links or shortcuts to find a " +
			"parent. In a deep tree, inherit from the nearest folder that has permissions of its own.",
	},
	newState: stateOf[itemCheck[aclCycle]],
}

type aclCycle struct{}

func (aclCycle) concerns(item *engine.Item) bool { return inheritsACL(item) }

func (aclCycle) judge(scan *itemScan, item *engine.Item) error {
	obstacle, closesAt, err := scan.checker.FindObstacle(*item)
	switch {
	case obstacle == access.TooDeep:
		scan.report(occurrenceIn(item), "The chain from which %s inherits its ACL has more than %s levels.",
			itemID(item.ID), engine.MaxACLLevels)
	case obstacle != access.Cycle:
	case item.ACLParent == item.Key().OnWire():
		scan.report(occurrenceIn(item), "%s inherits its ACL from itself.", itemID(item.ID))
	default:
		scan.report(occurrenceIn(item), "%s inherits its ACL from %s, and the chain then comes back to %s.",
			itemID(item.ID), itemID(item.ACLParent.ID), itemID(closesAt.ID))
	}
	return err
}
