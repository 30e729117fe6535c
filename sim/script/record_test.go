package script

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/app"
)

var awkwardIDs = []string{"a", "b", "c", "x\nsweep A", "#d", "queue=A", "\x1b[2J\xff", `"`, "e f", "e%20f"}

func randomLine(r *rand.Rand) string {
	id := func() string { return text.Word(awkwardIDs[r.IntN(len(awkwardIDs))]) }
	queue := []string{"", " queue=A", " queue=B"}[r.IntN(3)]
	document := fmt.Sprintf(`{"acl":{"readers":[{"gsuitePrincipal":{"gsuiteDomain":true}}]},"metadata":{"title":"%d"}}`,
		r.IntN(3))
	choices := []string{
		"push " + id() + queue + " payload=" + id(),
		"push " + id() + queue + " hash=1",
		"push " + id() + " type=repository_error error=no",
		"push " + id() + " type=requeue",
		"poll limit=2" + queue,
		"poll" + queue,
		"index " + id() + queue + " container=" + id(),
		"index " + id() + " version=0 hash=1",
		"index " + id() + queue + " document=" + text.Word(document),
		"delete " + id(),
		"delete " + id() + " exact",
		"fail " + id(),
		"sweep B",
		"expire",
		"advance 3h",
		"set reservation 1h",
		"undo",
		"undo",
		"redo",
		"source demo",
		"source demo",
		"source other",
		"connector " + id(),
		`restore "{\"name\":\"datasources/demo/items/b\",\"queue\":\"A\",\"metadata\":{\"title\":\"t\"}}"`,
	}
	return choices[r.IntN(len(choices))]
}

func record(t *testing.T, a *app.App, focus Focus) string {
	var saved strings.Builder
	must(t, a.Engine.Look(func(v *engine.View) error {
		_, err := Record(t.Context(), &saved, v, focus)
		return err
	}))
	return saved.String()
}

// stateOf is an export, which has order, holds, documents and retained versions, or one item's line of it.
func stateOf(t *testing.T, a *app.App, id string) string {
	var state strings.Builder
	must(t, a.Engine.Look(func(v *engine.View) error {
		if id == "" {
			return transfer.Export(&state, v, func(string) {})
		}
		it, err := v.Item(FirstSource, id)
		must(t, err)
		document, err := v.Document(it)
		must(t, err)
		return transfer.WriteRecord(&state, it, document, v.Now)
	}))
	return state.String()
}

// wantReplay checks that a script brings a new store to the state of a, or of one of its items.
func wantReplay(t *testing.T, a *app.App, saved, id string) {
	t.Helper()
	replay := newTestSession(t)
	run(t, replay, saved)
	if got, want := stateOf(t, replay.app, id), stateOf(t, a, id); got != want || strings.Contains(saved, "\x1b") {
		t.Fatalf("the replay of %q leads to\n%s\nnot to\n%s\nThe script:\n%.9000s", id, got, want, saved)
	}
}

func TestRecordingsReplayToTheSameState(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r, wall := rand.New(rand.NewPCG(seed, 0)), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
			a := newApp(t, engine.Options{Wall: func() time.Time { return wall }})
			s := NewSession(a)
			for range 120 {
				run(t, s, randomLine(r))
				wall = wall.Add(time.Duration(r.IntN(3)) * 10 * time.Minute)
			}
			wantReplay(t, a, record(t, a, Focus{}), "")
			id := awkwardIDs[r.IntN(len(awkwardIDs))]
			wantReplay(t, a, record(t, a, Focus{Source: FirstSource, IDs: []string{id}}), id)
		})
	}
}

func TestRecordingOfATrimmedJournal(t *testing.T) {
	a := newApp(t, engine.Options{JournalCalls: 100})
	s := NewSession(a)
	run(t, s, lines(`set reservation 1h; push a; push b; index gone version=5; delete gone; poll limit=1; advance 10m;
		index c document="{\"metadata\":{\"title\":\"t\"}}"; checkpoint token 7; traversal-state traversal B`))
	for range 101 {
		_, err := a.Engine.Do(queue.Call{Op: queue.OpRequest})
		must(t, err)
	}
	run(t, s, "poll\nindex gone version=1")
	saved := record(t, a, Focus{})
	if strings.Contains(saved, "push a") {
		t.Fatal("the journal was not trimmed")
	}
	wantContains(t, saved, "checkpoint token 7\ntraversal-state traversal B\n")
	wantReplay(t, a, saved, "")
}

func TestRecordingOfDocumentsThatNoCommandTakes(t *testing.T) {
	index := func(t *testing.T, document string) *app.App {
		a := newApp(t, engine.Options{})
		c := queue.Call{Op: queue.OpIndex, Source: FirstSource, ID: "a", Version: "1", Document: []byte(document)}
		_, err := a.Engine.Do(c)
		must(t, err)
		return a
	}
	t.Run("one that breaks a rule is restored", func(t *testing.T) {
		a := index(t, `{"acl":{"readers":[{}]}}`)
		wantReplay(t, a, record(t, a, Focus{}), "")
	})
	t.Run("one that is too long is left out, with a warning", func(t *testing.T) {
		a := index(t, `{"metadata":{"title":"`+strings.Repeat("t", maxLine)+`"}}`)
		result := last(run(t, NewSession(a), "save -"))
		wantContains(t, strings.Join(result.Warnings, ""), "leaves out the content of a")
		run(t, newTestSession(t), result.Script+"expect a version=1")
	})
}

func TestARecordingKeepsThePersonUnderWhomAnItemWasIndexed(t *testing.T) {
	const user = "identitysources/i/users/u"
	const expected = "expect reads ann@x old; expect reads bob@x new; expect reads cy@x"
	trimmed, imported := newApp(t, engine.Options{JournalCalls: 100}), newApp(t, engine.Options{})
	run(t, NewSession(trimmed), lines(fmt.Sprintf("identity %[1]s ann@x; index old readers=%[1]s; identity %[1]s bob@x;"+
		"index new readers=%[1]s; identity %[1]s cy@x; index old2 readers=zoe@x; push old type=not_modified;", user)+
		strings.Repeat("advance 1s;", 120)+expected))
	var export strings.Builder
	must(t, trimmed.Engine.Look(func(v *engine.View) error { return transfer.ExportFull(&export, v) }))
	records := transfer.Import{}.Records(strings.NewReader(export.String()))
	_, err := imported.Engine.Do(queue.Call{Op: queue.OpImport, Records: records})
	must(t, err)
	for name, a := range map[string]*app.App{"before the journal": trimmed, "in an import": imported} {
		t.Run(name, func(t *testing.T) {
			saved := record(t, a, Focus{})
			wantReplay(t, a, saved, "")
			run(t, newTestSession(t), saved+lines(expected))
		})
	}
}
