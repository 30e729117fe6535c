package script

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

var indexVerb = &verb{
	name:     "index",
	operands: "ID",
	options: slices.Concat(
		[]option{queueOption, versionOption},
		stateOptions,
		[]option{{name: "container", value: "ID"}},
		documentOptions,
	),
	help: "Store an item and make it ACCEPTED. Without version=, the command picks a higher one. " +
		"WHO is an address, group:ADDRESS, an external id or everyone. Without readers= and inherit=, everyone is a " +
		"reader. In place of title= and the like, document= takes the acl, metadata, structuredData, content and " +
		"itemType of Google's Item.",
	traits: takesID,
	parse:  parseIndex,
	op:     engine.OpIndex,
	format: formatIndex,
}

func parseIndex(a *args) action {
	c := parseItemCall(a, engine.OpIndex)
	c.Container = a.option("container")
	parseVersion(a, &c)
	draft := parseDocument(a)
	return func(x *execution) error {
		sent := c
		if draft != nil {
			if err := x.look(func(v *engine.View) error { return addDocument(v, x.source, &sent, draft) }); err != nil {
				return err
			}
		}
		if err := x.callCreating(sent); err != nil {
			return err
		}
		return x.look(func(v *engine.View) error { return showDocumentChanges(x, v) })
	}
}

// addDocument takes the container and the hashes from the document, unless options give them.
func addDocument(v *engine.View, source string, c *engine.Call, draft *documentDraft) error {
	document, err := draft.complete(v, source)
	if err != nil {
		return err
	}
	c.SetDocument(document)
	content, metadata, data := document.Hashes()
	c.Hashes = cmp.Or(c.Hashes, engine.Hashes{Content: content, Metadata: metadata, Data: data})
	container, err := document.ContainerID(source)
	if err != nil {
		return engine.Refusef(engine.InvalidArgument, "%v", err)
	}
	if c.Container != "" || container == "" {
		return nil
	}
	found, err := findItem(v, source, container)
	c.Container = found.ID
	return err
}

// showDocumentChanges says nothing of a new item, all of whose fields the command has just given.
func showDocumentChanges(x *execution, v *engine.View) error {
	entry, found, err := v.Entry(x.result.Seq)
	if err != nil || !found || !entry.Changes[0].Before.Indexed() {
		return err
	}
	lines, err := explain.DocumentChanges(v, entry.Changes[0])
	for _, line := range lines {
		x.say("  " + line)
	}
	return err
}

// formatIndex leaves the document out, as the journal does. The recorder adds it.
func formatIndex(c engine.Call) []string {
	return slices.Concat(
		[]string{text.Word(c.ID), formatOption("queue", c.Queue), formatVersion(c)},
		formatState(c),
		[]string{formatOption("container", c.Container)},
	)
}
