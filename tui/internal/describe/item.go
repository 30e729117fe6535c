// Package describe writes items and calls out in full, as paragraphs that are safe to print.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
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

func timestamp(t engine.Time) string { return t.UTC().Format(time.DateTime) }

// Item lists every field of an item, why a poll returns it or not, its document and its history.
// The item must have been read from v.
func Item(v *engine.View, it engine.Item) ([]string, error) {
	why, _, whyErr := explain.WhyItem(v, it)
	events, historyErr := v.HistoryOf(it, historyShown)
	if err := cmp.Or(whyErr, historyErr); err != nil {
		return nil, err
	}
	history := make([]string, len(events))
	for i, event := range events {
		history[i] = explain.Event(event)
	}
	fields, err := document(v, it)
	return slices.Concat(
		itemFields(it, v.Now),
		Section("Would a poll return it?", why),
		Section("Document", fields...),
		Section("History, newest first", history...),
	), err
}

func itemFields(it engine.Item, now engine.Time) []string {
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
	labels := make([]string, len(loss.Sample))
	for i, it := range loss.Sample {
		labels[i] = text.Safe(it.Queue)
	}
	labels = ui.Shorten(labels, labelWidth)
	lines := []string{explain.Loss(loss), ""}
	for i, it := range loss.Sample {
		lines = append(lines, ui.Fit(ui.Status(it.Status), 10)+ui.Fit(labels[i], labelWidth+2)+ID(it.ID))
	}
	if more := loss.Count - len(loss.Sample); more > 0 {
		lines = append(lines, "and "+text.Number(more)+" more")
	}
	return lines
}
