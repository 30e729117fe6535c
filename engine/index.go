package engine

import (
	"errors"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/store"
	"github.com/indexq/indexq/engine/queue"
)

// This file carries out the calls that store documents: index and import.

func (t txn) checkAndIndex() error {
	err := t.ruling().CheckDocument()
	if refusal, refused := errors.AsType[*queue.Refusal](err); refused {
		return t.refuseBeforeRules(refusal)
	}
	if err != nil {
		return err
	}
	return t.applyToItem()
}

func (t txn) index(before, after queue.Item) error {
	if err := t.writeIndexed(before, after); err != nil || after.Container == "" {
		return err
	}
	container, err := t.Item(after.Source, after.Container)
	if err != nil {
		return err
	}
	created, rules := t.Moment().ProvideContainer(container, after.Queue)
	if rules == 0 {
		return nil
	}
	t.Entry.Rules |= rules
	return t.Change(container, created)
}

// writeIndexed writes the item of an index call with its document, and the failures that follow.
func (t txn) writeIndexed(before, after queue.Item) error {
	failures, err := t.ruling().FindFailures(&before, &after)
	if err != nil {
		return err
	}
	var others []queue.Failure
	for _, f := range failures {
		if f.Item == after.Key() {
			after = t.ruling().Failed(after, f.Error)
		} else {
			others = append(others, f)
		}
	}
	// An entry holds only the last part of its changes, and the call's own item must come first in that. The part
	// also needs room for a new container.
	if len(others)+2 > store.PartSize {
		if err := t.failAll(others); err != nil {
			return err
		}
		if err := t.CommitPart(); err != nil {
			return err
		}
		others = nil
		t.Moment().ToBack(&after)
	}
	t.StoreDocument(&after, t.Entry.Call.Document)
	if err := t.Change(before, after); err != nil {
		return err
	}
	return t.failAll(others)
}

func (t txn) failAll(failures []queue.Failure) error {
	for _, f := range failures {
		before, err := t.Item(f.Item.Source, f.Item.ID)
		if err == nil {
			err = t.Change(before, t.ruling().Failed(before, f.Error))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// parsedSchema spares index calls from decoding the same schema again.
type parsedSchema struct {
	stored string
	schema *cloudsearch.Schema
}

const maxParsedSchemas = 1000

// ParsedSchema completes what the store's transaction has of queue.Reader.
func (t txn) ParsedSchema(source string) (*cloudsearch.Schema, error) {
	stored, err := t.Named(queue.NamedKey{Kind: queue.NamedSchema, Scope: source})
	if err != nil || stored == "" {
		return nil, err
	}
	schemas := t.engine.schemas
	if schemas[source].stored != stored {
		if len(schemas) == maxParsedSchemas {
			clear(schemas)
		}
		schemas[source] = parsedSchema{stored: stored, schema: cloudsearch.ReadSchema(stored)}
	}
	return schemas[source].schema, nil
}

func (t txn) importRecords() error {
	if t.Entry.Call.Records == nil {
		return nil
	}
	// The records may be slow to come, so reads must not wait even for the first.
	t.BecomeLarge(0)
	for record, err := range t.Entry.Call.Records {
		if err != nil {
			return queue.Refusef(queue.InvalidArgument, "%v", err)
		}
		if err := t.importRecord(record); err != nil {
			return err
		}
		if err := t.CommitPartIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (t txn) importRecord(record queue.Record) error {
	switch refusal := record.Check(t.Entry.Count + 1); {
	case refusal != nil:
		return refusal
	case record.Named != nil:
		return t.SetNamed(record.Named.Key, record.Named.After)
	case record.Settings != nil:
		t.ChangeSettings(*record.Settings)
		return nil
	}
	before, err := t.Item(record.Item.Source, record.Item.ID)
	if err != nil {
		return err
	}
	after, document := t.Moment().Import(before, record)
	t.StoreDocument(&after, document)
	return t.changeBy(0, before, after)
}
