package store

import (
	"cmp"
	"iter"
	"math"
	"strings"

	"github.com/RaduBerinde/btreemap"

	"github.com/indexq/indexq/engine/queue"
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
	count int
	// head and tail bound the places. Reading from head skips the tombstones that served items leave in Pebble.
	head, tail       uint64
	earliest, latest queue.Time // bound the deadlines
	reserved         bool       // the deadlines are reservations, not waits
	open             bool
}

type labelID struct{ source, label string }

type chainID struct {
	labelID
	status queue.Status
	number uint64
}

// chainRun is a chain together with its id, which says where its items lie.
type chainRun struct {
	id chainID
	chain
}

// deadlineID stands for the reservations of a label that end at one time.
type deadlineID struct {
	labelID
	until queue.Time
}

func labelOf(it *queue.Item) labelID       { return labelID{it.Source, it.Queue} }
func chainOf(it *queue.Item) chainID       { return chainID{labelOf(it), it.Status, it.Stored.Chain} }
func deadlineOf(it *queue.Item) deadlineID { return deadlineID{labelOf(it), it.Until} }

func compareLabels(a, b labelID) int {
	if a.source != b.source {
		return strings.Compare(a.source, b.source)
	}
	return strings.Compare(a.label, b.label)
}

func compareChains(a, b chainID) int {
	if order := compareLabels(a.labelID, b.labelID); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.status, b.status), cmp.Compare(a.number, b.number))
}

func compareDeadlines(a, b deadlineID) int {
	return cmp.Or(compareLabels(a.labelID, b.labelID), cmp.Compare(a.until, b.until))
}

// catalog is what the store knows of the labels without reading items: their
// chains, and how many reservations end when. Its trees are copied on write, so
// each view has a catalog of its own at no cost for each label.
type catalog struct {
	chains       *btreemap.BTreeMap[chainID, chain]
	reservations *btreemap.BTreeMap[deadlineID, int]
	totals       *btreemap.BTreeMap[string, int] // items by data source
}

func newCatalog() catalog {
	const degree = 4 // small, since every call copies the nodes that it changes
	return catalog{
		chains:       btreemap.New[chainID, chain](degree, compareChains),
		reservations: btreemap.New[deadlineID, int](degree, compareDeadlines),
		totals:       btreemap.New[string, int](degree, strings.Compare),
	}
}

// clone may run beside readers of c, but not beside a change or another clone.
func (c catalog) clone() catalog {
	return catalog{c.chains.Clone(), c.reservations.Clone(), c.totals.Clone()}
}

func (c catalog) chain(id chainID) (chain, bool) {
	_, ch, found := c.chains.Get(id)
	return ch, found
}

// all yields a whole tree.
func all[K, V any](tree *btreemap.BTreeMap[K, V]) iter.Seq2[K, V] {
	return tree.Ascend(btreemap.Min[K](), btreemap.Max[K]())
}

// runs yields the chains of a label or, for an empty one, of all the source's labels in byte order.
func (c catalog) runs(of labelID) iter.Seq[chainRun] {
	return func(yield func(chainRun) bool) {
		for id, ch := range c.chains.Ascend(btreemap.GE(chainID{labelID: of}), btreemap.Max[chainID]()) {
			if id.source != of.source || id.label != of.label && of.label != "" || !yield(chainRun{id, ch}) {
				return
			}
		}
	}
}

// chainFor returns the open chain that it extends most closely, or 0. A close fit
// leaves the other chains for items that have fewer choices.
func (c catalog) chainFor(it *queue.Item) uint64 {
	var best chainRun
	reserved := it.Hold == queue.Reserved
	for run := range c.runs(labelOf(it)) {
		isAlike := run.id.status == it.Status && run.reserved == reserved
		fits := isAlike && run.open && run.tail < it.Place && run.latest <= it.Until
		if fits && (reserved && run.tail > best.tail || !reserved && run.latest > best.latest) {
			best = run
		}
	}
	return best.id.number
}

