package store_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

var seeds = flag.Int("seeds", 15, "how many random runs to make")

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomCall(r *rand.Rand) Call {
	id := func() string { return string(rune('a' + r.IntN(14))) }
	c := Call{Source: source, Queue: pick(r, "", "A", "A", "A", "B", "B")}
	switch n := r.IntN(100); {
	case n < 38:
		c.Op, c.ID, c.Payload = OpPush, id(), pick(r, "", "", "p", "q")
		c.Type = pick(r, 0, 0, 0, 0, PushModified, PushNotModified, PushRepositoryError, PushRequeue)
		if c.Type == 0 || r.IntN(9) == 0 {
			c.Hashes.Content = pick(r, "", "1", "2")
		}
	case n < 58:
		c.Op, c.Limit = OpPoll, r.IntN(4)
		c.Statuses = pick(r, 0, 0, StatusSet(0).With(NewItem).With(Error), StatusSet(0).With(Accepted))
	case n < 74:
		c.Op, c.ID, c.Version = OpIndex, id(), fmt.Sprint(r.IntN(3000))
		c.Hashes.Content, c.Payload, c.Container = pick(r, "", "1", "2"), pick(r, "", "p"), pick(r, "", "", id())
		c.Document = []byte(c.Version)
	case n < 76:
		c.Op, c.ID = OpFail, id()
	case n < 80:
		c.Op, c.ID, c.Version = OpDelete, id(), fmt.Sprint(r.IntN(3000))
	case n < 82:
		c.Op = OpSweep
	case n < 85:
		c.Op = pick(r, OpUnreserve, OpExpire)
	case n < 96:
		c.Op, c.Duration = OpAdvance, pick(r, time.Second, time.Minute, time.Hour, 4*time.Hour)
	default:
		c.Op, c.Setting = OpSet, Setting(r.IntN(len(AllSettings())))
		c.Duration = pick(r, time.Minute, time.Hour, 5*time.Hour)
	}
	return c
}

func TestRandomRunsMatchTheModel(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("repeat with: go test ./engine/internal/store -run '%s$' -seeds %d", t.Name(), seed+1)
				}
			}()
			randomRun(t, rand.New(rand.NewPCG(uint64(seed), 0)))
		})
	}
}

func randomRun(t *testing.T, r *rand.Rand) {
	disk := vfs.NewCrashableMem()
	options := store.Options{JournalCalls: 150}.On(disk).SoonPending()
	// A view writes the pending items, so some runs open few.
	viewEvery := pick(r, 1, 5, 5, 30, 30)
	e := open(t, options)
	states := []*model{newModel()} // after each call
	for range 600 {
		m := states[e.Seq()].clone()
		switch n := r.IntN(100); {
		case n < 1:
			must(t, e.Close())
			e = open(t, options)
		case n < 2:
			killed := disk.CrashClone(vfs.CrashCloneCfg{})
			must(t, e.Close())
			disk, options = killed, options.On(killed)
			e = open(t, options)
		case n < 9 && e.Seq() > 5:
			var targets []uint64
			for seq := e.Seq() - r.Uint64N(4); seq <= e.Seq(); seq++ {
				targets = append(targets, seq)
			}
			do(t, e, Call{Op: OpRevert, Targets: targets})
			restored := states[targets[0]-1].clone()
			restored.places = m.places
			states = append(states, restored)
		default:
			sameAnswer(t, e, m, randomCall(r))
			states = append(states, m)
		}
		if r.IntN(viewEvery) > 0 {
			continue
		}
		must(t, e.Look(func(v *engine.View) error {
			sameState(t, r, v, states[v.Seq])
			if r.IntN(10) > 0 {
				return nil
			}
			checked(t, e)
			seq := v.FirstSeq - 1 + r.Uint64N(v.Seq-v.FirstSeq+2)
			then, err := v.Rewind(t.Context(), seq)
			must(t, err)
			sameState(t, r, then, states[seq])
			return nil
		}))
	}
}

func sameAnswer(t *testing.T, e *engine.Engine, m *model, c Call) {
	t.Helper()
	entry, err := e.Do(c)
	must(t, err)
	var code Code
	var polled []string
	if entry.Refusal != nil {
		code = entry.Refusal.Code
	}
	for _, it := range entry.Items() {
		if c.Op == OpPoll {
			polled = append(polled, it.ID)
		}
	}
	if got, want := fmt.Sprint(code, polled, entry.Count), fmt.Sprint(m.do(c)); got != want {
		t.Fatalf("call %d, %+v:\n got %s\nwant %s", entry.Seq, c, got, want)
	}
}

func sameState(t *testing.T, r *rand.Rand, v *engine.View, m *model) {
	t.Helper()
	same := func(what string, s store.Scan, want []string) {
		t.Helper()
		got, err := describeView(v, s)
		must(t, err)
		if !slices.Equal(got, want) {
			t.Fatalf("after call %d, %s:\n got %q\nwant %q", v.Seq, what, got, want)
		}
	}
	want := m.describe()
	same("poll order", store.Scan{}, want)
	same("id order", store.Scan{Order: store.IDOrder}, slices.Sorted(slices.Values(want)))
	if len(want) > 0 {
		i := r.IntN(len(want))
		from, err := v.Item(source, m.inPollOrder()[i])
		must(t, err)
		same("onward from "+from.ID, store.Scan{From: &from}, want[i:])
		slices.Reverse(want[:i+1])
		same("back from "+from.ID, store.Scan{From: &from, Backward: true}, want[:i+1])
		_, err = historyOf(v, from.ID, 1000)
		must(t, err)
	}
	for _, queue := range []string{"A", "B", "default"} {
		counts := m.counts(queue)
		_, next, _ := m.clone().do(Call{Op: OpPoll, Queue: queue, Limit: 3})
		peeked, err := v.Peek(source, queue, 0, 3)
		must(t, err)
		if v.CountsOf(source, queue) != counts || !slices.Equal(peeked, next) {
			t.Fatalf("after call %d: got %+v and next %v, want %+v and %v",
				v.Seq, v.CountsOf(source, queue), peeked, counts, next)
		}
	}
}
