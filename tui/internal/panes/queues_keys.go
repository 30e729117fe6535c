package panes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

func (p *queues) Actions() []keys.Action {
	forEach := func(line func(queue.Item) string) func() {
		return func() { p.withTargets(func(items []queue.Item) { p.Run(ui.Map(items, line)...) }) }
	}
	byID := func(verb string) func() { return forEach(func(it queue.Item) string { return Line(verb, it.ID) }) }
	index := func(it queue.Item) string { return script.Format(p.indexCall(it)) }
	requeue := func(it queue.Item) string { return Line("push", it.ID) + option("queue", it.Queue) + " type=requeue" }
	label := p.selectedOrNew().Queue
	return append([]keys.Action{
		keys.On("p", "push", "push an id, with a type, hashes or a payload", p.push),
		keys.On("o", "poll", "poll a label, which reserves items", p.pollForm),
		keys.On("i", "index", "index the item, keeping its label, payload and container", forEach(index)),
		keys.On("I", "", "index with other values", p.indexForm),
		keys.On("e", "expire", "end the item's reservation, as if it had timed out", byID("expire")),
		keys.On("E", "", "end every reservation", p.Runner("expire")),
		keys.Why.On("why", p.onItem(func(it queue.Item) { p.explainWhy(p.Source, it.ID) })),
		keys.On("x", "sweep", "sweep the label, after showing what that would remove", p.Runner(Line("sweep", label))),
		keys.On("d", "", "delete the item, after showing what that would remove", byID("delete")),
		keys.On("f", "", "make the item's processing fail", byID("fail")),
		keys.On("r", "", "requeue the item", forEach(requeue)),
		keys.On("U", "", "unreserve the label", p.Runner("unreserve"+option("queue", label))),

		keys.Open.On("", p.onItem(func(it queue.Item) { p.openItem(p.Source, it.ID) })).
			Described("show the item's fields, history and document"),
		keys.On("space", "", "mark the item; p, i, e, d, f and r then act on all marked items", p.onItem(p.toggleMark)),
		p.copyAction(),
		p.filterAction(filter.Items, &p.filter),
		keys.Clear.On("", func() { p.marks, p.filter = nil, filter.Filter{} }).Described("clear the marks and the filter"),
		keys.On("J", "", "jump to an id", func() {
			p.Dialog = dialog.Ask("Jump", "Type an id, or how one begins.", ui.Map(p.VisibleIDs(), describe.ID), p.jump)
		}),
		keys.On("s", "", "sort by poll order, id or age", func() { p.order = (p.order + 1) % (engine.AgeOrder + 1) }),
		keys.On("right l", "", "show the next label", func() { p.cycleLabel(1) }),
		keys.On("left h", "", "show the previous label", func() { p.cycleLabel(-1) }),
	}, keys.Moves(len(p.items.All), p.items.Move)...)
}

func (p *queues) selectedOrNew() queue.Item {
	if it, ok := p.items.Selected(); ok {
		return it
	}
	return queue.Item{ID: "doc-1", Queue: cmp.Or(p.label, queue.DefaultQueue)}
}

// withTargets reads the marked items, or takes the one under the cursor.
func (p *queues) withTargets(act func([]queue.Item)) {
	if len(p.marks) == 0 {
		p.onItem(func(it queue.Item) { act([]queue.Item{it}) })()
		return
	}
	source, ids := p.Source, slices.Sorted(slices.Values(p.marks))
	p.look(jobs.Query, p.RewoundTo, func(_ context.Context, v *engine.View) (func(), error) {
		items := make([]queue.Item, len(ids))
		for i, id := range ids {
			items[i], _ = v.Item(source, id)
		}
		return func() {
			p.marks = nil
			act(items)
		}, nil
	})
}

