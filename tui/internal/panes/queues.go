package panes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// queues shows the labels, and the items of one label or of all.
type queues struct {
	label  string // "" for all
	order  engine.Order
	filter filter.Filter
	items  pane.Window[queue.Item]
	marks  map[string]bool
	// The next reading puts the cursor on revealID, whatever hides it, or on the first id that has jumpPrefix.
	revealID, jumpPrefix string

	pollRanks map[string]int // each item's place in the next poll of its label, from 1
	preview   []string
}

func newQueues() *queues { return &queues{marks: map[string]bool{}} }

func (p *queues) Explain(c pane.Context) pane.Explanation {
	if len(c.Now.Labels) == 0 {
		return pane.Tell("Queues", "This data source has no items yet. Press p to push one.")
	}
	return pane.Tell("Queues",
		"This is a connector's indexing queue. Press p to push an item, o to poll, i to index the item under the "+
			"cursor, and u to undo.")
}

func (p *queues) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.RevealItem:
		p.revealID = event.ID
	case pane.SourceChanged:
		*p = queues{marks: map[string]bool{}, order: p.order}
	case pane.ReadingAbandoned:
		p.filter = filter.Filter{}
	case pane.Click:
		p.click(c, event)
	}
	return nil
}

func (p *queues) click(c pane.Context, at pane.Click) {
	labelsHeight := labelsBoxHeight(len(c.Now.Labels), c.Height)
	first, end := p.visibleLabels(c.Now.Labels, labelsHeight)
	row := first + at.Y - firstRow
	switch {
	case at.X >= c.Width-previewWidth(c):
	case row < first || row >= end:
		p.items.Select(at.Y - labelsHeight - firstRow)
	case c.Now.Labels[row].Queue == p.label:
		p.showLabel("")
	default:
		p.showLabel(c.Now.Labels[row].Queue)
	}
}

func (p *queues) showLabel(label string) {
	p.label = label
	p.items.Move(pane.ToFirst)
}

func labelsBoxHeight(labels, height int) int {
	return ui.BoxLines + 1 + min(max(labels, 1), max(1, height/3-2))
}

func (p *queues) Read(c pane.Context) pane.Reading {
	next := *p
	return func(s *pane.Snapshot) (pane.Apply, error) {
		labels := s.Counts(s.Source)
		if !slices.ContainsFunc(labels, func(l engine.Counts) bool { return l.Queue == next.label }) {
			next.label = ""
		}
		notice, err := next.jump(s)
		if err == nil {
			err = next.readItems(s, tableRows(c.Height-labelsBoxHeight(len(labels), c.Height)))
		}
		if err == nil {
			err = next.readPollRanks(s)
		}
		next.preview = nil
		if it, ok := next.items.Selected(); ok && previewWidth(c) > 0 && err == nil {
			next.preview, err = describe.Item(s.View, it)
		}
		return func() pane.Msg {
			*p = next
			return notice
		}, err
	}
}

// jump turns jumpPrefix, in any of its spellings, into revealID.
func (p *queues) jump(s *pane.Snapshot) (notice pane.Msg, err error) {
	typed := p.jumpPrefix
	p.jumpPrefix = ""
	if typed == "" {
		return nil, nil
	}
	for _, prefix := range cloudsearch.Spellings(typed) {
		var first string
		scan := engine.Scan{Source: s.Source, Order: engine.IDOrder, From: &queue.Item{ID: prefix}}
		err = s.Each(scan, func(it queue.Item) bool {
			first = it.ID
			return false
		})
		if err != nil || strings.HasPrefix(first, prefix) {
			p.revealID = first
			return nil, err
		}
	}
	return pane.Tell("Jump", "No id begins with "+text.Word(typed)+". Press / to search inside ids."), nil
}

func (p *queues) shows(it queue.Item, now queue.Time) bool {
	return it.Exists() && cmp.Or(p.label, it.Queue) == it.Queue && p.filter.Item(it, now)
}

// reveal changes the label and drops the filter if they hide an item.
func (p *queues) reveal(it queue.Item, now queue.Time) {
	if p.label != "" {
		p.label = it.Queue
	}
	if !p.shows(it, now) {
		p.filter = filter.Filter{}
	}
	p.items.Select(slices.IndexFunc(p.items.Rows, func(row queue.Item) bool { return row.ID == it.ID }))
}

// anchor finds the item under the cursor again. If it has left the table, the cursor stays where it was.
func (p *queues) anchor(s *pane.Snapshot) (*queue.Item, error) {
	if p.revealID != "" {
		it, err := s.Item(s.Source, p.revealID)
		p.revealID = ""
		if err != nil {
			return nil, err
		}
		if it.Exists() {
			p.reveal(it, s.Now)
			return &it, nil
		}
	}
	was, ok := p.items.Selected()
	if !ok {
		return nil, nil
	}
	it, err := s.Item(s.Source, was.ID)
	if !p.shows(it, s.Now) {
		it = was
	}
	return &it, err
}

func (p *queues) readItems(s *pane.Snapshot, rows int) error {
	anchor, err := p.anchor(s)
	if err != nil {
		return err
	}
	scan := p.filter.Narrow(engine.Scan{Source: s.Source, Queue: p.label, Order: p.order, Skipped: s.Skip})
	return p.items.Slide(pane.List[queue.Item]{
		Same: func(a, b queue.Item) bool { return a.ID == b.ID },
		Scan: func(from *queue.Item, backward bool, visit func(queue.Item) bool) error {
			scan.From, scan.Backward = from, backward
			return s.Each(scan, func(it queue.Item) bool {
				if !p.filter.Empty() && !p.filter.Item(it, s.Now) {
					return s.Skip()
				}
				return visit(it)
			})
		},
	}, anchor, rows)
}

func (p *queues) readPollRanks(s *pane.Snapshot) error {
	const pollLimit = 20
	p.pollRanks = map[string]int{}
	peeked := map[string]bool{}
	for _, it := range p.items.Rows {
		if peeked[it.Queue] {
			continue
		}
		peeked[it.Queue] = true
		ids, err := s.Peek(s.Source, it.Queue, 0, pollLimit)
		if err != nil {
			return err
		}
		for i, id := range ids {
			p.pollRanks[id] = i + 1
		}
	}
	return nil
}
