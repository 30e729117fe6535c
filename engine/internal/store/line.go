package store

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/indexq/indexq/engine/queue"
)

// This file reads a label's chains as one line.

// line yields the items that a scan chooses, in PollOrder or AgeOrder.
func (r reader) line(c catalog, s Scan, now queue.Time) iter.Seq[queue.Item] {
	return func(yield func(queue.Item) bool) {
		cursors := r.cursors(c, s, now)
		lastFirst := func(a, b *lineCursor) int { return s.compare(&b.item, &a.item) }
		slices.SortFunc(cursors, lastFirst)
		for len(cursors) > 0 && r.Err() == nil {
			front := cursors[len(cursors)-1]
			cursors = cursors[:len(cursors)-1]
			if front.next == nil {
				next, stop := iter.Pull(front.items)
				defer stop()
				front.next = next
			} else if !yield(front.item) {
				return
			}
			var more bool
			front.item, more = front.next()
			if more && (!s.due || front.item.Until <= now) {
				position, _ := slices.BinarySearchFunc(cursors, front, lastFirst)
				cursors = slices.Insert(cursors, position, front)
			}
		}
	}
}

// lineCursor reads one chain. It starts only when the walk gets there, so a short walk over many labels reads few of
// them.
type lineCursor struct {
	items iter.Seq[queue.Item]
	next  func() (queue.Item, bool) // nil until it has started
	item  queue.Item                // until then only Status and Place are set: the chain has nothing earlier
}

// cursors returns one for each chain of which the scan may want a part.
func (r reader) cursors(c catalog, s Scan, now queue.Time) (cursors []*lineCursor) {
	for run := range c.runs(labelID{s.Source, s.Queue}) {
		low, high := s.placesIn(run.id.status)
		low, high = max(low, run.head), min(high, run.tail)
		holdsNone := s.Held && run.latest <= now || s.due && run.earliest > now || s.reserved && !run.reserved
		if low > high || holdsNone || !s.Statuses.Selects(run.id.status) {
			continue
		}
		first := queue.Item{Status: run.id.status, Place: low}
		if s.Backward {
			first.Place = high
		}
		items := r.itemsBetween(placeKey(run.id, low), placeKey(run.id, high+1), s.Backward)
		cursors = append(cursors, &lineCursor{items: items, item: first})
	}
	return cursors
}

// placesIn returns the places, among the items of one status, that do not come before the scan's beginning.
func (s Scan) placesIn(status queue.Status) (low, high uint64) {
	switch {
	case s.From == nil:
	case s.Order == PollOrder && status != s.From.Status:
		if s.From.Exists() && (status < s.From.Status) != s.Backward {
			return 1, 0
		}
	case s.Backward:
		return 0, cmp.Or(s.From.Place, math.MaxUint64)
	default:
		return s.From.Place, math.MaxUint64
	}
	return 0, math.MaxUint64
}

// EachReserved visits, by label and in poll order, at least the items that were reserved when the call began. An empty
// label stands for all.
func (t *Txn) EachReserved(source, label string, visit func(queue.Item)) {
	t.Before(func(v *View) {
		for _, counts := range v.Counts(source) {
			if label != "" && label != counts.Queue {
				continue
			}
			scan := Scan{Source: source, Queue: counts.Queue, Held: true, reserved: true}
			for it := range v.line(v.catalog, scan, t.Entry.At) {
				visit(it)
			}
		}
	})
}

// staleHeads holds the chains that items have left. Each leaves a tombstone, which a walk from the chain's head has to
// step over until the head is moved up. Store.callMu guards it.
type staleHeads struct {
	chains     map[chainID]bool
	tombstones int
}

func (h *staleHeads) note(leaving *queue.Item) {
	if leaving.Exists() {
		h.chains[chainOf(leaving)] = true
		h.tombstones++
	}
}

// moveHeads moves the heads up to the first items, if that is worth it and Pebble has them all. Otherwise a label that
// is emptied by pushes alone would make each view of it slower.
func (s *Store) moveHeads() error {
	if s.heads.tombstones < PartSize || s.lacksItems() {
		return nil
	}
	r := newReader(s.db)
	for id := range s.heads.chains {
		ch, found := s.catalog.chain(id)
		if !found {
			continue
		}
		for first := range r.itemsBetween(placeKey(id, ch.head), placeKey(id, ch.tail+1), false) {
			s.catalog.startAt(&first)
			break
		}
	}
	s.heads = staleHeads{chains: map[chainID]bool{}}
	s.republish(func(next *state) { next.catalog = s.catalog.clone() })
	return r.Err()
}
