package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

func countKeys(t *testing.T, e *Engine, space byte) (n int) {
	must(t, eachKey(e.db, newKey(space), func(_, _ []byte) error { n++; return nil }))
	return n
}

func TestRefusedImportLeavesNothing(t *testing.T) {
	e := open(t, Options{})
	do(t, e, Call{Op: OpIndex, ID: "doc-00003", Version: "7", Document: []byte("mine")})
	before := describe(t, e)
	entry, err := e.Do(importing(2*partSize+5, errors.New("record 2006 is bad")))
	if must(t, err); entry.Refusal == nil || !slices.Equal(describe(t, e), before) {
		t.Fatalf("refusal %v, and %d items", entry.Refusal, len(describe(t, e)))
	}
	if got := do(t, e, Call{Op: OpGet, ID: "doc-00003"}).Document; string(got) != "mine" || countKeys(t, e, spaceDocument) != 1 {
		t.Errorf("document %q, of %d stored", got, countKeys(t, e, spaceDocument))
	}
}

func TestLargeSweepIsPreviewedExplainedAndUndone(t *testing.T) {
	const n = 2*partSize + 500
	e := open(t, Options{})
	do(t, e, importing(n, nil))
	before, sweep := describe(t, e), Call{Op: OpSweep, Source: source, Queue: "A"}
	must(t, e.Look(func(v *View) error {
		loss, err := v.WouldRemove(sweep, 3)
		if loss.Count != n || loss.Contained != n/10*9 || len(loss.Sample) != 3 {
			t.Errorf("preview: %d, %d contained, %d samples", loss.Count, loss.Contained, len(loss.Sample))
		}
		return err
	}))
	swept := do(t, e, sweep)
	if swept.Count != n || !swept.Rules.Has(D5) || checked(t, e).Items != 0 {
		t.Fatalf("swept %d with %v", swept.Count, swept.Rules.IDs())
	}
	must(t, e.Look(func(v *View) error {
		events, err := v.History(source, "doc-00007", 10)
		if len(events) != 2 || events[0].Entry.Seq != swept.Seq || events[1].Entry.Call.Op != OpImport {
			t.Errorf("history has %d events", len(events))
		}
		return err
	}))
	do(t, e, Call{Op: OpRevert, Targets: []uint64{swept.Seq}})
	if !slices.Equal(describe(t, e), before) {
		t.Error("the revert did not restore the items")
	}
}

func TestRevertSparesLaterWork(t *testing.T) {
	e := open(t, Options{})
	push := do(t, e, Call{Op: OpPush, ID: "a"})
	do(t, e, Call{Op: OpIndex, ID: "a", Version: "1"})
	entry, err := e.Do(Call{Op: OpRevert, Targets: []uint64{push.Seq}})
	if must(t, err); entry.Refusal == nil || entry.Refusal.Code != FailedPrecondition || checked(t, e).Items != 1 {
		t.Errorf("refusal %v", entry.Refusal)
	}
}

func TestALongRunStaysWithinItsBounds(t *testing.T) {
	const bound = 100
	e := open(t, Options{journalCalls: bound})
	do(t, e, Call{Op: OpIndex, ID: "kept", Version: "1", Document: []byte("kept")})
	do(t, e, Call{Op: OpRevert, Targets: []uint64{do(t, e, Call{Op: OpDelete, ID: "kept", Version: "1"}).Seq}})
	do(t, e, Call{Op: OpSet, Setting: SettingRetention, Duration: time.Hour})
	for i := range 20 * bound {
		do(t, e, Call{Op: OpIndex, ID: fmt.Sprint(i), Version: "1", Document: []byte("text")})
		do(t, e, Call{Op: OpDelete, ID: fmt.Sprint(i), Version: "1"})
		do(t, e, Call{Op: OpAdvance, Duration: time.Hour})
	}
	for _, space := range []byte{spaceJournal, spaceDocument, spaceRetired, spaceDeleted} {
		if n := countKeys(t, e, space); n > bound {
			t.Errorf("space %q has %d keys", space, n)
		}
	}
	if got := do(t, e, Call{Op: OpGet, ID: "kept"}).Document; string(got) != "kept" {
		t.Errorf("the restored document reads %q", got)
	}
}

func TestLimits(t *testing.T) {
	const namePrefix = len("datasources/demo/items/")
	for _, limit := range []struct {
		field string
		size  int
		call  func(string) Call
	}{
		{"item name", 1536 - namePrefix, func(s string) Call { return Call{Op: OpPush, ID: s} }},
		{"container name", 1536 - namePrefix, func(s string) Call { return Call{Op: OpIndex, ID: "a", Version: "1", Container: s} }},
		{"queue", 512, func(s string) Call { return Call{Op: OpPush, ID: "a", Queue: s} }},
		{"queue", 512, func(s string) Call { return Call{Op: OpSweep, Queue: s} }},
		{"queue", 512, func(s string) Call { return Call{Op: OpUnreserve, Queue: s} }},
		{"queue", 100, func(s string) Call { return Call{Op: OpPoll, Queue: s} }},
		{"queue", 100, func(s string) Call { return Call{Op: OpIndex, ID: "a", Version: "1", Queue: s} }},
		{"payload", 8192, func(s string) Call { return Call{Op: OpPush, ID: "a", Payload: s} }},
		{"payload", 10000, func(s string) Call { return Call{Op: OpIndex, ID: "a", Version: "1", Payload: s} }},
		{"hash", 2048, func(s string) Call { return Call{Op: OpPush, ID: "a", Hashes: Hashes{Data: s}} }},
		{"version", 1024, func(s string) Call { return Call{Op: OpIndex, ID: "a", Version: s} }},
		{"error message", 8192, func(s string) Call {
			return Call{Op: OpPush, ID: "a", Type: PushRepositoryError, Error: &RepositoryError{Message: s}}
		}},
	} {
		e, letter := open(t, Options{}), "é"
		if limit.field == "payload" || limit.field == "version" {
			letter = "e"
		}
		over := limit.call(strings.Repeat(letter, limit.size+1))
		over.Source = source
		entry, err := e.Do(over)
		if must(t, err); entry.Refusal == nil || entry.Refusal.Code != InvalidArgument || !strings.Contains(entry.Refusal.Message, limit.field) {
			t.Errorf("%s with a %s past %d: %v", over.Op, limit.field, limit.size, entry.Refusal)
		}
		do(t, e, limit.call(strings.Repeat(letter, limit.size)))
	}
}

func TestVersionAbove(t *testing.T) {
	for _, v := range []string{"", "9", "000009", "999999", "1700000000000", "v\xff", strings.Repeat("9", maxVersion)} {
		if above := versionAbove(v); above <= v || len(above) > maxVersion {
			t.Errorf("versionAbove(%q) = %q", v, above)
		}
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for _, space := range []byte{spaceItem, spaceLine, spaceChild, spaceChain, spaceDeadline, spaceDocument, spaceJournal} {
		e, err := Open(Options{})
		must(t, err)
		do(t, e, importing(20, nil))
		do(t, e, Call{Op: OpPoll, Queue: "A"})
		must(t, e.saveCatalog())
		must(t, eachKey(e.db, newKey(space), func(k, _ []byte) error { return errors.Join(e.db.Delete(k, pebble.NoSync), errStop) }))
		if _, err := e.Check(); err == nil {
			t.Errorf("a missing key of space %q went unnoticed", space)
		}
		must(t, e.Close())
	}
}
