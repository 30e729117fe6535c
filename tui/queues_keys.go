package tui

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

func (p *queuesPane) bindings() []binding {
	each := func(line func(engine.Item) string) func(*model) {
		return func(m *model) {
			p.withTargets(m, func(items []engine.Item) { m.run(linesFor(items, line)...) })
		}
	}
	naming := func(verb string) func(*model) {
		return each(func(it engine.Item) string { return command(verb, it.ID) })
	}
	return append([]binding{
		key("p", "push", "push an id, with a type, hashes or a payload", p.push),
		key("o", "poll", "poll a label", p.poll),
		key("i", "index", "index the item, keeping its label, payload and container", func(m *model) {
			each(func(it engine.Item) string { return script.Format(m.indexCall(it)) })(m)
		}),
		key("I", "", "index with other values", p.index),
		key("e", "expire", "let the item's reservation run out", naming("expire")),
		key("E", "", "let every reservation run out", runs("expire")),
		key("w", "why", "why does poll not return this?", p.why),
		key("x", "sweep", "sweep the label, after showing what would go", func(m *model) { m.run(command("sweep", p.labelInUse())) }),
		key("d", "", "delete the item, after showing what would go", naming("delete")),
		key("f", "", "fail the item's processing", naming("fail")),
		key("r", "", "requeue the item", each(func(it engine.Item) string {
			return command("push", it.ID) + option("queue", it.Queue) + " type=requeue"
		})),
		key("U", "", "unreserve the label", func(m *model) { m.run("unreserve" + option("queue", p.labelInUse())) }),
		key("enter", "", "every field of the item, and its history", p.open),
		key("space", "", "mark the item; p, i, e, d, f and r act on all marks", func(*model) {
			if it, ok := p.table.selected(); ok {
				if p.marks[it.ID] = !p.marks[it.ID]; !p.marks[it.ID] {
					delete(p.marks, it.ID)
				}
				p.table.move++
			}
		}),
		key("/", "filter", "filter the items", func(m *model) { m.askFilter(filter.Items, &p.filter) }),
		key("esc", "", "clear the marks and the filter", func(*model) { p.marks, p.filter = map[string]bool{}, noFilter }),
		key("t", "", "go to an id", func(m *model) {
			ids, _ := m.known()
			m.askID(ids, &p.sought)
		}),
		key("s", "", "sort by poll order, id or age", func(*model) { p.order = (p.order + 1) % (engine.AgeOrder + 1) }),
		key("right l tab", "", "next label", func(m *model) { p.turnLabel(m, 1) }),
		key("left h", "", "label before", func(m *model) { p.turnLabel(m, -1) }),
	}, moving(&p.table, func() {})...)
}

func linesFor(items []engine.Item, line func(engine.Item) string) (lines []string) {
	for _, it := range items {
		lines = append(lines, line(it))
	}
	return lines
}

func (p *queuesPane) labelInUse() string {
	it, _ := p.table.selected()
	return cmp.Or(p.label, it.Queue, engine.DefaultQueue)
}

// withTargets reads the marked items, or takes the one under the cursor.
func (p *queuesPane) withTargets(m *model, act func([]engine.Item)) {
	it, ok := p.table.selected()
	if len(p.marks) == 0 {
		if ok {
			act([]engine.Item{it})
		} else {
			m.tell("No item", "That key acts on the item under the cursor, and there is none. Press p to push one.")
		}
		return
	}
	ids, store, source := slices.Sorted(maps.Keys(p.marks)), m.world.Engine, m.source
	m.do(func(context.Context) (func(), error) {
		items := make([]engine.Item, len(ids))
		return func() {
				clear(p.marks)
				act(items)
			}, store.Look(func(v *engine.View) (err error) {
				for i := 0; i < len(ids) && err == nil; i++ {
					items[i], err = v.Item(source, ids[i])
				}
				return err
			})
	})
}

