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

func TestRefusedImportLeavesNothing(t *testing.T) {
	e := open(t, Options{})
	do(t, e, Call{Op: OpIndex, ID: "doc-00003", Version: "7", Document: []byte("mine")})
	before := describe(t, e)
	entry, err := e.Do(importing(2*partSize+5, errors.New("record 2006 is bad")))
	must(t, err)
	if entry.Refusal == nil || !slices.Equal(describe(t, e), before) {
		t.Fatalf("refusal %v, and %d items", entry.Refusal, len(describe(t, e)))
	}
	got := do(t, e, Call{Op: OpGet, ID: "doc-00003"}).Document
	if string(got) != "mine" || countKeys(t, e, spaceDocument) != 1 {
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
	must(t, err)
	if entry.Refusal == nil || entry.Refusal.Code != FailedPrecondition || checked(t, e).Items != 1 {
		t.Errorf("refusal %v", entry.Refusal)
	}
}

func TestALongRunStaysWithinItsBounds(t *testing.T) {
	const bound = 100
	e := open(t, Options{JournalCalls: bound})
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

func TestVersionAbove(t *testing.T) {
	for name, version := range map[string]string{
		"none":              "",
		"one digit":         "9",
		"a made-up one":     "000009",
		"the last made-up":  "999999",
		"milliseconds":      "1700000000000",
		"not text":          "v\xff",
		"as long as may be": strings.Repeat("9", maxVersion),
	} {
		t.Run(name, func(t *testing.T) {
			if above := versionAbove(version); above <= version || len(above) > maxVersion {
				t.Errorf("got %q, want a version above %q within the limit", above, version)
			}
		})
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for name, space := range map[string]byte{
		"id": spaceItem, "item": spaceLine, "child": spaceChild, "ACL child": spaceACLChild, "chain": spaceChain,
		"deadline": spaceDeadline, "document": spaceDocument, "entry": spaceJournal,
	} {
		t.Run(name, func(t *testing.T) {
			e, err := Open(Options{})
			must(t, err)
			do(t, e, importing(20, nil))
			do(t, e, Call{Op: OpIndex, ID: "heir", Version: "1", ACLParent: ItemKey{source, "doc-00000"}})
			do(t, e, Call{Op: OpPoll, Queue: "A"})
			must(t, e.saveCatalog())
			checked(t, e)
			must(t, eachKey(e.db, newKey(space), func(k, _ []byte) error {
				return errors.Join(e.db.Delete(k, pebble.NoSync), errStop)
			}))
			if _, err := e.Check(); err == nil {
				t.Error("the missing key went unnoticed")
			}
			must(t, e.Close())
		})
	}
}
