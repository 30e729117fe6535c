package bench

import (
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/model"
)

// BenchmarkSimulator compares a run with the same calls made straight on an engine.
func BenchmarkSimulator(b *testing.B) {
	config := model.DefaultConfig()
	config.Docs = 3000
	s, err := model.New(config)
	must(err)
	must(s.Advance(b.Context(), 365*24*time.Hour, million))
	var entries []queue.Entry
	must(s.App.Engine.Look(func(v *engine.View) error {
		if v.FirstSeq != 1 {
			b.Fatal("the journal lacks some of the calls")
		}
		return v.Entries(1, v.Seq, func(e queue.Entry) bool {
			if e.Call.Op == queue.OpIndex {
				e.Call.Document = []byte(e.Call.Hashes.Content)
			}
			entries = append(entries, queue.Entry{At: e.At, Call: e.Call})
			return true
		})
	}))
	must(s.Close())
	var simulated, bare []time.Duration
	for range 5 {
		simulated = append(simulated, timed(func() {
			_, err := model.Run(b.Context(), config)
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
