package store

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// Order is a way to sort the items of a source.
type Order uint8

// The orders. Each is read straight from an index.
const (
	PollOrder Order = iota // by status, then by place
	IDOrder
	AgeOrder // by place alone
)

var orderNames = [...]string{"poll order", "id order", "order of age"}

func (o Order) String() string { return orderNames[o] }

// Scan chooses the items that View.Each visits.
type Scan struct {
	Source   string
	Queue    string // "" for every label
	Statuses queue.StatusSet
	// Held, if set, allows a scan to skip items that are surely free.
	Held     bool
	Order    Order
	Backward bool
	// From, if set, is where to begin. It need not be in the store.
	From *queue.Item
	// Skipped, if set, hears of each item that was read and not chosen, which
	// happens in IDOrder. It returns false to end the scan.
	Skipped func() bool

	due      bool // only the items that a poll could take
	reserved bool // with Held, allows it to skip those that only wait
}

func (s Scan) chooses(it *queue.Item, now queue.Time) bool {
	return (s.Queue == "" || it.Queue == s.Queue) && s.Statuses.Selects(it.Status) && (!s.due || it.Until <= now)
}

// compare orders two items as the scan visits them.
func (s Scan) compare(a, b *queue.Item) int {
	if s.Backward {
		a, b = b, a
	}
	switch s.Order {
	case IDOrder:
		return cmp.Compare(a.ID, b.ID)
	case AgeOrder:
		return cmp.Compare(a.Place, b.Place)
	}
	return queue.CompareInPollOrder(a, b)
}

// Each visits items until visit returns false.
func (v *View) Each(s Scan, visit func(queue.Item) bool) error {
	v.items(s)(visit)
	return v.Err()
}

// Peek returns the ids that a poll would get, and reserves nothing.
func (v *View) Peek(source, label string, statuses queue.StatusSet, limit int) (ids []string, err error) {
	if limit <= 0 || label == "" {
		return nil, nil
	}
	err = v.Each(Scan{Source: source, Queue: label, Statuses: statuses, due: true}, func(it queue.Item) bool {
		ids = append(ids, it.ID)
		return len(ids) < limit
	})
	return ids, err
}

// items merges, for a rewound view, the items as they were into those that have not changed.
func (v *View) items(s Scan) iter.Seq[queue.Item] {
	stored := v.line(v.catalog, s, v.Now)
	if s.Order == IDOrder {
		stored = v.byID(s)
	}
	return func(yield func(queue.Item) bool) {
		former := v.chosenFormerItems(s)
		for it := range stored {
			isChosen := !v.hasChanged(it.Key()) && s.chooses(&it, v.Now)
			for ; len(former) > 0 && s.compare(&former[0], &it) < 0; former = former[1:] {
				if !yield(former[0]) {
					return
				}
			}
			if !s.offer(it, isChosen, yield) {
				return
			}
		}
		slices.Values(former)(yield)
	}
}

// offer gives a chosen item to yield, and tells Skipped of any other. It reports whether to go on.
func (s Scan) offer(it queue.Item, isChosen bool, yield func(queue.Item) bool) bool {
	if isChosen {
		return yield(it)
	}
	return s.Skipped == nil || s.Skipped()
}

func (v *View) chosenFormerItems(s Scan) (chosen []queue.Item) {
	for _, it := range v.formerItems {
		if it.Exists() && it.Source == s.Source && s.chooses(&it, v.Now) && (s.From == nil || s.compare(s.From, &it) <= 0) {
			chosen = append(chosen, it)
		}
	}
	slices.SortFunc(chosen, func(a, b queue.Item) int { return s.compare(&a, &b) })
	return chosen
}

func (r reader) byID(s Scan) iter.Seq[queue.Item] {
	lower := newKey(spaceItem).text(s.Source)
	upper := prefixEnd(lower)
	if s.From != nil && s.Backward {
		upper = slices.Clip(lower).last(s.From.ID + "\x00")
	} else if s.From != nil {
		lower = lower.last(s.From.ID)
	}
	return func(yield func(queue.Item) bool) {
		for _, pointer := range r.between(lower, upper, s.Backward) {
			if it := r.pointedItem(s.Source, pointer); r.Err() != nil || !yield(it) {
				return
			}
		}
	}
}

// EachDocument visits the indexed items of a data source with their documents, by id, until ctx ends.
func (v *View) EachDocument(ctx context.Context, source string, visit func(queue.Item, *cloudsearch.Document)) error {
	for it := range v.items(Scan{Source: source, Order: IDOrder}) {
		document, err := v.ReadDocument(it)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if it.Indexed() {
			visit(it, document)
		}
	}
	return v.Err()
}
