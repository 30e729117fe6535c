package store

import (
	"cmp"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
)

// chainRun is a chain together with its id, which says where its items lie.
type chainRun struct {
	id chainID
	chain
}

func selectRuns(chains chainSeq, wanted func(chainRun) bool) (runs []chainRun) {
	for id, ch := range chains {
		if run := (chainRun{id, ch}); wanted(run) {
			runs = append(runs, run)
		}
	}
	return runs
}

func (c catalog) runsOfLabel(label labelID, statuses queue.StatusSet) []chainRun {
	return selectRuns(c.chainsOfLabel(label), func(run chainRun) bool { return statuses.Selects(run.id.status) })
}

func withStatus(runs []chainRun, status queue.Status) []chainRun {
	return slices.DeleteFunc(slices.Clone(runs), func(run chainRun) bool { return run.id.status != status })
}

// lineWalk reads several chains as one line, in order of place.
type lineWalk struct {
	reader   pebble.Reader
	backward bool
	from     uint64     // the first place to visit; 0 starts at the end of the line
	dueAt    queue.Time // if set, a forward walk leaves out what is not due by then
	// sawHead, if set, learns with which item a chain really begins.
	sawHead func(run chainRun, first *queue.Item)
	// isOutdated, if set, names the items that first leaves out, since the reader lacks their present state.
	isOutdated func(queue.ItemKey) bool
}

// lineCursor reads one chain. It opens its iterator only when the walk gets
// there, so a short walk over many labels reads few of them.
type lineCursor struct {
	run       chainRun
	low, high uint64
	iter      *pebble.Iterator
	item      queue.Item // before iter is opened, only Place is set: the chain has nothing earlier
}

func (w lineWalk) cursors(runs []chainRun) (cursors []*lineCursor) {
	for _, run := range runs {
		c := &lineCursor{run: run, low: run.head, high: run.tail}
		if w.backward {
			c.high = min(c.high, cmp.Or(w.from, math.MaxUint64))
			c.item.Place = c.high
		} else {
			c.low = max(c.low, w.from)
			c.item.Place = c.low
		}
		if c.low <= c.high && w.isDue(run.earliest) {
			cursors = append(cursors, c)
		}
	}
	slices.SortFunc(cursors, w.compare)
	return cursors
}

func (w lineWalk) isDue(deadline queue.Time) bool { return w.dueAt == 0 || deadline <= w.dueAt }

func (w lineWalk) compare(a, b *lineCursor) int {
	if w.backward {
		a, b = b, a
	}
	return cmp.Compare(a.item.Place, b.item.Place)
}

// step moves a cursor to its next item, and reports whether there is one to visit.
func (w lineWalk) step(c *lineCursor) (more bool, err error) {
	opening := c.iter == nil
	if opening {
		bounds := &pebble.IterOptions{LowerBound: placeKey(c.run.id, c.low), UpperBound: placeKey(c.run.id, c.high+1)}
		c.iter, err = w.reader.NewIter(bounds)
		if err != nil {
			return false, err
		}
	}
	if !move(c.iter, opening, w.backward) {
		return false, c.iter.Error()
	}
	c.item, err = decodeItem(c.iter.Value(), c.run.id.source)
	if err != nil {
		return false, err
	}
	if opening && !w.backward && c.low == c.run.head && w.sawHead != nil {
		w.sawHead(c.run, &c.item)
	}
	return w.isDue(c.item.Until), nil
}

func (c *lineCursor) close() error {
	if c.iter == nil {
		return nil
	}
	return c.iter.Close()
}

// each visits the items of the chains. It hands errStop on to the caller.
func (w lineWalk) each(runs []chainRun, visit func(queue.Item) error) (err error) {
	cursors := w.cursors(runs) // in the order of their next items
	defer func() {
		for _, c := range cursors {
			err = cmp.Or(c.close(), err)
		}
	}()
	for len(cursors) > 0 {
		next := cursors[0]
		if next.iter != nil {
			if err := visit(next.item); err != nil {
				return err
			}
		}
		more, err := w.step(next)
		if err != nil {
			return err
		}
		if more {
			ahead, _ := slices.BinarySearchFunc(cursors[1:], next, w.compare)
			copy(cursors, cursors[1:1+ahead])
			cursors[ahead] = next
			continue
		}
		cursors = cursors[1:]
		if err := next.close(); err != nil {
			return err
		}
	}
	return nil
}

// eachByStatus visits the items of the chains in poll order. It hands errStop on to the caller.
func (w lineWalk) eachByStatus(runs []chainRun, statuses []queue.Status, visit func(queue.Item) error) error {
	for _, status := range statuses {
		if err := w.each(withStatus(runs, status), visit); err != nil {
			return err
		}
		w.from = 0
	}
	return nil
}

func eachInPollOrder(r pebble.Reader, runs []chainRun, visit func(queue.Item) error) error {
	return lineWalk{reader: r}.eachByStatus(runs, queue.Statuses(), visit)
}

// first returns the first items of the chains, in poll order.
func (w lineWalk) first(runs []chainRun, limit int) ([]queue.Item, error) {
	if limit <= 0 || len(runs) == 0 {
		return nil, nil
	}
	items := make([]queue.Item, 0, min(limit, queue.MaxPollLimit))
	err := w.eachByStatus(runs, queue.Statuses(), func(it queue.Item) error {
		if w.isOutdated == nil || !w.isOutdated(it.Key()) {
			items = append(items, it)
		}
		return stopUnless(len(items) < limit)
	})
	return items, unlessStop(err)
}

// EachReserved visits, by label and in poll order, at least the items that were reserved when the call began. An empty
// label stands for all.
func (t *Txn) EachReserved(source, label string, visit func(queue.Item) error) error {
	mayBeReserved := func(run chainRun) bool { return run.reserved && run.latest > t.Entry.At }
	return t.Look(func(v *View) error {
		labels := []string{label}
		if label == "" {
			labels = v.catalog.labelsOf(source)
		}
		for _, name := range labels {
			runs := selectRuns(v.catalog.chainsOfLabel(labelID{source, name}), mayBeReserved)
			if err := eachInPollOrder(v.snapshot, runs, visit); err != nil {
				return err
			}
		}
		return nil
	})
}
