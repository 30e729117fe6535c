package engine

import (
	"cmp"
	"fmt"
	"slices"
)

func (t *txn) importRecords() error {
	if t.entry.Call.Records == nil {
		return nil
	}
	// The records may be slow to come, so reads must not wait even for the first.
	t.becomeLarge(0)
	for record, err := range t.entry.Call.Records {
		if err != nil {
			return Refusef(InvalidArgument, "%v", err)
		}
		if err := t.importRecord(record); err != nil {
			return err
		}
		// A part ends here, not in the next change, whose document would land in it.
		if len(t.entry.Changes) == partSize || t.writes.Len() > maxBatchBytes {
			if err := t.commitPart(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *txn) importRecord(record Record) error {
	switch {
	case record.Named != nil:
		if refusal := checkNamed(record.Named.Key, record.Named.After); refusal != nil {
			return refusal
		}
		return t.setNamed(record.Named.Key, record.Named.After)
	case record.Settings != nil:
		if refusal := checkSettings(*record.Settings); refusal != nil {
			return refusal
		}
		t.changeSettings(*record.Settings)
		return nil
	}
	return t.importItem(record)
}

func (t *txn) importItem(record Record) error {
	if refusal := checkRecord(&record); refusal != nil {
		refusal.Message = fmt.Sprintf("record %d: %s (the item %.60q)", t.entry.Count+1, refusal.Message, record.Item.ID)
		return refusal
	}
	before, err := t.load(record.Item.Source, record.Item.ID)
	if err != nil {
		return err
	}
	after := t.moment().restore(record)
	if record.Brief && before.Exists() && before.Version == after.Version {
		keepWhatBriefOmits(&after, before)
	} else if after.Exists() {
		t.storeDocument(&after, record.Document)
		after.Digest, after.ItemType, after.ACLParent = describeStored(record.Document)
	}
	return t.changeBy(0, before, after)
}

// keepWhatBriefOmits completes a brief item from the stored one. They have the same version, and so the same document.
func keepWhatBriefOmits(brief *Item, stored Item) {
	brief.Payload, brief.Container = stored.Payload, stored.Container
	brief.Hashes = cmp.Or(brief.Hashes, stored.Hashes)
	brief.document, brief.documentSize = stored.document, stored.documentSize
	brief.Digest, brief.ItemType, brief.ACLParent = stored.Digest, stored.ItemType, stored.ACLParent
	sameType := func(a, b RepositoryError) bool { return a == RepositoryError{Type: b.Type} }
	if len(brief.Errors) > 0 && slices.EqualFunc(brief.Errors, stored.Errors, sameType) {
		brief.Errors, brief.Failures = stored.Errors, stored.Failures
	}
	sameCode := func(a, b ProcessingError) bool { return a.Code == b.Code && a.Message == "" }
	if slices.EqualFunc(brief.ProcessingErrors, stored.ProcessingErrors, sameCode) {
		brief.setProcessingErrors(stored.ProcessingErrors, stored.ProcessingError)
	}
}
