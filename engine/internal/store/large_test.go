package store_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

// largeCalls each change all of a store that holds importing(largeSize), and count that many items.
const largeSize = 2*store.PartSize + 100

var largeCalls = map[string]Call{
	"sweep":  {Op: OpSweep, Source: source, Queue: "A"},
	"import": importing(largeSize, nil),
	"reset":  {Op: OpReset},
	"revert": {Op: OpRevert, Targets: []uint64{1}},
}

func TestReadsGoOnDuringALargeCall(t *testing.T) {
	for name, c := range largeCalls {
		t.Run(name, func(t *testing.T) {
			e := open(t, store.Options{})
			do(t, e, importing(largeSize, nil))
			before := describe(t, e)
			var reads []Entry
			var progress []int
			c.Progress = func(done, total int) {
				progress = append(progress, done)
				work, _ := e.Busy()
				equal(t, "work", work, store.Work{Op: c.Op, Done: done, Total: total})
				equal(t, "items during the call", describe(t, e), before)
				reads = append(reads, do(t, e, Call{Op: OpGet, ID: "doc-00000"}))
			}
			equal(t, "count", do(t, e, c).Count, largeSize)
			equal(t, "progress", progress, []int{store.PartSize, 2 * store.PartSize})
			for _, get := range reads {
				equal(t, "document", string(get.Document), "text")
				equal(t, "journalled get", entryAt(t, e, get.Seq).Found, get.Found)
			}
			if work, busy := e.Busy(); busy {
				t.Errorf("still busy with %+v", work)
			}
		})
	}
}

func entryAt(t *testing.T, e *engine.Engine, seq uint64) Entry {
	t.Helper()
	return read(t, e, func(v *engine.View) (Entry, error) {
		entry, found, err := v.Entry(seq)
		equal(t, fmt.Sprint("the journal holds call ", seq), found, true)
		return entry, err
	})
}

func TestACancelledCallChangesNothing(t *testing.T) {
	for name, c := range largeCalls {
		t.Run(name, func(t *testing.T) {
			e := open(t, store.Options{})
			do(t, e, importing(largeSize, nil))
			before := describe(t, e)
			ctx, cancelContext := context.WithCancel(t.Context())
			for _, cancel := range []func(){e.CancelWork, cancelContext} {
				c.Progress = func(int, int) { cancel() }
				entry, err := e.StageContext(ctx, c)
				must(t, err)
				if entry.Refusal == nil || entry.Refusal.Code != Cancelled {
					t.Fatalf("got the refusal %v, want CANCELLED", entry.Refusal)
				}
				equal(t, "items", describe(t, e), before)
				equal(t, "documents", countKeys(t, e, store.SpaceDocument), largeSize)
				equal(t, "retired documents", countKeys(t, e, store.SpaceRetired), 0)
			}
		})
	}
}

func TestViewsBesideAWriterSeeWholeCalls(t *testing.T) {
	e := open(t, store.Options{JournalCalls: 50})
	var writer sync.WaitGroup
	defer writer.Wait()
	const calls = 1500
	writer.Go(func() {
		for i := range calls {
			if _, err := e.Stage(Call{Op: OpPush, Source: source, ID: fmt.Sprint(i)}); err != nil {
				t.Error(err)
			}
		}
	})
	for e.Seq() < calls && !t.Failed() {
		must(t, e.Look(func(v *engine.View) error {
			equal(t, "counted items", v.Total(source), int(v.Seq))
			next, nextErr := v.Item(source, fmt.Sprint(v.Seq))
			equal(t, "the next call's item exists", next.Exists(), false)
			kept := uint64(0)
			err := v.Entries(0, v.Seq, func(Entry) bool {
				kept++
				return true
			})
			equal(t, "entries", kept, v.Seq+1-v.FirstSeq)
			return errors.Join(nextErr, err)
		}))
	}
}

func TestAListingJumpsOverWhatALargeCallRemoved(t *testing.T) {
	e := open(t, store.Options{})
	for _, id := range []string{"a", "doc-01000-between", "z"} {
		do(t, e, Call{Op: OpPush, ID: id})
	}
	do(t, e, importing(largeSize, nil))
	do(t, e, Call{Op: OpSweep, Queue: "A"})
	ids := pebble.IterOptions{LowerBound: []byte{store.SpaceItem}, UpperBound: []byte{store.SpaceItem + 1}}
	iter, err := e.DB().NewIter(&ids)
	must(t, err)
	listed := 0
	for more := iter.First(); more; more = iter.Next() {
		listed++
	}
	equal(t, "ids", listed, 3)
	if steps := iter.Stats().InternalStats.PointCount; steps > store.MinTombstoneRun {
		t.Errorf("listing 3 ids stepped over %d keys", steps)
	}
	must(t, iter.Close())
}

// pausingFollower holds a large call up after its commit, as a doctor with much to examine does.
type pausingFollower struct{ pause func() }

func (f pausingFollower) Observe(entry *Entry, _ func(func(*engine.View) error) error) error {
	if entry.Total > store.PartSize {
		f.pause()
	}
	return nil
}

func (pausingFollower) BeforeTrim(*engine.View, uint64) error { return nil }

func TestReadsGoOnWhileTheFollowerSeesALargeCall(t *testing.T) {
	e := open(t, store.Options{})
	var get Entry
	e.Follow(func() engine.Follower {
		return pausingFollower{func() { get = do(t, e, Call{Op: OpGet, ID: "doc-00000"}) }}
	})
	do(t, e, importing(store.PartSize+1, nil))
	equal(t, "journalled get", entryAt(t, e, get.Seq).Found, get.Found)
}

func TestAReadThatWaitsForTheLockGivesUpWhenALargeCallBegins(t *testing.T) {
	e := open(t, store.Options{})
	do(t, e, Call{Op: OpPush, ID: "a"})
	answered := make(chan error)
	startRead := func() {
		go func() {
			_, err := e.Stage(Call{Op: OpGet, Source: source, ID: "a"})
			answered <- err
		}()
		runtime.Gosched()
	}
	_, err := e.CommitAfter(t.Context(), startRead, &Call{Op: OpImport}, func(large *store.Txn) *Refusal {
		large.BecomeLarge(0)
		must(t, <-answered)
		return nil
	})
	must(t, err)
	equal(t, "the call after the import", entryAt(t, e, 3).Call.Op, OpGet)
}

func TestALabelThatPushesEmptyIsReadFromItsFirstItem(t *testing.T) {
	const moved = 3 * store.PartSize / 2
	e := open(t, store.Options{})
	do(t, e, importing(10*(moved+1), nil)) // every tenth is under A, so their places have gaps
	describe(t, e)
	for i := range moved {
		do(t, e, Call{Op: OpPush, ID: fmt.Sprintf("doc-%05d", 10*i), Queue: "C"})
	}
	left := do(t, e, Call{Op: OpGet, ID: fmt.Sprintf("doc-%05d", 10*moved)}).Found
	gone := do(t, e, Call{Op: OpGet, ID: fmt.Sprintf("doc-%05d", 10*(moved-store.PartSize))}).Found
	if head := e.HeadOf(left); head <= gone.Place {
		t.Errorf("the chain is read from %d, over %d tombstones before its item at %d", head, store.PartSize, left.Place)
	}
}