// moved reports whether two states of an item differ in where they stand in line.
func moved(before, after *queue.Item) bool {
	return before.Status != after.Status || before.Queue != after.Queue || before.Stored.Chain != after.Stored.Chain ||
		before.Place != after.Place || before.Until != after.Until
}

// replace counts after instead of before. startsChain says that after's chain begins with it.
func (c catalog) replace(before, after *queue.Item, startsChain bool) error {
	if !moved(before, after) {
		return nil
	}
	switch {
	case !before.Exists() && after.Exists():
		addTo(c.totals, after.Source, 1)
	case before.Exists() && !after.Exists():
		addTo(c.totals, before.Source, -1)
	}
	// Adding comes first: removing could empty, and so close, the chain that after was given.
	if after.Exists() {
		c.add(after, startsChain)
	}
	if before.Exists() {
		return c.remove(before)
	}
	return nil
}

func (c catalog) add(it *queue.Item, startsChain bool) {
	ch, found := c.chain(chainOf(it))
	if !found {
		ch = chain{head: it.Place, earliest: it.Until, reserved: it.Hold == queue.Reserved, open: startsChain}
	}
	ch.count++
	ch.head, ch.tail = min(ch.head, it.Place), max(ch.tail, it.Place)
	ch.earliest, ch.latest = min(ch.earliest, it.Until), max(ch.latest, it.Until)
	c.chains.ReplaceOrInsert(chainOf(it), ch)
	if it.Hold == queue.Reserved {
		addTo(c.reservations, deadlineOf(it), 1)
	}
}

func (c catalog) remove(it *queue.Item) error {
	ch, found := c.chain(chainOf(it))
	if !found {
		return errDamaged
	}
	ch.count--
	if ch.head == it.Place {
		ch.head++
	}
	if ch.count == 0 {
		c.chains.Delete(chainOf(it))
	} else {
		c.chains.ReplaceOrInsert(chainOf(it), ch)
	}
	if it.Hold == queue.Reserved {
		addTo(c.reservations, deadlineOf(it), -1)
	}
	return nil
}

// startAt notes that a chain has nothing before one of its items.
func (c catalog) startAt(it *queue.Item) {
	ch, _ := c.chain(chainOf(it))
	ch.head, ch.earliest = it.Place, it.Until
	c.chains.ReplaceOrInsert(chainOf(it), ch)
}

// addTo changes a count. The tree holds none that is 0.
func addTo[K any](counts *btreemap.BTreeMap[K, int], key K, delta int) {
	_, count, _ := counts.Get(key)
	if count+delta == 0 {
		counts.Delete(key)
	} else {
		counts.ReplaceOrInsert(key, count+delta)
	}
}

// items counts the items of all data sources.
func (c catalog) items() (sum int) {
	for _, total := range all(c.totals) {
		sum += total
	}
	return sum
}

// Counts describes one label.
type Counts struct {
	Queue    string
	ByStatus [queue.Accepted + 1]int
	Reserved int
}

// Total returns how many items have the label.
func (c Counts) Total() int {
	return c.ByStatus[queue.Error] + c.ByStatus[queue.Modified] + c.ByStatus[queue.NewItem] + c.ByStatus[queue.Accepted]
}

// Sources lists the data sources that hold items, in byte order.
func (v *View) Sources() (sources []string) {
	for source := range all(v.counted.totals) {
		sources = append(sources, source)
	}
	return sources
}

// Total returns how many items a source holds.
func (v *View) Total(source string) int {
	_, total, _ := v.counted.totals.Get(source)
	return total
}

// Counts describes the labels of a source, in byte order.
func (v *View) Counts(source string) (labels []Counts) {
	for run := range v.counted.runs(labelID{source: source}) {
		if len(labels) == 0 || labels[len(labels)-1].Queue != run.id.label {
			labels = append(labels, v.CountsOf(source, run.id.label))
		}
	}
	return labels
}

