package bench

import (
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// pollsMeasured spans much of a memtable's life, over which the cost of a write varies twofold.
const pollsMeasured = 301

// polls times polls of 100. With answer, their items are indexed.
func polls(e *engine.Engine, answer bool) (first, typical float64) {
	var times []time.Duration
	for range pollsMeasured {
		var items []queue.Item
		times = append(times, timed(func() { items = accepted(e.Stage(poll("A"))).Items() }))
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
		accepted(e.Stage(poll("A")))
	}
	_, reserved := polls(e, false)
	b.ReportMetric(reserved/start, "reserved-ratio")
	accepted(e.Do(queue.Call{Op: queue.OpAdvance, Duration: 4 * time.Hour}))
	first, expired := polls(e, true)
	b.ReportMetric(expired/start, "expired-ratio")
	b.ReportMetric(first/veryFirst, "first-expired-to-first-ratio")
	for left := million - measured; left > measured; left -= 100 {
		for _, it := range accepted(e.Stage(poll("A"))).Items() {
			accepted(e.Stage(index(it)))
		}
	}
	_, drained := polls(e, true)
	b.ReportMetric(drained/start, "drained-ratio")
}
