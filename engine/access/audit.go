package access

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// This file holds what can be said about indexed items without naming a person.

// FindObstacle follows an item's chain of inheritance. The key is as Decision.Missing.
func (c *Checker) FindObstacle(it queue.Item) (Obstacle, queue.ItemKey, error) {
	chain, err := followChain(&node{key: it.Key(), parent: it.ACLParent}, c.parent)
	return chain.obstacle, chain.missing, err
}

// HasReader reports whether somebody may be able to read the item. Google keeps groups and external ids in other
// services, so each of them counts as standing for somebody, whatever the store knows of it.
func (c *Checker) HasReader(it queue.Item, document *cloudsearch.Document) (bool, error) {
	chain, err := c.chainOf(it, document)
	if err != nil {
		return false, err
	}
	readers, denied := chain.principals()
	readers = slices.DeleteFunc(readers, standsForNobody)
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

func standsForNobody(principal string) bool {
	return strings.HasPrefix(principal, cloudsearch.UnknownPrefix)
}

// Readers lists the principals that an item's chain names as readers, and that the whole chain lets read it. A group
// or an external id is given as the ACL has it, whoever it stands for.
func (c *Checker) Readers(it queue.Item, document *cloudsearch.Document) (readers []string, err error) {
	chain, err := c.chainOf(it, document)
	for _, n := range chain.nodes {
		for _, e := range n.readers {
			if !standsForNobody(e.principal) && chain.allows(c.directory.subjectOf(e.matches)) {
				readers = append(readers, e.principal)
			}
		}
	}
	return readers, err
}

// Unmapped lists, sorted, the external ids in an item's ACL that stand for nobody: users without an identity, and
// groups without a member.
func Unmapped(v *engine.View, it queue.Item) ([]string, error) {
	c, err := NewChecker(v)
	document, documentErr := v.ReadDocument(it)
	if err := cmp.Or(err, documentErr); err != nil {
		return nil, err
	}
	return c.unmapped(document), nil
}

// EachUnmapped visits what Unmapped lists, for every item of every data source.
func EachUnmapped(ctx context.Context, v *engine.View, visit func(it queue.Item, externalID string)) error {
	c, err := NewChecker(v)
	if err != nil {
		return err
	}
	for _, source := range v.Sources() {
		err := v.EachDocument(ctx, source, "", func(it queue.Item, document *cloudsearch.Document) (bool, error) {
			for _, name := range c.unmapped(document) {
				visit(it, name)
			}
			return true, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) unmapped(document *cloudsearch.Document) []string {
	if document.ACL == nil {
		return nil
	}
	var unmapped []string
	for _, name := range document.ACL.ExternalIdentities() {
		if c.directory.addresses[name] == "" && c.directory.membersOf[name] == nil {
			unmapped = append(unmapped, name)
		}
	}
	return unmapped
}