// indexCall does what a careful worker would. It reads the sample repository for the hash.
func (m *model) indexCall(it engine.Item) engine.Call {
	if hash, err := m.world.Sample().Hash(it.ID); err == nil && m.world.Folder == nil {
		it.Hashes.Content = hash
	}
	return engine.Call{Op: engine.OpIndex, ID: it.ID, Queue: it.Queue, AutoVersion: true, Hashes: it.Hashes, Payload: it.Payload, Container: it.Container}
}

func options(names []string, values []string) (line string) {
	for i, name := range names {
		line += option(name, values[i])
	}
	return line
}

func (p *queuesPane) push(m *model) {
	names := []string{"queue", "type", "hash", "metadata-hash", "data-hash", "payload"}
	fields := []field{input("queue", p.labelInUse()), choice("type", "", "none", "modified", "not_modified", "repository_error", "requeue")}
	for _, name := range names[2:] {
		fields = append(fields, input(name, ""))
	}
	line := func(id string, values []string) string {
		if values[1] == "none" {
			values[1] = ""
		}
		return command("push", id) + options(names, values)
	}
	if len(p.marks) > 0 {
		p.withTargets(m, func(items []engine.Item) {
			m.overlay = newForm("Push "+text.Count(len(items), "marked item"), func(v []string) []string {
				return linesFor(items, func(it engine.Item) string { return line(it.ID, v) })
			}, fields...)
		})
		return
	}
	it, _ := p.table.selected()
	m.overlay = newForm("Push", func(v []string) []string { return []string{line(v[0], v[1:])} },
		slices.Insert(fields, 0, input("id", cmp.Or(it.ID, "doc-1")))...)
}

func (p *queuesPane) poll(m *model) {
	m.overlay = newForm("Poll", func(v []string) []string {
		if v[2] == "all" {
			v[2] = ""
		}
		return []string{"poll" + options([]string{"queue", "limit", "status"}, v)}
	}, input("queue", p.labelInUse()), input("limit", "1"),
		choice("status", "", "all", "error,modified,new_item", "error", "modified", "new_item", "accepted"))
}

func (p *queuesPane) index(m *model) {
	it, _ := p.table.selected()
	c := m.indexCall(it)
	names := []string{"queue", "version", "hash", "metadata-hash", "data-hash", "payload", "container"}
	fields := []field{input("id", cmp.Or(it.ID, "doc-1"))}
	for i, value := range []string{p.labelInUse(), "", c.Hashes.Content, c.Hashes.Metadata, c.Hashes.Data, c.Payload, c.Container} {
		fields = append(fields, input(names[i], value))
	}
	m.overlay = newForm("Index", func(v []string) []string { return []string{command("index", v[0]) + options(names, v[1:])} }, fields...)
}

// onSelected reads the item under the cursor as the screen shows it, rewound or not.
func (p *queuesPane) onSelected(m *model, read func(*engine.View, engine.Item) (apply func(), err error)) {
	it, ok := p.table.selected()
	if !ok {
		m.askCommand("why ")
		return
	}
	store, rewound := m.world.Engine, m.rewound
	m.do(func(ctx context.Context) (apply func(), err error) {
		err = store.Look(func(v *engine.View) (err error) {
			if rewound != nil {
				v, err = v.Rewind(ctx, *rewound)
			}
			if err == nil {
				apply, err = read(v, it)
			}
			return err
		})
		return apply, err
	})
}

func (p *queuesPane) open(m *model) {
	p.onSelected(m, func(v *engine.View, it engine.Item) (func(), error) {
		lines, err := describe(v, it)
		return func() { m.overlay = &pager{title: text.Safe(it.ID), lines: lines} }, err
	})
}

func (p *queuesPane) why(m *model) {
	if m.rewound != nil {
		p.open(m)
		return
	}
	p.onSelected(m, func(v *engine.View, it engine.Item) (func(), error) {
		sentence, rules, err := explain.Why(v, it.Source, it.ID)
		return func() {
			m.tell(command("why", it.ID), sentence)
			m.report.rules = rules
		}, err
	})
}
