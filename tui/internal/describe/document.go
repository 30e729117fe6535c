package describe

import (
	"cmp"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// How much of one field is shown, in cells: in a document, and on each side of a change.
const fieldShown, changeShown = 2000, 300

// document lists the fields that were indexed with an item, by their names in Google's JSON.
func document(v *engine.View, it engine.Item) (lines []string, err error) {
	fields, err := fieldsOf(v, it)
	for _, field := range fields {
		lines = append(lines, ui.Dim.Render(text.Safe(field.Path)+":")+" "+values(field.Values, 0, fieldShown))
	}
	return lines, err
}

func fieldsOf(v *engine.View, it engine.Item) ([]cloudsearch.Field, error) {
	d, err := v.ReadDocument(it)
	if err != nil {
		return nil, err
	}
	return d.Fields(), nil
}

// values writes a field's values from a byte of their text on.
func values(all []string, from, width int) string {
	const longestLetter = 4
	joined := strings.Join(all, ", ")
	if from > 0 {
		joined = "…" + strings.ToValidUTF8(joined[from:], "")
	}
	// The content may have megabytes, so it is cut before it is measured.
	return ui.Truncate(text.Safe(joined[:min(len(joined), (width+1)*longestLetter)]), width)
}

// documentChanges says what an index call changed in the document, field by field.
func documentChanges(v *engine.View, e engine.Entry) (lines []string, err error) {
	if e.Call.Op != engine.OpIndex || len(e.Changes) == 0 {
		return nil, nil
	}
	before, beforeErr := fieldsOf(v, e.Changes[0].Before)
	after, afterErr := fieldsOf(v, e.Changes[0].After)
	for _, d := range cloudsearch.Diff(before, after) {
		from := nearFirstDifference(d)
		lines = append(lines, text.Safe(d.Path))
		if len(d.Before) > 0 {
			lines = append(lines, "  "+ui.Bad.Render("-")+" "+values(d.Before, from, changeShown))
		}
		if len(d.After) > 0 {
			lines = append(lines, "  "+ui.Good.Render("+")+" "+values(d.After, from, changeShown))
		}
	}
	if len(lines) == 0 && len(after) > 0 {
		lines = []string{"Nothing: every field is as it was."}
	}
	return lines, cmp.Or(beforeErr, afterErr)
}

// nearFirstDifference skips a long beginning that both sides share.
func nearFirstDifference(d cloudsearch.Difference) int {
	const context = 40
	shared := ui.SharedPrefix(strings.Join(d.Before, ", "), strings.Join(d.After, ", "))
	if shared < changeShown/2 {
		return 0
	}
	return shared - context
}
