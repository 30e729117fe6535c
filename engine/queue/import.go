package queue

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// Record is an item to import. Its deadlines count from the time of the import.
type Record struct {
	Item      Item
	HoldFor   time.Duration
	RetainFor time.Duration
	Document  []byte
	// Brief says that the item may come from a brief listing, so that what it lacks may only have been left out.
	Brief bool

	// A record with one of these is no item, and does not count as one.
	Named    *NamedChange // stores After under Key
	Settings *Settings
	// IndexedAgain names an item that counts as indexed at this point, and so under the identities so far (rule A2).
	IndexedAgain *ItemKey
}

// Check refuses a record that breaks a limit. number says which item of the import it is, if it is one.
func (r *Record) Check(number int) *Refusal {
	var k checker
	switch {
	case r.Named != nil:
		// It has the limits of the call that would store it.
		checkEnum(&k, "Kind", r.Named.Key.Kind)
		if c := r.Named.Key.Call(r.Named.After); c.Op.Valid() {
			k.call(&c)
		}
	case r.Settings != nil:
		for _, setting := range AllSettings() {
			k.call(&Call{Op: OpSet, Setting: setting, Duration: r.Settings[setting]})
		}
	case r.IndexedAgain == nil:
		k.importedItem(r)
		if k.refusal != nil {
			k.refusal.Message = fmt.Sprintf("record %d: %s (the item %.60q)", number, k.refusal.Message, r.Item.ID)
		}
	}
	return k.refusal
}

func (k *checker) importedItem(r *Record) {
	it := &r.Item
	checkEnum(k, "Status", it.Status)
	checkEnum(k, "Hold", it.Hold)
	checkEnum(k, "ItemType", it.ItemType)
	k.source(it.Source)
	asCall := Call{
		Source:    it.Source,
		ID:        it.ID,
		Queue:     it.Queue,
		Payload:   it.Payload,
		Hashes:    it.Hashes,
		Version:   it.Version,
		Container: it.Container,
	}
	k.item(&asCall, maxPushQueue, maxIndexPayload)
	k.bytes("retained version", it.Retained, maxVersion)
	k.require(max(r.HoldFor, r.RetainFor) <= maxSetting, "a deadline may be at most 3650 days away")
	k.within("the list of repository errors", len(it.Errors), KeptErrors, "entries")
}

// Import returns what a record makes of the item under its id, and the document to store with it. For no document, the
// item has the one that it had before, or none.
func (m Moment) Import(before Item, r Record) (after Item, document []byte) {
	after = m.restore(r)
	after.Stored = ItemStorage{}
	switch {
	case !after.Exists():
	case r.Brief && before.Exists() && before.Version == after.Version:
		keepWhatBriefOmits(&after, before)
	default:
		after.Digest, after.ItemType, after.ACLParent = describeStored(r.Document)
		document = r.Document
	}
	return after, document
}

// restore makes an item of an imported record, at the back of its line.
func (m Moment) restore(r Record) Item {
	it := r.Item
	it.Queue = cmp.Or(it.Queue, DefaultQueue)
	it.RetainedUntil = m.Now.Add(r.RetainFor)
	if it.Retained == "" || r.RetainFor <= 0 {
		it.Retained, it.RetainedUntil = "", 0
	}
	if !it.Exists() {
		gone, _ := m.remove(it, "")
		return gone
	}
	it.SetProcessingErrors(it.ProcessingErrors, it.ProcessingError)
	release(&it)
	if r.Item.Hold != Free {
		m.hold(&it, r.Item.Hold, r.HoldFor)
	}
	m.ToBack(&it)
	return it
}

// keepWhatBriefOmits completes a brief item from the stored one. They have the same version, and so the same document.
func keepWhatBriefOmits(brief *Item, stored Item) {
	brief.Payload, brief.Container = stored.Payload, stored.Container
	brief.Hashes = cmp.Or(brief.Hashes, stored.Hashes)
	brief.Stored.Document, brief.Stored.DocumentSize = stored.Stored.Document, stored.Stored.DocumentSize
	brief.Digest, brief.ItemType, brief.ACLParent = stored.Digest, stored.ItemType, stored.ACLParent
	sameType := func(a, b RepositoryError) bool { return a == RepositoryError{Type: b.Type} }
	if len(brief.Errors) > 0 && slices.EqualFunc(brief.Errors, stored.Errors, sameType) {
		brief.Errors, brief.Failures = stored.Errors, stored.Failures
	}
	sameCode := func(a, b cloudsearch.ProcessingError) bool { return a.Code == b.Code && a.Message == "" }
	if slices.EqualFunc(brief.ProcessingErrors, stored.ProcessingErrors, sameCode) {
		brief.SetProcessingErrors(stored.ProcessingErrors, stored.ProcessingError)
	}
}
