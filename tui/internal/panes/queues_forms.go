package panes

import (
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

// pushOptions are the options of the push command.
type pushOptions struct {
	queue, pushType, payload string
	hashes                   engine.Hashes
}

func (o *pushOptions) fields() []dialog.Field {
	types := dialog.Words("none", "modified", "not_modified", "repository_error", "requeue")
	return slices.Concat(
		[]dialog.Field{dialog.Text("label", &o.queue), dialog.Choice("type", &o.pushType, types)},
		hashFields(&o.hashes),
		[]dialog.Field{dialog.Text("payload", &o.payload)},
	)
}

func (o pushOptions) command(id string) string {
	return pane.Command("push", id) +
		pane.Option("queue", o.queue) +
		pane.Option("type", o.pushType) +
		pane.Option("hash", o.hashes.Content) +
		pane.Option("metadata-hash", o.hashes.Metadata) +
		pane.Option("data-hash", o.hashes.Data) +
		pane.Option("payload", o.payload)
}

func hashFields(h *engine.Hashes) []dialog.Field {
	return []dialog.Field{
		dialog.Text("hash", &h.Content),
		dialog.Text("metadata hash", &h.Metadata),
		dialog.Text("data hash", &h.Data),
	}
}

func pushForm(id, label string) *dialog.Form {
	options := pushOptions{queue: label}
	fields := append([]dialog.Field{dialog.Text("id", &id)}, options.fields()...)
	return dialog.CommandForm("Push", func() pane.Run { return pane.Run{options.command(id)} }, fields...)
}

func pushMarkedForm(items []engine.Item, label string) *dialog.Form {
	options := pushOptions{queue: label}
	commands := func() pane.Run {
		return mapped(items, func(it engine.Item) string { return options.command(it.ID) })
	}
	return dialog.CommandForm("Push "+text.Count(len(items), "marked item"), commands, options.fields()...)
}

func pollForm(label string) *dialog.Form {
	limit, status := "1", ""
	statuses := dialog.Words("all", "error,modified,new_item", "error", "modified", "new_item", "accepted")
	commands := func() pane.Run {
		return pane.Run{"poll" + pane.Option("queue", label) + pane.Option("limit", limit) + pane.Option("status", status)}
	}
	return dialog.CommandForm("Poll", commands,
		dialog.Text("label", &label),
		dialog.Text("limit", &limit),
		dialog.Choice("status", &status, statuses),
	)
}

func indexForm(call engine.Call) *dialog.Form {
	commands := func() pane.Run {
		call.AutoVersion = call.Version == ""
		return pane.Run{script.Format(call)}
	}
	return dialog.CommandForm("Index", commands, slices.Concat(
		[]dialog.Field{
			dialog.Text("id", &call.ID),
			dialog.Text("label", &call.Queue),
			dialog.Text("version", &call.Version),
		},
		hashFields(&call.Hashes),
		[]dialog.Field{dialog.Text("payload", &call.Payload), dialog.Text("container", &call.Container)},
	)...)
}
