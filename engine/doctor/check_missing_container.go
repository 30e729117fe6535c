package doctor

import "github.com/indexq/indexq/engine"

// MissingContainer is an item that lies in a container that was never indexed.
const MissingContainer Mistake = 29

var missingContainerCheck = check{
	mistake: MissingContainer,
	about: Description{
		Name: "missing-container",
		Sign: "Items lie in a container that was never indexed.",
		Harm: "The container is an empty NEW_ITEM that the connector may not know of (rule I4). Deleting or " +
			"sweeping it removes all that it contains (rule D5), and deleting the real folder removes nothing.",
		Fix:      "Index each container, under exactly the id in its children's `containerName`.",
		Innocent: "the connector has yet to index the container",
	},
	crashCanCause: true,
	newState:      stateOf[itemCheck[missingContainer]],
}

type missingContainer struct{}

func (missingContainer) concerns(item *engine.Item) bool { return item.Container != "" }

func (missingContainer) judge(scan *itemScan, item *engine.Item) error {
	container, err := scan.view.Item(item.Source, item.Container)
	// One that was accepted without an index call has the finding accepted-unindexed.
	if err == nil && !container.Indexed() && container.Status != engine.Accepted {
		scan.report(occurrenceIn(item), "%s lies in the container %s, which was never indexed.",
			itemID(item.ID), itemID(item.Container))
	}
	return err
}
