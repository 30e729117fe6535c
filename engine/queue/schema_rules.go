package queue

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// checkAgainstSchema applies rules S11 and S12.
func (r Ruling) checkAgainstSchema(d *cloudsearch.Document) error {
	if len(d.Properties()) == 0 {
		return nil
	}
	schema, err := r.Store.ParsedSchema(r.Entry.Call.Source)
	if violations := schema.Check(d); len(violations) > 0 {
		return r.refuseViolation("item.", violations[0])
	}
	return err
}

// putSchema replaces or removes the schema of a data source, or only checks a new one.
func (r Ruling) putSchema() (changes []NamedChange, err error) {
	c := &r.Entry.Call
	historyKey := NamedKey{Kind: NamedSchemaHistory, Scope: c.Source}
	r.Entry.DocumentRules |= S1
	history := ""
	if c.Payload != "" {
		history, err = r.checkSchema(historyKey)
		if err != nil || c.ValidateOnly {
			return nil, err
		}
	}
	changes = []NamedChange{{Key: NamedKey{Kind: NamedSchema, Scope: c.Source}, After: c.Payload}}
	was, err := r.Store.Named(historyKey)
	if was != history {
		changes = append(changes, NamedChange{Key: historyKey, After: history})
	}
	return changes, err
}

// checkSchema applies rules S2 to S10 to the call's schema, and returns the history that goes with it.
func (r Ruling) checkSchema(historyKey NamedKey) (string, error) {
	schema, err := cloudsearch.Decode[cloudsearch.Schema]([]byte(r.Entry.Call.Payload))
	if err != nil {
		return "", Refusef(InvalidArgument, "in the schema: %v", err)
	}
	if v := schema.Validate(); v != nil {
		return "", r.refuseViolation("schema.", v)
	}
	current, err := r.Store.ParsedSchema(historyKey.Scope)
	if err != nil {
		return "", err
	}
	before, after := current.Definitions(), schema.Definitions()
	if forbidden := cloudsearch.ForbiddenChanges(before, after); len(forbidden) > 0 {
		return "", r.refuseViolation("", forbidden[0])
	}
	if current != nil && cloudsearch.NeedsReindex(before, after) {
		r.Entry.DocumentRules |= S10
	}
	stored, err := r.Store.Named(historyKey)
	if err != nil {
		return "", err
	}
	history := readSchemaHistory(stored, r.Entry.At)
	history.update(before, after, r.Entry.At)
	if returned := history.changedReturns(after); len(returned) > 0 {
		err = r.refuseViolation("", returned[0])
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

// ChangedReturns lists the properties of a stored schema that, by its stored history, were removed in the last 30 days
// and came back changed. Rule S9 forbids that, but only the setting strict refuses it.
func ChangedReturns(schema, history string, now Time) []*cloudsearch.Violation {
	return readSchemaHistory(history, now).changedReturns(cloudsearch.ReadSchema(schema).Definitions())
}
