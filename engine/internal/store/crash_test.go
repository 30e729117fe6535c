package store_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

// crashWorkload has small calls, an import and a sweep of several parts each, and documents.
func crashWorkload() []Call {
	r := rand.New(rand.NewPCG(1, 0))
	var calls []Call
	for _, large := range []Call{importing(2*store.PartSize+100, nil), {Op: OpSweep, Source: source, Queue: "A"}} {
		for range 6 {
			calls = append(calls, randomCall(r))
		}
		calls = append(calls, large)
	}
	// A container with a child, which is then overwritten, and restored by an undo.
	for i, title := range []string{"folder", "first", "second"} {
		c := Call{Op: OpIndex, Source: source, ID: "parent", AutoVersion: true}
		if i > 0 {
			c.ID, c.Container = "child", "parent"
		}
		c.SetDocument(cloudsearch.ReadDocument([]byte(`{"metadata":{"title":"` + title + `"}}`)))
		calls = append(calls, c)
	}
	return append(calls, Call{Op: OpRevert, Targets: []uint64{uint64(len(calls))}}, randomCall(r))
}

// statesOf returns what the store holds before the calls and after each.
func statesOf(t *testing.T, calls []Call) [][]string {
	e, states := open(t, store.Options{}), [][]string{nil}
	for _, c := range calls {
		_, err := e.Do(c)
		must(t, err)
		states = append(states, describe(t, e))
	}
	return states
}

// survives checks that a store holds every answered call, and no part of another.
func survives(t *testing.T, disk vfs.FS, answered uint64, states [][]string) *engine.Engine {
	t.Helper()
	e := open(t, store.Options{}.On(disk))
	checked(t, e)
	if e.Seq() < answered {
		t.Fatalf("%d calls were answered, and %d survived", answered, e.Seq())
	}
	if got := describe(t, e); !slices.Equal(got, states[e.Seq()]) {
		t.Fatalf("after %d calls the store has %d items, which are not the %d expected",
			e.Seq(), len(got), len(states[e.Seq()]))
	}
	return e
}

// powerCut is a disk as a power cut would have left it.
type powerCut struct {
	disk     *vfs.MemFS
	answered uint64 // how many calls had been answered by then
}

// cutAtEachWrite runs work on disk, and returns what a power cut before each write would have left.
func cutAtEachWrite(disk *vfs.MemFS, work func(watched vfs.FS, answered *atomic.Uint64)) (cuts []powerCut) {
	var (
		r        = rand.New(rand.NewPCG(2, 0))
		answered atomic.Uint64
		mu       sync.Mutex
	)
	work(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			mu.Lock()
			defer mu.Unlock()
			before := answered.Load()
			// A real disk keeps any share of what was not synced.
			for _, kept := range []int{0, 100} {
				cuts = append(cuts, powerCut{disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: kept, RNG: r}), before})
			}
		}
		return nil
	})), &answered)
	return cuts
}

// callCounter is a follower that keeps, as the doctor does, a note of what it has seen.
type callCounter struct{ e *engine.Engine }

func (c callCounter) Observe(entry *Entry, _ func(func(*engine.View) error) error) error {
	return c.e.WriteNotes([]store.Note{{Key: "seen", Value: binary.BigEndian.AppendUint64(nil, entry.Seq)}})
}

func (callCounter) BeforeTrim(*engine.View, uint64) error { return nil }

func TestPowerCutAtEachWrite(t *testing.T) {
	t.Parallel()
	calls := crashWorkload()
	states := statesOf(t, calls)
	cuts := cutAtEachWrite(vfs.NewCrashableMem(), func(disk vfs.FS, answered *atomic.Uint64) {
		e := open(t, store.Options{JournalCalls: 10}.On(disk).SoonPending())
		e.Follow(func() engine.Follower { return callCounter{e} })
		for _, c := range calls {
			entry, err := e.Do(c)
			must(t, err)
			answered.Store(entry.Seq)
		}
		must(t, e.Close())
	})
	t.Logf("%d power cuts", len(cuts))
	for _, cut := range distinct(t, cuts) {
		e := survives(t, cut.disk, cut.answered, states)
		var seen uint64
		must(t, e.EachNote("seen", func(_ string, value []byte) error {
			seen = binary.BigEndian.Uint64(value)
			return nil
		}))
		if seen < cut.answered || seen > e.Seq() {
			t.Fatalf("the note has seen %d calls; %d were answered and %d survived", seen, cut.answered, e.Seq())
		}
		must(t, e.Close())
	}
}

// distinct leaves out the cuts that repeat an earlier one.
func distinct(t *testing.T, cuts []powerCut) []powerCut {
	seen := map[string]bool{}
	return slices.DeleteFunc(cuts, func(cut powerCut) bool {
		sum := sha256.New()
		fmt.Fprintln(sum, cut.answered)
		names, _ := cut.disk.List("store") // an early cut has no folder yet
		for _, name := range slices.Sorted(slices.Values(names)) {
			file, err := cut.disk.Open("store/" + name)
			must(t, err)
			size, err := io.Copy(sum, file)
			must(t, cmp.Or(err, file.Close()))
			fmt.Fprintln(sum, name, size)
		}
		contents := string(sum.Sum(nil))
		repeats := seen[contents]
		seen[contents] = true
		return repeats
	})
}

func TestPowerCutBetweenTheStepsOfALargeCall(t *testing.T) {
	disk := vfs.NewCrashableMem()
	e := open(t, store.Options{}.On(disk))
	do(t, e, Call{Op: OpPush, ID: "doc-00001"})
	want := describe(t, e)
	var cut *vfs.MemFS
	call := importing(3*store.PartSize, nil)
	records := call.Records
	call.Records = func(yield func(Record, error) bool) {
		records(yield)
		must(t, e.DB().Flush())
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
		answered, err := answerAll(store.Options{}.On(full), calls)
		fits = writes.Load() <= room
		if err != nil && !strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
			t.Fatalf("with room for %d writes, the error does not name the cause: %v", room, err)
		}
		must(t, survives(t, disk.CrashClone(vfs.CrashCloneCfg{}), answered, states).Close())
	}
}

func answerAll(o store.Options, calls []Call) (answered uint64, err error) {
	e, err := engine.Open(o)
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

// afterEachPowerCut makes calls in a store that setUp has prepared, and then gives check each store that a power cut
// could have left, with the number of answered calls.
func afterEachPowerCut(
	t *testing.T, o store.Options, setUp func(*engine.Engine), calls []Call, check func(*engine.Engine, uint64),
) {
	cuts := cutAtEachWrite(vfs.NewCrashableMem(), func(disk vfs.FS, answered *atomic.Uint64) {
		e := open(t, o.On(disk))
		setUp(e)
		for _, c := range calls {
			entry, err := e.Do(c)
			must(t, err)
			answered.Store(entry.Seq)
		}
		must(t, e.Close())
	})
	for _, cut := range distinct(t, cuts) {
		e := open(t, o.On(cut.disk))
		check(e, cut.answered)
		must(t, e.Close())
	}
}

func TestAFailedSyncIsAnErrorOfItsCall(t *testing.T) {
	var failing atomic.Bool
	disk := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if failing.Load() && store.IsLog(op.Path) {
			return syscall.EIO
		}
		return nil
	}))
	e := open(t, store.Options{}.On(disk))
	failing.Store(true)
	for range 2 {
		if _, err := e.Do(Call{Op: OpPush, Source: source, ID: "a"}); !errors.Is(err, syscall.EIO) {
			t.Fatalf("got %v, want the disk's error", err)
		}
	}
	<-e.Failed()
}
