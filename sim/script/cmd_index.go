package script

import (
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

var indexVerb = &verb{
	name:     "index",
	operands: "ID",
	options: slices.Concat(
		[]option{queueOption, versionOption},
		stateOptions,
		[]option{{name: "container", value: "ID"}, {name: "document", value: "JSON"}},
	),
	help: "Store an item and make it ACCEPTED. Without version=, the command picks a higher one. " +
		"document= takes the acl, metadata, structuredData, content and itemType of Google's Item.",
	traits: takesID,
	parse:  parseIndex,
	op:     engine.OpIndex,
	format: formatIndex,
}

func parseIndex(a *args) action {
	c := parseItemCall(a, engine.OpIndex)
	c.Container = a.option("container")
	parseVersion(a, &c)
	if written := a.option("document"); written != "" {
		document, err := cloudsearch.Decode[cloudsearch.Document]([]byte(written))
		if err != nil {
			a.fail(fmt.Errorf("document= is not valid: %w", err))
		}
		c.SetDocument(&document)
	}
	return func(x *execution) error { return x.callCreating(c) }
}

// formatIndex leaves the document out, as the journal does. The recorder adds it.
func formatIndex(c engine.Call) []string {
	return slices.Concat(
		[]string{text.Word(c.ID), formatOption("queue", c.Queue), formatVersion(c)},
		formatState(c),
		[]string{formatOption("container", c.Container)},
	)
}