// CountsOf describes one label.
func (v *View) CountsOf(source, label string) Counts {
	id, counts := labelID{source, label}, Counts{Queue: label}
	if label == "" {
		return counts // no item has it
	}
	for run := range v.counted.runs(id) {
		counts.ByStatus[run.id.status] += run.count
	}
	afterNow, last := btreemap.GT(deadlineID{id, v.Now}), btreemap.LE(deadlineID{id, math.MaxInt64})
	for _, count := range v.counted.reservations.Ascend(afterNow, last) {
		counts.Reserved += count
	}
	return counts
}

// ReservationsEnding counts the reservations that end after the call, up to and at a time.
func (t *Txn) ReservationsEnding(upTo queue.Time) (total int) {
	for id, count := range all(t.store.catalog.reservations) {
		if t.Entry.At < id.until && id.until <= upTo {
			total += count
		}
	}
	return total
}

// The catalog follows from the journal, so it is not written with every call.
// It is saved now and then, after the pending items and with the number of the
// call that both reflect, and Open replays the calls since. The journal is never
// trimmed past that call.

// saveCatalogAfter is how many calls and changes Open may have to replay.
const saveCatalogAfter = 20_000

// saveCatalog must not run during a call.
func (s *Store) saveCatalog() error {
	b := newBatch(s.db)
	b.fail(s.writePending())
	b.unsetRange(key{spaceChain}, key{spaceChain + 1})
	for id, ch := range all(s.catalog.chains) {
		b.set(chainKey(spaceChain, id), b.encode(func(c *codec) { c.chain(&ch) }))
	}
	b.unsetRange(key{spaceDeadline}, key{spaceDeadline + 1})
	for id, count := range all(s.catalog.reservations) {
		b.set(deadlineKey(id), b.encode(func(c *codec) { number(c, &count) }))
	}
	b.set(newKey(spaceCatalogSeq), key(nil).number(s.Seq()))
	s.toReplay = 0
	return b.finish()
}

// savedCatalog reads the catalog as it was last saved.
func (r reader) savedCatalog() catalog {
	c := newCatalog()
	for k, record := range r.under(newKey(spaceChain)) {
		id := decode(r, k[1:], func(c *codec, id *chainID) {
			c.label(&id.labelID)
			enum(c, &id.status)
		})
		id.number = numberAtEnd(k)
		ch := decode(r, record, (*codec).chain)
		c.chains.ReplaceOrInsert(id, ch)
		addTo(c.totals, id.source, ch.count)
	}
	for k, record := range r.under(newKey(spaceDeadline)) {
		id := deadlineID{decode(r, k[1:], (*codec).label), queue.Time(numberAtEnd(k))}
		c.reservations.ReplaceOrInsert(id, decode(r, record, number[int]))
	}
	return c
}

// changesSinceCatalog yields what the calls up to last have written since the catalog was saved.
func (r reader) changesSinceCatalog(last uint64) iter.Seq[queue.Change] {
	return func(yield func(queue.Change) bool) {
		var saved uint64
		if record, found := r.get(newKey(spaceCatalogSeq)); found {
			saved = numberAtEnd(record)
		}
		for entry := range r.entries(saved+1, last, false) {
			entry.Changes = itemsToWrite(&entry)
			for change := range r.changes(&entry, false) {
				if !yield(change) {
					return
				}
			}
		}
	}
}

// replayJournal brings the saved catalog and the items up to the newest call.
func (s *Store) replayJournal() error {
	b := newBatch(s.db)
	s.catalog = b.savedCatalog()
	if !b.has(newKey(spaceCatalogSeq)) && b.Err() == nil {
		return s.adoptFormat1Catalog()
	}
	// Writing an item again does no harm: each key ends as the last call to write it left it.
	for change := range b.changesSinceCatalog(s.Seq()) {
		s.toReplay++
		b.replaceItem(&change.Before, &change.After)
		b.fail(s.catalog.replace(&change.Before, &change.After, false))
		b.applyIfFull()
	}
	return b.finish()
}
