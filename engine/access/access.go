// Package access works out who may read an item (rules A1 to A11), from the documents, groups and identities in a
// view of the store.
package access

import (
	"context"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// Checker answers questions about one view. It remembers the parents that it has read, and is not safe for
// concurrent use.
type Checker struct {
	view      *engine.View
	directory directory
	parents   map[queue.ItemKey]*node // by wire id; nil for a parent that is not indexed
	people    map[string]subject
}

// maxRemembered bounds Checker.parents.
const maxRemembered = 50_000

// NewChecker returns a Checker that is valid for as long as the view is.
func NewChecker(v *engine.View) (*Checker, error) {
	directory, err := readDirectory(v)
	return &Checker{
		view:      v,
		directory: directory,
		parents:   map[queue.ItemKey]*node{},
		people:    map[string]subject{},
	}, err
}

// Check tells whether a person may read an item, and why. The person is an address or an external user id.
func Check(v *engine.View, person string, it queue.Item) (Decision, error) {
	c, err := NewChecker(v)
	if err != nil {
		return Decision{}, err
	}
	document, err := v.ReadDocument(it)
	if err != nil {
		return Decision{}, err
	}
	return c.Check(person, it, document)
}

// Check is like the function Check, for an item whose document has been read.
func (c *Checker) Check(person string, it queue.Item, document *cloudsearch.Document) (Decision, error) {
	address := c.directory.addressOf(person)
	decision := Decision{Person: person, Item: it.Key()}
	switch {
	case !it.Indexed():
		decision.Obstacle = NotIndexed
		return decision, nil
	case address == "":
		decision.Obstacle = UnmappedPerson
		return decision, nil
	}
	chain, err := c.chainOf(it, document)
	if err != nil {
		return decision, err
	}
	if c.people[address] == nil {
		c.people[address] = c.directory.subjectOf(address)
	}
	decision.Steps = chain.judge(c.people[address])
	decision.Obstacle = chain.obstacle
	decision.Missing = chain.missing
	return decision, nil
}

// Readable visits, by id, the items of a data source that a person may read, and counts those for which that is
// not known.
func Readable(
	ctx context.Context, v *engine.View, person, source string, visit func(queue.Item),
) (unknown int, err error) {
	c, err := NewChecker(v)
	if err != nil {
		return 0, err
	}
	err = v.EachDocument(ctx, source, "", func(it queue.Item, document *cloudsearch.Document) (bool, error) {
		decision, err := c.Check(person, it, document)
		if decision.Allowed() {
			visit(it)
		} else if decision.Unknown() {
			unknown++
		}
		return true, err
	})
	return unknown, err
}

// IsPerson reports whether name can stand for a person: it is an address or an external user id.
func IsPerson(name string) bool {
	return cloudsearch.IsAddress(name) || cloudsearch.IsExternalUser(name)
}

func (c *Checker) chainOf(it queue.Item, document *cloudsearch.Document) (chain, error) {
	leaf, err := c.nodeOf(it, document)
	if err != nil {
		return chain{}, err
	}
	return followChain(leaf, c.parent)
}

func (c *Checker) parent(key queue.ItemKey) (*node, error) {
	if known, ok := c.parents[key]; ok {
		return known, nil
	}
	if len(c.parents) == maxRemembered {
		clear(c.parents)
	}
	it, err := queue.ACLParent(c.view, key)
	if err != nil {
		return nil, err
	}
	if !it.Indexed() {
		c.parents[key] = nil
		return nil, nil
	}
	document, err := c.view.ReadDocument(it)
	if err != nil {
		return nil, err
	}
	parent, err := c.nodeOf(it, document)
	if err == nil {
		c.parents[key] = parent
	}
	return parent, err
}

func (c *Checker) nodeOf(it queue.Item, document *cloudsearch.Document) (*node, error) {
	n := &node{key: it.Key(), hasACL: document.ACL != nil}
	// Only a command can index an item without a document. A document without an ACL is one whose ACL was left out.
	if !it.HasDocument() {
		n.readers = []entry{{principal: everyone, matches: everyone}}
		return n, nil
	}
	if !n.hasACL {
		n.unknown = true
		return n, nil
	}
	if source, id, ok := cloudsearch.SplitName(document.ACL.InheritFrom); ok {
		n.parent = queue.ItemKey{Source: source, ID: cloudsearch.WireID(id)}
		n.inheritance = document.ACL.InheritanceType
	}
	var err error
	n.readers, err = c.entriesOf(it, document.ACL.Readers)
	if err == nil {
		n.denied, err = c.entriesOf(it, document.ACL.DeniedReaders)
	}
	return n, err
}

func (c *Checker) entriesOf(it queue.Item, principals []cloudsearch.Principal) ([]entry, error) {
	entries := make([]entry, len(principals))
	for i, p := range principals {
		word := p.String()
		entries[i] = entry{principal: word, matches: word}
		if !cloudsearch.IsExternalUser(word) {
			continue
		}
		address, err := queue.MappedAddress(c.view.Named, word, it)
		if err != nil {
			return nil, err
		}
		if address != "" {
			entries[i].matches = strings.ToLower(address)
		}
	}
	return entries, nil
}
