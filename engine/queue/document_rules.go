package queue

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file holds the rules of an index call that need the schema or other items, to be read beside
// rulebook_documents.go. What a document breaks by itself is decided in package cloudsearch.

// ItemReader is what a rule reads to follow a chain of inheritance.
type ItemReader interface {
	// Item returns what is known of an id, whether or not it holds an item.
	Item(source, id string) (Item, error)
	// Heirs lists the items that name parent as their ACL parent.
	Heirs(parent ItemKey) ([]ItemKey, error)
}

// Reader is all that a rule may read of the store.
type Reader interface {
	ItemReader
	// Contained lists the items that name container as theirs.
	Contained(container ItemKey) ([]ItemKey, error)
	// Named returns the value of a named record, or "".
	Named(key NamedKey) (string, error)
	// ParsedSchema returns nil if the data source has no schema.
	ParsedSchema(source string) (*cloudsearch.Schema, error)
}

// Ruling applies the rules that need more than the call and its own item. It changes nothing in the store: it returns
// what should be written, and notes in Entry the rules that fire. An error that is a *Refusal is the call's answer.
type Ruling struct {
	Moment Moment
	Store  Reader
	Entry  *Entry
}

// maxContainerLevels is the limit of rule M7.
const maxContainerLevels = 32

// CheckDocument returns the refusal of an index call, as a *Refusal. It applies only to a call that got its document
// through SetDocument, so that programs and scripts that know only the queue are never refused by these rules.
func (r Ruling) CheckDocument() error {
	c := &r.Entry.Call
	if c.typed == nil {
		if c.Digest == (Digest{}) && len(c.Document) > 0 {
			c.Digest, c.ItemType, c.ACLParent = describeStored(c.Document)
		}
		return nil
	}
	if err := r.checkAgainstSchema(c.typed); err != nil {
		return err
	}
	if err := r.checkContainerDepth(); err != nil {
		return err
	}
	_, end, err := aclAncestors(r.Store, &Item{Source: c.Source, ID: c.ID, ACLParent: c.ACLParent})
	if end == atDepthLimit {
		return r.refuseViolation("item.", &cloudsearch.Violation{
			Rule:    "A7",
			Field:   aclParentField,
			Problem: fmt.Sprintf("the chain of inheritance is too long; the limit is %d levels", MaxACLLevels),
		})
	}
	return err
}

// refuseViolation returns nil for a violation that is only assumed, unless the setting strict is on.
func (r Ruling) refuseViolation(fieldPrefix string, v *cloudsearch.Violation) error {
	r.Entry.DocumentRules |= ruleOf(v)
	if v.Assumed {
		strict, err := r.Store.Named(NamedKey{Kind: NamedStrict})
		if err != nil || strict == "" {
			return err
		}
	}
	return refusalFor(fieldPrefix, v)
}

// checkContainerDepth counts the item as a level, unless it is content. Containers may form a cycle.
func (r Ruling) checkContainerDepth() error {
	c := &r.Entry.Call
	if c.Container == "" {
		return nil
	}
	limit := maxContainerLevels
	if c.ItemType != ContentItem {
		limit--
	}
	var above []string
	for id := c.Container; id != "" && id != c.ID && !slices.Contains(above, id); {
		above = append(above, id)
		if len(above) > limit {
			return r.refuseViolation("item.", &cloudsearch.Violation{
				Rule:    "M7",
				Field:   containerField,
				Problem: fmt.Sprintf("the containers are nested too deep; the limit is %d levels", maxContainerLevels),
			})
		}
		container, err := r.Store.Item(c.Source, id)
		if err != nil {
			return err
		}
		id = container.Container
	}
	return nil
}

// Failure is a processing error that an index call brings upon an item, its own or another (rule M8).
type Failure struct {
	Item  ItemKey
	Error ProcessingError
}

// The fields through which an item names a parent.
const (
	containerField = "metadata.containerName"
	aclParentField = "acl.inheritAclFrom"
)

func newFailure(item ItemKey, code cloudsearch.ProcessingErrorCode, field, message string) Failure {
	return Failure{Item: item, Error: ProcessingError{
		Code:       string(code),
		Message:    message,
		Violations: []FieldViolation{{Field: field, Description: message}},
	}}
}

