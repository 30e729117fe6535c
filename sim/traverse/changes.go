package traverse

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

// ChangeKind is how a document of the repository differs from the index.
type ChangeKind uint8

// The kinds of change.
const (
	Unchanged ChangeKind = iota
	Added                // in the repository, and not indexed
	Changed              // indexed with another hash
	Removed              // in the data source, and not in the repository
)

// String is "" for Unchanged.
func (k ChangeKind) String() string { return [...]string{"", "added", "changed", "removed"}[k] }

// Changes is what the next traversal will find. Each list holds ids in byte order.
type Changes struct {
	Added, Changed, Removed []string
	// Unreadable counts the indexed documents that could not be read, and so may have changed.
	Unreadable int
	// Uncompared counts those that a connector has indexed, whose hashes are its own.
	Uncompared int
	// Unlisted says why the repository could not be listed completely. Removed is then empty.
	Unlisted string
	// Unrelated says that the repository and the data source both have ids, and share none.
	Unrelated bool
}

// Of says how one document has changed.
func (c Changes) Of(id string) ChangeKind {
	for kind, ids := range [...][]string{Added: c.Added, Changed: c.Changed, Removed: c.Removed} {
		if _, found := slices.BinarySearch(ids, id); found {
			return ChangeKind(kind)
		}
	}
	return Unchanged
}

// Summary counts the changes, as in "1 added, 0 changed, 2 removed", and mentions what could not be compared.
func (c Changes) Summary() string {
	summary := fmt.Sprintf("%s added, %s changed, %s removed",
		text.Number(len(c.Added)), text.Number(len(c.Changed)), text.Number(len(c.Removed)))
	if c.Unreadable > 0 {
		summary += fmt.Sprintf(", %s unreadable", text.Number(c.Unreadable))
	}
	if c.Uncompared > 0 {
		summary += fmt.Sprintf(", %s not compared", text.Number(c.Uncompared))
	}
	if c.Unlisted != "" {
		summary += "; removals are unknown, because the listing is incomplete: " + c.Unlisted
	}
	return summary
}

// PendingChanges compares a repository with what a data source has indexed.
func PendingChanges(ctx context.Context, e *engine.Engine, repository repo.Repository, source string) (Changes, error) {
	var changes Changes
	listing, err := repository.List(ctx, func(int) {})
	if err != nil {
		changes.Unlisted = text.Safe(err.Error())
	}
	stored := make([]bool, len(listing))
	err = e.Look(func(v *engine.View) error {
		return v.Each(engine.Scan{Source: source, Order: engine.IDOrder}, func(it queue.Item) bool {
			position, listed := slices.BinarySearch(listing, it.ID)
			if !listed { // a connector escapes its ids
				position, listed = slices.BinarySearch(listing, cloudsearch.DisplayID(it.ID))
			}
			if listed {
				stored[position] = true
				changes.compare(it, listing[position], repository)
			} else if changes.Unlisted == "" {
				changes.Removed = append(changes.Removed, it.ID)
			}
			return ctx.Err() == nil
		})
	})
	for position, id := range listing {
		if !stored[position] {
			changes.Added = append(changes.Added, id)
		}
	}
	changes.Unrelated = len(listing) > 0 && len(changes.Removed) > 0 && !slices.Contains(stored, true)
	slices.Sort(changes.Added)
	slices.Sort(changes.Changed)
	return changes, cmp.Or(err, ctx.Err())
}

func (c *Changes) compare(it queue.Item, id string, repository repo.Repository) {
	if it.Version == "" {
		c.Added = append(c.Added, id)
		return
	}
	if !automaticVersion.MatchString(it.Version) {
		c.Uncompared++
		return
	}
	hash, err := repository.Hash(id)
	if err != nil {
		c.Unreadable++
	} else if hash != it.Hashes.Content {
		c.Changed = append(c.Changed, id)
	}
}
