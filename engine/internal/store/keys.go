package store

import (
	"encoding/binary"

	"github.com/indexq/indexq/engine/queue"
)

// The key spaces, by first byte. Sources, labels and containers carry their
// length, so any bytes may stand in them; an id comes last and bare, so items
// sort by it.
//
// An item is stored at its place in line, and its id only points there. Polls,
// sweeps and tables then read in sequence, and the keys that are written in
// random order stay small enough to cache and to compact.
const (
	spaceACLChild   = 'a' // parent's source, parent's id, source, id → nothing
	spaceCatalogSeq = 'b' // → the call that the saved chains and deadlines reflect
	spaceChain      = 'c' // source, label, status, chain → chain
	spaceDocument   = 'd' // number → document
	spaceDeleted    = 'g' // source, id → what a deleted item left
	spaceItem       = 'i' // source, id → the rest of its key in spaceLine
	spaceJournal    = 'j' // seq → entry, with its last changes
	spaceChild      = 'k' // source, container, id → nothing
	spaceLine       = 'l' // source, label, status, chain, place → item
	spaceClock      = 'm' // → the clock at the last Close
	spaceNamed      = 'n' // kind, scope, name → value
	spaceNote       = 'o' // a Note's key → its value
	spacePart       = 'p' // seq, part → earlier changes of a large call
	spaceDeadline   = 't' // source, label, deadline → reservations that end then
	spaceRetired    = 'x' // seq, document → its item's key; the document goes with that entry
)

type key []byte

func newKey(space byte) key { return append(make(key, 0, 80), space) }

func (k key) text(s string) key   { return append(binary.AppendUvarint(k, uint64(len(s))), s...) }
func (k key) last(s string) key   { return append(k, s...) }
func (k key) number(n uint64) key { return binary.BigEndian.AppendUint64(k, n) }

// numberAtEnd reads back the last part of a key that ends in a number.
func numberAtEnd(k []byte) uint64 { return binary.BigEndian.Uint64(k[len(k)-8:]) }

func itemKey(space byte, id queue.ItemKey) key { return newKey(space).text(id.Source).last(id.ID) }

// splitKey reads back a key that itemKey made.
func splitKey(k []byte) (id queue.ItemKey) {
	rest := decoding(k[1:])
	rest.text(&id.Source)
	id.ID = string(rest.buf)
	return id
}

// linksFrom is the beginning of a parent's keys in spaceChild or spaceACLChild.
func linksFrom(space byte, parent queue.ItemKey) key {
	return newKey(space).text(parent.Source).text(parent.ID)
}

// linksTo returns the keys that lead to an item from its container and its ACL parent.
func linksTo(it *queue.Item) (links []key) {
	if it.Container != "" {
		links = append(links, linksFrom(spaceChild, queue.ItemKey{Source: it.Source, ID: it.Container}).last(it.ID))
	}
	if it.ACLParent != (queue.ItemKey{}) {
		links = append(links, linksFrom(spaceACLChild, it.ACLParent).text(it.Source).last(it.ID))
	}
	return links
}

func namedKindKey(kind queue.NamedKind) key { return append(newKey(spaceNamed), byte(kind)) }

func namedKey(k queue.NamedKey) key { return namedKindKey(k.Kind).text(k.Scope).last(k.Name) }

func splitNamedKey(k []byte) queue.NamedKey {
	rest := splitKey(k[1:])
	return queue.NamedKey{Kind: queue.NamedKind(k[1]), Scope: rest.Source, Name: rest.ID}
}

func labelKey(space byte, id labelID) key { return newKey(space).text(id.source).text(id.label) }

// label reads back what labelKey put after the space.
func (c *codec) label(id *labelID) {
	c.text(&id.source)
	c.text(&id.label)
}

func chainKey(space byte, id chainID) key {
	return append(labelKey(space, id.labelID), byte(id.status)).number(id.number)
}

func placeKey(id chainID, place uint64) key { return chainKey(spaceLine, id).number(place) }
func lineKey(it *queue.Item) key            { return placeKey(chainOf(it), it.Place) }
func linesOf(source string) key             { return newKey(spaceLine).text(source) }
func deadlineKey(id deadlineID) key {
	return labelKey(spaceDeadline, id.labelID).number(uint64(id.until))
}
func journalKey(seq uint64) key           { return newKey(spaceJournal).number(seq) }
func partKey(r queue.Ref) key             { return newKey(spacePart).number(r.Seq).number(r.Part) }
func documentKey(n uint64) key            { return newKey(spaceDocument).number(n) }
func retiredKey(seq, document uint64) key { return newKey(spaceRetired).number(seq).number(document) }

// prefixEnd returns the first key above all that begin with prefix, or nil if
// there is none.
func prefixEnd(prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return append(append([]byte(nil), prefix[:i]...), prefix[i]+1)
		}
	}
	return nil
}
