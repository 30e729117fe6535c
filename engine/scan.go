package engine

import (
	"cmp"
	"slices"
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

func (o Order) String() string { return enumName("Order", orderNames[:], o) }

// Compare orders two items of one source.
func (o Order) Compare(a, b Item) int {
	switch o {
	case IDOrder:
		return cmp.Compare(a.ID, b.ID)
	case AgeOrder:
		return cmp.Compare(a.Place, b.Place)
	}
	return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(a.Place, b.Place))
}

// Scan chooses the items that View.Each visits.
type Scan struct {
	Source   string
	Queue    string // "" for every label
	Statuses StatusSet
	// Held, if set, allows a scan to skip items that are surely free.
	Held     bool
	Order    Order
	Backward bool
	// From, if set, is where to begin. It need not be in the store.
	From *Item
	// Skipped, if set, hears of each item that was read and not chosen, which
	// happens in IDOrder. It returns false to end the scan.
	Skipped func() bool
}

func (s Scan) chooses(it Item) bool {
	return (s.Queue == "" || it.Queue == s.Queue) && s.Statuses.Selects(it.Status)
}

func (s Scan) compare(a, b Item) int {
	if s.Backward {
		return s.Order.Compare(b, a)
	}
	return s.Order.Compare(a, b)
}

// Each visits items until visit returns false.
func (v *View) Each(s Scan, visit func(Item) bool) error {
	// A rewound view merges the items as they were into those that have not changed.
	former := v.past.chosen(s)
	flush := func(upTo *Item) error {
		for ; len(former) > 0 && (upTo == nil || s.compare(former[0], *upTo) < 0); former = former[1:] {
			if !visit(former[0]) {
				return errStop
			}
		}
		return nil
	}
	stopped := false
	err := v.eachStored(s, func(it Item) (err error) {
		if _, changed := v.past.item(it.Key()); changed || !s.chooses(it) {
			err = stopUnless(s.Skipped == nil || s.Skipped())
		} else if err = flush(&it); err == nil {
			err = stopUnless(visit(it))
		}
		stopped = err != nil
		return err
	})
	if err == nil && !stopped {
		err = flush(nil)
	}
	return unlessStop(err)
}

func (v *View) eachStored(s Scan, visit func(Item) error) error {
	if s.Order == IDOrder {
		lower := newKey(spaceItem).text(s.Source)
		upper := prefixEnd(lower)
		if s.From != nil && s.Backward {
			upper = itemKey(spaceItem, s.Source, s.From.ID+"\x00")
		} else if s.From != nil {
			lower = itemKey(spaceItem, s.Source, s.From.ID)
		}
		return walk(v.snapshot, lower, upper, s.Backward, func(_, pointer []byte) error {
			it, err := follow(v.snapshot, s.Source, pointer)
			if err != nil {
				return err
			}
			return visit(it)
		})
	}
	line := v.lineWalk()
	line.backward = s.Backward
	statuses := Statuses()
	if s.From != nil {
		line.from = s.From.Place
	}
	if s.Order == AgeOrder {
		return line.each(v.strands(s, statuses...), visit)
	}
	if s.Backward {
		slices.Reverse(statuses)
	}
	if s.From != nil {
		statuses = statuses[max(0, slices.Index(statuses, s.From.Status)):]
	}
	for _, status := range statuses {
		if err := line.each(v.strands(s, status), visit); err != nil {
			return err
		}
		line.from = 0
	}
	return nil
}

func (v *View) strands(s Scan, statuses ...Status) (strands []strand) {
	labels := []string{s.Queue}
	if s.Queue == "" {
		labels = v.catalog.labelsOf(s.Source)
	}
	for _, label := range labels {
		for _, status := range statuses {
			strands = append(strands, v.catalog.strands(labelID{s.Source, label}, status)...)
		}
	}
	return slices.DeleteFunc(strands, func(st strand) bool {
		return !s.Statuses.Selects(st.status) || s.Held && st.chain.latest <= v.Now
	})
}
