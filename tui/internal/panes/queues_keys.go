package panes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

var (
	pushKey          = pane.Key("push an id, with a type, hashes or a payload", "p")
	pollKey          = pane.Key("poll a label, which reserves items", "o")
	indexKey         = pane.Key("index the item, keeping its label, payload and container", "i")
	indexWithKey     = pane.Key("index with other values", "I")
	expireKey        = pane.Key("end the item's reservation, as if it had timed out", "e")
	expireAllKey     = pane.Key("end every reservation", "E")
	sweepKey         = pane.Key("sweep the label, after showing what that would remove", "x")
	deleteKey        = pane.Key("delete the item, after showing what that would remove", "d")
	failKey          = pane.Key("make the item's processing fail", "f")
	requeueKey       = pane.Key("requeue the item", "r")
	unreserveKey     = pane.Key("unreserve the label", "U")
	markKey          = pane.Key("mark the item; p, i, e, d, f and r then act on all marked items", " ")
	jumpKey          = pane.Key("jump to an id", "J")
	sortKey          = pane.Key("sort by poll order, id or age", "s")
	nextLabelKey     = pane.Key("show the next label", "right", "l")
	previousLabelKey = pane.Key("show the previous label", "left", "h")
)

func (p *queues) Actions(c pane.Context) []pane.Action {
	return slices.Concat(p.queueActions(c), p.viewActions(c), pane.Navigation(len(p.items.Rows), p.items.Move))
}

// queueActions are the keys that call the queue.
func (p *queues) queueActions(c pane.Context) []pane.Action {
	forEach := func(line func(queue.Item) string) func() pane.Msg {
		return func() pane.Msg {
			return p.withTargets(c, func(items []queue.Item) pane.Msg { return pane.Run(mapped(items, line)) })
		}
	}
	byID := func(verb string) func() pane.Msg {
		return forEach(func(it queue.Item) string { return pane.Command(verb, it.ID) })
	}
	return []pane.Action{
		pane.On(pushKey, "push", func() pane.Msg { return p.push(c) }),
		pane.On(pollKey, "poll", func() pane.Msg { return pollForm(p.labelInUse()) }),
		pane.On(indexKey, "index", forEach(func(it queue.Item) string { return script.Format(indexCall(c, it)) })),
		pane.On(indexWithKey, "", func() pane.Msg { return indexForm(indexCall(c, p.selectedOrNew())) }),
		pane.On(expireKey, "expire", byID("expire")),
		pane.On(expireAllKey, "", pane.Send(pane.Run{"expire"})),
		pane.On(pane.WhyKey, "why", p.onItem(func(it queue.Item) pane.Msg { return explainWhy(c, c.Source, it.ID) })),
		pane.On(sweepKey, "sweep", func() pane.Msg { return pane.Run{pane.Command("sweep", p.labelInUse())} }),
		pane.On(deleteKey, "", byID("delete")),
		pane.On(failKey, "", byID("fail")),
		pane.On(requeueKey, "", forEach(func(it queue.Item) string {
			return pushOptions{queue: it.Queue, pushType: "requeue"}.command(it.ID)
		})),
		pane.On(unreserveKey, "", func() pane.Msg { return pane.Run{"unreserve" + pane.Option("queue", p.labelInUse())} }),
	}
}

// viewActions are the keys that only change what is shown.
func (p *queues) viewActions(c pane.Context) []pane.Action {
	return []pane.Action{
		pane.On(pane.OpenKey, "", p.onItem(func(it queue.Item) pane.Msg { return openItem(c, c.Source, it.ID) })).
			Described("show the item's fields, history and document"),
		pane.On(markKey, "", p.onItem(p.toggleMark)),
		pane.On(pane.CopyKey, "", p.onItem(func(it queue.Item) pane.Msg { return copyID(it.ID) })).
			Described("copy the item's id"),
		filterAction(c, filter.Items, &p.filter),
		pane.On(pane.ClearKey, "", p.clear).Described("clear the marks and the filter"),
		pane.On(jumpKey, "", p.askJump),
		pane.On(sortKey, "", func() pane.Msg {
			p.order = (p.order + 1) % (engine.AgeOrder + 1)
			return nil
		}),
		pane.On(nextLabelKey, "", func() pane.Msg { return p.cycleLabel(c, 1) }),
		pane.On(previousLabelKey, "", func() pane.Msg { return p.cycleLabel(c, -1) }),
	}
}

