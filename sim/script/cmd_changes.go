package script

import (
	"slices"

	"github.com/indexq/indexq/engine/text"
)

var changesVerb = &verb{
	name:   "changes",
	help:   "Show which documents of the repository were added, changed or removed since they were indexed.",
	traits: printsList,
	parse:  func(*args) action { return showChanges },
}

func showChanges(x *execution) error {
	if err := x.useRepository(); err != nil {
		return err
	}
	changes, err := x.app.PendingChanges(x.ctx, x.source)
	if err != nil {
		return err
	}
	x.result.Count = new(len(changes.Added) + len(changes.Changed) + len(changes.Removed))
	x.sayf("The next traversal will find: %s.", changes.Summary())
	for _, id := range slices.Concat(changes.Added, changes.Changed, changes.Removed) {
		x.sayf("%-7s  %s", changes.Of(id), text.Word(id))
	}
	return nil
}
