package engine

import (
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file holds the rules of an index call that need the schema or other items, to be read beside
// rulebook_documents.go. What a document breaks by itself is decided in package cloudsearch.

// maxContainerLevels is the limit of rule M7.
const maxContainerLevels = 32

// checkDocument returns the refusal of an index call, as a *Refusal. It applies only to a call that got its document
// through SetDocument, so that programs and scripts that know only the queue are never refused by these rules.
func (t *txn) checkDocument() error {
	c := &t.entry.Call
	if c.typed == nil {
		if c.Digest == (Digest{}) && len(c.Document) > 0 {
			c.Digest, c.ItemType, c.ACLParent = describeStored(c.Document)
		}
		return nil
	}
	if err := t.checkAgainstSchema(c.typed); err != nil {
		return err
	}
	if err := t.checkContainerDepth(); err != nil {
		return err
	}
	_, end, err := itemLoader(t.load).aclAncestors(&Item{Source: c.Source, ID: c.ID, ACLParent: c.ACLParent})
	if end == atDepthLimit {
		return t.refuseViolation("item.", &cloudsearch.Violation{
			Rule:    "A7",
			Field:   aclParentField,
			Problem: fmt.Sprintf("the chain of inheritance is too long; the limit is %d levels", MaxACLLevels),
		})
	}
	return err
}

// refuseViolation returns nil for a violation that is only assumed, unless the setting strict is on.
func (t *txn) refuseViolation(fieldPrefix string, v *cloudsearch.Violation) error {
	t.entry.DocumentRules |= ruleOf(v)
	if v.Assumed {
		strict, err := t.named(NamedKey{Kind: NamedStrict})
		if err != nil || strict == "" {
			return err
		}
	}
	return refusalFor(fieldPrefix, v)
}

// checkContainerDepth counts the item as a level, unless it is content. Containers may form a cycle.
func (t *txn) checkContainerDepth() error {
	c := &t.entry.Call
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
			return t.refuseViolation("item.", &cloudsearch.Violation{
				Rule:    "M7",
				Field:   containerField,
				Problem: fmt.Sprintf("the containers are nested too deep; the limit is %d levels", maxContainerLevels),
			})
		}
		container, err := t.load(c.Source, id)
		if err != nil {
			return err
		}
		id = container.Container
	}
	return nil
}

// failure is a processing error that an index call brings upon an item, its own or another (rule M8).
type failure struct {
	item  ItemKey
	error ProcessingError
}

// The fields through which an item names a parent.
const (
	containerField = "metadata.containerName"
	aclParentField = "acl.inheritAclFrom"
)

func newFailure(item ItemKey, code cloudsearch.ProcessingErrorCode, field, message string) failure {
	return failure{item: item, error: ProcessingError{
		Code:       string(code),
		Message:    message,
		Violations: []FieldViolation{{Field: field, Description: message}},
	}}
}

func childOfContent(child ItemKey, field, parentID string) failure {
	message := fmt.Sprintf("%.200q is a CONTENT_ITEM, which cannot be a parent", parentID)
	return newFailure(child, cloudsearch.MalformedRequest, field, message)
}

// findFailures lists the failures that follow from indexing after in place of before.
func (t *txn) findFailures(before, after *Item) ([]failure, error) {
	ancestors, end, err := itemLoader(t.load).aclAncestors(after)
	if err != nil {
		return nil, err
	}
	failures, err := t.contentParentFailures(after, ancestors)
	if err == nil && after.ItemType == ContentItem && before.ItemType != ContentItem {
		var children []failure
		children, err = t.childFailures(after)
		failures = append(failures, children...)
	}
	if err != nil {
		return nil, err
	}
	if len(failures) > 0 {
		t.entry.DocumentRules |= M1 | M8
	}
	switch end {
	case atMissingParent:
		t.entry.DocumentRules |= A9
	case atOtherCycle:
		t.entry.DocumentRules |= A10
		failures = append(failures, belowCycle(after.Key()))
	case atTheLeafAgain:
		t.entry.DocumentRules |= A10
		cycle, err := t.cycleFailures(append(ancestors, *after))
		return append(failures, cycle...), err
	}
	return failures, nil
}

