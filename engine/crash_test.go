package engine

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// crashWorkload has small calls, and an import and a sweep of several parts each.
func crashWorkload() []Call {
	r := rand.New(rand.NewPCG(1, 0))
	var calls []Call
	for _, large := range []Call{importing(2*partSize+100, nil), {Op: OpSweep, Source: source, Queue: "A"}} {
		for range 6 {
			calls = append(calls, randomCall(r))
		}
		calls = append(calls, large)
	}
	return append(calls, randomCall(r))
}

// statesOf returns what the store holds before the calls and after each.
func statesOf(t *testing.T, calls []Call) [][]string {
	e, states := open(t, Options{}), [][]string{nil}
	for _, c := range calls {
		_, err := e.Do(c)
		must(t, err)
		states = append(states, describe(t, e))
	}
	return states
}

// survives checks that a store holds every answered call, and no part of another.
func survives(t *testing.T, disk vfs.FS, answered uint64, states [][]string) {
	t.Helper()
	e := open(t, Options{Dir: "store", disk: disk})
	checked(t, e)
	if e.Seq() < answered {
		t.Fatalf("%d calls were answered, and %d survived", answered, e.Seq())
	}
	if got := describe(t, e); !slices.Equal(got, states[e.Seq()]) {
		t.Fatalf("after %d calls the store has %d items, which are not the %d expected", e.Seq(), len(got), len(states[e.Seq()]))
	}
	must(t, e.Close())
}

func TestPowerCutAtEachWrite(t *testing.T) {
	t.Parallel()
	calls := crashWorkload()
	states := statesOf(t, calls)
	type cut struct {
		disk     *vfs.MemFS
		answered uint64
	}
	var (
		disk     = vfs.NewCrashableMem()
		r        = rand.New(rand.NewPCG(2, 0))
		answered atomic.Uint64
		mu       sync.Mutex
		cuts     []cut
	)
	watched := errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			mu.Lock()
			defer mu.Unlock()
			before := answered.Load()
			// A real disk keeps any share of what was not synced.
			for _, kept := range []int{0, 100} {
				cuts = append(cuts, cut{disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: kept, RNG: r}), before})
			}
		}
		return nil
	}))
	e := open(t, Options{Dir: "store", disk: watched})
	for _, c := range calls {
		entry, err := e.Do(c)
		must(t, err)
		answered.Store(entry.Seq)
	}
	must(t, e.Close())
	t.Logf("%d power cuts", len(cuts))
	for _, c := range cuts {
		survives(t, c.disk, c.answered, states)
	}
}

func TestPowerCutBetweenTheStepsOfALargeCall(t *testing.T) {
	disk := vfs.NewCrashableMem()
	e := open(t, Options{Dir: "store", disk: disk})
	do(t, e, Call{Op: OpPush, ID: "doc-00001"})
	want := describe(t, e)
	var cut *vfs.MemFS
	call := importing(3*partSize, nil)
	records := call.Records
	call.Records = func(yield func(Record, error) bool) {
		records(yield)
		must(t, e.db.Flush())
		cut = disk.CrashClone(vfs.CrashCloneCfg{})
	}
	do(t, e, call)
	survives(t, cut, 1, [][]string{1: want})
}

func TestFullDiskAtEachWrite(t *testing.T) {
	calls := crashWorkload()[:6]
	states := statesOf(t, calls)
	for room, fits := int64(0), false; !fits; room++ {
		disk := vfs.NewCrashableMem()
		var writes atomic.Int64
		full := errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind.ReadOrWrite() != errorfs.OpIsWrite || writes.Add(1) <= room {
				return nil
			}
			if writes.Load() > room+20 {
				select {} // the process would have ended; Pebble retries for ever
			}
			return syscall.ENOSPC
		}))
		answered, err := answerAll(Options{Dir: "store", disk: full}, calls)
		if fits = writes.Load() <= room; err != nil && !strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
			t.Fatalf("with room for %d writes, the error does not name the cause: %v", room, err)
		}
		survives(t, disk.CrashClone(vfs.CrashCloneCfg{}), answered, states)
	}
}

func answerAll(o Options, calls []Call) (answered uint64, err error) {
	e, err := Open(o)
	if err != nil {
		return 0, err
	}
	for _, c := range calls {
		if _, err := e.Do(c); err != nil {
			return answered, errors.Join(err, e.Close())
		}
		answered++
	}
	return answered, e.Close()
}
