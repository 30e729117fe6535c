package access

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file holds what can be said about an indexed item without naming a person.

// FindObstacle follows an item's chain of inheritance. The key is as Decision.Missing.
func (c *Checker) FindObstacle(it engine.Item) (Obstacle, engine.ItemKey, error) {
	chain, err := followChain(&node{key: it.Key(), parent: it.ACLParent}, c.parent)
	return chain.obstacle, chain.missing, err
}

// HasReader reports whether somebody may be able to read the item. Google keeps groups and external ids in other
// services, so each of them counts as standing for somebody, whatever the store knows of it.
func (c *Checker) HasReader(it engine.Item, document *cloudsearch.Document) (bool, error) {
	chain, err := c.chainOf(it, document)
	if err != nil {
		return false, err
	}
	readers, denied := chain.principals()
	readers = slices.DeleteFunc(readers, func(p string) bool { return strings.HasPrefix(p, cloudsearch.UnknownPrefix) })
	// The best that a reader can do is to belong also to every group of readers that is denied nowhere.
	helpful := slices.DeleteFunc(slices.Clone(readers), func(principal string) bool {
		return cloudsearch.IsAddress(principal) || slices.Contains(denied, principal)
	})
	return slices.ContainsFunc(readers, func(reader string) bool {
		s := c.directory.subjectOf(reader)
		for _, principal := range helpful {
			s[principal] = true
		}
		return chain.allows(s)
	}), nil
}
