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
	"github.com/indexq/indexq/sim"
)

// pollsMeasured spans much of a memtable's life, over which the cost of a write varies twofold.
const pollsMeasured = 301

// polls times polls of 100. With answer, their items are indexed.
func polls(e *engine.Engine, answer bool) (first, typical float64) {
	var times []time.Duration
	for range pollsMeasured {
		var items []engine.Item
		times = append(times, timed(func() { items = accepted(e.Stage(poll("A", 100))).Items() }))
		if len(items) != 100 {
			panic("a short poll")
		}
		for i := 0; answer && i < len(items); i++ {
			accepted(e.Stage(index(items[i])))
		}
	}
	return float64(times[0].Microseconds()), float64(median(times).Microseconds())
}

func BenchmarkPoll(b *testing.B) {
	const measured = pollsMeasured * 100
	e := open(b.TempDir())
	defer e.Close()
	fill(e, million, "A")
	veryFirst, start := polls(e, false)
	b.ReportMetric(start, "start-µs")
	for reserved := measured; reserved < 900_000; reserved += 100 {
		accepted(e.Stage(poll("A", 100)))
	}
	_, reserved := polls(e, false)
	b.ReportMetric(reserved/start, "reserved-ratio")
	accepted(e.Do(engine.Call{Op: engine.OpAdvance, Duration: 4 * time.Hour}))
	first, expired := polls(e, true)
	b.ReportMetric(expired/start, "expired-ratio")
	b.ReportMetric(first/veryFirst, "first-expired-to-first-ratio")
	for left := million - measured; left > measured; left -= 100 {
		for _, it := range accepted(e.Stage(poll("A", 100))).Items() {
			accepted(e.Stage(index(it)))
		}
	}
	_, drained := polls(e, true)
	b.ReportMetric(drained/start, "drained-ratio")
}

// cycle is two traversals, of which the second misses a share of the items.
func cycle(dir string, n int, kept float64) {
	e := open(dir)
	fill(e, n, "A")
	drain(e, "A")
	found := int(float64(n) * kept)
	fill(e, found, "B")
	drain(e, "B")
	if swept := accepted(e.Do(engine.Call{Op: engine.OpSweep, Source: source, Queue: "A"})); swept.Count != n-found {
		panic("a wrong sweep")
	}
	must(e.Close())
}

func BenchmarkCycle(b *testing.B) {
	small := func() time.Duration { return timed(func() { cycle(b.TempDir(), million/10, 0.99) }) }
	smalls := []time.Duration{small(), small()}
	large := timed(func() { cycle(b.TempDir(), million, 0.99) })
	typical := median(append(smalls, small()))
	b.ReportMetric(typical.Seconds(), "100k-s")
	b.ReportMetric(large.Seconds(), "1M-s")
	b.ReportMetric(float64(large)/float64(typical), "ratio")
}

// TestMain lets BenchmarkMemory run a cycle in a process of its own.
func TestMain(m *testing.M) {
	if n, err := strconv.Atoi(os.Getenv("BENCH_CYCLE_ITEMS")); err == nil {
		cycle(os.Getenv("BENCH_CYCLE_DIR"), n, 0.5)
		return
	}
	m.Run()
}

func BenchmarkMemory(b *testing.B) {
	peak := func(n int) float64 {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), fmt.Sprint("BENCH_CYCLE_ITEMS=", n), "BENCH_CYCLE_DIR="+b.TempDir())
		must(child.Run())
		return float64(child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6 // Linux counts KiB
	}
	small, large := peak(million), peak(5*million)
	b.ReportMetric(small, "1M-MB")
	b.ReportMetric(large, "5M-MB")
	b.ReportMetric(large/small, "ratio")
}

// BenchmarkSimulator compares a run with the same calls made straight on an engine.
func BenchmarkSimulator(b *testing.B) {
	config := sim.DefaultConfig()
	config.Docs = 3000
	s, err := sim.New(config)
	must(err)
	must(s.Advance(b.Context(), 365*24*time.Hour, million))
	var entries []engine.Entry
	must(s.World.Engine.Look(func(v *engine.View) error {
		if v.FirstSeq != 1 {
			b.Fatal("the journal lacks some of the calls")
		}
		return v.Entries(1, v.Seq, func(e engine.Entry) bool {
			if e.Call.Op == engine.OpIndex {
				e.Call.Document = []byte(e.Call.Hashes.Content)
			}
			entries = append(entries, engine.Entry{At: e.At, Call: e.Call})
			return true
		})
	}))
	must(s.Close())
	var simulated, bare []time.Duration
	for range 5 {
		simulated = append(simulated, timed(func() {
			_, err := sim.Run(b.Context(), config)
			must(err)
		}))
		bare = append(bare, timed(func() {
			now := entries[0].At
			e, err := engine.Open(engine.Options{Wall: func() time.Time { return now.UTC() }})
			must(err)
			for i := range entries {
				now = entries[i].At
				_, err := e.Do(entries[i].Call)
				must(err)
			}
			must(e.Close())
		}))
	}
	b.ReportMetric(float64(len(entries))/median(simulated).Seconds(), "simulated/s")
	b.ReportMetric(float64(len(entries))/median(bare).Seconds(), "bare/s")
	b.ReportMetric(float64(median(bare))/float64(median(simulated)), "ratio")
}
