package engine

import (
	"fmt"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestAnItemIsWrittenOnceForItsPushPollAndIndex(t *testing.T) {
	e := open(t, Options{})
	for _, c := range []Call{{Op: OpPush, ID: "a/b"}, {Op: OpPoll}, {Op: OpIndex, ID: "a/b", Version: "1"}} {
		do(t, e, c)
	}
	equal(t, "items in Pebble before a view", countKeys(t, e, spaceLine), 0)
	id, err := e.Resolve(source, "a%2Fb")
	must(t, err)
	equal(t, "resolved id", id, "a/b")
	equal(t, "items in a view", len(describe(t, e)), 1)

	do(t, e, Call{Op: OpPush, ID: "c"})
	equal(t, "items in Pebble after a view and a push", countKeys(t, e, spaceLine), 2)
}

func TestPollsKeepTheirOrderAcrossWritesOfThePendingItems(t *testing.T) {
	const n = maxPendingItems + 150
	e := open(t, Options{})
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

func TestARefusalStaysInAnItemsHistoryAfterACrash(t *testing.T) {
	disk := vfs.NewCrashableMem()
	e := open(t, Options{Dir: "store", disk: disk})
	do(t, e, Call{Op: OpPush, ID: "a"})
	refused, err := e.Do(Call{Op: OpPush, Source: source, ID: "a", Type: PushRequeue})
	must(t, err)
	e = open(t, Options{Dir: "store", disk: disk.CrashClone(vfs.CrashCloneCfg{})})
	history := read(t, e, func(v *View) ([]Event, error) { return v.History(source, "a", 10) })
	equal(t, "calls in the history", len(history), 2)
	equal(t, "the newest", history[0].Entry.Refusal, refused.Refusal)
}
