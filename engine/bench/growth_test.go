package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
)

// cycle is two traversals, of which the second misses half of the items, and a sweep. The store is in memory.
func cycle(n int) {
	e := open("")
	doctor.New(e)
	fill(e, n, "A")
	drain(e, "A")
	found := n / 2
	fill(e, found, "B")
	drain(e, "B")
	if swept := accepted(e.Do(sweep("A"))); swept.Count != n-found {
		panic("a wrong sweep")
	}
	must(e.Close())
}

// compareSizes reports the time that work takes for n and for ten times n, and their ratio.
func compareSizes(b *testing.B, n int, work func(n int)) {
	var seconds, processorSeconds []float64
	for _, size := range []int{n, n, 10 * n, n} {
		before := processorTime()
		seconds = append(seconds, timed(func() { work(size) }).Seconds())
		processorSeconds = append(processorSeconds, (processorTime() - before).Seconds())
	}
	typical := func(all []float64) float64 { return median([]float64{all[0], all[1], all[3]}) }
	b.ReportMetric(typical(seconds), "small-s")
	b.ReportMetric(seconds[2], "large-s")
	b.ReportMetric(seconds[2]/typical(seconds), "ratio")
	b.ReportMetric(processorSeconds[2]/typical(processorSeconds), "cpu-ratio")
}

func BenchmarkCycleInMemory(b *testing.B) {
	compareSizes(b, 30_000, cycle)
}

// TestMain lets peakMegabytes run a cycle in a process of its own.
func TestMain(m *testing.M) {
	if n, err := strconv.Atoi(os.Getenv("BENCH_CYCLE_ITEMS")); err == nil {
		cycle(n)
		return
	}
	m.Run()
}

func peakMegabytes(n int) float64 {
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), fmt.Sprint("BENCH_CYCLE_ITEMS=", n))
	must(child.Run())
	return float64(child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6 // Linux counts KiB
}

func BenchmarkPeakInMemory(b *testing.B) {
	b.ReportMetric(peakMegabytes(300_000), "300k-MB")
}

// BenchmarkListAfterSweep lists 100 items by id, before 200,000 others come and just after they are swept.
func BenchmarkListAfterSweep(b *testing.B) {
	b.Run("in-memory", func(b *testing.B) { listAfterSweep(b, "") })
	b.Run("on-disk", func(b *testing.B) { listAfterSweep(b, b.TempDir()) })
}

func listAfterSweep(b *testing.B, dir string) {
	const listed, swept = 100, 200_000
	e := open(dir)
	defer e.Close()
	fill(e, listed, "B")
	before := timeList(e, listed)
	for i := range swept {
		accepted(e.Stage(push(listed+i, "A")))
	}
	accepted(e.Do(sweep("A")))
	after := timeList(e, listed)
	b.ReportMetric(float64(before.Microseconds()), "before-µs")
	b.ReportMetric(float64(after.Microseconds()), "after-µs")
}

func timeList(e *engine.Engine, want int) time.Duration {
	byID := engine.Scan{Source: source, Order: engine.IDOrder}
	var times []time.Duration
	for range 21 {
		got := 0
		count := func(queue.Item) bool {
			got++
			return true
		}
		times = append(times, timed(func() {
			must(e.Look(func(v *engine.View) error { return v.Each(byID, count) }))
		}))
		if got != want {
			panic("a wrong listing")
		}
	}
	return median(times)
}
