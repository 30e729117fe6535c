package engine

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// addFormat1Records seeds f with the items and entries of a store that the last release of format 1 wrote.
func addFormat1Records(f *testing.F) {
	options := pebbleOptions(newHealth(), true)
	options.ReadOnly = true
	db, err := pebble.Open(copyWithout(f, killedFormat1(f), "nothing"), options)
	must(f, err)
	for _, space := range []byte{spaceJournal, spaceLine, spaceDeleted, spaceChain} {
		left := 10
		must(f, eachKey(db, newKey(space), func(_, value []byte) error {
			f.Add(bytes.Clone(value))
			left--
			return stopUnless(left > 0)
		}))
	}
	must(f, db.Close())
}

// survivesRewriting checks that a record, if it can be read, is written and read again unchanged.
func survivesRewriting[T any](t *testing.T, what string, record []byte, layout func(*codec, *T)) {
	var read, again T
	first := reader(record)
	layout(first, &read)
	if first.err != nil {
		return
	}
	var written codec
	layout(&written, &read)
	second := reader(written.buf)
	layout(second, &again)
	must(t, second.err)
	equal(t, what, again, read)
}

// FuzzRecords reads any bytes as each kind of record, in either format.
func FuzzRecords(f *testing.F) {
	entry := fullEntry()
	var part codec
	part.partRecord(&entry.Changes)
	f.Add(encodeEntry(entry))
	f.Add(encodeItem(entry.Found))
	f.Add(part.buf)
	addFormat1Records(f)
	f.Fuzz(func(t *testing.T, record []byte) {
		survivesRewriting(t, "entry", record, (*codec).entryRecord)
		survivesRewriting(t, "item", record, func(c *codec, it *Item) { c.itemRecord(it, source) })
		survivesRewriting(t, "part", record, (*codec).partRecord)
		survivesRewriting(t, "chain", record, (*codec).chain)
		survivesRewriting(t, "clock", record, (*codec).savedClock)
	})
}

// FuzzKeys checks that the names in a key are read back as they were written.
func FuzzKeys(f *testing.F) {
	f.Add("demo", "a/b")
	f.Add("\x00\xff", "")
	f.Fuzz(func(t *testing.T, scope, name string) {
		gotScope, gotName := splitKey(itemKey(spaceItem, scope, name))
		equal(t, "item", ItemKey{gotScope, gotName}, ItemKey{scope, name})
		named := NamedKey{NamedMember, scope, name}
		equal(t, "named record", splitNamedKey(namedKey(named)), named)
		label, _ := splitLabelKey(deadlineKey(deadlineID{labelID{scope, name}, 1}))
		equal(t, "label", label, labelID{scope, name})
	})
}

// FuzzCopy checks that a stream either becomes a store's folder or leaves nothing.
func FuzzCopy(f *testing.F) {
	e := open(f, Options{})
	do(f, e, Call{Op: OpPush, ID: "a"})
	var whole bytes.Buffer
	must(f, e.WriteCopy(f.Context(), &whole))
	f.Add(whole.Bytes())
	f.Fuzz(func(t *testing.T, stream []byte) {
		disk := vfs.NewMem()
		copyErr := readCopy(disk, "copy", bufio.NewReader(bytes.NewReader(stream)))
		names, err := listFolder(disk, "copy")
		must(t, err)
		equal(t, "the folder holds files", len(names) > 0, copyErr == nil)
	})
}
