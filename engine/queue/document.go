package queue

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// Digest fingerprints a document, so that the journal can tell documents apart
// without holding them. The zero Digest stands for no document.
type Digest struct {
	Document   uint64 // all of it but version, label, payload and hashes
	URL        uint64 // its sourceRepositoryUrl; 0 for none
	Content    uint64
	HasContent bool
	// HasProperties says that it has structured data.
	HasProperties bool
	// OnlyPermits says that its ACL has a reader, denies nobody and inherits nothing, so somebody can read it.
	OnlyPermits bool
}

// ItemType says whether a document is content or a container.
type ItemType uint8

// The item types.
const (
	ItemUnspecified ItemType = iota
	ContentItem
	ContainerItem
	VirtualContainerItem
)

var itemTypeNames = [...]string{"UNSPECIFIED", "CONTENT_ITEM", "CONTAINER_ITEM", "VIRTUAL_CONTAINER_ITEM"}

func (t ItemType) String() string { return enumName("ItemType", itemTypeNames[:], t) }

// Valid reports whether t is one of the item types.
func (t ItemType) Valid() bool { return int(t) < len(itemTypeNames) }

// SetDocument gives an index call its document, which must not change afterwards. The call is then subject to all
// the rules about documents; one that the document breaks by itself sets Refuse. It leaves Container and Hashes to
// the caller.
func (c *Call) SetDocument(d *cloudsearch.Document) {
	c.Document = cloudsearch.Marshal(d)
	c.typed = d
	c.Digest, c.ItemType, c.ACLParent = describeDocument(d)
	if v := cmp.Or(d.Validate(), d.ValidateSize(c.Document)); v != nil {
		c.RefuseFor(v)
	}
}

// RefuseFor makes the call a refused one, because its item breaks a rule. An earlier refusal stays.
func (c *Call) RefuseFor(v *cloudsearch.Violation) {
	if c.Refuse == nil {
		c.DocumentRules |= ruleOf(v)
		c.Refuse = refusalFor("item.", v)
	}
}

func refusalFor(fieldPrefix string, v *cloudsearch.Violation) *Refusal {
	return Refusef(InvalidArgument, "invalid value at '%s%s': %s", fieldPrefix, v.Field, v.Problem)
}

// ruleOf returns no rule for a violation that names none.
func ruleOf(v *cloudsearch.Violation) DocumentRules {
	i := slices.IndexFunc(documentRulebook, func(rule Rule) bool { return rule.ID == v.Rule })
	if i < 0 {
		return 0
	}
	return 1 << i
}

// describeDocument returns what the store keeps beside a document, so that rules need not read it.
func describeDocument(d *cloudsearch.Document) (digest Digest, itemType ItemType, aclParent ItemKey) {
	sums := d.Digest()
	acl := cloudsearch.OrZero(d.ACL)
	hasReader := slices.ContainsFunc(acl.Readers, func(p cloudsearch.Principal) bool { return !p.IsUnknown() })
	digest = Digest{
		Document:      sums.Document,
		URL:           sums.URL,
		Content:       sums.Content,
		HasContent:    sums.Content != 0,
		HasProperties: len(d.Properties()) > 0,
		OnlyPermits:   hasReader && len(acl.DeniedReaders) == 0 && acl.InheritFrom == "",
	}
	itemType = ItemType(max(0, slices.Index(itemTypeNames[:], string(d.ItemType))))
	if source, id, ok := cloudsearch.SplitName(acl.InheritFrom); ok {
		aclParent = ItemKey{source, id}.OnWire()
	}
	return digest, itemType, aclParent
}

// blankDigest is the digest of a document that holds hashes at most.
var blankDigest, _, _ = describeDocument(&cloudsearch.Document{})

// describeStored is describeDocument for bytes that came without SetDocument: from an import, a migration or a
// program. They are not validated. If they are blank, or no document at all, nothing is known of them.
func describeStored(stored []byte) (Digest, ItemType, ItemKey) {
	if len(stored) == 0 {
		return Digest{}, ItemUnspecified, ItemKey{}
	}
	digest, itemType, aclParent := describeDocument(cloudsearch.ReadDocument(stored))
	if digest == blankDigest {
		digest = Digest{}
	}
	return digest, itemType, aclParent
}

// Journalled returns the call without what the journal does not keep.
func (c Call) Journalled() Call {
	c.Document, c.typed, c.Records, c.Progress = nil, nil, nil, nil
	return c
}
