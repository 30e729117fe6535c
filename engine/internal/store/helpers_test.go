package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

const source = "demo"

// open returns a store that is checked and closed when the test ends.
func open(t testing.TB, o store.Options) *engine.Engine {
	t.Helper()
	e, err := engine.Open(o)
	must(t, err)
	t.Cleanup(func() {
		if e.Usable() {
			checked(t, e)
			must(t, e.Close())
		}
	})
	return e
}

func checked(t testing.TB, e *engine.Engine) store.Census {
	t.Helper()
	census, err := e.Check()
	must(t, err)
	return census
}

// do makes a call that has to succeed.
func do(t testing.TB, e *engine.Engine, c Call) Entry {
	t.Helper()
	c.Source = source
	entry, err := e.Do(c)
	must(t, err)
	if entry.Refusal != nil {
		t.Fatalf("%s %s: %v", c.Op, c.ID, entry.Refusal)
	}
	return entry
}

func describe(t testing.TB, e *engine.Engine) (lines []string) {
	t.Helper()
	must(t, e.Look(func(v *engine.View) (err error) {
		lines, err = describeView(v, store.Scan{})
		return err
	}))
	return lines
}

// importing returns a call that imports n accepted items under A. Every tenth
// is a folder, which holds the next nine, and those have the label B.
func importing(n int, then error) Call {
	return Call{Op: OpImport, Records: func(yield func(Record, error) bool) {
		for i := range n {
			it := Item{Source: source, ID: fmt.Sprintf("doc-%05d", i), Status: Accepted, Queue: "A", Version: "1"}
			if i%10 != 0 {
				it.Queue, it.Container = "B", fmt.Sprintf("doc-%05d", i-i%10)
			}
			if !yield(Record{Item: it, Document: []byte("text")}, nil) {
				return
			}
		}
		if then != nil {
			yield(Record{}, then)
		}
	}}
}

func countKeys(t *testing.T, e *engine.Engine, space byte) int {
	t.Helper()
	keys, err := e.Keys(space)
	must(t, err)
	return len(keys)
}

var must = store.Must

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	store.Equal(t, what, got, want)
}

func revert(t testing.TB, e *engine.Engine, targets ...uint64) Entry {
	t.Helper()
	return do(t, e, Call{Op: OpRevert, Targets: targets})
}

// read returns what look finds in a view of the present.
func read[T any](t testing.TB, e *engine.Engine, look func(*engine.View) (T, error)) (found T) {
	t.Helper()
	must(t, e.Look(func(v *engine.View) (err error) {
		found, err = look(v)
		return err
	}))
	return found
}

func total(t testing.TB, e *engine.Engine) int {
	t.Helper()
	return read(t, e, func(v *engine.View) (int, error) { return v.Total(source), nil })
}

func wantInvalid(t *testing.T, entry Entry, field string) {
	t.Helper()
	if r := entry.Refusal; r == nil || r.Code != InvalidArgument || !strings.Contains(r.Message, field) {
		t.Errorf("got the refusal %v, want INVALID_ARGUMENT that names %s", r, field)
	}
}

func importingOne(record Record) Call {
	return Call{Op: OpImport, Records: func(yield func(Record, error) bool) { yield(record, nil) }}
}

func historyOf(v *engine.View, id string, limit int) ([]store.Event, error) {
	it, _ := v.Item(source, id) // the view keeps the error
	return v.HistoryOf(it, limit)
}
