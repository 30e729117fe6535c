package store

import (
	"cmp"
	"iter"
	"math"
	"strings"

	"github.com/RaduBerinde/btreemap"
	"github.com/cockroachdb/pebble/v2"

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
	// head and tail bound the places. Reading from head skips the
	// tombstones that served items leave in Pebble.
	head, tail       uint64
	earliest, latest queue.Time // bound the deadlines
	reserved         bool       // the deadlines are reservations, not waits
	open             bool
	// insertedAt is the last call that may have put a member anywhere but at
	// the end. It is not stored. See headHint.
	insertedAt uint64
}

type labelID struct{ source, label string }

type chainID struct {
	labelID
	status queue.Status
	number uint64
}

type chainSeq = iter.Seq2[chainID, chain]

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

func (c catalog) allChains() chainSeq {
	return c.chains.Ascend(btreemap.Min[chainID](), btreemap.Max[chainID]())
}

func (c catalog) allReservations() iter.Seq2[deadlineID, int] {
	return c.reservations.Ascend(btreemap.Min[deadlineID](), btreemap.Max[deadlineID]())
}

func (c catalog) chainsOfSource(source string) chainSeq {
	first, beyond := chainID{labelID: labelID{source: source}}, chainID{labelID: labelID{source: source + "\x00"}}
	return c.chains.Ascend(btreemap.GE(first), btreemap.LT(beyond))
}

func (c catalog) chainsOfLabel(id labelID) chainSeq {
	first, last := chainID{id, queue.Error, 0}, chainID{id, queue.Accepted, math.MaxUint64}
	return c.chains.Ascend(btreemap.GE(first), btreemap.LE(last))
}

// chainFor returns the open chain that it extends most closely, or 0. A close fit
// leaves the other chains for items that have fewer choices.
func (c catalog) chainFor(it *queue.Item) (number uint64) {
	var best chain
	reserved := it.Hold == queue.Reserved
	for id, ch := range c.chainsOfLabel(labelOf(it)) {
		fits := id.status == it.Status && ch.open && ch.reserved == reserved && ch.tail < it.Place && ch.latest <= it.Until
		if fits && (reserved && ch.tail > best.tail || !reserved && ch.latest > best.latest) {
			best, number = ch, id.number
		}
	}
	return number
}

// moved reports whether two states of an item differ in where they stand in line.
func moved(before, after *queue.Item) bool {
	return before.Status != after.Status || before.Queue != after.Queue || before.Stored.Chain != after.Stored.Chain ||
		before.Place != after.Place || before.Until != after.Until
}

// replace counts after instead of before, during call seq. startsChain says
// that after's chain begins with it.
func (c catalog) replace(before, after *queue.Item, startsChain bool, seq uint64) error {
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
		c.add(after, startsChain, seq)
	}
	if before.Exists() {
		return c.remove(before)
	}
	return nil
}

func (c catalog) add(it *queue.Item, startsChain bool, seq uint64) {
	ch, found := c.chain(chainOf(it))
	if !found {
		ch = chain{head: it.Place, earliest: it.Until, reserved: it.Hold == queue.Reserved, open: startsChain}
	}
	if !found || it.Place <= ch.tail {
		ch.insertedAt = seq
	}
	ch.count++
	ch.head, ch.tail = min(ch.head, it.Place), max(ch.tail, it.Place)
	ch.earliest, ch.latest = min(ch.earliest, it.Until), max(ch.latest, it.Until)
	c.chains.ReplaceOrInsert(chainOf(it), ch)
	c.countReservation(it, 1)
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
	c.countReservation(it, -1)
	return nil
}

