package doctor

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
)

func TestSavedStateFollowsTheItemsAndNotTheCalls(t *testing.T) {
	t.Parallel()
	// With nothing pruned, these calls would leave over 4 MB.
	const items, rounds, mostBytes = 1000, 500, 2 << 20
	e := openUnwatched(t, engine.Options{}).engine
	x := newExaminer(e)
	for range rounds {
		showPushes(t, x, items, snapshotEvery)
	}
	must(t, x.save())
	if got := savedBytes(t, e); got > mostBytes {
		t.Errorf("got %d bytes of saved state, want at most %d", got, mostBytes)
	}
	loaded, err := x.snapshots.loadNewest()
	must(t, err)
	got, want := &loaded.source("docs").Pushes.Latest, &x.examination.source("docs").Pushes.Latest
	if !sameRows(got, want) {
		t.Errorf("got other rows from the snapshots than the %d that were saved", items)
	}
}

// A store holds each check's state under the names of its fields. One that is renamed would come back as zero, with no
// error, so a field that a release has saved may go from the list only if nothing needs it any more.
func TestTheFieldsThatReleasesSavedAreStillRead(t *testing.T) {
	source := newSourceState("docs")
	read := map[string]bool{}
	listFields(reflect.TypeFor[stateHeader](), "header", read)
	listFields(reflect.TypeFor[snapshot](), "snapshot", read)
	listFields(reflect.TypeFor[savedRows](), "rows", read)
	listFields(reflect.TypeFor[sourceFacts](), "facts", read)
	listFields(reflect.TypeFor[checkRecord](), "record", read)
	for _, check := range source.checks {
		listFields(reflect.TypeOf(check.state), check.mistake.String(), read)
	}
	saved, err := os.ReadFile("testdata/saved-fields.txt")
	must(t, err)
	for field := range strings.Lines(string(saved)) {
		if !read[strings.TrimSpace(field)] {
			t.Errorf("no longer read: %s", field)
		}
	}
}

func listFields(state reflect.Type, path string, fields map[string]bool) {
	switch kind := state.Kind(); {
	case reflect.PointerTo(state).Implements(reflect.TypeFor[savedColumn]()):
		fields[path+" column"] = true
	case kind == reflect.Struct:
		for field := range state.Fields() {
			listFields(field.Type, path+"."+field.Name, fields)
		}
	case kind == reflect.Map:
		listFields(state.Key(), path+".key", fields)
		listFields(state.Elem(), path, fields)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
		listFields(state.Elem(), path, fields)
	default:
		fields[path+" "+kind.String()] = true
	}
}

func sameRows[T ~uint64](a, b *column[T]) bool {
	return maps.Equal(maps.Collect(a.all()), maps.Collect(b.all()))
}

func FuzzRows(f *testing.F) {
	f.Add(appendRow(appendRow(nil, 1, 7), maxItems, 1<<63))
	f.Add(appendRow(nil, maxItems+1, 1))
	f.Add([]byte{0, 1})
	f.Add([]byte{0x80})
	f.Fuzz(func(t *testing.T, rows []byte) {
		var first, second column[uint64]
		if first.loadRows(rows) != nil {
			return
		}
		if got := first.get(noItem); got != 0 {
			t.Errorf("got %d for no item, want 0", got)
		}
		must(t, second.loadRows(first.takeRows(true)))
		if !sameRows(&first, &second) {
			t.Error("got other rows after saving and loading them again")
		}
	})
}

// FuzzSnapshot wants an error or a state, and no panic. The store's checksums keep damage from getting further.
func FuzzSnapshot(f *testing.F) {
	store := newFixture(f, engine.Options{})
	store.run("push {1..3} queue=A hash=1; poll A; index 1 bad=no; index 2 hash=2 url=u; sweep B")
	store.verdict()
	x := store.doctor.examiner.examination
	state, err := encodeState(x)
	must(f, err)
	rows, err := encodeRows(x, true)
	must(f, err)
	f.Add(state, rows)
	f.Fuzz(func(t *testing.T, state, rows []byte) {
		x := newExamination(0)
		if decodeState(gob.NewDecoder(bytes.NewReader(state)), x) != nil {
			return
		}
		if decodeRows(gob.NewDecoder(bytes.NewReader(rows)), x) != nil {
			return
		}
		_, err := encodeState(x)
		must(t, err)
	})
}
