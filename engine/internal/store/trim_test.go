package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

func firstSeq(t *testing.T, e *engine.Engine) uint64 {
	return read(t, e, func(v *engine.View) (uint64, error) { return v.FirstSeq, nil })
}

func pushMany(t *testing.T, e *engine.Engine, prefix string, n int) (seqs []uint64) {
	for i := range n {
		seqs = append(seqs, do(t, e, Call{Op: OpPush, ID: fmt.Sprint(prefix, i)}).Seq)
	}
	return seqs
}

func TestAChangeLargerThanTheJournalCanBeUndone(t *testing.T) {
	const callBound = 50
	for name, change := range map[string]func(*testing.T, *engine.Engine) []uint64{
		"one call of too many bytes": func(t *testing.T, e *engine.Engine) []uint64 {
			return []uint64{do(t, e, Call{Op: OpSweep, Queue: "A"}).Seq}
		},
		"too many calls": func(t *testing.T, e *engine.Engine) []uint64 {
			e.KeepJournalFrom(e.Seq() + 1)
			defer e.EndKeptCalls()
			return pushMany(t, e, "kept", 3*callBound)
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := open(t, store.Options{JournalCalls: callBound}.WithJournalBytes(20_000))
			do(t, e, importing(store.PartSize+10, nil))
			before := describe(t, e)
			targets := change(t, e)
			later := pushMany(t, e, "later", callBound/2)
			revert(t, e, append(targets, later...)...)
			equal(t, "items", describe(t, e), before)

			pushMany(t, e, "last", 2*callBound)
			if first := firstSeq(t, e); first <= later[0] {
				t.Errorf("the journal still begins at call %d of %d", first, e.Seq())
			}
		})
	}
}

func documentOf(t *testing.T, e *engine.Engine, id string) string {
	t.Helper()
	return string(do(t, e, Call{Op: OpGet, ID: id}).Document)
}

func overwrite(t *testing.T, e *engine.Engine, document string) Entry {
	t.Helper()
	return do(t, e, Call{Op: OpIndex, ID: "a", AutoVersion: true, Document: []byte(document), Wire: &Wire{Method: "POST"}})
}

func TestAnOverwrittenDocumentIsShownRewoundAndRestored(t *testing.T) {
	e := open(t, store.Options{})
	first, same, second := overwrite(t, e, "one"), overwrite(t, e, "one"), overwrite(t, e, "two")
	must(t, e.Look(func(v *engine.View) error {
		for to, want := range map[uint64]string{same.Seq: "one", second.Seq: "two"} {
			changes, err := v.Compare(t.Context(), first.Seq, to)
			must(t, err)
			document, err := v.Document(changes[0].After)
			must(t, err)
			equal(t, fmt.Sprint("the document after call ", to), string(document), want)
		}
		then, err := v.Rewind(t.Context(), first.Seq)
		must(t, err)
		it, err := then.Item(source, "a")
		must(t, err)
		document, err := then.Document(it)
		equal(t, "rewound document", string(document), "one")
		return err
	}))
	revert(t, e, second.Seq)
	equal(t, "restored document", documentOf(t, e, "a"), "one")
}

func TestOverwrittenDocumentsCountTowardTheJournalsBytes(t *testing.T) {
	const size, fit = 10_000, 10
	e := open(t, store.Options{}.WithJournalBytes(fit*size))
	for range 5 * fit {
		overwrite(t, e, strings.Repeat("x", size))
	}
	// Beside those that fit, there are the item's own and that of the oldest call.
	if n := countKeys(t, e, store.SpaceDocument); n < fit/2 || n > fit+2 {
		t.Errorf("%d documents are stored, want about %d", n, fit)
	}
}

func TestADocumentStaysForTheLastCallThatRetiredIt(t *testing.T) {
	const bound = 20
	e := open(t, store.Options{JournalCalls: bound})
	overwrite(t, e, "one")
	undo := revert(t, e, overwrite(t, e, "two").Seq)
	pushMany(t, e, "early", bound/2)
	last := overwrite(t, e, "three")
	for firstSeq(t, e) <= undo.Seq {
		do(t, e, Call{Op: OpRequest})
	}
	revert(t, e, last.Seq)
	equal(t, "document", documentOf(t, e, "a"), "one")
}

// trimWatcher checks that it sees each call once, and before it goes.
type trimWatcher struct {
	t           *testing.T
	seen, trims uint64
}

func (w *trimWatcher) Observe(entry *Entry, look func(func(*engine.View) error) error) error {
	w.seen++
	equal(w.t, "observed call", entry.Seq, w.seen)
	return look(func(v *engine.View) error {
		equal(w.t, "call of the view", v.Seq, w.seen)
		return nil
	})
}

func (w *trimWatcher) BeforeTrim(v *engine.View, keepFrom uint64) error {
	w.trims++
	_, found, err := v.Entry(keepFrom - 1)
	equal(w.t, "the view holds the last call to go", found, true)
	return err
}

func TestTheFollowerSeesEveryCall(t *testing.T) {
	e, watcher := open(t, store.Options{JournalCalls: 20}), &trimWatcher{t: t}
	e.Follow(func() engine.Follower { return watcher })
	equal(t, "a second follower", e.Follow(func() engine.Follower { return callCounter{e} }), engine.Follower(watcher))
	pushMany(t, e, "", 50)
	_, err := e.Do(Call{Op: OpGet, Source: source, ID: "refused"})
	must(t, err)
	equal(t, "calls seen", watcher.seen, 51)
	equal(t, "a trim was announced", watcher.trims > 0, true)
}
