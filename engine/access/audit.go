package access

import (
	"context"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// This file holds what can be said about indexed items without naming a person.

// FindObstacle follows an item's chain of inheritance. The key is as Decision.Missing.
func (c *Checker) FindObstacle(it queue.Item) (Obstacle, queue.ItemKey, error) {
	chain := c.follow(&node{Step: Step{Item: it.Key()}, parent: it.ACLParent})
	return chain.obstacle, chain.missing, c.view.Err()
}

// HasReader reports whether somebody may be able to read the item. Google keeps groups and external ids in other
// services, so each of them counts as standing for somebody, whatever the store knows of it.
func (c *Checker) HasReader(it queue.Item, document *cloudsearch.Document) (bool, error) {
	chain := c.follow(c.nodeOf(it, document))
	readers, denied := chain.entries()
	// The best that a reader can do is to belong also to every group of readers that is denied nowhere.
	helpful := subject{}
	for _, e := range readers {
		if !cloudsearch.IsAddress(e.matches) && !denied[e.matches] {
			helpful[e.matches] = true
		}
	}
	return slices.ContainsFunc(readers, func(e entry) bool {
		s := c.subjectOf(e.matches)
		maps.Copy(s, helpful)
		return chain.allows(s)
	}), c.view.Err()
}

// Readers lists the principals that an item's chain names as readers, and that the whole chain lets read it. A group
// or an external id is given as the ACL has it, whoever it stands for.
func (c *Checker) Readers(it queue.Item, document *cloudsearch.Document) (allowed []string, err error) {
	chain := c.follow(c.nodeOf(it, document))
	readers, _ := chain.entries()
	for _, e := range readers {
		if chain.allows(c.subjectOf(e.matches)) {
			allowed = append(allowed, e.principal)
		}
	}
	return allowed, c.view.Err()
}

// Unmapped lists, sorted, the external ids in an item's ACL that stand for nobody: users without an identity, and
// groups without a member.
func Unmapped(v *engine.View, it queue.Item) ([]string, error) {
	document, _ := v.ReadDocument(it)
	return readDirectory(v).unmapped(document), v.Err()
}

// EachUnmapped visits what Unmapped lists, for every item of every data source.
func EachUnmapped(ctx context.Context, v *engine.View, visit func(it queue.Item, externalID string)) error {
	d := readDirectory(v)
	for _, source := range v.Sources() {
		err := v.EachDocument(ctx, source, func(it queue.Item, document *cloudsearch.Document) {
			for _, name := range d.unmapped(document) {
				visit(it, name)
			}
		})
		if err != nil {
			return err
		}
	}
	return v.Err()
}

func (d directory) unmapped(document *cloudsearch.Document) []string {
	isMapped := func(name string) bool { return d.addresses[name] != "" || d.hasMembers[name] }
	return slices.DeleteFunc(cloudsearch.OrZero(document.ACL).ExternalIdentities(), isMapped)
}
