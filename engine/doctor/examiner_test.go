package doctor

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/indexq/indexq/engine"
)

// smallJournal drops calls long before the tests ask for a verdict.
const smallJournal = 50

// lasting holds mistakes whose evidence is spread over many more calls than smallJournal.
var lasting = []struct {
	mistake Mistake
	script  string
}{
	{HashChurn, times(3, "push {1..200} hash=#; index {1..200} hash=x#")},
	{MassSweep, "index {1..1500} queue=A; index {1..300} queue=B; sweep A"},
	{NeverSwept, times(3, "index {1..200} queue=A; sweep B")},
	{RefusedWrite, "index a bad=too-long; index {1..200}"},
	{LeakedReservation, "push a; poll; index {1..200} queue=q; advance 4h"},
	{ForgottenItems, "index {1..200} hash=#;" + times(3, "push {2..200} hash=#")},
}

func TestFindingsOutliveTheJournalAndTheProcess(t *testing.T) {
	t.Parallel()
	for _, c := range lasting {
		t.Run(c.mistake.String(), func(t *testing.T) {
			whole := newFixture(t, engine.Options{})
			store := engine.Options{Dir: t.TempDir(), JournalCalls: smallJournal}
			for _, statement := range statements(c.script + "; source other; index {1..100}") {
				whole.run(statement)
				restarted := newFixture(t, store)
				restarted.source = whole.source
				restarted.run(statement)
				must(t, restarted.engine.Close())
			}
			want := whole.verdict()
			wantFindings(t, want, c.mistake)
			wantSameVerdict(t, newFixture(t, store).verdict(), want)
		})
	}
}

func TestUndo(t *testing.T) {
	t.Parallel()
	const lostPayload = "push a payload=p; index a;"
	for _, c := range []struct {
		name, script string
		want         []Mistake
	}{
		{"an unrelated call", lostPayload + "push b; undo 3", []Mistake{LostPayload}},
		{"the cause", lostPayload + "undo 2", nil},
		{"the cause, after other calls", lostPayload + "push {1..20}; undo 2", nil},
		{"redo", lostPayload + "undo 2; undo 3", []Mistake{LostPayload}},
		{"undo after redo", lostPayload + "undo 2; undo 3; undo 4", nil},
		{"one of two causes", lostPayload + "push b payload=p; index b; undo 4", []Mistake{LostPayload}},
		{"a reset", lostPayload + "reset; undo 3", []Mistake{LostPayload}},
		{"the time that ran out", "push a; poll; advance 4h; undo 3", nil},
		{"the answer", "push a; poll; index a; undo 3; advance 4h", []Mistake{LeakedReservation}},
		{"the retry", "index a fault=503; index a; undo 2", []Mistake{RefusedWrite}},
		{"the version that was in the way", "index a version=9; index a version=10; undo 1", nil},
		{"a call after that version", "index a version=9; push a; index a version=10; undo 2", []Mistake{StaleVersion}},
		{"an earlier try", "index a version=9; undo 1; index a version=9; index a version=10", []Mistake{StaleVersion}},
		{"a large sweep", "index {1..1500} queue=A; index 1 queue=B; sweep A; undo 1502", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			atTheEnd, eachTime := newFixture(t, engine.Options{}), newFixture(t, engine.Options{})
			atTheEnd.run(c.script)
			for _, statement := range statements(c.script) {
				eachTime.run(statement)
				eachTime.restartDoctor()
			}
			wantFindings(t, atTheEnd.verdict(), c.want...)
			wantSameVerdict(t, eachTime.verdict(), atTheEnd.verdict())
		})
	}
}

func TestUndoInATrimmedJournal(t *testing.T) {
	f := newFixture(t, engine.Options{JournalCalls: smallJournal})
	f.run("push a payload=p; index a; index {1..200}; push b queue=q; index b")
	wantFindings(t, f.verdict(), DroppedLabel, LostPayload)
	f.run(fmt.Sprintf("undo %d; index {1..200}", f.engine.Seq()))
	verdict := f.verdict()
	wantFindings(t, verdict, LostPayload)
	if len(verdict.Missed) > 0 {
		t.Errorf("got %q as missed, want nothing", verdict.Missed)
	}
}

func TestUndoOfManyCallsThatWereKept(t *testing.T) {
	f := newFixture(t, engine.Options{JournalCalls: smallJournal})
	f.run("push a payload=p; index a; index {1..200} queue=q")
	want := f.verdict()
	first := f.engine.Seq() + 1
	f.engine.KeepJournalFrom(first)
	f.run("index {1..200}")
	f.engine.EndKeptCalls()
	undo := "undo"
	for seq := first; seq <= f.engine.Seq(); seq++ {
		undo += fmt.Sprint(" ", seq)
	}
	wantFindings(t, f.verdict(), DroppedLabel, LostPayload)
	f.run(undo)
	wantSameVerdict(t, f.verdict(), want)
}

func TestMissedCallsAreNoAllClear(t *testing.T) {
	for _, c := range []struct {
		name  string
		setUp func(t *testing.T) *fixture
	}{
		{"no doctor was watching", func(t *testing.T) *fixture {
			f := openUnwatched(t, engine.Options{JournalCalls: smallJournal})
			f.run("index {1..200}")
			f.doctor = New(f.engine)
			return f
		}},
		{"the saved state is damaged", func(t *testing.T) *fixture {
			f := newFixture(t, engine.Options{JournalCalls: smallJournal})
			f.run("index {1..200}")
			f.restartDoctor()
			must(t, f.engine.WriteNotes([]engine.Note{{Key: listKey, Value: []byte("damaged")}}))
			return f
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := c.setUp(t)
			f.verdict()
			f.run("index {1..200}")
			if f.verdict().OK {
				t.Error("the verdict is OK")
			}
			got := show(f.verdict())
			if !strings.Contains(got, "did not see everything") || !strings.Contains(got, "left the journal before") {
				t.Errorf("got\n%s\nwant it to say that calls were missed", got)
			}
		})
	}
}

func TestVerdictsBesideCalls(t *testing.T) {
	script := "index a{1..2} url=u text=t;" + lasting[0].script // the duplicates make each verdict scan
	busy, quiet := newFixture(t, engine.Options{JournalCalls: smallJournal}), newFixture(t, engine.Options{})
	done := make(chan struct{})
	var asking sync.WaitGroup
	asking.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			if _, err := busy.doctor.Verdict(); err != nil {
				t.Error(err)
			}
		}
	})
	busy.run(script)
	close(done)
	asking.Wait()
	quiet.run(script)
	wantSameVerdict(t, busy.verdict(), quiet.verdict())
}
