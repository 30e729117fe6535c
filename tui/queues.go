package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// queuesPane shows the labels, and the items of one or of all.
type queuesPane struct {
	label  string // "" for all
	order  engine.Order
	filter filter.Filter
	table  window[engine.Item]
	marks  map[string]bool
	// reveal is an id to put under the cursor, whatever hides it, and sought is how one begins.
	reveal, sought string

	ranks  map[string]int // in the next poll of an item's label, from 1
	detail []string
}

func (*queuesPane) name() string { return "queues" }

const detailFromWidth = 120

// layout shares the height between the labels' box and the items' box.
func (*queuesPane) layout(labels, height int) (labelsHeight, itemRows int) {
	labelsHeight = 3 + min(max(labels, 1), max(1, height/3-2))
	return labelsHeight, max(1, height-labelsHeight-3)
}

func (p *queuesPane) reader(m *model) reading {
	next, height, wide := *p, m.paneHeight(), m.width >= detailFromWidth
	return func(l *look) (func(), error) {
		labels := l.Counts(l.source)
		if !slices.ContainsFunc(labels, func(c engine.Counts) bool { return c.Queue == next.label }) {
			next.label = ""
		}
		_, rows := p.layout(len(labels), height)
		missed, err := next.seek(l)
		err = cmp.Or(err, next.read(l, rows))
		if it, ok := next.table.selected(); ok && wide && err == nil {
			next.detail, err = describe(l.View, it)
		}
		return func() {
			if *p = next; missed != "" {
				m.tell("Go to", "No id begins with "+text.Word(missed)+". Press / to search inside ids.")
			}
		}, err
	}
}

func (p *queuesPane) shows(it engine.Item, now engine.Time) bool {
	return it.Exists() && cmp.Or(p.label, it.Queue) == it.Queue && p.filter.Item(it, now)
}

// seek turns sought into reveal. It returns sought if no id begins so.
func (p *queuesPane) seek(l *look) (missed string, err error) {
	if missed, p.sought = p.sought, ""; missed == "" {
		return "", nil
	}
	err = l.Each(engine.Scan{Source: l.source, Order: engine.IDOrder, From: &engine.Item{ID: missed}}, func(it engine.Item) bool {
		if strings.HasPrefix(it.ID, missed) {
			p.reveal, missed = it.ID, ""
		}
		return false
	})
	return missed, err
}

// anchor finds the item under the cursor again. If it has left the table, the cursor stays where it was.
func (p *queuesPane) anchor(l *look) (*engine.Item, error) {
	if p.reveal != "" {
		it, err := l.Item(l.source, p.reveal)
		if err != nil || it.Exists() {
			if p.label != "" {
				p.label = it.Queue
			}
			if !p.shows(it, l.Now) {
				p.filter = noFilter
			}
			if i := slices.IndexFunc(p.table.rows, func(row engine.Item) bool { return row.ID == it.ID }); i >= 0 {
				p.table.cursor = i
			}
			return &it, err
		}
	}
	was, ok := p.table.selected()
	if !ok {
		return nil, nil
	}
	it, err := l.Item(l.source, was.ID)
	if !p.shows(it, l.Now) {
		it = was
	}
	return &it, err
}

func (p *queuesPane) read(l *look, rows int) error {
	anchor, err := p.anchor(l)
	if err != nil {
		return err
	}
	scan := p.filter.Narrow(engine.Scan{Source: l.source, Queue: p.label, Order: p.order, Skipped: l.keepScanning})
	p.reveal, p.ranks, p.detail = "", map[string]int{}, nil
	p.table, err = p.table.slide(anchor, rows, func(a, b engine.Item) bool { return a.ID == b.ID },
		func(from *engine.Item, backward bool, visit func(engine.Item) bool) error {
			scan.From, scan.Backward = from, backward
			return l.Each(scan, func(it engine.Item) bool {
				if !p.filter.Item(it, l.Now) {
					return l.keepScanning()
				}
				return visit(it)
			})
		})
	const pollLimit = 20
	peeked := map[string]bool{}
	for _, it := range p.table.rows {
		if err == nil && !peeked[it.Queue] {
			var ids []string
			ids, err = l.Peek(l.source, it.Queue, 0, pollLimit)
			for i, id := range ids {
				p.ranks[id] = i + 1
			}
			peeked[it.Queue] = true
		}
	}
	return err
}

func (p *queuesPane) turnLabel(m *model, by int) {
	names := []string{""}
	for _, label := range m.now.labels {
		names = append(names, label.Queue)
	}
	p.label, p.table = names[(slices.Index(names, p.label)+by+len(names))%len(names)], window[engine.Item]{}
}
