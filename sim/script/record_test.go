package script

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
)

var awkward = []string{"a", "b", "c", "x\nsweep A", "#d", "queue=A", "\x1b[2J\xff", `"`}

func randomLine(r *rand.Rand) string {
	word := func() string { return text.Word(awkward[r.IntN(len(awkward))]) }
	queue := []string{"", " queue=A", " queue=B"}[r.IntN(3)]
	lines := []string{
		"push " + word() + queue + " payload=" + word(), "push " + word() + queue + " hash=1", "push " + word() + " type=repository_error error=no",
		"push " + word() + " type=requeue", "poll limit=2" + queue, "poll" + queue, "index " + word() + queue + " container=" + word(),
		"index " + word() + " version=0 hash=1", "delete " + word(), "fail " + word(), "sweep B", "expire", "advance 3h", "set reservation 1h",
		"undo", "undo", "redo", "source demo", "source demo", "source other", "connector " + word(),
		`restore "{\"name\":\"datasources/demo/items/b\",\"queue\":\"A\"}"`,
	}
	return lines[r.IntN(len(lines))]
}

func record(t *testing.T, w *World, focus Focus) string {
	var script strings.Builder
	must(t, w.Engine.Look(func(v *engine.View) error {
		_, err := Record(t.Context(), &script, v, focus)
		return err
	}))
	return script.String()
}

// stateOf is an export, which has order, holds and retained versions, or one item's line of it.
func stateOf(t *testing.T, w *World, id string) string {
	var state strings.Builder
	must(t, w.Engine.Look(func(v *engine.View) error {
		if id == "" {
			return rest.Export(&state, v)
		}
		it, err := v.Item(FirstSource, id)
		must(t, err)
		return rest.WriteRecord(&state, it, nil, v.Now)
	}))
	return state.String()
}

func replaysTheSame(t *testing.T, w *World, ids ...string) {
	t.Helper()
	script, replay := record(t, w, Focus{Source: FirstSource, IDs: ids}), newWorld(t, engine.Options{})
	run(t, replay.NewSession(), script)
	id := strings.Join(ids, "")
	if got, want := stateOf(t, replay, id), stateOf(t, w, id); got != want || strings.Contains(script, "\x1b") {
		t.Fatalf("the replay of %q leads to\n%s\nnot to\n%s\nThe script:\n%.9000s", ids, got, want, script)
	}
}

func TestRecordingsReplayToTheSameState(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r, wall := rand.New(rand.NewPCG(seed, 0)), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
			w := newWorld(t, engine.Options{Wall: func() time.Time { return wall }})
			s := w.NewSession()
			for range 120 {
				run(t, s, randomLine(r))
				wall = wall.Add(time.Duration(r.IntN(3)) * 10 * time.Minute)
			}
			replaysTheSame(t, w)
			replaysTheSame(t, w, awkward[r.IntN(len(awkward))])
		})
	}
}

func TestRecordingOfATrimmedJournal(t *testing.T) {
	w := newWorld(t, engine.Options{})
	s := w.NewSession()
	run(t, s, "set reservation 1h\npush a\npush b\nindex gone version=5\ndelete gone\npoll limit=1\nadvance 10m")
	for range 100_001 {
		_, err := w.Engine.Do(engine.Call{Op: engine.OpRequest})
		must(t, err)
	}
	run(t, s, "poll\nindex gone version=1")
	if script := record(t, w, Focus{}); strings.Contains(script, "push a") {
		t.Fatal("the journal was not trimmed")
	}
	replaysTheSame(t, w)
}
