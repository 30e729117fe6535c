package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// parsedSchema spares index calls from decoding the same schema again.
type parsedSchema struct {
	stored string
	schema *cloudsearch.Schema
}

// schemaOf returns nil if the data source has no schema.
func (t *txn) schemaOf(source string) (*cloudsearch.Schema, error) {
	stored, err := t.named(NamedKey{Kind: NamedSchema, Scope: source})
	if err != nil || stored == "" {
		return nil, err
	}
	cached := t.e.cache.schemas[source]
	if cached.stored != stored {
		cached = parsedSchema{stored: stored, schema: cloudsearch.ReadSchema(stored)}
		t.e.cache.schemas[source] = cached
	}
	return cached.schema, nil
}

// checkAgainstSchema applies rules S11 and S12.
func (t *txn) checkAgainstSchema(d *cloudsearch.Document) error {
	if len(d.Properties()) == 0 {
		return nil
	}
	schema, err := t.schemaOf(t.entry.Call.Source)
	if violations := schema.Check(d); len(violations) > 0 {
		return t.refuseViolation("item.", violations[0])
	}
	return err
}

// putSchema replaces or removes the schema of a data source, or only checks a new one.
func (t *txn) putSchema() error {
	c := &t.entry.Call
	schemaKey := NamedKey{Kind: NamedSchema, Scope: c.Source}
	historyKey := NamedKey{Kind: NamedSchemaHistory, Scope: c.Source}
	t.entry.DocumentRules |= S1
	history := ""
	if c.Payload != "" {
		var err error
		history, err = t.checkSchema(historyKey)
		if err != nil || c.ValidateOnly {
			return err
		}
	}
	if err := t.setNamed(schemaKey, c.Payload); err != nil {
		return err
	}
	if was, err := t.named(historyKey); err != nil || was == history {
		return err
	}
	return t.setNamed(historyKey, history)
}

// checkSchema applies rules S2 to S10 to the call's schema, and returns the history that goes with it.
func (t *txn) checkSchema(historyKey NamedKey) (string, error) {
	schema, err := cloudsearch.Decode[cloudsearch.Schema]([]byte(t.entry.Call.Payload))
	if err != nil {
		return "", Refusef(InvalidArgument, "in the schema: %v", err)
	}
	if v := schema.Validate(); v != nil {
		return "", t.refuseViolation("schema.", v)
	}
	current, err := t.schemaOf(historyKey.Scope)
	if err != nil {
		return "", err
	}
	before, after := current.Definitions(), schema.Definitions()
	if forbidden := cloudsearch.ForbiddenChanges(before, after); len(forbidden) > 0 {
		return "", t.refuseViolation("", forbidden[0])
	}
	if current != nil && cloudsearch.NeedsReindex(before, after) {
		t.entry.DocumentRules |= S10
	}
	stored, err := t.named(historyKey)
	if err != nil {
		return "", err
	}
	history := readSchemaHistory(stored, t.entry.At)
	history.update(before, after, t.entry.At)
	if returned := history.changedReturns(after); len(returned) > 0 {
		err = t.refuseViolation("", returned[0])
	}
	return history.String(), err
}

// removedNamesStay is how long a removed property may return only unchanged (rule S9).
const removedNamesStay = 30 * 24 * time.Hour

// schemaHistory holds, by path, the properties that were lately removed from a schema. It is stored as JSON.
type schemaHistory map[string]removedProperty

type removedProperty struct {
	Definition json.RawMessage `json:"definition"`
	Until      Time            `json:"until"`
}

// readSchemaHistory leaves out what has run out.
func readSchemaHistory(stored string, now Time) schemaHistory {
	history := schemaHistory{}
	_ = json.Unmarshal([]byte(stored), &history) // no record is an empty history
	maps.DeleteFunc(history, func(_ string, removed removedProperty) bool { return removed.Until <= now })
	return history
}

func (h schemaHistory) String() string {
	if len(h) == 0 {
		return ""
	}
	return string(cloudsearch.Marshal(h))
}

// update adds what a change of schema removes, and forgets what it brings back unchanged.
func (h schemaHistory) update(before, after cloudsearch.Definitions, now Time) {
	for path, definition := range before {
		_, stays := after[path]
		if _, known := h[path]; !stays && !known {
			h[path] = removedProperty{Definition: cloudsearch.Marshal(definition), Until: now.Add(removedNamesStay)}
		}
	}
	changed := h.changedReturns(after)
	for path := range after {
		if !slices.ContainsFunc(changed, func(v *cloudsearch.Violation) bool { return v.Field == path }) {
			delete(h, path)
		}
	}
}

// changedReturns lists the removed properties that are back in a form that rule S9 forbids.
func (h schemaHistory) changedReturns(current cloudsearch.Definitions) []*cloudsearch.Violation {
	removed := cloudsearch.Definitions{}
	for path, property := range h {
		removed[path], _, _ = cloudsearch.DecodeTolerant[cloudsearch.PropertyDefinition](property.Definition)
	}
	violations := cloudsearch.ForbiddenChanges(removed, current)
	for _, v := range violations {
		v.Assumed = true
		v.Problem = "it was removed less than 30 days ago, so " + v.Problem
	}
	return violations
}

// ChangedReturns lists the properties of a data source's schema that were removed in the last 30 days, and came back
// changed. Rule S9 forbids that, but only the setting strict refuses it.
func (v *View) ChangedReturns(source string) ([]*cloudsearch.Violation, error) {
	history, err := v.Named(NamedKey{Kind: NamedSchemaHistory, Scope: source})
	if err != nil || history == "" {
		return nil, err
	}
	schema, err := v.Schema(source)
	return readSchemaHistory(history, v.Now).changedReturns(cloudsearch.ReadSchema(schema).Definitions()), err
}

// StrictCall returns the call that turns the setting strict on or off.
func StrictCall(on bool) Call {
	if on {
		return Call{Op: OpStrict, Payload: present}
	}
	return Call{Op: OpStrict}
}
