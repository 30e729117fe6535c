package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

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

func ruleOf(v *cloudsearch.Violation) DocumentRules {
	i := slices.IndexFunc(documentRulebook[:], func(rule Rule) bool { return rule.ID == string(v.Rule) })
	if i < 0 {
		return 0
	}
	return 1 << i
}

// describeDocument returns what the store keeps beside a document, so that rules need not read it.
func describeDocument(d *cloudsearch.Document) (digest Digest, itemType ItemType, aclParent ItemKey) {
	sums := d.Digest()
	acl := cloudsearch.OrZero(d.ACL)
	digest = Digest{
		Document:      sums.Document,
		URL:           sums.URL,
		Content:       sums.Content,
		HasContent:    sums.HasContent(),
		HasProperties: len(d.Properties()) > 0,
		OnlyPermits:   len(acl.Readers) > 0 && len(acl.DeniedReaders) == 0 && acl.InheritFrom == "",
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

// OnWire returns the key with its id as a name spells it. Item.ACLParent has this form, because the parent may not
// exist yet, and so its stored id may not be known.
func (k ItemKey) OnWire() ItemKey { return ItemKey{k.Source, cloudsearch.WireID(k.ID)} }

// Indexed reports whether the item has been indexed, and not only pushed or named as a container.
func (it Item) Indexed() bool { return it.Exists() && (it.Version != "" || it.Digest != Digest{}) }

// ReadDocument returns the item's document as types. For an item without one, it is empty.
func (v *View) ReadDocument(it Item) (*cloudsearch.Document, error) {
	stored, err := v.Document(it)
	return cloudsearch.ReadDocument(stored), err
}

// EachDocument visits the indexed items of a data source with their documents, by id and beginning at the id from,
// until visit returns false or an error, or ctx ends.
func (v *View) EachDocument(
	ctx context.Context, source, from string, visit func(Item, *cloudsearch.Document) (more bool, err error),
) error {
	var failure error
	err := v.Each(Scan{Source: source, Order: IDOrder, From: &Item{ID: from}}, func(it Item) (more bool) {
		if !it.Indexed() {
			return ctx.Err() == nil
		}
		var document *cloudsearch.Document
		document, failure = v.ReadDocument(it)
		if failure == nil {
			more, failure = visit(it, document)
		}
		return more && failure == nil && ctx.Err() == nil
	})
	return cmp.Or(err, failure, ctx.Err())
}
