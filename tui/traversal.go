package tui

import (
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/sim/traverse"
)

// traversalPane shows the repository beside the two labels, one id a row.
type traversalPane struct {
	table   window[document]
	reveal  string
	state   traverse.State
	playing bool
	speed   int
	folder  bool // the repository is one, so it cannot be changed from here
}

// document is an id as the repository and the queue know it.
type document struct {
	engine.Item
	inRepository, locked bool
	outdated             bool // the index is known to have other content
}

func (*traversalPane) name() string { return "traversal" }

// traversalSpeeds are in calls a second.
var traversalSpeeds = []int{1, 2, 5, 10, 100, 2000}

func (p *traversalPane) tick(m *model) {
	perSecond := traversalSpeeds[p.speed]
	if p.playing && m.ticks%max(1, 10/perSecond) == 0 {
		// Only pushes come in bulk, so that playing stops where a traversal ends.
		state, steps := m.world.Traversal(m.source), 1
		if state.Phase == traverse.Push {
			steps = max(1, min(perSecond/10, len(state.Listing)-state.Pushed))
		}
		if state.Phase == traverse.Index && perSecond > 10 {
			m.run("step phase")
		} else {
			m.run(slices.Repeat([]string{"step"}, steps)...)
		}
	}
}

func (p *traversalPane) reader(m *model) reading {
	table, reveal, was, world, rows := p.table, p.reveal, p.state, m.world, max(1, m.paneHeight()-3)
	return func(l *look) (func(), error) {
		state := world.Traversal(l.source)
		listing := state.Listing
		if world.Folder == nil {
			listing, _ = world.Sample().List(l.ctx, nil)
		}
		// What is left behind comes into view once the pushes end, and again before the sweep.
		if state.Phase != was.Phase && (was.Phase <= traverse.Push || state.Phase == traverse.Sweep) {
			err := l.Each(engine.Scan{Source: l.source, Queue: traverse.Other(state.Label)}, func(it engine.Item) bool {
				if state.Leaves(it) {
					reveal = it.ID
				}
				return false
			})
			if err != nil {
				return nil, err
			}
		}
		var anchor *document
		if row, ok := table.selected(); ok {
			anchor = &row
		}
		if i := slices.IndexFunc(table.rows, func(d document) bool { return d.ID == reveal }); i >= 0 {
			table.cursor = i
		}
		if reveal != "" {
			anchor = &document{Item: engine.Item{ID: reveal}}
		}
		table, err := table.slide(anchor, rows, func(a, b document) bool { return a.ID == b.ID },
			func(from *document, backward bool, visit func(document) bool) error {
				return eachID(l, listing, from, backward, visit)
			})
		for i := 0; i < len(table.rows) && err == nil; i++ {
			err = table.rows[i].complete(l, world)
		}
		return func() {
			p.playing = p.playing && (state.Phase != traverse.Idle || p.state.Phase == traverse.Idle)
			p.table, p.reveal, p.state = table, "", state
		}, err
	}
}

// eachID merges a listing with the store's items, both in byte order.
func eachID(l *look, listing []string, from *document, backward bool, visit func(document) bool) error {
	scan := engine.Scan{Source: l.source, Order: engine.IDOrder, Backward: backward}
	next, step := 0, 1
	if backward {
		next, step = len(listing)-1, -1
	}
	if from != nil {
		at, found := slices.BinarySearch(listing, from.ID)
		if scan.From, next = &from.Item, at; backward && !found {
			next--
		}
	}
	more := true
	listedUpTo := func(id *string) {
		for ; more && next >= 0 && next < len(listing) && (id == nil || (listing[next] < *id) != backward || listing[next] == *id); next += step {
			if id == nil || listing[next] != *id {
				more = visit(document{Item: engine.Item{ID: listing[next]}})
			}
		}
	}
	err := l.Each(scan, func(it engine.Item) bool {
		listedUpTo(&it.ID)
		more = more && visit(document{Item: it})
		return more
	})
	listedUpTo(nil)
	return err
}

func (d *document) complete(l *look, w *script.World) (err error) {
	if !d.Exists() {
		d.Item, err = l.Item(l.source, d.ID)
	}
	if w.Folder != nil {
		d.inRepository, d.outdated = w.Folder.Has(d.ID), d.Status == engine.Modified
		return err
	}
	content, exists := w.Sample()[d.ID]
	hash, _ := w.Sample().Hash(d.ID)
	d.inRepository, d.locked, d.outdated = exists, content.Unreadable, hash != "" && hash != d.Hashes.Content
	return err
}

func (p *traversalPane) bindings() []binding {
	onSelected := func(verb func(document) string) func(*model) {
		return func(m *model) {
			if d, ok := p.table.selected(); ok {
				m.run(command(verb(d), d.ID))
			} else {
				m.tell("No document", "That key acts on the document under the cursor, and there is none.")
			}
		}
	}
	always := func(verb string) func(*model) { return onSelected(func(document) string { return verb }) }
	all := append([]binding{
		key("n right", "call", "make the next call", runs("step")),
		key("N", "phase", "finish the phase", runs("step phase")),
		key("t", "all", "finish the traversal, or run a whole one", runs("traverse")),
		key("b left", "back", "step back", runs("undo")),
		key("space", "play", "play or pause", func(*model) { p.playing = !p.playing }),
		key("d", "delete", "delete the document from the sample", always("repo delete")),
		key("e", "edit", "edit the document", always("repo edit")),
		key("a", "add", "add a document", func(m *model) {
			m.overlay = newForm("Add a document", func(v []string) []string { return []string{command("repo add", v[0])} }, input("id", "wiki/news.md"))
		}),
		key("x", "stop early", "stop pushing early, and sweep anyway", runs("step stop")),
		key("w", "walk", "begin the four-step walkthrough for the document", always("walk")),
		key("l", "", "make the document unreadable, or readable again", onSelected(func(d document) string {
			return map[bool]string{false: "repo lock", true: "repo unlock"}[d.locked]
		})),
		key("/", "go to", "go to an id", func(m *model) {
			var ids []string
			for _, d := range p.table.rows {
				ids = append(ids, d.ID)
			}
			m.askID(ids, &p.reveal)
		}),
		key(">", "", "play faster", func(*model) { p.speed = min(p.speed+1, len(traversalSpeeds)-1) }),
		key("<", "", "play slower", func(*model) { p.speed = max(p.speed-1, 0) }),
	}, moving(&p.table, func() {})...)
	for i, b := range all {
		if p.folder && slices.Contains([]string{"d", "e", "a"}, b.keys[0]) {
			all[i].hint = ""
		}
	}
	return all
}

// noTraversal stands in for the pane while a simulation has the stage.
type noTraversal struct{ static }

func (noTraversal) name() string        { return "traversal" }
func (noTraversal) bindings() []binding { return nil }

func (noTraversal) view(_ *model, width, height int) []string {
	return box{title: "Traversal"}.draw(wrap([]string{"",
		" The simulated connector makes its own traversals: watch them in panes 1 and 3. To step through one by hand, press 5, then x to end the simulation."}, width-4), width, height)
}
