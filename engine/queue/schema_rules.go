package queue

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// putSchema replaces or removes the schema of a data source, or only checks a new one.
func (r Ruling) putSchema(c *Call) *Refusal {
	r.Entry.DocumentRules |= S1
	historyKey := NamedKey{Kind: NamedSchemaHistory, Scope: c.Source}
	stored, history := r.Store.Named(historyKey), schemaHistory{}
	if c.Payload != "" {
		history = readSchemaHistory(stored, r.Entry.At)
		if refusal := r.checkSchema(c, history); refusal != nil || c.ValidateOnly {
			return refusal
		}
	}
	r.Store.SetNamed(NamedKey{Kind: NamedSchema, Scope: c.Source}, c.Payload)
	if history.String() != stored {
		r.Store.SetNamed(historyKey, history.String())
	}
	return nil
}

// checkSchema applies rules S2 to S10 to the call's schema, and brings the history up to it.
func (r Ruling) checkSchema(c *Call, history schemaHistory) *Refusal {
	schema, err := cloudsearch.Decode[cloudsearch.Schema]([]byte(c.Payload))
	if err != nil {
		return Refusef(InvalidArgument, "in the schema: %v", err)
	}
	if v := schema.Validate(); v != nil {
		return r.refuse("schema.", v)
	}
	current := r.Store.Schema(c.Source)
	before, after := current.Definitions(), schema.Definitions()
	if refusal := r.refuse("", cloudsearch.ForbiddenChanges(before, after)...); refusal != nil {
		return refusal
	}
	if current != nil && cloudsearch.NeedsReindex(before, after) {
		r.Entry.DocumentRules |= S10
	}
	history.update(before, after, r.Entry.At)
	return r.refuse("", history.changedReturns(after)...)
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
