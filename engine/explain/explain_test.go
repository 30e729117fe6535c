package explain

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// newStore returns a store in memory in which the calls have been made, and the entry of the last.
func newStore(t *testing.T, calls ...queue.Call) (e *engine.Engine, last queue.Entry) {
	t.Helper()
	e, err := engine.Open(engine.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	for _, c := range calls {
		if c.Op.HasSource() {
			c.Source = "demo"
		}
		last, err = e.Do(c)
		must(t, err)
	}
	return e, last
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || text.Safe(got) != got {
		t.Errorf("got %q, want printable text that contains %q", got, want)
	}
}

type calls = []queue.Call

func pushCall(id, label string) queue.Call {
	return queue.Call{Op: queue.OpPush, ID: id, Queue: label}
}

func typedPush(kind queue.PushType) queue.Call {
	return queue.Call{Op: queue.OpPush, ID: "a", Type: kind}
}

func hashedPush(hash string) queue.Call {
	return queue.Call{Op: queue.OpPush, ID: "a", Hashes: queue.Hashes{Content: hash}}
}

func advanceBy(d time.Duration) queue.Call { return queue.Call{Op: queue.OpAdvance, Duration: d} }

var (
	pushA      = pushCall("a", "")
	pushB      = pushCall("b", "")
	pollAll    = queue.Call{Op: queue.OpPoll}
	indexA     = queue.Call{Op: queue.OpIndex, ID: "a", Version: "5", Hashes: queue.Hashes{Content: "h"}}
	indexChild = queue.Call{Op: queue.OpIndex, ID: "child", Version: "1", Queue: "B", Container: "a"}
	deleteA    = queue.Call{Op: queue.OpDelete, ID: "a", Version: "6"}
	sweepAll   = queue.Call{Op: queue.OpSweep, Queue: queue.DefaultQueue}
)

func TestCall(t *testing.T) {
	withPayload := queue.Call{Op: queue.OpIndex, ID: "a", Version: "1", Payload: "p"}
	for _, c := range []struct {
		name  string
		calls calls
		want  string
	}{
		{"a new id", calls{pushA}, "a is created as NEW_ITEM under default: the queue did not know this id."},
		{"an escaped id", calls{pushCall("docs%2Fa%20b", "")}, `"docs/a b" is created`},
		{"an id with an escape sequence", calls{pushCall("%1B[2J", "")}, `"\x1b[2J" is created`},
		{"the same hash", calls{indexA, hashedPush("h")}, "a stays ACCEPTED: the pushed hash equals the indexed one."},
		{"another hash", calls{indexA, hashedPush("i")}, "ACCEPTED → MODIFIED: hash i differs from the indexed h."},
		{"no label", calls{pushCall("a", "A"), pushA}, "A call that names no label moves the item to default."},
		{"a backoff", calls{pushA, typedPush(queue.PushRepositoryError)}, "After 1 error in a row it waits 1m."},
		{"an empty poll", calls{pollAll}, "Nothing returned: the label default has no item"},
		{"a poll", calls{pushA, pushB, pollAll}, "Returned 2 items from default, by status and then by age: a, b."},
		{"a lost payload", calls{withPayload, indexA}, "so it lost its payload."},
		{"a new container", calls{indexChild}, "Its container a did not exist"},
		{"a delete with contents", calls{indexChild, deleteA}, "Deleted a and the 1 item in it."},
		{"an empty sweep", calls{sweepAll}, "Nothing has the label default"},
		{"an expiry", calls{pushA, pollAll, advanceBy(4 * time.Hour)}, "1 reservation ran out"},
		{"a refusal", calls{deleteA}, "Refused with NOT_FOUND: "},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, entry := newStore(t, c.calls...)
			wantContains(t, Call(entry), c.want)
		})
	}
}

