package access

import (
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// Audit is what can be said about an indexed item without naming a person.
type Audit struct {
	Obstacle Obstacle
	Missing  engine.ItemKey // as in Decision
	// HasReader says that somebody may be able to read the item. Google keeps groups and external ids in other
	// services, so each of them counts as standing for somebody, whatever the store knows of it.
	HasReader bool
}

// Audit follows an item's chain of inheritance, and looks for a reader.
func (c *Checker) Audit(it engine.Item, document *cloudsearch.Document) (Audit, error) {
	chain, err := c.chainOf(it, document)
	audit := Audit{Obstacle: chain.obstacle, Missing: chain.missing}
	if err != nil || chain.obstacle != NoObstacle {
		return audit, err
	}
	readers, denied := chain.principals()
	// The best that a reader can do is to belong also to every group of readers that is denied nowhere.
	helpful := slices.DeleteFunc(slices.Clone(readers), func(principal string) bool {
		return isAddress(principal) || slices.Contains(denied, principal)
	})
	audit.HasReader = slices.ContainsFunc(readers, func(reader string) bool {
		s := c.directory.subjectOf(reader)
		for _, principal := range helpful {
			s[principal] = true
		}
		return chain.allows(s)
	})
	return audit, nil
}
