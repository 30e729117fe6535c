package queue

import (
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file holds the rules of an index call that need the schema or other items, to be read beside
// rulebook_documents.go. What a document breaks by itself is decided in package cloudsearch.

// ItemReader is what a rule reads to follow a chain of inheritance. A read that fails finds nothing, and the store
// then throws away what the rule has decided.
type ItemReader interface {
	// Item returns what is known of an id, whether or not it holds an item.
	Item(key ItemKey) Item
	// Heirs lists the items that name parent as their ACL parent.
	Heirs(parent ItemKey) []ItemKey
}

// Transaction is all that a rule may use of the store.
type Transaction interface {
	ItemReader
	// Contained lists the items that name container as theirs.
	Contained(container ItemKey) []ItemKey
	// Named returns the value of a named record, or "".
	Named(key NamedKey) string
	SetNamed(key NamedKey, value string)
	// Schema returns nil if the data source has no schema.
	Schema(source string) *cloudsearch.Schema
}

// Ruling applies the rules that need more than the call and its own item, and notes in Entry those that fire.
type Ruling struct {
	Moment Moment
	Store  Transaction
	Entry  *Entry
}

// maxContainerLevels is the limit of rule M7.
const maxContainerLevels = 32

// The fields through which an item names a parent.
const (
	containerField = "metadata.containerName"
	aclParentField = "acl.inheritAclFrom"
)

// CheckDocument returns the refusal of an index call. It applies only to a call that got its document through
// SetDocument, so that programs and scripts that know only the queue are never refused by these rules.
func (r Ruling) CheckDocument() *Refusal {
	c := &r.Entry.Call
	if c.typed == nil {
		if c.Digest == (Digest{}) && len(c.Document) > 0 {
			c.Digest, c.ItemType, c.ACLParent = describeStored(c.Document)
		}
		return nil
	}
	if len(c.typed.Properties()) > 0 {
		if refusal := r.refuse("item.", r.Store.Schema(c.Source).Check(c.typed)...); refusal != nil {
			return refusal
		}
	}
	if r.nestsTooDeep(c) {
		problem := fmt.Sprintf("the containers are nested too deep; the limit is %d levels", maxContainerLevels)
		return r.refuse("item.", &cloudsearch.Violation{Rule: "M7", Field: containerField, Problem: problem})
	}
	if _, end := aclAncestors(r.Store, &Item{Source: c.Source, ID: c.ID, ACLParent: c.ACLParent}); end == atDepthLimit {
		problem := fmt.Sprintf("the chain of inheritance is too long; the limit is %d levels", MaxACLLevels)
		return r.refuse("item.", &cloudsearch.Violation{Rule: "A7", Field: aclParentField, Problem: problem})
	}
	return nil
}

// refuse answers the first of the violations, if there is one. One that is only assumed is no refusal, unless the
// setting strict is on.
func (r Ruling) refuse(fieldPrefix string, violations ...*cloudsearch.Violation) *Refusal {
	if len(violations) == 0 {
		return nil
	}
	r.Entry.DocumentRules |= ruleOf(violations[0])
	if violations[0].Assumed && r.Store.Named(NamedKey{Kind: NamedStrict}) == "" {
		return nil
	}
	return refusalFor(fieldPrefix, violations[0])
}

// nestsTooDeep counts the item as a level, unless it is content. Containers may form a cycle.
func (r Ruling) nestsTooDeep(c *Call) bool {
	limit := maxContainerLevels
	if c.ItemType != ContentItem {
		limit--
	}
	var above []string
	for id := c.Container; id != "" && id != c.ID && !slices.Contains(above, id) && len(above) <= limit; {
		above = append(above, id)
		id = r.Store.Item(ItemKey{c.Source, id}).Container
	}
	return len(above) > limit
}

// Failure is a processing error that an index call brings upon an item, its own or another (rule M8).
type Failure struct {
	Item  ItemKey
	Error cloudsearch.ProcessingError
}

func newFailure(item ItemKey, code cloudsearch.ProcessingErrorCode, field, message string) Failure {
	violations := []cloudsearch.FieldViolation{{Field: field, Description: message}}
	return Failure{item, cloudsearch.ProcessingError{Code: code, Message: message, Violations: violations}}
}

// FindFailures lists the failures that follow from indexing after in place of before.
func (r Ruling) FindFailures(before, after *Item) []Failure {
	ancestors, end := aclAncestors(r.Store, after)
	failures := r.childrenOfContent(before, after, ancestors)
	if len(failures) > 0 {
		r.Entry.DocumentRules |= M1 | M8
	}
	var belowCycle []ItemKey
	switch end {
	case atMissingParent:
		r.Entry.DocumentRules |= A9
	case atOtherCycle:
		r.Entry.DocumentRules |= A10
		belowCycle = []ItemKey{after.Key()}
	case atTheLeafAgain:
		r.Entry.DocumentRules |= A10
		var cycle []ItemKey
		for _, it := range append(ancestors, *after) {
			const message = "the inheritance of its ACL runs in a circle"
			failures = append(failures, newFailure(it.Key(), cloudsearch.ACLCycle, aclParentField, message))
			cycle = append(cycle, it.Key())
		}
		belowCycle = aclDescendants(r.Store, cycle)
	}
	for _, key := range belowCycle {
		const message = "it inherits its ACL from an item whose inheritance runs in a circle"
		failures = append(failures, newFailure(key, cloudsearch.IndirectBrokenACL, aclParentField, message))
	}
	return failures
}

// childrenOfContent applies rule M1 to an item's parents and to its children, so that the order of indexing makes no
// difference.
func (r Ruling) childrenOfContent(before, after *Item, ancestors []Item) (failures []Failure) {
	fail := func(child ItemKey, field, parentID string) {
		message := fmt.Sprintf("%.200q is a CONTENT_ITEM, which cannot be a parent", parentID)
		failures = append(failures, newFailure(child, cloudsearch.MalformedRequest, field, message))
	}
	if len(ancestors) > 0 && ancestors[0].ItemType == ContentItem {
		fail(after.Key(), aclParentField, ancestors[0].ID)
	}
	if after.Container != "" && r.Store.Item(ItemKey{after.Source, after.Container}).ItemType == ContentItem {
		fail(after.Key(), containerField, after.Container)
	}
	if after.ItemType != ContentItem || before.ItemType == ContentItem {
		return failures
	}
	for _, child := range r.Store.Contained(after.Key()) {
		fail(child, containerField, after.ID)
	}
	for _, child := range r.Store.Heirs(after.Key()) {
		// The store may still hold a link from the item to itself, which this call replaces.
		if child != after.Key() {
			fail(child, aclParentField, after.ID)
		}
	}
	return failures
}

// Failed returns the item after rule I5. It keeps the item's earlier processing errors that are about something else.
func (r Ruling) Failed(it Item, reason cloudsearch.ProcessingError) Item {
	errors := slices.DeleteFunc(slices.Clone(it.ProcessingErrors), func(earlier cloudsearch.ProcessingError) bool {
		return earlier.Code == reason.Code && slices.Equal(earlier.Violations, reason.Violations)
	})
	after, rules, _ := r.Moment.fail(it, &Call{ProcessingErrors: append(errors, reason)})
	r.Entry.Rules |= rules
	return after
}