func TestGuessesWarnOnlyWhereOneDecided(t *testing.T) {
	requeue, repositoryError := typedPush(queue.PushRequeue), typedPush(queue.PushRepositoryError)
	notModified := typedPush(queue.PushNotModified)
	for _, c := range []struct {
		name  string
		calls calls
		want  string
	}{
		{"a new id", calls{pushA}, ""},
		{"a second push", calls{pushA, pushA}, ""},
		{"an index call", calls{pushA, indexA}, ""},
		{"a hash for a NEW_ITEM", calls{pushA, hashedPush("h")}, "leaves a NEW_ITEM as it is"},
		{"NOT_MODIFIED without errors", calls{indexA, notModified}, ""},
		{"NOT_MODIFIED after an error", calls{repositoryError, notModified}, "clears an item's errors"},
		{"a backoff", calls{pushA, repositoryError}, "how long an item waits"},
		{"a requeue of a reserved item", calls{pushA, pollAll, requeue}, ""},
		{"a requeue of a free item", calls{pushA, requeue}, "not reserved is refused"},
		{"a poll of a new item", calls{pushA, pollAll}, ""},
		{"a poll of an item just accepted", calls{indexA, pollAll}, "so soon after it was accepted"},
		{"a poll of one accepted long ago", calls{indexA, advanceBy(5 * time.Hour), pollAll}, ""},
		{"a poll of many", calls{{Op: queue.OpPoll, Limit: 101}}, "above 100"},
		{"a stale version", calls{indexA, indexA}, "which error code"},
		{"a delete with a higher version", calls{indexA, deleteA}, ""},
		{"a delete with the same version", calls{indexA, {Op: queue.OpDelete, ID: "a", Version: "5"}}, "current version"},
		{"a delete of a container", calls{indexChild, deleteA}, ""},
		{"a sweep", calls{pushA, sweepAll}, ""},
		{"a sweep of a container", calls{indexChild, sweepAll}, "a sweep also removes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, entry := newStore(t, c.calls...)
			got := Guesses(entry)
			if len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhy(t *testing.T) {
	for _, c := range []struct {
		name  string
		calls calls
		want  string
	}{
		{"next", calls{pushA}, "Yes: a is next in default."},
		{"behind another", calls{pushB, pushA}, "Yes: a is number 2 in default, behind b."},
		{"reserved", calls{pushA, pollAll}, "reserved by the poll in call #2 (you, at 09:00:00). It returns in 4h"},
		{"polled on another day", calls{advanceBy(14 * time.Hour), pushA, pollAll}, "at 2026-01-06 03:00:00"},
		{"in a backoff", calls{typedPush(queue.PushRepositoryError)}, "waiting in a backoff after 1 repository error"},
		{"unknown", nil, "No: data source demo has no item a. A push would create it."},
		{"swept", calls{pushA, sweepAll}, "removed by the sweep of default in call #2"},
		{"deleted", calls{indexA, deleteA}, "indexing this id needs a version above 6."},
		{"after a refusal", calls{indexA, indexA}, "The index in call #2 (you, at 09:00:00) was refused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e, _ := newStore(t, c.calls...)
			must(t, e.Look(func(v *engine.View) error {
				got, _, err := Why(v, "demo", "a")
				wantContains(t, got, c.want)
				return err
			}))
		})
	}
}

func TestForecastChangesNothing(t *testing.T) {
	for _, c := range []struct {
		name string
		call queue.Call
		want string
	}{
		{"push", pushB, "If it passes: b is created"},
		{"poll", pollAll, "It would reserve 1 item: a."},
		{"sweep", sweepAll, "It would remove 2 items"},
		{"delete", deleteA, "1 of them would be removed only because their container is."},
		{"unreserve", queue.Call{Op: queue.OpUnreserve}, "It would end 0 reservations."},
	} {
		t.Run(c.name, func(t *testing.T) {
			e, last := newStore(t, indexChild)
			c.call.Source = "demo"
			must(t, e.Look(func(v *engine.View) error {
				got, err := Forecast(v, c.call)
				wantContains(t, got, c.want)
				return err
			}))
			if e.Seq() != last.Seq {
				t.Errorf("got %d calls, want %d", e.Seq(), last.Seq)
			}
		})
	}
}

func TestLineHasADateAndAShortID(t *testing.T) {
	id := strings.Repeat("x", 1500)
	for name, call := range map[string]queue.Call{"success": pushCall(id, ""), "refusal": {Op: queue.OpGet, ID: id}} {
		t.Run(name, func(t *testing.T) {
			_, entry := newStore(t, call)
			got := Line(entry)
			if !strings.HasPrefix(got, "#1 2026-01-05 09:00:00 you ") || len(got) > 250 {
				t.Errorf("got %q, want the date and at most 250 bytes", got)
			}
		})
	}
}

func TestDifference(t *testing.T) {
	stored := queue.Item{ID: "a", Status: queue.Accepted, Queue: "A"}
	moved, edited := stored, stored
	moved.Queue = "B"
	edited.Queue = "B"
	edited.Digest.Document = 1
	for _, c := range []struct {
		name   string
		change queue.Change
		want   []Difference
	}{
		{"added", queue.Change{After: stored}, []Difference{Added}},
		{"removed", queue.Change{Before: stored}, []Difference{Removed}},
		{"relabelled", queue.Change{Before: stored, After: moved}, []Difference{Relabelled}},
		{"another document and label", queue.Change{Before: stored, After: edited}, []Difference{Changed, Relabelled}},
	} {
		t.Run(c.name, func(t *testing.T) {
			kinds := []Difference{Removed, Added, Changed, Relabelled}
			got := slices.DeleteFunc(kinds, func(d Difference) bool { return !d.Shows(c.change) })
			if !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestEvidenceGroupsRulesByGrade(t *testing.T) {
	got, want := Grades((queue.P5 | queue.P10 | queue.P14).List()), "P5, P10 documented · P14 assumed"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
