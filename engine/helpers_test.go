package engine

import (
	"fmt"
	"reflect"
	"testing"
)

const source = "demo"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a store that is checked and closed when the test ends.
func open(t testing.TB, o Options) *Engine {
	t.Helper()
	e, err := Open(o)
	must(t, err)
	t.Cleanup(func() {
		if e.usable() == nil {
			checked(t, e)
			must(t, e.Close())
		}
	})
	return e
}

func checked(t testing.TB, e *Engine) Census {
	t.Helper()
	census, err := e.Check()
	must(t, err)
	return census
}

// do makes a call that has to succeed.
func do(t testing.TB, e *Engine, c Call) Entry {
	t.Helper()
	c.Source = source
	entry, err := e.Do(c)
	must(t, err)
	if entry.Refusal != nil {
		t.Fatalf("%s %s: %v", c.Op, c.ID, entry.Refusal)
	}
	return entry
}

func describe(t testing.TB, e *Engine) (lines []string) {
	t.Helper()
	must(t, e.Look(func(v *View) (err error) {
		lines, err = describeView(v, Scan{})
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

func countKeys(t *testing.T, e *Engine, space byte) (n int) {
	t.Helper()
	must(t, eachKey(e.db, newKey(space), func(_, _ []byte) error {
		n++
		return nil
	}))
	return n
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func revert(t testing.TB, e *Engine, targets ...uint64) Entry {
	t.Helper()
	return do(t, e, Call{Op: OpRevert, Targets: targets})
}

// read returns what look finds in a view of the present.
func read[T any](t testing.TB, e *Engine, look func(*View) (T, error)) (found T) {
	t.Helper()
	must(t, e.Look(func(v *View) (err error) {
		found, err = look(v)
		return err
	}))
	return found
}

func total(t testing.TB, e *Engine) int {
	t.Helper()
	return read(t, e, func(v *View) (int, error) { return v.Total(source), nil })
}
