package store

import (
	"cmp"
	"slices"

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

// Compare orders two items of one source.
func (o Order) Compare(a, b queue.Item) int {
	switch o {
	case IDOrder:
		return cmp.Compare(a.ID, b.ID)
	case AgeOrder:
		return cmp.Compare(a.Place, b.Place)
	}
	return queue.CompareInPollOrder(&a, &b)
}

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
}

func (s Scan) chooses(it queue.Item) bool {
	return (s.Queue == "" || it.Queue == s.Queue) && s.Statuses.Selects(it.Status)
}

func (s Scan) compare(a, b queue.Item) int {
	if s.Backward {
		return s.Order.Compare(b, a)
	}
	return s.Order.Compare(a, b)
}

// Each visits items until visit returns false.
func (v *View) Each(s Scan, visit func(queue.Item) bool) error {
	// A rewound view merges the items as they were into those that have not changed.
	former := v.past.chosen(s)
	flush := func(upTo *queue.Item) error {
		for ; len(former) > 0 && (upTo == nil || s.compare(former[0], *upTo) < 0); former = former[1:] {
			if !visit(former[0]) {
				return errStop
			}
		}
		return nil
	}
	stopped := false
	visitStored := func(it queue.Item) error {
		if _, changed := v.past.item(it.Key()); changed || !s.chooses(it) {
			return stopUnless(s.Skipped == nil || s.Skipped())
		}
		if err := flush(&it); err != nil {
			return err
		}
		return stopUnless(visit(it))
	}
	err := v.eachStored(s, func(it queue.Item) error {
		err := visitStored(it)
		stopped = err != nil
		return err
	})
	if err == nil && !stopped {
		err = flush(nil)
	}
	return unlessStop(err)
}

func (v *View) eachStored(s Scan, visit func(queue.Item) error) error {
	if s.Order == IDOrder {
		return v.eachByID(s, visit)
	}
	chains := v.catalog.chainsOfSource(s.Source)
	if s.Queue != "" {
		chains = v.catalog.chainsOfLabel(labelID{s.Source, s.Queue})
	}
	runs := selectRuns(chains, func(run chainRun) bool {
		return s.Statuses.Selects(run.id.status) && (!s.Held || run.latest > v.Now)
	})
	line := v.lineWalk()
	line.backward = s.Backward
	if s.From != nil {
		line.from = s.From.Place
	}
	if s.Order == AgeOrder {
		return line.each(runs, visit)
	}
	statuses := queue.Statuses()
	if s.Backward {
		slices.Reverse(statuses)
	}
	if s.From != nil {
		statuses = statuses[max(0, slices.Index(statuses, s.From.Status)):]
	}
	return line.eachByStatus(runs, statuses, visit)
}

func (v *View) eachByID(s Scan, visit func(queue.Item) error) error {
	lower := newKey(spaceItem).text(s.Source)
	upper := prefixEnd(lower)
	if s.From != nil && s.Backward {
		upper = itemKey(spaceItem, s.Source, s.From.ID+"\x00")
	} else if s.From != nil {
		lower = itemKey(spaceItem, s.Source, s.From.ID)
	}
	return walk(v.snapshot, lower, upper, s.Backward, func(_, pointer []byte) error {
		it, err := readPointedItem(v.snapshot, s.Source, pointer)
		if err != nil {
			return err
		}
		return visit(it)
	})
}