func (c catalog) countReservation(it *queue.Item, delta int) {
	if it.Hold == queue.Reserved {
		addTo(c.reservations, deadlineOf(it), delta)
	}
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

func (c catalog) counts(label labelID, now queue.Time) Counts {
	counts := Counts{Queue: label.label}
	for id, ch := range c.chainsOfLabel(label) {
		counts.ByStatus[id.status] += ch.count
	}
	afterNow, last := btreemap.GT(deadlineID{label, now}), btreemap.LE(deadlineID{label, math.MaxInt64})
	for _, count := range c.reservations.Ascend(afterNow, last) {
		counts.Reserved += count
	}
	return counts
}

func countItems(chains chainSeq) (total int) {
	for _, ch := range chains {
		total += ch.count
	}
	return total
}

// reservationsEnding counts the reservations that end after from, up to and at to.
func (c catalog) reservationsEnding(from, to queue.Time) (total int) {
	for id, count := range c.allReservations() {
		if from < id.until && id.until <= to {
			total += count
		}
	}
	return total
}

// labelsOf lists the labels of a source in byte order.
func (c catalog) labelsOf(source string) (labels []string) {
	for id := range c.chainsOfSource(source) {
		if len(labels) == 0 || labels[len(labels)-1] != id.label {
			labels = append(labels, id.label)
		}
	}
	return labels
}

// sources lists the data sources in byte order.
func (c catalog) sources() (sources []string) {
	for source := range c.totals.Ascend(btreemap.Min[string](), btreemap.Max[string]()) {
		sources = append(sources, source)
	}
	return sources
}

func (c catalog) total(source string) int {
	_, total, _ := c.totals.Get(source)
	return total
}

// ReservationsEnding counts the reservations that end after the call, up to and at a time.
func (t *Txn) ReservationsEnding(upTo queue.Time) int {
	return t.store.catalog.reservationsEnding(t.Entry.At, upTo)
}

// The catalog follows from the journal, so it is not written with every call.
// It is saved now and then, after the pending items and with the number of the
// call that both reflect, and Open replays the calls since. The journal is never
// trimmed past that call.

// saveCatalogAfter is how many calls and changes Open may have to replay.
const saveCatalogAfter = 20_000

// unsavedCatalog is what has changed since the catalog was saved.
type unsavedCatalog struct {
	chains    map[chainID]struct{}
	deadlines map[deadlineID]struct{}
	toReplay  int
}

func newUnsavedCatalog() unsavedCatalog {
	return unsavedCatalog{chains: map[chainID]struct{}{}, deadlines: map[deadlineID]struct{}{}}
}

func (u *unsavedCatalog) add(it *queue.Item) {
	if it.Exists() {
		u.chains[chainOf(it)] = struct{}{}
	}
	if it.Hold == queue.Reserved {
		u.deadlines[deadlineOf(it)] = struct{}{}
	}
}

// recount counts after instead of before in the catalog.
func (s *Store) recount(before, after *queue.Item, startsChain bool) error {
	s.unsaved.add(before)
	s.unsaved.add(after)
	return s.catalog.replace(before, after, startsChain, s.Seq()+1)
}

// saveCatalog must not run during a call.
func (s *Store) saveCatalog() error {
	if err := s.writePending(); err != nil {
		return err
	}
	b := newBatch(s.db)
	for id := range s.unsaved.chains {
		if ch, found := s.catalog.chain(id); found {
			b.setCoded(chainKey(spaceChain, id), func(c *codec) { c.chain(&ch) })
		} else {
			b.unset(chainKey(spaceChain, id))
		}
	}
	for id := range s.unsaved.deadlines {
		if _, count, found := s.catalog.reservations.Get(id); found {
			b.setCoded(deadlineKey(id), func(c *codec) { number(c, &count) })
		} else {
			b.unset(deadlineKey(id))
		}
	}
	b.set(newKey(spaceCatalogSeq), key(nil).number(s.Seq()))
	s.unsaved = newUnsavedCatalog()
	return b.finish()
}

// replayJournal brings the saved catalog and the items up to the newest call.
func (s *Store) replayJournal() (err error) {
	s.catalog, err = loadCatalog(s.db)
	if err != nil {
		return err
	}
	savedSeq, found, err := readCatalogSeq(s.db)
	switch {
	case err != nil:
		return err
	case !found:
		return s.adoptFormat1Catalog()
	}
	// Writing an item again does no harm: each key ends as the last call to write it left it.
	b := newBatch(s.db)
	err = eachEntry(s.db, savedSeq+1, s.Seq(), false, func(entry queue.Entry) error {
		entry.Changes = itemsToWrite(&entry)
		return eachChange(s.db, entry, false, func(c queue.Change) error {
			s.unsaved.toReplay++
			b.items.replace(&c.Before, &c.After)
			return cmp.Or(s.recount(&c.Before, &c.After, false), b.applyIfFull())
		})
	})
	if err != nil {
		return err
	}
	return b.finish()
}

func readCatalogSeq(r pebble.Reader) (seq uint64, found bool, err error) {
	found, err = readKey(r, newKey(spaceCatalogSeq), func(value []byte) error {
		seq = numberAtEnd(value)
		return nil
	})
	return seq, found, err
}

// loadCatalog reads the catalog as it was last saved.
func loadCatalog(r pebble.Reader) (catalog, error) {
	c := newCatalog()
	err := eachKey(r, newKey(spaceChain), func(k, value []byte) error {
		label, rest := splitLabelKey(k)
		id := chainID{labelID: label, number: numberAtEnd(k)}
		enum(rest, &id.status)
		var ch chain
		fields := reader(value)
		fields.chain(&ch)
		c.chains.ReplaceOrInsert(id, ch)
		addTo(c.totals, id.source, ch.count)
		return cmp.Or(rest.err, fields.err)
	})
	if err != nil {
		return c, err
	}
	return c, eachKey(r, newKey(spaceDeadline), func(k, value []byte) error {
		label, rest := splitLabelKey(k)
		var count int
		fields := reader(value)
		number(fields, &count)
		c.reservations.ReplaceOrInsert(deadlineID{label, queue.Time(numberAtEnd(k))}, count)
		return cmp.Or(rest.err, fields.err)
	})
}