// contentParentFailures applies rule M1 to the parents of an item.
func (t *txn) contentParentFailures(it *Item, ancestors []Item) (failures []failure, err error) {
	if len(ancestors) > 0 && ancestors[0].ItemType == ContentItem {
		failures = append(failures, childOfContent(it.Key(), aclParentField, ancestors[0].ID))
	}
	if it.Container == "" {
		return failures, nil
	}
	container, err := t.load(it.Source, it.Container)
	if container.ItemType == ContentItem {
		failures = append(failures, childOfContent(it.Key(), containerField, container.ID))
	}
	return failures, err
}

// childFailures applies rule M1 to the children of a content item, so that the order of indexing makes no difference.
func (t *txn) childFailures(parent *Item) (failures []failure, err error) {
	mayContain, err := t.mayBeParent(parent.Key())
	if err == nil && mayContain {
		prefix := childKey(parent.Source, parent.ID, "")
		err = eachKey(t.e.db, prefix, func(k, _ []byte) error {
			child := ItemKey{parent.Source, string(k[len(prefix):])}
			failures = append(failures, childOfContent(child, containerField, parent.ID))
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	mayPassOnACL, err := t.mayBeParent(parent.Key().OnWire())
	if err == nil && mayPassOnACL {
		err = eachACLChildKey(t.e.db, parent.Key().OnWire(), func(child ItemKey) {
			// The index may still hold a link to the item itself, which this call replaces.
			if child != parent.Key() {
				failures = append(failures, childOfContent(child, aclParentField, parent.ID))
			}
		})
	}
	return failures, err
}

func belowCycle(item ItemKey) failure {
	const message = "it inherits its ACL from an item whose inheritance runs in a circle"
	return newFailure(item, cloudsearch.IndirectBrokenACL, aclParentField, message)
}

// cycleFailures applies rule A10 to a cycle that the call closes.
func (t *txn) cycleFailures(cycle []Item) ([]failure, error) {
	const message = "the inheritance of its ACL runs in a circle"
	var failures []failure
	var members []ItemKey
	for _, it := range cycle {
		members = append(members, it.Key())
		failures = append(failures, newFailure(it.Key(), cloudsearch.ACLCycle, aclParentField, message))
	}
	below, err := aclDescendants(t.e.db, members)
	for _, key := range below {
		failures = append(failures, belowCycle(key))
	}
	return failures, err
}

// failed returns the item after rule I5. It keeps the item's earlier processing errors that are about something else.
func (t *txn) failed(it Item, reason ProcessingError) Item {
	errors := slices.DeleteFunc(slices.Clone(it.ProcessingErrors), func(earlier ProcessingError) bool {
		return earlier.Code == reason.Code && slices.Equal(earlier.Violations, reason.Violations)
	})
	after, rules, _ := t.moment().fail(it, &Call{ProcessingErrors: append(errors, reason)})
	t.entry.Rules |= rules
	return after
}

func (t *txn) failAll(failures []failure) error {
	for _, f := range failures {
		before, err := t.load(f.item.Source, f.item.ID)
		if err == nil {
			err = t.change(before, t.failed(before, f.error))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeIndexed writes the item of an index call with its document, and the failures that follow.
func (t *txn) writeIndexed(before, after Item) error {
	failures, err := t.findFailures(&before, &after)
	if err != nil {
		return err
	}
	var others []failure
	for _, f := range failures {
		if f.item == after.Key() {
			after = t.failed(after, f.error)
		} else {
			others = append(others, f)
		}
	}
	// An entry holds only the last part of its changes, and the call's own item must come first in that. The part
	// also needs room for a new container.
	if len(others)+2 > partSize {
		if err := t.failAll(others); err != nil {
			return err
		}
		if err := t.commitPart(); err != nil {
			return err
		}
		others = nil
		t.moment().toBack(&after)
	}
	t.storeDocument(&after, t.entry.Call.Document)
	if err := t.change(before, after); err != nil {
		return err
	}
	return t.failAll(others)
}

// countHidden notes in the entry of a delete or a sweep what rule A8 does. The view is of the store before the call.
func (t *txn) countHidden(v *View) (err error) {
	t.entry.Hidden, err = v.wouldHide(t.entry.Call)
	if t.entry.Hidden > 0 {
		t.entry.DocumentRules |= A8
	}
	return err
}
