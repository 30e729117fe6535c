package doctor

import (
	"bytes"
	"encoding/gob"
	"maps"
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
