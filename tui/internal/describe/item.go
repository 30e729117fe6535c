package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

const historyShown = 30

// ID returns an id as its owner knows it, without the escapes that Google's SDK adds.
func ID(id string) string { return text.Safe(cloudsearch.DisplayID(id)) }

// labelled returns a name and a value, in two columns.
func labelled(name, value string) string {
	return ui.Dim.Render(ui.Fit(name, 14)) + cmp.Or(text.Safe(value), "·")
}

// Section returns paragraphs under a heading, or nothing if there are none.
func Section(heading string, paragraphs ...string) []string {
	if len(paragraphs) == 0 {
		return nil
	}
	return append([]string{"", ui.Bold.Render(heading)}, paragraphs...)
}

func timestamp(t queue.Time) string { return t.UTC().Format(time.DateTime) }

// Item lists every field of an item, why a poll returns it or not, its document and its history.
// The item must have been read from v.
func Item(v *engine.View, it queue.Item) []string {
	why, _, _ := explain.WhyItem(v, it)
	events, _ := v.HistoryOf(it, historyShown)
	document := ui.Map(fieldsOf(v, it), func(field cloudsearch.Field) string {
		return ui.Dim.Render(text.Safe(field.Path)+":") + " " + values(field.Values, 0, fieldShown)
	})
	return slices.Concat(
		itemFields(it, v.Now),
		Section("Would a poll return it?", why),
		Section("Document", document...),
		Section("History, newest first", ui.Map(events, explain.Event)...),
	)
}

func itemFields(it queue.Item, now queue.Time) []string {
	lines := []string{labelled("id", cloudsearch.DisplayID(it.ID))}
	if cloudsearch.DisplayID(it.ID) != it.ID {
		lines = append(lines, labelled("stored as", it.ID))
	}
	if version := it.RetainedAt(now); version != "" {
		lines = append(lines, labelled("retains", version+" until "+timestamp(it.RetainedUntil)))
	}
	if !it.Exists() {
		return append(lines, labelled("status", "not in the index"))
	}
	lines = append(lines,
		labelled("label", it.Queue),
		labelled("status", it.Status.String()),
		labelled("in line since", timestamp(it.Since)),
		labelled("poll", explain.Hold(it, now)),
		labelled("version", it.Version),
		labelled("hash", it.Hashes.Content),
		labelled("metadata hash", it.Hashes.Metadata),
		labelled("data hash", it.Hashes.Data),
		labelled("payload", it.Payload),
		labelled("container", it.Container),
	)
	if it.ProcessingError != "" {
		lines = append(lines, labelled("processing", it.ProcessingError))
	}
	for _, e := range it.Errors {
		lines = append(lines, labelled("error", fmt.Sprintf("%.200s", cmp.Or(e.Message, e.Type, "no details"))))
	}
	return lines
}

// LossesShown is how many of the items that a call would remove are listed.
const LossesShown = 200

// Loss lists what a sweep or a delete would remove.
func Loss(loss engine.Loss) []string {
	const labelWidth = 12
	labels := ui.Shorten(ui.Map(loss.Sample, func(it queue.Item) string { return text.Safe(it.Queue) }), labelWidth)
	lines := []string{explain.Loss(loss), ""}
	for i, it := range loss.Sample {
		lines = append(lines, ui.Fit(ui.Status(it.Status), 10)+ui.Fit(labels[i], labelWidth+2)+ID(it.ID))
	}
	return AndMore(lines, loss.Count-len(loss.Sample))
}

// AndMore ends a list that leaves some entries out.
func AndMore(lines []string, more int) []string {
	if more <= 0 {
		return lines
	}
	return append(lines, "and "+text.Number(more)+" more")
}

// How much of one field is shown, in cells: in a document, and on each side of a change.
const fieldShown, changeShown = 2000, 300

// fieldsOf returns the fields that were indexed with an item, by their names in Google's JSON.
func fieldsOf(v *engine.View, it queue.Item) []cloudsearch.Field {
	document, _ := v.ReadDocument(it)
	return document.Fields()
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
func documentChanges(v *engine.View, e queue.Entry) (lines []string) {
	if e.Call.Op != queue.OpIndex || len(e.Changes) == 0 {
		return nil
	}
	before, after := fieldsOf(v, e.Changes[0].Before), fieldsOf(v, e.Changes[0].After)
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
	return lines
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
