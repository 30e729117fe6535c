package store_test

import (
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	. "github.com/indexq/indexq/engine/queue"
)

// callsWithMistakes makes two mistakes at once and one over three rounds. The journal keeps less than one round.
func callsWithMistakes() []Call {
	calls := []Call{
		{Op: OpPush, ID: "a", Payload: "p"},
		{Op: OpIndex, ID: "a", Version: "1"},
		{Op: OpIndex, ID: "no version"},
	}
	for range 3 {
		calls = append(calls,
			Call{Op: OpPush, ID: "b", Hashes: Hashes{Content: "ff"}},
			Call{Op: OpIndex, ID: "b", Hashes: Hashes{Content: "255"}, AutoVersion: true},
			Call{Op: OpPush, ID: "a"},
		)
	}
	for i := range calls {
		calls[i].Source = "docs"
	}
	return calls
}

func verdictOn(t *testing.T, e *engine.Engine) string {
	t.Helper()
	verdict, err := doctor.New(e).Verdict()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(verdict.Lines(), "\n")
}

func TestFindingsSurviveAPowerCutAtEachWrite(t *testing.T) {
	t.Parallel()
	calls := callsWithMistakes()
	whole, err := engine.Open(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer whole.Close()
	verdicts := []string{verdictOn(t, whole)}
	for _, c := range calls {
		if _, err := whole.Do(c); err != nil {
			t.Fatal(err)
		}
		verdicts = append(verdicts, verdictOn(t, whole))
	}
	if got := verdicts[len(calls)]; strings.Count(got, "Fix: ") != 3 {
		t.Fatalf("with no power cut, got\n%s\nwant three findings", got)
	}

	watch := func(e *engine.Engine) { doctor.New(e) }
	afterEachPowerCut(t, engine.Options{JournalCalls: 2}, watch, calls, func(e *engine.Engine, answered uint64) {
		if got, want := verdictOn(t, e), verdicts[e.Seq()]; got != want || e.Seq() < answered {
			t.Fatalf("after %d calls, with %d answered, got\n%s\nwant\n%s", e.Seq(), answered, got, want)
		}
	})
}
