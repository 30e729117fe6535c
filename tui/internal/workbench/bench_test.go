package workbench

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
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

const smallStore, largeStore = 1000, 1_000_000

func benchID(n int) string { return fmt.Sprintf("doc-%020d", uint64(n)*0x9e3779b97f4a7c15) }

func benchPush(n int) queue.Call {
	return queue.Call{
		Op:      queue.OpPush,
		Source:  script.FirstSource,
		ID:      benchID(n),
		Queue:   "AB"[n%2:][:1],
		Hashes:  queue.Hashes{Content: strings.Repeat("h", 32)},
		Payload: strings.Repeat("p", 100),
	}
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
	a := app.New(e)
	m, err := newModel(b.Context(), a, Options{})
	must(b, err)
	m.Current.Diagnosis.Running = true
	d := driver{Headless: &Headless{model: m}, app: a, t: b}
	must(b, d.send(tea.WindowSizeMsg{Width: 140, Height: 40}))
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
	d.Screen()
	return time.Since(start)
}

// quantile is in milliseconds.
func quantile(times []time.Duration, q float64) float64 {
	return slices.Sorted(slices.Values(times))[int(q*float64(len(times)))].Seconds() * 1000
}

// BenchmarkScreen makes one whole comparison: run it with -benchtime 1x.
func BenchmarkScreen(b *testing.B) {
	emptyDir, smallDir, largeDir := storeOf(b, 0), storeOf(b, smallStore), storeOf(b, largeStore)
	compareOpening(b, emptyDir, largeDir)
	small, large := firstFrame(b, smallDir), firstFrame(b, largeDir)
	compareKeys(b, small, large)
	scrollBesideWriter(b, large)
	must(b, small.app.Engine.Close())
	must(b, large.app.Engine.Close())
}

func compareOpening(b *testing.B, emptyDir, largeDir string) {
	var times [2][]time.Duration
	for range 15 {
		for i, dir := range []string{emptyDir, largeDir} {
			start := time.Now()
			d := firstFrame(b, dir)
			times[i] = append(times[i], time.Since(start))
			must(b, d.app.Engine.Close())
		}
	}
	median := quantile(times[1], 0.5)
	b.Logf("open: %.1f ms, %.2f times an empty store", median, median/quantile(times[0], 0.5))
}

func compareKeys(b *testing.B, small, large driver) {
	actions := []struct {
		name string
		keys func(n, items int) string
	}{
		{"scroll", func(int, int) string { return "j" }},
		{"page", func(n, _ int) string { return []string{"<pgdown>", "g"}[n%20/19] }},
		{"jump", func(n, items int) string { return "J" + benchID(n*7919%items) + "<enter>" }},
		{"label", func(int, int) string { return "<right>" }},
		{"poll", func(int, int) string { return "o<enter>" }},
	}
	for _, action := range actions {
		var onSmall, onLarge []time.Duration
		for n := range 300 {
			onSmall = append(onSmall, small.timeKeys(action.keys(n, smallStore)))
			onLarge = append(onLarge, large.timeKeys(action.keys(n, largeStore)))
		}
		median := quantile(onLarge, 0.5)
		b.Logf("%s: %.2f ms (99th percentile %.2f), %.2f times that with 1,000",
			action.name, median, quantile(onLarge, 0.99), median/quantile(onSmall, 0.5))
	}
}

func scrollBesideWriter(b *testing.B, d driver) {
	ctx, stop := context.WithCancel(b.Context())
	var writing sync.WaitGroup
	writing.Go(func() {
		for n := largeStore; ctx.Err() == nil; n++ {
			if _, err := d.app.Engine.Stage(benchPush(n)); err != nil {
				b.Error(err)
				return
			}
		}
	})
	var times []time.Duration
	for range 2000 {
		times = append(times, d.timeKeys("j"))
	}
	stop()
	writing.Wait()
	b.Logf("scroll beside a writer at full speed: %.2f ms (99th percentile %.2f)",
		quantile(times, 0.5), quantile(times, 0.99))
}