func (p *queues) onItem(act func(queue.Item) pane.Msg) func() pane.Msg {
	return onSelected("item", p.items.Selected, act)
}

// VisibleIDs implements pane.IDLister.
func (p *queues) VisibleIDs() []string {
	return mapped(p.items.Rows, func(it queue.Item) string { return it.ID })
}

func (p *queues) labelInUse() string {
	it, _ := p.items.Selected()
	return cmp.Or(p.label, it.Queue, queue.DefaultQueue)
}

func (p *queues) selectedOrNew() queue.Item {
	if it, ok := p.items.Selected(); ok {
		return it
	}
	return queue.Item{ID: "doc-1", Queue: p.labelInUse()}
}

// withTargets reads the marked items, or takes the one under the cursor.
func (p *queues) withTargets(c pane.Context, act func([]queue.Item) pane.Msg) pane.Msg {
	if len(p.marks) == 0 {
		return p.onItem(func(it queue.Item) pane.Msg { return act([]queue.Item{it}) })()
	}
	ids := slices.Sorted(maps.Keys(p.marks))
	return c.Look(func(_ context.Context, v *engine.View) (_ pane.Msg, err error) {
		items := make([]queue.Item, len(ids))
		for i := 0; i < len(ids) && err == nil; i++ {
			items[i], err = v.Item(c.Source, ids[i])
		}
		return pane.Apply(func() pane.Msg {
			clear(p.marks)
			return act(items)
		}), err
	})
}

func (p *queues) push(c pane.Context) pane.Msg {
	if len(p.marks) == 0 {
		return pushForm(p.selectedOrNew().ID, p.labelInUse())
	}
	return p.withTargets(c, func(items []queue.Item) pane.Msg { return pushMarkedForm(items, p.labelInUse()) })
}

func (p *queues) toggleMark(it queue.Item) pane.Msg {
	if p.marks[it.ID] {
		delete(p.marks, it.ID)
	} else {
		p.marks[it.ID] = true
	}
	return p.items.Move(1)
}

func (p *queues) clear() pane.Msg {
	clear(p.marks)
	p.filter = filter.Filter{}
	return nil
}

func (p *queues) cycleLabel(c pane.Context, by int) pane.Msg {
	names := append([]string{""}, c.Now.LabelNames()...)
	p.showLabel(names[pane.Cycle(slices.Index(names, p.label)+by, len(names))])
	return nil
}

func (p *queues) askJump() pane.Msg {
	ids := mapped(p.VisibleIDs(), describe.ID)
	return dialog.NewPrompt(dialog.Question{
		Sign:     ">",
		Title:    "Jump",
		Help:     "Type an id, or how one begins.",
		Complete: dialog.CompleteFrom(ids),
		Accept: func(line string) (pane.Msg, error) {
			p.jumpPrefix = strings.TrimSuffix(line, " ") // completion adds a space
			return nil, nil
		},
	})
}

// indexCall does what a careful worker would: it reads the sample repository for the hash.
func indexCall(c pane.Context, it queue.Item) queue.Call {
	if hash, err := c.App.Sample().Hash(it.ID); err == nil && c.App.Folder == nil {
		it.Hashes.Content = hash
	}
	return queue.Call{
		Op:          queue.OpIndex,
		ID:          it.ID,
		Queue:       it.Queue,
		AutoVersion: true,
		Hashes:      it.Hashes,
		Payload:     it.Payload,
		Container:   it.Container,
	}
}

// pushOptions are the options of the push command.
type pushOptions struct {
	queue, pushType, payload string
	hashes                   queue.Hashes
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

func hashFields(h *queue.Hashes) []dialog.Field {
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

func pushMarkedForm(items []queue.Item, label string) *dialog.Form {
	options := pushOptions{queue: label}
	commands := func() pane.Run {
		return mapped(items, func(it queue.Item) string { return options.command(it.ID) })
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

func indexForm(call queue.Call) *dialog.Form {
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
