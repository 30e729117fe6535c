package engine

import (
	"cmp"

	"github.com/cockroachdb/pebble/v2"
)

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

func (u *unsavedCatalog) add(it *Item) {
	if it.Exists() {
		u.chains[chainOf(it)] = struct{}{}
	}
	if it.Hold == Reserved {
		u.deadlines[deadlineOf(it)] = struct{}{}
	}
}

// recount counts after instead of before in the catalog.
func (e *Engine) recount(before, after *Item, startsChain bool) error {
	e.unsaved.add(before)
	e.unsaved.add(after)
	return e.catalog.replace(before, after, startsChain, e.Seq()+1)
}

// saveCatalog must not run during a call.
func (e *Engine) saveCatalog() error {
	if err := e.writePending(); err != nil {
		return err
	}
	b := newBatch(e.db)
	for id := range e.unsaved.chains {
		if ch, found := e.catalog.chain(id); found {
			b.setCoded(chainKey(spaceChain, id), func(c *codec) { c.chain(&ch) })
		} else {
			b.unset(chainKey(spaceChain, id))
		}
	}
	for id := range e.unsaved.deadlines {
		if _, count, found := e.catalog.reservations.Get(id); found {
			b.setCoded(deadlineKey(id), func(c *codec) { number(c, &count) })
		} else {
			b.unset(deadlineKey(id))
		}
	}
	b.set(newKey(spaceCatalogSeq), key(nil).number(e.Seq()))
	e.unsaved = newUnsavedCatalog()
	return b.finish()
}

// replayJournal brings the saved catalog and the items up to the newest call.
func (e *Engine) replayJournal() (err error) {
	e.catalog, err = loadCatalog(e.db)
	if err != nil {
		return err
	}
	savedSeq, found, err := readCatalogSeq(e.db)
	switch {
	case err != nil:
		return err
	case !found:
		return e.adoptFormat1Catalog()
	}
	// Writing an item again does no harm: each key ends as the last call to write it left it.
	b := newBatch(e.db)
	err = eachEntry(e.db, savedSeq+1, e.Seq(), false, func(entry Entry) error {
		entry.Changes = entry.itemsToWrite()
		return eachChange(e.db, entry, false, func(c Change) error {
			e.unsaved.toReplay++
			b.items.replace(&c.Before, &c.After)
			return cmp.Or(e.recount(&c.Before, &c.After, false), b.applyIfFull())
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
		c.reservations.ReplaceOrInsert(deadlineID{label, Time(numberAtEnd(k))}, count)
		return cmp.Or(rest.err, fields.err)
	})
}
