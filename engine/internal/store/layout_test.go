package store

import (
	"archive/zip"
	"bytes"
	"cmp"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	. "github.com/indexq/indexq/engine/queue"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// fill sets every exported field of v that the journal can hold, so that a field
// which is added to a record and not to its layout fails a test.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(manualStart.UTC()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	}
}

func fullEntry() (e Entry) {
	fill(reflect.ValueOf(&e).Elem())
	e.Document, e.Call.Document = nil, nil
	e.Call.Asynchronous = false // only faults read it, before the call is staged
	e.Settings = DefaultSettings()
	e.Changes = append(e.Changes, Change{Before: *e.Found}, Change{After: *e.Found})
	return e
}

func encodeEntry(e Entry) []byte {
	var c codec
	c.entryRecord(&e)
	return c.buf
}

func decodeEntry(record []byte) (Entry, error) {
	r := newReader(nil)
	return decode(r, record, (*codec).entryRecord), r.Err()
}

func TestEveryFieldOfAnEntryIsStored(t *testing.T) {
	got, err := decodeEntry(encodeEntry(fullEntry()))
	must(t, err)
	equal(t, "entry", got, fullEntry())
}

func TestARecordThatIsCutShortIsDamaged(t *testing.T) {
	whole := encodeEntry(fullEntry())
	for size := range len(whole) {
		if _, err := decodeEntry(whole[:size]); err == nil {
			t.Errorf("the first %d of %d bytes pass for an entry", size, len(whole))
		}
	}
}

// addFormat1Records seeds f with the items and entries of a store that the last release of format 1 wrote.
func addFormat1Records(f *testing.F) {
	options := pebbleOptions(newHealth(), true)
	options.ReadOnly = true
	archive, err := zip.OpenReader("testdata/format-1-killed.zip")
	must(f, err)
	dir := f.TempDir()
	must(f, cmp.Or(os.CopyFS(dir, archive), archive.Close()))
	db, err := pebble.Open(dir, options)
	must(f, err)
	for _, space := range []byte{spaceJournal, spaceLine, spaceDeleted, spaceChain} {
		left := 10
		r := newReader(db)
		for _, value := range r.under(newKey(space)) {
			f.Add(bytes.Clone(value))
			left--
			if left == 0 {
				break
			}
		}
		must(f, r.Err())
	}
	must(f, db.Close())
}

// survivesRewriting checks that a record, if it can be read, is written and read again unchanged.
func survivesRewriting[T any](t *testing.T, what string, record []byte, layout func(*codec, *T)) {
	var read, again T
	first := decoding(record)
	layout(first, &read)
	if first.err != nil {
		return
	}
	var written codec
	layout(&written, &read)
	second := decoding(written.buf)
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
		survivesRewriting(t, "item", record, func(c *codec, it *Item) { c.itemRecord(it, "demo") })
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
		item := ItemKey{Source: scope, ID: name}
		equal(t, "item", splitKey(itemKey(spaceItem, item)), item)
		named := NamedKey{Kind: NamedMember, Scope: scope, Name: name}
		equal(t, "named record", splitNamedKey(namedKey(named)), named)
		label := decode(newReader(nil), deadlineKey(deadlineID{labelID{scope, name}, 1})[1:], (*codec).label)
		equal(t, "label", label, labelID{scope, name})
	})
}

func encodeItem(it *Item) []byte {
	var c codec
	c.itemRecord(it, it.Source)
	return c.buf
}
