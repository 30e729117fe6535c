package doctor

import "github.com/indexq/indexq/engine"

// SchemaMismatch is structured data that does not fit the schema of its data source.
const SchemaMismatch Mistake = 30

var schemaMismatchCheck = check{
	mistake: SchemaMismatch,
	about: Description{
		Name: "schema-mismatch",
		Sign: "The structured data of an item does not fit the schema that is registered now, or a property came " +
			"back changed within 30 days of its removal from the schema.",
		Harm: "Google may refuse the item or ignore the property, so that filters and facets miss it (rules S9 and S11).",
		Fix: "Set `metadata.objectType` to an object in the schema, and send only its properties, with their types. " +
			"After a change of schema, index the items again. `set strict on` refuses such calls at once.",
	},
	newState: stateOf[schemaMismatch],
}

// schemaMismatch judges the schema's own history, beside the items.
type schemaMismatch struct {
	Items          itemCheck[structuredData]
	LastSchemaCall uint64
}

func (s *schemaMismatch) succeeded(c *call) {
	if c.Call.Op == engine.OpSchema && !c.Call.ValidateOnly {
		s.LastSchemaCall = c.Seq
	}
}

func (s *schemaMismatch) changed(c *call, change *engine.Change) { s.Items.changed(c, change) }

func (s *schemaMismatch) review(r *review) error {
	if err := s.Items.review(r); err != nil {
		return err
	}
	returned, err := r.view.ChangedReturns(r.source.name)
	for _, v := range returned {
		r.report(occurrence{calls: []uint64{s.LastSchemaCall}},
			"The schema has the property %s again: %s.", v.Field, phrase(v.Problem))
	}
	return err
}

type structuredData struct{}

func (structuredData) concerns(item *engine.Item) bool { return item.Digest.HasProperties }

func (structuredData) judge(scan *itemScan, item *engine.Item) error {
	if scan.schema == nil {
		scan.cannotJudge("the store has no schema for their structured data")
		return nil
	}
	document, err := scan.view.ReadDocument(*item)
	if violations := scan.schema.Check(document); len(violations) > 0 {
		scan.report(occurrenceIn(item), "%s does not fit the schema at %s: %s.",
			itemID(item.ID), phrase(violations[0].Field), phrase(violations[0].Problem))
	}
	return err
}
