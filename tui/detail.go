package tui

import (
	"cmp"
	"fmt"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

func labelled(name, value string) string {
	return dim.Render(fit(name, 14)) + cmp.Or(text.Safe(value), "·")
}

// describe lists every field of an item, why a poll returns it or not, and its history.
func describe(v *engine.View, it engine.Item) ([]string, error) {
	why, rules, whyErr := explain.Why(v, it.Source, it.ID)
	events, historyErr := v.History(it.Source, it.ID, 30)
	document, err := v.Document(it)
	stamp := func(t engine.Time) string { return t.UTC().Format(time.DateTime) }
	lines := []string{
		labelled("id", it.ID), labelled("label", it.Queue), labelled("status", it.Status.String()), labelled("in line since", stamp(it.Since)),
		labelled("poll", explain.Hold(it, v.Now)), labelled("version", it.Version), labelled("hash", it.Hashes.Content),
		labelled("metadata hash", it.Hashes.Metadata), labelled("data hash", it.Hashes.Data), labelled("payload", it.Payload),
		labelled("container", it.Container),
	}
	if version := it.RetainedAt(v.Now); version != "" {
		lines = append(lines, labelled("retains", version+" until "+stamp(it.RetainedUntil)))
	}
	if it.ProcessingError != "" {
		lines = append(lines, labelled("processing", it.ProcessingError))
	}
	for _, e := range it.Errors {
		lines = append(lines, labelled("error", fmt.Sprintf("%.200s", cmp.Or(e.Message, e.Type, "no details"))))
	}
	lines = append(lines, "", bold.Render("Would a poll return it?"), why, dim.Render(explain.Evidence(rules)), "", bold.Render("History, newest first"))
	for _, event := range events {
		lines = append(lines, explain.Event(event))
	}
	if document != nil {
		lines = append(lines, "", bold.Render("Document"), text.Safe(fmt.Sprintf("%.2000s", document)))
	}
	return lines, cmp.Or(whyErr, historyErr, err)
}

const lossesShown = 200

func describeLoss(loss engine.Loss) []string {
	lines := []string{explain.Loss(loss), ""}
	for _, it := range loss.Sample {
		lines = append(lines, fmt.Sprintf("%s  %s  %s", fit(statusText(it.Status), 8), fitMiddle(text.Safe(it.Queue), 12), text.Safe(it.ID)))
	}
	if more := loss.Count - len(loss.Sample); more > 0 {
		lines = append(lines, "and "+text.Number(more)+" more")
	}
	return lines
}