func (p *queues) toggleMark(it queue.Item) {
	if i := slices.Index(p.marks, it.ID); i >= 0 {
		p.marks = slices.Delete(p.marks, i, i+1)
	} else {
		p.marks = append(p.marks, it.ID)
	}
	p.items.Move(1)
}

func (p *queues) cycleLabel(by int) {
	names := append([]string{""}, p.Now.LabelNames()...)
	p.showLabel(names[ui.Cycle(slices.Index(names, p.label)+by, len(names))])
}

// jump reveals the first id that begins with what was typed, in any of its spellings.
func (p *queues) jump(line string) error {
	source, typed := p.Source, strings.TrimSuffix(line, " ") // completion adds a space
	if typed == "" {
		return nil
	}
	p.look(jobs.Query, p.RewoundTo, func(_ context.Context, v *engine.View) (func(), error) {
		for _, prefix := range cloudsearch.Spellings(typed) {
			var first string
			scan := engine.Scan{Source: source, Order: engine.IDOrder, From: &queue.Item{ID: prefix}}
			err := v.Each(scan, func(it queue.Item) bool {
				first = it.ID
				return false
			})
			if err != nil || strings.HasPrefix(first, prefix) {
				return func() { p.revealID = first }, err
			}
		}
		return func() { p.Tell("Jump", "No id begins with "+text.Word(typed)+". Press / to search inside ids.") }, nil
	})
	return nil
}

// indexCall does what a careful worker would: it reads the sample repository for the hash.
func (p *queues) indexCall(it queue.Item) queue.Call {
	if hash, err := p.App.Sample().Hash(it.ID); err == nil && p.App.Folder == nil {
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

func (p *queues) indexForm() {
	call := p.indexCall(p.selectedOrNew())
	commands := func() []string {
		call.AutoVersion = call.Version == ""
		return []string{script.Format(call)}
	}
	p.Form("Index", commands,
		dialog.Text("id", &call.ID),
		dialog.Text("label", &call.Queue),
		dialog.Text("version", &call.Version),
		dialog.Text("hash", &call.Hashes.Content),
		dialog.Text("metadata hash", &call.Hashes.Metadata),
		dialog.Text("data hash", &call.Hashes.Data),
		dialog.Text("payload", &call.Payload),
		dialog.Text("container", &call.Container),
	)
}

func (p *queues) push() {
	if len(p.marks) == 0 {
		items := []queue.Item{p.selectedOrNew()}
		p.pushForm("Push", items, dialog.Text("id", &items[0].ID))
	} else {
		p.withTargets(func(items []queue.Item) { p.pushForm("Push "+text.Count(len(items), "marked item"), items) })
	}
}

func (p *queues) pushForm(title string, items []queue.Item, first ...dialog.Field) {
	var pushType, hash, metadataHash, dataHash, payload string
	label := p.selectedOrNew().Queue
	line := func(it queue.Item) string {
		return Line("push", it.ID) + option("queue", label) + option("type", pushType) + option("hash", hash) +
			option("metadata-hash", metadataHash) + option("data-hash", dataHash) + option("payload", payload)
	}
	p.Form(title, func() []string { return ui.Map(items, line) }, append(first,
		dialog.Text("label", &label),
		dialog.Choice("type", &pushType, "none", "", "modified", "not_modified", "repository_error", "requeue"),
		dialog.Text("hash", &hash),
		dialog.Text("metadata hash", &metadataHash),
		dialog.Text("data hash", &dataHash),
		dialog.Text("payload", &payload),
	)...)
}

func (p *queues) pollForm() {
	label, limit, status := p.selectedOrNew().Queue, "1", ""
	commands := func() []string {
		return []string{"poll" + option("queue", label) + option("limit", limit) + option("status", status)}
	}
	p.Form("Poll", commands,
		dialog.Text("label", &label),
		dialog.Text("limit", &limit),
		dialog.Choice("status", &status, "all", "", "error,modified,new_item", "error", "modified", "new_item", "accepted"),
	)
}
