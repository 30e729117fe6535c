// Package bench measures indexq against its targets. It is a module of its own,
// so that the peers stay out of the program's dependencies. Each benchmark makes
// one whole comparison and reports a ratio: run them with -benchtime 1x.
package bench

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

const (
	source  = "bench"
	million = 1_000_000
	clients = 16
)

var payload = strings.Repeat("p", 100)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// id has 24 bytes and hash 32. Ids come in no order, as a repository's do.
func id(n int) string         { return fmt.Sprintf("doc-%020d", uint64(n)*0x9e3779b97f4a7c15) }
func hashOf(id string) string { return id[4:] + id[12:] }

func open(dir string) *engine.Engine {
	e, err := engine.Open(engine.Options{Dir: dir})
	must(err)
	return e
}

func accepted(entry queue.Entry, err error) queue.Entry {
	must(err)
	if entry.Refusal != nil {
		panic(entry.Refusal)
	}
	return entry
}

func push(n int, label string) queue.Call {
	return queue.Call{
		Op:      queue.OpPush,
		Source:  source,
		ID:      id(n),
		Queue:   label,
		Hashes:  queue.Hashes{Content: hashOf(id(n))},
		Payload: payload,
	}
}

func poll(label string) queue.Call {
	needWork := queue.StatusSet(0).With(queue.Modified).With(queue.NewItem)
	return queue.Call{Op: queue.OpPoll, Source: source, Queue: label, Limit: 100, Statuses: needWork}
}

func index(it queue.Item) queue.Call {
	return queue.Call{
		Op:          queue.OpIndex,
		Source:      source,
		ID:          it.ID,
		Queue:       it.Queue,
		AutoVersion: true,
		Hashes:      queue.Hashes{Content: hashOf(it.ID)},
		Payload:     it.Payload,
	}
}

func sweep(label string) queue.Call {
	return queue.Call{Op: queue.OpSweep, Source: source, Queue: label}
}

// fill pushes n items, with a sync for each hundred, as batches would.
func fill(e *engine.Engine, n int, label string) {
	for i := range n {
		accepted(e.Stage(push(i, label)))
		if i%100 == 99 {
			must(e.Sync())
		}
	}
}

func drain(e *engine.Engine, label string) {
	for {
		items := accepted(e.Stage(poll(label))).Items()
		for _, it := range items {
			accepted(e.Stage(index(it)))
		}
		must(e.Sync())
		if len(items) == 0 {
			return
		}
	}
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// processorTime is how much of it this process has used. Other work on the machine changes it little.
func processorTime() time.Duration {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func median[T time.Duration | float64](all []T) T {
	return slices.Sorted(slices.Values(all))[len(all)/2]
}

// contender makes the step of one client. A step is given a number that no
// other gets, and returns how many units of work it did.
type contender struct {
	name   string
	client func() (step func(n int) int)
}

// race runs 16 clients of each contender in turn, for five rounds, so that a
// noisy neighbour hits all alike. It reports and returns the median rates, by name.
func race(b *testing.B, contenders ...contender) map[string]float64 {
	const rounds, length = 5, 2 * time.Second
	var next atomic.Int64
	steps, results := make([][]func(int) int, len(contenders)), make([][]float64, len(contenders))
	for i, c := range contenders {
		for range clients {
			steps[i] = append(steps[i], c.client())
		}
	}
	for range rounds {
		for i := range contenders {
			var done atomic.Int64
			var running sync.WaitGroup
			start := time.Now()
			for _, step := range steps[i] {
				running.Go(func() {
					for time.Since(start) < length {
						done.Add(int64(step(int(next.Add(1)))))
					}
				})
			}
			running.Wait()
			results[i] = append(results[i], float64(done.Load())/time.Since(start).Seconds())
		}
	}
	rates := map[string]float64{}
	for i, c := range contenders {
		rates[c.name] = median(results[i])
		b.ReportMetric(rates[c.name], c.name+"/s")
	}
	return rates
}

// shared makes a contender whose clients all take the same step.
func shared(name string, step func(int) int) contender {
	return contender{name, func() func(int) int { return step }}
}