func childOfContent(child ItemKey, field, parentID string) Failure {
	message := fmt.Sprintf("%.200q is a CONTENT_ITEM, which cannot be a parent", parentID)
	return newFailure(child, cloudsearch.MalformedRequest, field, message)
}

// FindFailures lists the failures that follow from indexing after in place of before.
func (r Ruling) FindFailures(before, after *Item) ([]Failure, error) {
	ancestors, end, err := aclAncestors(r.Store, after)
	if err != nil {
		return nil, err
	}
	failures, err := r.contentParentFailures(after, ancestors)
	if err == nil && after.ItemType == ContentItem && before.ItemType != ContentItem {
		var children []Failure
		children, err = r.childFailures(after)
		failures = append(failures, children...)
	}
	if err != nil {
		return nil, err
	}
	if len(failures) > 0 {
		r.Entry.DocumentRules |= M1 | M8
	}
	switch end {
	case atMissingParent:
		r.Entry.DocumentRules |= A9
	case atOtherCycle:
		r.Entry.DocumentRules |= A10
		failures = append(failures, belowCycle(after.Key()))
	case atTheLeafAgain:
		r.Entry.DocumentRules |= A10
		cycle, err := r.cycleFailures(append(ancestors, *after))
		return append(failures, cycle...), err
	}
	return failures, nil
}

// contentParentFailures applies rule M1 to the parents of an item.
func (r Ruling) contentParentFailures(it *Item, ancestors []Item) (failures []Failure, err error) {
	if len(ancestors) > 0 && ancestors[0].ItemType == ContentItem {
		failures = append(failures, childOfContent(it.Key(), aclParentField, ancestors[0].ID))
	}
	if it.Container == "" {
		return failures, nil
	}
	container, err := r.Store.Item(it.Source, it.Container)
	if container.ItemType == ContentItem {
		failures = append(failures, childOfContent(it.Key(), containerField, container.ID))
	}
	return failures, err
}

// childFailures applies rule M1 to the children of a content item, so that the order of indexing makes no difference.
func (r Ruling) childFailures(parent *Item) (failures []Failure, err error) {
	contained, containedErr := r.Store.Contained(parent.Key())
	for _, child := range contained {
		failures = append(failures, childOfContent(child, containerField, parent.ID))
	}
	heirs, heirsErr := r.Store.Heirs(parent.Key())
	for _, child := range heirs {
		// The store may still hold a link from the item to itself, which this call replaces.
		if child != parent.Key() {
			failures = append(failures, childOfContent(child, aclParentField, parent.ID))
		}
	}
	return failures, cmp.Or(containedErr, heirsErr)
}

func belowCycle(item ItemKey) Failure {
	const message = "it inherits its ACL from an item whose inheritance runs in a circle"
	return newFailure(item, cloudsearch.IndirectBrokenACL, aclParentField, message)
}

// cycleFailures applies rule A10 to a cycle that the call closes.
func (r Ruling) cycleFailures(cycle []Item) ([]Failure, error) {
	const message = "the inheritance of its ACL runs in a circle"
	var failures []Failure
	var members []ItemKey
	for _, it := range cycle {
		members = append(members, it.Key())
		failures = append(failures, newFailure(it.Key(), cloudsearch.ACLCycle, aclParentField, message))
	}
	below, err := aclDescendants(r.Store, members)
	for _, key := range below {
		failures = append(failures, belowCycle(key))
	}
	return failures, err
}

// Failed returns the item after rule I5. It keeps the item's earlier processing errors that are about something else.
func (r Ruling) Failed(it Item, reason ProcessingError) Item {
	errors := slices.DeleteFunc(slices.Clone(it.ProcessingErrors), func(earlier ProcessingError) bool {
		return earlier.Code == reason.Code && slices.Equal(earlier.Violations, reason.Violations)
	})
	after, rules, _ := r.Moment.fail(it, &Call{ProcessingErrors: append(errors, reason)})
	r.Entry.Rules |= rules
	return after
}
