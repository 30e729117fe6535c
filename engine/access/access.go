// Package access works out who may read an item (rules A1 to A11), from the documents, groups and identities in a
// view of the store.
package access

import (
	"cmp"
	"context"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// Checker answers questions about one view. It remembers the parents that it has read, and is not safe for
// concurrent use. The view keeps the error of a failed read, so only the exported methods ask for it, at their end.
type Checker struct {
	view *engine.View
	directory
	parents map[queue.ItemKey]*node // by wire id; nil for a parent that is not indexed
	people  map[string]subject
}

// maxRemembered bounds Checker.parents.
const maxRemembered = 50_000

// NewChecker returns a Checker that is valid for as long as the view is.
func NewChecker(v *engine.View) (*Checker, error) { return newChecker(v), v.Err() }

func newChecker(v *engine.View) *Checker {
	return &Checker{v, readDirectory(v), map[queue.ItemKey]*node{}, map[string]subject{}}
}

// Check tells whether a person may read an item, and why. The person is an address or an external user id.
func Check(v *engine.View, person string, it queue.Item) (Decision, error) {
	document, _ := v.ReadDocument(it)
	return newChecker(v).Check(person, it, document)
}

// Check is like the function Check, for an item whose document has been read.
func (c *Checker) Check(person string, it queue.Item, document *cloudsearch.Document) (Decision, error) {
	decision := Decision{Person: person, Item: it.Key()}
	switch address := c.addressOf(person); {
	case !it.Indexed():
		decision.Obstacle = NotIndexed
	case address == "":
		decision.Obstacle = UnmappedPerson
	default:
		if c.people[address] == nil {
			c.people[address] = c.subjectOf(address)
		}
		chain := c.follow(c.nodeOf(it, document))
		decision.Steps, decision.Obstacle, decision.Missing = chain.judge(c.people[address]), chain.obstacle, chain.missing
	}
	return decision, c.view.Err()
}

// EachReadable visits, by id, the items of a data source that a person may read, and counts those for which that is
// not known. It leaves out the items that skip holds for, if that is set.
func (c *Checker) EachReadable(
	ctx context.Context, person, source string, skip func(queue.Item) bool, visit func(queue.Item, *cloudsearch.Document),
) (unknown int, err error) {
	err = c.view.EachDocument(ctx, source, func(it queue.Item, document *cloudsearch.Document) {
		if skip != nil && skip(it) {
			return
		}
		if decision, _ := c.Check(person, it, document); decision.Allowed() {
			visit(it, document)
		} else if decision.Unknown() {
			unknown++
		}
	})
	return unknown, err
}

// Readable is EachReadable for all the items of a data source.
func Readable(ctx context.Context, v *engine.View, person, source string, visit func(queue.Item)) (int, error) {
	return newChecker(v).EachReadable(ctx, person, source, nil, func(it queue.Item, _ *cloudsearch.Document) { visit(it) })
}

// IsPerson reports whether name can stand for a person: it is an address or an external user id.
func IsPerson(name string) bool {
	return cloudsearch.IsAddress(name) || cloudsearch.IsExternalUser(name)
}

// parent returns nil for one that is not indexed.
func (c *Checker) parent(key queue.ItemKey) *node {
	if known, ok := c.parents[key]; ok {
		return known
	}
	if len(c.parents) == maxRemembered {
		clear(c.parents)
	}
	c.parents[key] = nil
	if it, _ := c.view.ACLParent(key); it.Indexed() {
		document, _ := c.view.ReadDocument(it)
		c.parents[key] = c.nodeOf(it, document)
	}
	return c.parents[key]
}

func (c *Checker) nodeOf(it queue.Item, document *cloudsearch.Document) *node {
	acl := cloudsearch.OrZero(document.ACL)
	n := &node{readers: c.entriesOf(it, acl.Readers), denied: c.entriesOf(it, acl.DeniedReaders)}
	// Only a command can index an item without a document. A document without an ACL is one whose ACL was left out.
	n.Step = Step{Item: it.Key(), HasACL: document.ACL != nil, Unknown: it.HasDocument() && document.ACL == nil}
	if !it.HasDocument() {
		n.readers = []entry{{principal: everyone, matches: everyone}}
	}
	if source, id, ok := cloudsearch.SplitName(acl.InheritFrom); ok {
		n.parent, n.Inheritance = queue.ItemKey{Source: source, ID: id}.OnWire(), acl.InheritanceType
	}
	return n
}

func (c *Checker) entriesOf(it queue.Item, principals []cloudsearch.Principal) (entries []entry) {
	for _, p := range principals {
		word := p.String()
		address := cmp.Or(queue.AddressFor(it, c.formerAddresses[word]), c.addresses[word])
		entries = append(entries, entry{principal: word, matches: cmp.Or(strings.ToLower(address), word)})
	}
	return entries
}
