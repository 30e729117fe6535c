package store_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

func TestRefusedImportLeavesNothing(t *testing.T) {
	e := open(t, store.Options{})
	do(t, e, Call{Op: OpIndex, ID: "doc-00003", Version: "7", Document: []byte("mine")})
	before := describe(t, e)
	entry, err := e.Do(importing(2*store.PartSize+5, errors.New("record 2006 is bad")))
	must(t, err)
	if entry.Refusal == nil || !slices.Equal(describe(t, e), before) {
		t.Fatalf("refusal %v, and %d items", entry.Refusal, len(describe(t, e)))
	}
	got := do(t, e, Call{Op: OpGet, ID: "doc-00003"}).Document
	if string(got) != "mine" || countKeys(t, e, store.SpaceDocument) != 1 {
		t.Errorf("document %q, of %d stored", got, countKeys(t, e, store.SpaceDocument))
	}
}

func TestLargeSweepIsPreviewedExplainedAndUndone(t *testing.T) {
	const n = 2*store.PartSize + 500
	e := open(t, store.Options{})
	do(t, e, importing(n, nil))
	before, sweep := describe(t, e), Call{Op: OpSweep, Source: source, Queue: "A"}
	must(t, e.Look(func(v *engine.View) error {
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
	must(t, e.Look(func(v *engine.View) error {
		events, err := historyOf(v, "doc-00007", 10)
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
	e := open(t, store.Options{})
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
	e := open(t, store.Options{JournalCalls: bound})
	do(t, e, Call{Op: OpIndex, ID: "kept", Version: "1", Document: []byte("kept")})
	do(t, e, Call{Op: OpRevert, Targets: []uint64{do(t, e, Call{Op: OpDelete, ID: "kept", Version: "1"}).Seq}})
	do(t, e, Call{Op: OpSet, Setting: SettingRetention, Duration: time.Hour})
	for i := range 20 * bound {
		do(t, e, Call{Op: OpIndex, ID: fmt.Sprint(i), Version: "1", Document: []byte("text")})
		do(t, e, Call{Op: OpDelete, ID: fmt.Sprint(i), Version: "1"})
		do(t, e, Call{Op: OpAdvance, Duration: time.Hour})
	}
	for _, space := range []byte{store.SpaceJournal, store.SpaceDocument, store.SpaceRetired, store.SpaceDeleted} {
		if n := countKeys(t, e, space); n > bound {
			t.Errorf("space %q has %d keys", space, n)
		}
	}
	if got := do(t, e, Call{Op: OpGet, ID: "kept"}).Document; string(got) != "kept" {
		t.Errorf("the restored document reads %q", got)
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for name, space := range map[string]byte{
		"id": store.SpaceItem, "item": store.SpaceLine, "child": store.SpaceChild, "ACL child": store.SpaceACLChild,
		"chain": store.SpaceChain, "deadline": store.SpaceDeadline, "document": store.SpaceDocument,
		"entry": store.SpaceJournal,
	} {
		t.Run(name, func(t *testing.T) {
			e, err := engine.Open(store.Options{})
			must(t, err)
			do(t, e, importing(20, nil))
			do(t, e, Call{Op: OpIndex, ID: "heir", Version: "1", ACLParent: ItemKey{Source: source, ID: "doc-00000"}})
			do(t, e, Call{Op: OpPoll, Queue: "A"})
			must(t, e.SaveCatalog())
			checked(t, e)
			keys, err := e.Keys(space)
			must(t, err)
			must(t, e.DB().Delete(keys[0], pebble.NoSync))
			if _, err := e.Check(); err == nil {
				t.Error("the missing key went unnoticed")
			}
			must(t, e.Close())
		})
	}
}

func TestValuesOutsideAnEnumAreRefused(t *testing.T) {
	item := func(it Item) Call {
		it.Source, it.ID = source, "a"
		return importingOne(Record{Item: it, HoldFor: 1})
	}
	for name, c := range map[string]struct {
		call  Call
		field string
	}{
		"no op":             {Call{}, "operation"},
		"op":                {Call{Op: 99}, "Op"},
		"type":              {Call{Op: OpPush, ID: "a", Type: 9}, "Type"},
		"an unused type":    {Call{Op: OpPoll, Type: 9}, "Type"},
		"setting":           {Call{Op: OpSet, Setting: 9, Duration: 1}, "Setting"},
		"statuses":          {Call{Op: OpPoll, Statuses: 1 << 6}, "Statuses"},
		"a status in a set": {Call{Op: OpPoll, Statuses: StatusSet(0).With(99)}, "Statuses"},
		"item type":         {Call{Op: OpIndex, ID: "a", Version: "1", ItemType: 9}, "ItemType"},
		"document rules":    {Call{Op: OpRequest, DocumentRules: 1 << 63}, "DocumentRules"},
		"code":              {Call{Op: OpRequest, Refuse: &Refusal{Code: 99}}, "Code"},
		"imported status":   {item(Item{Status: 9}), "Status"},
		"imported hold":     {item(Item{Status: NewItem, Hold: 9}), "Hold"},
		"imported type":     {item(Item{Status: NewItem, ItemType: 9}), "ItemType"},
		"imported kind":     {importingOne(Record{Named: &NamedChange{Key: NamedKey{Kind: 99}, After: "x"}}), "Kind"},
		"imported settings": {importingOne(Record{Settings: &Settings{}}), "reservation"},
	} {
		t.Run(name, func(t *testing.T) {
			options := store.Options{}.On(vfs.NewMem())
			e := open(t, options)
			c.call.Source = source
			entry, err := e.Do(c.call)
			must(t, err)
			wantInvalid(t, entry, c.field)
			must(t, e.Close())
			equal(t, "items after reopening", checked(t, open(t, options)).Items, 0)
		})
	}
}

func allNamed(v *engine.View) (map[NamedKey]string, error) {
	all := map[NamedKey]string{}
	for _, kind := range NamedKinds() {
		if err := v.EachNamed(kind, func(key NamedKey, value string) { all[key] = value }); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func TestNamedRecords(t *testing.T) {
	for _, c := range []struct {
		key           NamedKey
		value         string
		outlivesReset bool
	}{
		{key: NamedKey{Kind: NamedCheckpoint, Scope: source, Name: "schema"}, value: "hello"},
		{key: NamedKey{Kind: NamedSchema, Scope: source, Name: ""}, value: "{}"},
		{key: NamedKey{Kind: NamedTraversal, Scope: source, Name: "traversal"}, value: "A"},
		{key: NamedKey{Kind: NamedMember, Scope: "staff@example.com", Name: "ann@example.com"}, value: "on"},
		{key: NamedKey{Kind: NamedIdentity, Scope: "", Name: "identitysources/s/users/ann"}, value: "ann@example.com"},
		{key: NamedKey{Kind: NamedStrict, Scope: "", Name: ""}, value: "on", outlivesReset: true},
	} {
		t.Run(c.key.Kind.String(), func(t *testing.T) {
			e := open(t, store.Options{})
			none, stored := map[NamedKey]string{}, map[NamedKey]string{c.key: c.value}
			entry := do(t, e, c.key.Call(c.value))
			equal(t, "name in the journal", entryAt(t, e, entry.Seq).Call.Name(), c.key.Kind.String())
			equal(t, "stored", read(t, e, allNamed), stored)

			removal := do(t, e, c.key.Call(""))
			equal(t, "removed", read(t, e, allNamed), none)
			equal(t, "rewound", read(t, e, func(v *engine.View) (map[NamedKey]string, error) {
				then, err := v.Rewind(t.Context(), entry.Seq)
				must(t, err)
				return allNamed(then)
			}), stored)
			revert(t, e, removal.Seq)
			equal(t, "restored", read(t, e, allNamed), stored)

			do(t, e, Call{Op: OpReset})
			equal(t, "left by a reset", len(read(t, e, allNamed)) == 1, c.outlivesReset)
			imported := do(t, e, importingOne(Record{Named: &NamedChange{Key: c.key, After: c.value}}))
			equal(t, "imported", read(t, e, allNamed), stored)
			equal(t, "imported items", imported.Count, 0)
		})
	}
}

func TestAnItemIsWrittenOnceForItsPushPollAndIndex(t *testing.T) {
	e := open(t, store.Options{})
	for _, c := range []Call{{Op: OpPush, ID: "a/b"}, {Op: OpPoll}, {Op: OpIndex, ID: "a/b", Version: "1"}} {
		do(t, e, c)
	}
	equal(t, "items in Pebble before a view", countKeys(t, e, store.SpaceLine), 0)
	id, err := e.Resolve(source, "a%2Fb")
	must(t, err)
	equal(t, "resolved id", id, "a/b")
	equal(t, "items in a view", len(describe(t, e)), 1)

	do(t, e, Call{Op: OpPush, ID: "c"})
	equal(t, "items in Pebble after a view and a push", countKeys(t, e, store.SpaceLine), 2)
}

func TestPollsKeepTheirOrderAcrossWritesOfThePendingItems(t *testing.T) {
	const n = store.MaxPendingItems + 150
	e := open(t, store.Options{})
	pushMany(t, e, "", n)
	for next := 0; next < n; {
		polled := do(t, e, Call{Op: OpPoll, Limit: 70}).Items()
		if len(polled) != min(70, n-next) {
			t.Fatalf("after %d items a poll got %d", next, len(polled))
		}
		for _, it := range polled {
			equal(t, "polled id", it.ID, fmt.Sprint(next))
			next++
		}
	}
}

func TestAPollLeavesThePendingItemsOfOtherDataSources(t *testing.T) {
	e := open(t, store.Options{})
	_, err := e.Do(Call{Op: OpPush, Source: "other", ID: "theirs"})
	must(t, err)
	do(t, e, Call{Op: OpPush, ID: "ours"})
	polled := do(t, e, Call{Op: OpPoll}).Items()
	equal(t, "items polled", len(polled), 1)
	equal(t, "polled id", polled[0].ID, "ours")
}

func TestARefusalStaysInAnItemsHistoryAfterACrash(t *testing.T) {
	disk := vfs.NewCrashableMem()
	e := open(t, store.Options{}.On(disk))
	do(t, e, Call{Op: OpPush, ID: "a"})
	refused, err := e.Do(Call{Op: OpPush, Source: source, ID: "a", Type: PushRequeue})
	must(t, err)
	e = open(t, store.Options{}.On(disk.CrashClone(vfs.CrashCloneCfg{})))
	history := read(t, e, func(v *engine.View) ([]store.Event, error) { return historyOf(v, "a", 10) })
	equal(t, "calls in the history", len(history), 2)
	equal(t, "the newest", history[0].Entry.Refusal, refused.Refusal)
}

// A reader finds nothing where it fails, which must never pass for an item that is not there.
func TestADamagedItemFailsWhateverReadsIt(t *testing.T) {
	damaged := func(t *testing.T) *engine.Engine {
		disk := vfs.NewMem()
		e, err := engine.Open(store.Options{}.On(disk))
		must(t, err)
		do(t, e, Call{Op: OpPush, ID: "a"})
		must(t, e.Close())
		e, err = engine.Open(store.Options{}.On(disk))
		must(t, err)
		keys, err := e.Keys(store.SpaceLine)
		must(t, err)
		must(t, e.DB().Set(keys[0], []byte{0}, pebble.NoSync))
		return e
	}
	for _, c := range []Call{
		{Op: OpPush, ID: "a"}, {Op: OpGet, ID: "a"}, {Op: OpDelete, ID: "a", Version: "1"}, {Op: OpPoll}, {Op: OpSweep},
		{Op: OpReset}, {Op: OpRevert, Targets: []uint64{1}}, importingOne(Record{Item: Item{Source: source, ID: "a"}}),
	} {
		t.Run(c.Op.String(), func(t *testing.T) {
			e := damaged(t)
			c.Source = source
			if entry, err := e.Do(c); err == nil || e.Err() == nil {
				t.Errorf("got the refusal %v and the error %v, want a failure of the store", entry.Refusal, err)
			}
			equal(t, "calls in the journal", countKeys(t, e, store.SpaceJournal), 1)
		})
	}
	t.Run("a view whose user ignores the error", func(t *testing.T) {
		e := damaged(t)
		err := e.Look(func(v *engine.View) error {
			_, _ = v.Item(source, "a")
			return nil
		})
		equal(t, "Look fails", err != nil, true)
		must(t, e.Close())
	})
}
