package doctor

import (
	"fmt"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// timedFollower adds up the time that the engine spends in the doctor, snapshots included.
type timedFollower struct {
	*examiner
	spent time.Duration
}

func (f *timedFollower) Observe(entry *queue.Entry, look func(func(*engine.View) error) error) error {
	defer f.stop(time.Now())
	return f.examiner.Observe(entry, look)
}

func (f *timedFollower) BeforeTrim(v *engine.View, keepFrom uint64) error {
	defer f.stop(time.Now())
	return f.examiner.BeforeTrim(v, keepFrom)
}

func (f *timedFollower) stop(began time.Time) { f.spent += time.Since(began) }

// BenchmarkShareOfACall reports the doctor's part of the time of push, poll and index, in percent. The calls are the
// cheapest there are: in memory, with no HTTP and no wait for the disk. One op is 100 items, and every 200th ends a
// traversal with a sweep.
func BenchmarkShareOfACall(b *testing.B) {
	const itemsPerOp, opsPerTraversal = 100, 200
	e := openUnwatched(b, engine.Options{}).engine
	follower := &timedFollower{examiner: newExaminer(e)}
	e.Follow(func() engine.Follower { return follower })
	var inCalls time.Duration
	stage := func(c queue.Call) {
		c.Source, c.Connector = "docs", "bench"
		began := time.Now()
		entry, err := e.Stage(c)
		inCalls += time.Since(began)
		if err != nil || entry.Refusal != nil {
			b.Fatal(err, entry.Refusal)
		}
	}
	labels := [...]string{"A", "B"}
	for op := 0; b.Loop(); op++ {
		traversal, first := op/opsPerTraversal, op%opsPerTraversal*itemsPerOp
		label := labels[traversal%2]
		var indexCalls []queue.Call
		for n := first; n < first+itemsPerOp; n++ {
			c := queue.Call{Op: queue.OpPush, ID: fmt.Sprintf("document-%015d", n), Queue: label}
			c.Hashes.Content = fmt.Sprintf("%016d%016d", traversal, n)
			stage(c)
			c.Op, c.AutoVersion = queue.OpIndex, true
			c.SetDocument(&cloudsearch.Document{Metadata: &cloudsearch.Metadata{Title: c.Hashes.Content}})
			indexCalls = append(indexCalls, c)
		}
		stage(queue.Call{Op: queue.OpPoll, Queue: label, Limit: itemsPerOp})
		for _, c := range indexCalls {
			stage(c)
		}
		if op%opsPerTraversal == opsPerTraversal-1 {
			stage(queue.Call{Op: queue.OpSweep, Queue: labels[(traversal+1)%2]})
		}
	}
	b.ReportMetric(100*follower.spent.Seconds()/inCalls.Seconds(), "%-in-doctor")
	b.ReportMetric(float64(follower.spent.Nanoseconds())/float64(e.Seq()), "doctor-ns/call")
}

// showPushes shows an examiner one push with a new hash for each item, as if the engine had made them and kept a
// journal of that length. No item is stored, so that all memory and all notes are the doctor's.
func showPushes(t testing.TB, x *examiner, items, journalCalls int) {
	if x.examination == nil {
		x.examination = newExamination(0)
	}
	entry := &queue.Entry{Rules: queue.P3, Total: 1, Changes: make([]queue.Change, 1)}
	for n := range items {
		entry.Seq = x.examination.Seq + 1
		item := queue.Item{Source: "docs", ID: strconv.Itoa(n), Status: queue.NewItem, Queue: "A"}
		entry.Call = queue.Call{Op: queue.OpPush, Source: item.Source, ID: item.ID, Queue: item.Queue}
		entry.Call.Hashes.Content = strconv.FormatUint(entry.Seq, 10)
		entry.Changes[0] = queue.Change{Before: item, After: item}
		x.keptFrom.Store(entry.Seq - min(entry.Seq, uint64(journalCalls)))
		must(t, x.examine(entry, nil))
	}
}

func savedBytes(t testing.TB, e *engine.Engine) (total int) {
	must(t, e.EachNote(notePrefix, func(_ string, value []byte) error {
		total += len(value)
		return nil
	}))
	return total
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// BenchmarkStateOfAMillionItems reports the doctor's memory and saved state after three traversals.
func BenchmarkStateOfAMillionItems(b *testing.B) {
	const items, journalCalls, megabyte = 1_000_000, 100_000, 1e6
	for b.Loop() {
		e := openUnwatched(b, engine.Options{Dir: b.TempDir()}).engine
		x := newExaminer(e)
		for range 3 {
			showPushes(b, x, items, journalCalls)
		}
		with := heapInUse()
		x.examination = nil
		b.ReportMetric(float64(with-heapInUse())/megabyte, "MB-in-memory")
		b.ReportMetric(float64(savedBytes(b, e))/megabyte, "MB-saved")
	}
}
