package engine

import (
	"cmp"
	"math"

	"github.com/cockroachdb/pebble/v2"
)

// strand is a chain together with where it lies.
type strand struct {
	labelID
	status Status
	chain  *chain
}

func (c catalog) strands(id labelID, status Status) []strand {
	var strands []strand
	if l := c[id]; l != nil {
		for i := range l.lanes[status] {
			strands = append(strands, strand{id, status, &l.lanes[status][i]})
		}
	}
	return strands
}

// lineWalk reads several chains as one line, in order of place.
type lineWalk struct {
	reader   pebble.Reader
	backward bool
	from     uint64 // the first place to visit; 0 starts at the end of the line
	dueAt    Time   // if set, a forward walk leaves out what is not due by then
	// sawHead, if set, learns where a chain really begins.
	sawHead func(s strand, place uint64, until Time)
}

type lineCursor struct {
	iter *pebble.Iterator
	item Item
	live bool
}

func (c *lineCursor) load(ok bool) (err error) {
	if c.live = ok; !ok {
		return c.iter.Error()
	}
	c.item, err = decodeItem(c.iter.Value(), c.item.Source)
	return err
}

func (w lineWalk) open(s strand) (*lineCursor, error) {
	low, high := s.chain.head, s.chain.tail
	if w.backward {
		high = min(high, cmp.Or(w.from, math.MaxUint64))
	} else {
		low = max(low, w.from)
	}
	if low > high || w.dueAt != 0 && s.chain.earliest > w.dueAt {
		return nil, nil
	}
	bound := func(place uint64) key {
		return chainKey(spaceLine, s.source, s.label, s.status, s.chain.id).number(place)
	}
	iter, err := w.reader.NewIter(&pebble.IterOptions{LowerBound: bound(low), UpperBound: bound(high + 1)})
	if err != nil {
		return nil, err
	}
	c := &lineCursor{iter: iter, item: Item{Source: s.source}}
	if w.backward {
		return c, c.load(iter.Last())
	}
	if err = c.load(iter.First()); c.live && low == s.chain.head && w.sawHead != nil {
		w.sawHead(s, c.item.Place, c.item.Until)
	}
	return c, err
}

// each visits the items of the strands. It hands errStop on to the caller.
func (w lineWalk) each(strands []strand, visit func(Item) error) (err error) {
	var cursors []*lineCursor
	defer func() {
		for _, c := range cursors {
			err = cmp.Or(c.iter.Close(), err)
		}
	}()
	for _, s := range strands {
		c, err := w.open(s)
		if c != nil {
			cursors = append(cursors, c)
		}
		if err != nil {
			return err
		}
	}
	for {
		var next *lineCursor
		for _, c := range cursors {
			due := w.dueAt == 0 || c.item.Until <= w.dueAt
			if c.live && due && (next == nil || (c.item.Place < next.item.Place) != w.backward) {
				next = c
			}
		}
		if next == nil {
			return nil
		}
		if err := visit(next.item); err != nil {
			return err
		}
		step := next.iter.Next
		if w.backward {
			step = next.iter.Prev
		}
		if err := next.load(step()); err != nil {
			return err
		}
	}
}

// due returns the items that a poll gets, in order.
func (w lineWalk) due(c catalog, id labelID, statuses StatusSet, limit int) ([]Item, error) {
	items := make([]Item, 0, limit)
	for status := Error; status <= Accepted && len(items) < limit; status++ {
		if !statuses.Selects(status) {
			continue
		}
		err := w.each(c.strands(id, status), func(it Item) error {
			items = append(items, it)
			return stopUnless(len(items) < limit)
		})
		if unlessStop(err) != nil {
			return nil, err
		}
	}
	return items, nil
}
