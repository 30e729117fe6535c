package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/script"
)

func benchID(n int) string { return fmt.Sprintf("doc-%020d", uint64(n)*0x9e3779b97f4a7c15) }

func benchPush(n int) engine.Call {
	return engine.Call{Op: engine.OpPush, Source: script.FirstSource, ID: benchID(n), Queue: "AB"[n%2:][:1],
		Hashes: engine.Hashes{Content: strings.Repeat("h", 32)}, Payload: strings.Repeat("p", 100)}
}

func storeOf(b *testing.B, items int) (dir string) {
	dir = b.TempDir()
	e, err := engine.Open(engine.Options{Dir: dir})
	for n := 0; n < items && err == nil; n++ {
		_, err = e.Stage(benchPush(n))
	}
	must(b, err)
	must(b, e.Close())
	return dir
}

// firstFrame opens a store. The doctor, who works beside the screen, is left out.
func firstFrame(b *testing.B, dir string) driver {
	e, err := engine.Open(engine.Options{Dir: dir})
	must(b, err)
	m, err := newModel(b.Context(), script.NewWorld(e, nil), Options{})
	must(b, err)
	m.diagnosing = true
	d := driver{m, b}
	d.send(tea.WindowSizeMsg{Width: 140, Height: 40})
	d.sees("Labels of")
	return d
}

// timeKeys returns the time from the last key, which is <enter> if there are several, to its frame.
func (d driver) timeKeys(keys string) time.Duration {
	if before, found := strings.CutSuffix(keys, "<enter>"); found {
		d.keys(before)
		keys = "<enter>"
	}
	start := time.Now()
	d.keys(keys)
	d.View()
	return time.Since(start)
}

func quantile(times []time.Duration, q float64) float64 {
	return slices.Sorted(slices.Values(times))[int(q*float64(len(times)))].Seconds() * 1000
}

// BenchmarkScreen makes one whole comparison: run it with -benchtime 1x.
func BenchmarkScreen(b *testing.B) {
	sizes := []int{1000, 1_000_000}
	empty, small, large := storeOf(b, 0), storeOf(b, sizes[0]), storeOf(b, sizes[1])
	var openings [2][]time.Duration
	for range 15 {
		for i, dir := range []string{empty, large} {
			start := time.Now()
			d := firstFrame(b, dir)
			openings[i] = append(openings[i], time.Since(start))
			must(b, d.world.Engine.Close())
		}
	}
	b.Logf("open: %.1f ms, %.2f times an empty store", quantile(openings[1], 0.5), quantile(openings[1], 0.5)/quantile(openings[0], 0.5))

	drivers := []driver{firstFrame(b, small), firstFrame(b, large)}
	for _, action := range []string{"scroll", "page", "jump", "label", "poll"} {
		var times [2][]time.Duration
		for n := range 300 {
			for i, d := range drivers {
				keys := map[string]string{"scroll": "j", "page": []string{"<pgdown>", "g"}[n%20/19], "label": "<right>", "poll": "o<enter>",
					"jump": "t" + benchID(n*7919%sizes[i]) + "<enter>"}
				times[i] = append(times[i], d.timeKeys(keys[action]))
			}
		}
		b.Logf("%s: %.2f ms (99th percentile %.2f), %.2f times that with 1,000", action, quantile(times[1], 0.5), quantile(times[1], 0.99), quantile(times[1], 0.5)/quantile(times[0], 0.5))
	}

	ctx, stop := context.WithCancel(b.Context())
	var writing sync.WaitGroup
	writing.Go(func() {
		for n := sizes[1]; ctx.Err() == nil; n++ {
			_, _ = drivers[1].world.Engine.Stage(benchPush(n))
		}
	})
	var times []time.Duration
	for range 2000 {
		times = append(times, drivers[1].timeKeys("j"))
	}
	stop()
	writing.Wait()
	b.Logf("scroll beside a writer at full speed: %.2f ms (99th percentile %.2f)", quantile(times, 0.5), quantile(times, 0.99))
	for _, d := range drivers {
		must(b, d.world.Engine.Close())
	}
}
