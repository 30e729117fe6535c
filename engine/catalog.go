package engine

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// A chain is a run of items, all of one label and status, in which a later
// place never has an earlier deadline. The items that are due therefore form
// its front, and a poll reads the front of each chain and nothing else.
//
// The obvious design, a ready index that expired items are moved back into,
// makes the first poll after a mass expiry pay for all of them.
//
// Chain 0 holds the items without a deadline. Polls reserve in order of place,
// and waits begin at the back, so most deadlines extend an existing chain. Part
// of a chain is still a chain, so a relabelled item takes its chain's number
// along. Only the label where a chain began knows its end, and only there is it
// open to new members.
type chain struct {
	id    uint64
	count int
	// head and tail bound the places. Reading from head skips the
	// tombstones that served items leave in Pebble.
	head, tail       uint64
	earliest, latest Time // bound the deadlines
	reserved         bool // the deadlines are reservations, not waits
	open             bool
	// disturbed is the last call that may have put a member anywhere but at
	// the end. It is not stored. See Engine.advanceHead.
	disturbed uint64
}

// tally counts the reservations of a label that end at one time.
type tally struct {
	until Time
	count int
}

type labelID struct{ source, label string }

// label is the bookkeeping for one label of one source.
type label struct {
	lanes   [Accepted + 1][]chain // by status
	tallies []tally               // by deadline
}

// catalog mirrors the chain and tally keys in memory.
type catalog map[labelID]*label

func (c catalog) label(source, name string) *label {
	id := labelID{source, name}
	if c[id] == nil {
		c[id] = &label{}
	}
	return c[id]
}

func (c catalog) clone() catalog {
	clone := make(catalog, len(c))
	for id, l := range c {
		copied := &label{tallies: slices.Clone(l.tallies)}
		for status, lane := range l.lanes {
			copied.lanes[status] = slices.Clone(lane)
		}
		clone[id] = copied
	}
	return clone
}

func (l *label) chain(status Status, id uint64) *chain {
	lane := l.lanes[status]
	for i := range lane {
		if lane[i].id == id {
			return &lane[i]
		}
	}
	return nil
}

// chainFor returns the open chain that it extends most snugly, or 0. A snug fit
// leaves the other chains for items that have fewer choices.
func (l *label) chainFor(it *Item) uint64 {
	var best chain
	reserved := it.Hold == Reserved
	for _, ch := range l.lanes[it.Status] {
		if !ch.open || ch.reserved != reserved || ch.tail >= it.Place || ch.latest > it.Until {
			continue
		}
		if reserved && ch.tail > best.tail || !reserved && ch.latest > best.latest {
			best = ch
		}
	}
	return best.id
}

// add counts it in during call seq. founder says that its chain begins with it.
func (c catalog) add(it *Item, founder bool, seq uint64) {
	l := c.label(it.Source, it.Queue)
	ch := l.chain(it.Status, it.chain)
	if ch == nil {
		l.lanes[it.Status] = append(l.lanes[it.Status], chain{
			id: it.chain, head: it.Place, earliest: it.Until, reserved: it.Hold == Reserved, open: founder})
		ch = l.chain(it.Status, it.chain)
	}
	if ch.count == 0 || it.Place <= ch.tail {
		ch.disturbed = seq
	}
	ch.count++
	ch.head, ch.tail = min(ch.head, it.Place), max(ch.tail, it.Place)
	ch.earliest, ch.latest = min(ch.earliest, it.Until), max(ch.latest, it.Until)
	if it.Hold == Reserved {
		l.countReservation(it.Until, 1)
	}
}

func (c catalog) remove(it *Item) error {
	l := c.label(it.Source, it.Queue)
	ch := l.chain(it.Status, it.chain)
	if ch == nil {
		return errDamaged
	}
	if ch.head == it.Place {
		ch.head++
	}
	if it.Hold == Reserved {
		l.countReservation(it.Until, -1)
	}
	if ch.count--; ch.count == 0 {
		l.lanes[it.Status] = slices.DeleteFunc(l.lanes[it.Status], func(ch chain) bool { return ch.count == 0 })
		if l.counts(0).Total() == 0 {
			delete(c, labelID{it.Source, it.Queue})
		}
	}
	return nil
}

func (l *label) findTally(until Time) (int, bool) {
	return slices.BinarySearchFunc(l.tallies, until, func(t tally, until Time) int { return cmp.Compare(t.until, until) })
}

func (l *label) countReservation(until Time, delta int) {
	i, found := l.findTally(until)
	if !found {
		l.tallies = slices.Insert(l.tallies, i, tally{until: until})
	}
	switch l.tallies[i].count += delta; {
	case l.tallies[i].count != 0:
	case i == 0: // the usual case, which need not move the rest
		l.tallies = l.tallies[1:]
	default:
		l.tallies = slices.Delete(l.tallies, i, i+1)
	}
}

func (l *label) reservedAt(now Time) int {
	first, _ := l.findTally(now + 1)
	reserved := 0
	for _, t := range l.tallies[first:] {
		reserved += t.count
	}
	return reserved
}

// Counts describes one label.
type Counts struct {
	Queue    string
	ByStatus [Accepted + 1]int
	Reserved int
}

// Total returns how many items have the label.
func (c Counts) Total() int {
	return c.ByStatus[Error] + c.ByStatus[Modified] + c.ByStatus[NewItem] + c.ByStatus[Accepted]
}

// counts leaves Reserved at 0 when now is 0.
func (l *label) counts(now Time) Counts {
	var counts Counts
	for status, lane := range l.lanes {
		for _, ch := range lane {
			counts.ByStatus[status] += ch.count
		}
	}
	if now != 0 {
		counts.Reserved = l.reservedAt(now)
	}
	return counts
}

func loadCatalog(r pebble.Reader, disturbed uint64) (catalog, error) {
	c := catalog{}
	labelOf := func(k []byte) (*label, *codec) {
		var id labelID
		rest := reader(k[1:])
		rest.text(&id.source)
		rest.text(&id.label)
		return c.label(id.source, id.label), rest
	}
	err := eachKey(r, newKey(spaceChain), func(k, value []byte) error {
		l, rest := labelOf(k)
		var status Status
		enum(rest, &status, Accepted)
		ch, fields := chain{id: numberAtEnd(k), disturbed: disturbed}, reader(value)
		fields.chain(&ch)
		l.lanes[status] = append(l.lanes[status], ch)
		return cmp.Or(rest.err, fields.err)
	})
	if err != nil {
		return nil, err
	}
	return c, eachKey(r, newKey(spaceTally), func(k, value []byte) error {
		l, rest := labelOf(k)
		t, fields := tally{until: Time(numberAtEnd(k))}, reader(value)
		number(fields, &t.count)
		l.tallies = append(l.tallies, t)
		return cmp.Or(rest.err, fields.err)
	})
}
