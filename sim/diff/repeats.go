package diff

import (
	"fmt"
	"maps"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

// Repeats are the ids that the truth lists more than once. Each is compared once.
type Repeats struct {
	Count int `json:"count"`
	// IDs names the first few.
	IDs []string `json:"ids"`
}

func (r *Repeats) note(listed Entry) {
	const named = 3
	r.Count++
	if len(r.IDs) == named {
		return
	}
	id := listed.unpaddedID()
	if listed.source != "" {
		id = cloudsearch.DisplayID(id)
	}
	r.IDs = append(r.IDs, id)
}

// Warnings holds one sentence on the repeats, or none if there are no repeats.
func (r *Repeats) Warnings() []string {
	if r.Count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Warning: the listing repeats %s: %s. "+
		"If different documents share an id, the index holds only one of them, and the others are lost.",
		text.Count(r.Count, "id"), text.List(r.IDs, r.Count))}
}

func checkRepeat(first, second Entry) error {
	const advice = "two documents probably have the same id, so the index loses one. " +
		"Give each its own id or, if they are one document, list it once"
	if maps.Equal(first.Fields, second.Fields) {
		return nil
	}
	if first.Line == 0 {
		return fmt.Errorf("the listing has %s twice, with different values: %s", text.Brief(first.ID), advice)
	}
	return fmt.Errorf("lines %d and %d both list %s, with different values: %s",
		min(first.Line, second.Line), max(first.Line, second.Line), text.Brief(first.ID), advice)
}
